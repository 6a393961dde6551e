// Matrix products. The factors are read from their lanes into plain matrices, and each element of the result is then
// one sum. All lanes take part, whatever exec is.
//
// The layouts are those of AMD's Matrix Instruction Calculator. In a 16x16x16 product, for example:
//
//   lane 16g + i   of the first factor    holds row i,    columns 4g to 4g + 3
//   lane 16g + j   of the second factor   holds column j, rows    4g to 4g + 3
//   lane 16g + j   of the result          holds column j, rows    4g to 4g + 3, one in each register

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "target/amdgpu/sim/core/units.h"
#include "target/amdgpu/sim/meanings/elements.h"

namespace gcnisel::amdgpu::sim {
namespace {

using machine::Operand;

// The lane whose part of the second factor this lane gets in place of its own.
unsigned lane_by_blgp(unsigned blgp, unsigned lane) {
  switch (blgp) {
    case 0: return lane;
    case 1: return lane % 32;
    case 2: return lane % 32 + 32;
    case 3: return (lane + 16) % 64;
    default: return lane % 16 + (blgp - 4) * 16;
  }
}

void load_scales(const Step& step, Wave& wave) {
  for (unsigned factor : {0, 1}) {
    const unsigned modifiers = step.instr.source(factor).modifiers;
    const unsigned byte = (modifiers & kOpSel ? 1 : 0) + (modifiers & kOpSelHi ? 0 : 2);
    for (unsigned lane = 0; lane < wave.size(); ++lane)
      wave.matrix_scales[factor][lane] = wave.word_of(step, factor, 0, lane) >> 8 * byte & 255;
  }
}

class Product {
 public:
  Product(const Step& step, Wave& wave, const Gpu& gpu)
      : step_(step),
        instr_(step.instr),
        wave_(wave),
        gpu_(gpu),
        controls_(MatrixControls::of(instr_.controls)),
        kind_(matrix_shape(instr_.opcode).factors[0]),
        size_(matrix_shape(instr_.opcode).size),
        depth_(matrix_shape(instr_.opcode).depth),
        sum_bits_(kind_ == Element::F64 ? 64 : 32),
        blocks_(instr_.result().words * 32 / sum_bits_ * wave.size() / (size_ * size_)),
        lines_(blocks_ * size_),
        runs_(wave.size() / lines_) {}

  Fault run() {
    const Operand& addend = instr_.source(addend_of(instr_.opcode));
    if (instr_.result().words > 4 && addend != instr_.result() && addend.overlaps(instr_.result()))
      return "the result overlaps a part of the addend";
    if (broadcasts() && (1u << controls_.cbsz > blocks_ || controls_.abid >> controls_.cbsz != 0))
      return "cbsz and abid name a block that the product lacks";
    std::array factors = {step_.facts->has(kSparse) ? read_sparse_factor() : read_factor(0), read_factor(1)};
    if (kind_ == Element::Chosen && (controls_.abid & 1) != 0) {
      for (unsigned factor : {0, 1}) apply_scales(factors[factor], wave_.matrix_scales[factor]);
    }
    write_sums(factors[0], factors[1]);
    return {};
  }

 private:
  // A line is a row of the first factor or a column of the second. This holds them block after block.
  using Lines = std::vector<double>;

  // Other products use the three controls in their own ways.
  bool broadcasts() const { return kind_ != Element::F64 && kind_ != Element::Chosen && !step_.facts->has(kSparse); }
  bool negates(unsigned source) const { return negates_by_blgp(instr_.opcode, gpu_) && (controls_.blgp >> source & 1); }

  double element(unsigned factor, unsigned lane, unsigned index) const {
    const Element format = factor_element(instr_, factor);
    return element_value(format, element_bits(wave_.lanes(instr_.source(factor)), lane, index, bits_of(format)), gpu_);
  }

  // The lanes that share a line hold runs of it in turn. Eight registers are two such operands of four, side by side.
  Lines read_factor(unsigned factor) const {
    const unsigned per_lane = depth_ / runs_;
    const unsigned run_length = instr_.source(factor).words == 8 ? per_lane / 2 : per_lane;
    Lines lines(size_t{lines_} * depth_);
    for (unsigned lane = 0; lane < wave_.size(); ++lane) {
      const unsigned holder = factor == 1 && broadcasts() ? lane_by_blgp(controls_.blgp, lane) : lane;
      for (unsigned i = 0; i < per_lane; ++i) {
        const unsigned k = (i / run_length * runs_ + lane / lines_) * run_length + i % run_length;
        const double value = element(factor, holder, i);
        lines[lane % lines_ * depth_ + k] = negates(factor) ? -value : value;
      }
    }
    return lines;
  }

