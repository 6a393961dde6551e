// The instructions whose lanes see each other's values.

#include "target/amdgpu/sim/core/units.h"
#include "target/amdgpu/sim/meanings/float_math.h"

namespace gcnisel::amdgpu::sim {
namespace {

using machine::Instr;
using machine::Operand;

uint32_t scalar_source(const Step& step, const Wave& wave, unsigned i) {
  const Operand& source = step.instr.source(i);
  return static_cast<uint32_t>(source.is_register() ? wave.scalar(source) : step.constant(i));
}

// Each active lane reads another's word, or 0 if that lane is inactive.
void pull(Wave& wave, const Operand& result, const Operand& data, auto source_lane) {
  const Lanes before = *wave.lanes(data);
  for (unsigned lane : LanesOf{wave.exec()}) {
    unsigned from = source_lane(lane);
    (*wave.lanes(result))[lane] = wave.exec() >> from & 1 ? before[from] : 0;
  }
}

Fault swizzle(const Instr& instr, Wave& wave) {
  constexpr unsigned kQuadMode = 0x8000, kOtherModes = 0xc000;
  unsigned pattern = instr.offset;
  if (pattern >= kOtherModes) return "the rotating and FFT swizzles are not simulated";
  pull(wave, instr.result(), instr.source(0), [=](unsigned lane) {
    if (pattern & kQuadMode) return (lane & ~3u) | (pattern >> lane % 4 * 2 & 3);
    return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
  });
  return {};
}

void permute(const Instr& instr, Wave& wave) {
  const Lanes addresses = *wave.lanes(instr.source(0));
  auto other = [&](unsigned lane) { return (addresses[lane] + instr.offset) / 4 % wave.size(); };
  if (instr.opcode == op::ds_bpermute_b32) return pull(wave, instr.result(), instr.source(1), other);
  Lanes received{};
  for (unsigned lane : LanesOf{wave.exec()}) received[other(lane)] = (*wave.lanes(instr.source(1)))[lane];
  for (unsigned lane : LanesOf{wave.exec()}) (*wave.lanes(instr.result()))[lane] = received[lane];
}

enum class Element : uint8_t { F32, F16, Bf16, I8 };

Element element_of(unsigned opcode) {
  std::string_view name = info(opcode).name;
  if (name.ends_with("i8")) return Element::I8;
  if (name.find("bf16") != std::string_view::npos) return Element::Bf16;
  return name.ends_with("f16") ? Element::F16 : Element::F32;
}

// An operand A or B of a matrix product. Lane `line + size * n` holds the nth run of the elements of that row of A, or
// that column of B.
class Factor {
 public:
  Factor(const Lanes* registers, unsigned words, unsigned size, Element element) {
    unsigned bits = element == Element::F32 ? 32 : element == Element::I8 ? 8 : 16;
    unsigned run = words * 32 / bits;
    depth_ = run * kMaxLanes / size;
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      for (unsigned i = 0; i < run; ++i) {
        values_[lane % size * depth_ + lane / size * run + i] =
            decode(registers[i * bits / 32][lane] >> i * bits % 32, element);
      }
    }
  }

  std::span<const double> line(unsigned index) const {
    return std::span(values_).subspan(size_t{index} * depth_, depth_);
  }

 private:
  static double decode(uint32_t bits, Element element) {
    if (element == Element::I8) return static_cast<int8_t>(bits);
    if (element == Element::F16) return Format<Half>::from_bits(bits);
    return Format<float>::from_bits(element == Element::Bf16 ? bits << 16 : bits);
  }

  std::array<double, 8 * kMaxLanes> values_{};
  unsigned depth_;
};

uint32_t accumulate(uint32_t start, std::span<const double> a, std::span<const double> b, Element element) {
  if (element == Element::I8) {
    for (size_t k = 0; k < a.size(); ++k) start += static_cast<int32_t>(a[k] * b[k]);
    return start;
  }
  float sum = Format<float>::from_bits(start);
  for (size_t k = 0; k < a.size(); ++k) sum = std::fma(static_cast<float>(a[k]), static_cast<float>(b[k]), sum);
  return Format<float>::bits(sum);
}

}  // namespace

