// The conversions that the table describes by their elements. Each reads its elements, scales them, rounds them to the
// result's format and packs them.

#include <cmath>
#include <limits>

#include "target/amdgpu/sim/core/units.h"
#include "target/amdgpu/sim/meanings/elements.h"
#include "target/amdgpu/sim/meanings/integers.h"

namespace gcnisel::amdgpu::sim {
namespace {

constexpr unsigned kMostElements = 32;

class ConversionInstr {
 public:
  ConversionInstr(const Step& step, Wave& wave, const Gpu& gpu)
      : step_(step),
        instr_(step.instr),
        how_(conversion(step.instr.opcode)),
        wave_(wave),
        gpu_(gpu),
        scale_source_(num_listed_sources(instr_.opcode) - step.facts->has(kScaled)),
        num_value_sources_(scale_source_ - step.facts->has(kStochastic)) {}

  void run(unsigned lane) {
    std::array<double, kMostElements> values;
    const double factor = scale(lane);
    for (unsigned i = 0; i < how_.count; ++i) values[i] = source_element(i, lane) * factor;

    Rounding rounding{.saturates = wave_.mode().clamps_overflow() && how_.to != Element::F32};
    if (step_.facts->has(kStochastic)) rounding.random = wave_.word_of(step_, num_value_sources_, 0, lane);
    for (unsigned i = 0; i < how_.count; ++i) {
      set_element(wave_.lanes(instr_.result()), lane, result_part() * how_.count + i, bits_of(how_.to),
                  round_to_element(how_.to, values[i], rounding, gpu_));
      if (rounding.random) rounding.random = next_random<MachineIntegers>(*rounding.random);
    }
  }

 private:
  // Which byte or half of its word the elements fill; 0 if they fill all of it.
  unsigned source_part() const {
    if (how_.source_bits() >= 32) return 0;
    if (instr_.encoding != kSdwa) return kOpSelField.in(instr_.controls) % (32 / how_.source_bits());
    const Select select = Sdwa::of(instr_.controls).source0;
    if (how_.source_bits() == 16) return select == Select::Word1;
    return select == Select::Byte1 ? 1 : select == Select::Byte2 ? 2 : select == Select::Byte3 ? 3 : 0;
  }
  unsigned result_part() const {
    const unsigned byte = kOpSelField.in(instr_.controls) / 4;
    return how_.result_bits() >= 32 ? 0 : byte * 8 / how_.result_bits();
  }

  // Two sources give their elements in turn.
  double source_element(unsigned i, unsigned lane) {
    const unsigned source = i % num_value_sources_, bits = bits_of(how_.from);
    const unsigned index = source_part() * how_.count + i / num_value_sources_;
    const machine::Operand& operand = instr_.source(source);
    const uint64_t element = operand.is_register(kVector)
                                 ? element_bits(wave_.lanes(operand), lane, index, bits)
                                 : wave_.word_of(step_, source, 0, lane) >> index * bits & ~0u >> (32 - bits);
    double value = element_value(how_.from, element, gpu_);
    if (operand.modifiers & kAbs) value = std::abs(value);
    return operand.modifiers & kNeg ? -value : value;
  }

  // Only the exponent of the scale counts. It says what the small float's values stand for, so narrowing divides by it.
  double scale(unsigned lane) {
    if (!step_.facts->has(kScaled)) return 1;
    const int exponent = static_cast<int>(wave_.word_of(step_, scale_source_, 0, lane) >> 23 & 255);
    if (exponent == 255) return std::numeric_limits<double>::quiet_NaN();
    return std::ldexp(1.0, bits_of(how_.to) < bits_of(how_.from) ? 127 - exponent : exponent - 127);
  }

  const Step& step_;
  const machine::Instr& instr_;
  const Conversion& how_;
  Wave& wave_;
  const Gpu& gpu_;
  const unsigned scale_source_;
  const unsigned num_value_sources_;
};

}  // namespace

void run_conversion(const Step& step, Wave& wave, const Gpu& gpu) {
  ConversionInstr instr(step, wave, gpu);
  for (unsigned lane : LanesOf{wave.exec()}) instr.run(lane);
}

}  // namespace gcnisel::amdgpu::sim