  // A lane holds two elements of each four, and two bits for each say which it is. Where those bits fill only a part
  // of their word, abid chooses the part, unless cbsz is set.
  Lines read_sparse_factor() const {
    const unsigned held = depth_ / runs_ / 2, parts = 16 / held;
    const unsigned first_index = controls_.cbsz == 0 ? controls_.abid % parts * held : 0;
    Lines lines(size_t{lines_} * depth_);
    for (unsigned lane = 0; lane < wave_.size(); ++lane) {
      for (unsigned i = 0; i < held; ++i) {
        const uint64_t place = element_bits(wave_.lanes(instr_.source(2)), lane, first_index + i, 2);
        lines[lane % lines_ * depth_ + lane / lines_ * 2 * held + i / 2 * 4 + place] += element(0, lane, i);
      }
    }
    return lines;
  }

  // Each lane has the exponent for 32 elements of its line.
  void apply_scales(Lines& lines, const Lanes& exponents) const {
    constexpr unsigned kPerScale = 32, kNan = 255;
    for (unsigned lane = 0; lane < wave_.size(); ++lane) {
      const double scale = exponents[lane] == kNan ? std::numeric_limits<double>::quiet_NaN()
                                                   : std::ldexp(1.0, static_cast<int>(exponents[lane]) - 127);
      for (unsigned i = 0; i < kPerScale; ++i) lines[lane % lines_ * depth_ + lane / lines_ * kPerScale + i] *= scale;
    }
  }

  uint64_t sum_of(uint64_t addend, const double* a, const double* b) const {
    if (kind_ == Element::I8) {
      for (unsigned k = 0; k < depth_; ++k) addend += static_cast<int64_t>(a[k] * b[k]);
      return addend;
    }
    if (kind_ == Element::F64) {
      double sum = negates(2) ? -std::bit_cast<double>(addend) : std::bit_cast<double>(addend);
      for (unsigned k = 0; k < depth_; ++k) sum = std::fma(a[k], b[k], sum);
      return std::bit_cast<uint64_t>(sum);
    }
    auto sum = std::bit_cast<float>(static_cast<uint32_t>(addend));
    for (unsigned k = 0; k < depth_; ++k) {
      sum = kind_ == Element::F32 ? std::fma(static_cast<float>(a[k]), static_cast<float>(b[k]), sum)
                                  : static_cast<float>(a[k] * b[k] + sum);
    }
    return std::bit_cast<uint32_t>(sum);
  }

  // A lane holds one column. The rows come in bands, of four or for f64 of one, which the lanes that share a column
  // take in turn. Blocks that are too small to fill the wave lie side by side, and others follow each other.
  void write_sums(const Lines& first, const Lines& second) {
    const unsigned band = kind_ == Element::F64 ? 1 : 4;
    const unsigned blocks_abreast = std::max(wave_.size() * band / (size_ * size_), 1u);
    const unsigned bands_abreast = wave_.size() / (size_ * blocks_abreast), per_block = size_ / bands_abreast;
    const unsigned addend = addend_of(instr_.opcode);
    std::vector<Lanes> result(instr_.result().words);
    for (unsigned index = 0; index < result.size() * 32 / sum_bits_; ++index) {
      for (unsigned lane = 0; lane < wave_.size(); ++lane) {
        const unsigned block = index / per_block + lane / size_ % blocks_abreast;
        const unsigned row =
            (index % per_block / band * bands_abreast + lane / size_ / blocks_abreast) * band + index % band;
        const unsigned giver = broadcasts() ? (block >> controls_.cbsz << controls_.cbsz) + controls_.abid : block;
        const uint64_t start = instr_.source(addend).is_register()
                                   ? element_bits(wave_.lanes(instr_.source(addend)), lane, index, sum_bits_)
                                   : step_.constant(addend);
        set_element(result.data(), lane, index, sum_bits_,
                    sum_of(start, &first[size_t{giver * size_ + row} * depth_],
                           &second[size_t{block * size_ + lane % size_} * depth_]));
      }
    }
    std::ranges::copy(result, wave_.lanes(instr_.result()));
  }

  const Step& step_;
  const machine::Instr& instr_;
  Wave& wave_;
  const Gpu& gpu_;
  const MatrixControls controls_;
  const Element kind_;
  const unsigned size_;
  const unsigned depth_;
  const unsigned sum_bits_;
  const unsigned blocks_;
  const unsigned lines_;  // Of one factor, in all blocks.
  const unsigned runs_;   // How many lanes share a line.
};

}  // namespace

Fault run_matrix_unit(const Step& step, Wave& wave, const Gpu& gpu) {
  if (step.is_matrix_product()) return Product(step, wave, gpu).run();
  load_scales(step, wave);
  return {};
}

}  // namespace gcnisel::amdgpu::sim