int dpp_source_lane(unsigned pattern, unsigned lane, unsigned wave_size) {
  constexpr int kRow = 16;
  const int lanes = static_cast<int>(wave_size);
  int self = static_cast<int>(lane), row = self / kRow * kRow, column = self % kRow;
  int distance = static_cast<int>(pattern) % kRow;
  if (pattern < Dpp::kRowShiftLeft) return static_cast<int>((lane & ~3u) | (pattern >> lane % 4 * 2 & 3));
  switch (pattern - distance) {
    case Dpp::kRowShiftLeft: return column + distance < kRow ? self + distance : -1;
    case Dpp::kRowShiftRight: return column >= distance ? self - distance : -1;
    case Dpp::kRowRotateRight: return row + (column + kRow - distance) % kRow;
    case Dpp::kRowNewBroadcast: return row + distance;
    default: break;
  }
  switch (pattern) {
    case Dpp::kWaveShiftLeft: return self + 1 < lanes ? self + 1 : -1;
    case Dpp::kWaveRotateLeft: return (self + 1) % lanes;
    case Dpp::kWaveShiftRight: return self - 1;
    case Dpp::kWaveRotateRight: return (self + lanes - 1) % lanes;
    case Dpp::kRowMirror: return self ^ 15;
    case Dpp::kRowHalfMirror: return self ^ 7;
    case Dpp::kRowBroadcast15: return row - 1;
    default: return self >= 32 ? 31 : -1;
  }
}

Fault run_cross_lane(const Step& step, Wave& wave) {
  const Instr& instr = step.instr;
  switch (instr.opcode) {
    case op::v_nop: return {};
    case op::v_readfirstlane_b32:
    case op::v_readlane_b32: {
      if (!instr.source(0).is_register()) return "it must read a VGPR";
      unsigned lane = instr.num_sources() == 2 ? scalar_source(step, wave, 1) : std::countr_zero(wave.exec());
      wave.set_scalar(instr.result(), (*wave.lanes(instr.source(0)))[lane % wave.size()]);
      return {};
    }
    case op::v_writelane_b32:
      (*wave.lanes(instr.result()))[scalar_source(step, wave, 1) % wave.size()] = scalar_source(step, wave, 0);
      return {};
    case op::v_swap_b32:
      for (unsigned lane : LanesOf{wave.exec()})
        std::swap((*wave.lanes(instr.result(0)))[lane], (*wave.lanes(instr.result(1)))[lane]);
      return {};
    case op::ds_swizzle_b32: return swizzle(instr, wave);
    case op::ds_permute_b32:
    case op::ds_bpermute_b32: permute(instr, wave); return {};
    default: return "the instruction is not simulated with these modifiers";
  }
}

// A lane holds one column of C and D. Its registers come in fours, of four rows each, and the lanes that share a column
// take these blocks of rows in turn. All lanes take part, whatever exec is.
Fault run_matrix_product(const Step& step, Wave& wave) {
  const Instr& instr = step.instr;
  const Operand& addend = instr.source(2);
  if (instr.controls != 0) return "cbsz, abid and blgp are not simulated";
  unsigned size = instr.result().words == 16 ? 32 : 16;
  if (size == 32 && addend != instr.result() && addend.overlaps(instr.result()))
    return "the result overlaps a part of the addend";
  Element element = element_of(instr.opcode);
  Factor a(wave.lanes(instr.source(0)), instr.source(0).words, size, element);
  Factor b(wave.lanes(instr.source(1)), instr.source(1).words, size, element);
  std::array<Lanes, 16> result;
  for (unsigned reg = 0; reg < instr.result().words; ++reg) {
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      unsigned row = (reg / 4 * (kMaxLanes / size) + lane / size) * 4 + reg % 4;
      auto start = static_cast<uint32_t>(addend.is_register() ? wave.lanes(addend)[reg][lane] : step.constant(2));
      result[reg][lane] = accumulate(start, a.line(row), b.line(lane % size), element);
    }
  }
  std::copy_n(result.begin(), instr.result().words, wave.lanes(instr.result()));
  return {};
}

}  // namespace gcnisel::amdgpu::sim
