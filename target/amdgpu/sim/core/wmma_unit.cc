// RDNA's products of 16 x 16 matrices. Lane l holds part of row l % 16 of the first factor and of column l % 16 of the
// second, in the same order. So the sums need not know which k an element stands for.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "target/amdgpu/sim/core/units.h"
#include "target/amdgpu/sim/meanings/elements.h"

namespace gcnisel::amdgpu::sim {
namespace {

using machine::Operand;

constexpr unsigned kSize = 16, kMostDepth = 32, kMostSums = 8;

class Wmma {
 public:
  Wmma(const Step& step, Wave& wave, const Gpu& gpu)
      : step_(step),
        instr_(step.instr),
        shape_(matrix_shape(instr_.opcode)),
        wave_(wave),
        gpu_(gpu),
        is_integer_(step.facts->has(kChoosesSigns)),
        sums_per_lane_(kSize * kSize / wave.size()) {}

  void run() {
    for (unsigned lane = 0; lane < wave_.size(); ++lane) {
      for (unsigned factor : {0, 1}) read_factor(factor, lane);
    }
    std::array<std::array<double, kMostSums>, kMaxLanes> sums;
    for (unsigned lane = 0; lane < wave_.size(); ++lane) {
      for (unsigned i = 0; i < sums_per_lane_; ++i) {
        const auto &left = factors_[0][lane / kSize * kSize + row_of(lane, i)], &right = factors_[1][lane];
        sums[lane][i] = addend(lane, i);
        for (unsigned k = 0; k < shape_.depth; ++k) sums[lane][i] += left[k] * right[k];
      }
    }
    for (unsigned lane = 0; lane < wave_.size(); ++lane) {
      for (unsigned i = 0; i < sums_per_lane_; ++i)
        set_element(wave_.lanes(instr_.result()), lane, place_of_sum(i), bits_of(shape_.sum), rounded(sums[lane][i]));
    }
  }

 private:
  // The whole row or column: from the lane's own registers, or else from those of every 16th lane.
  void read_factor(unsigned factor, unsigned lane) {
    const Operand& operand = instr_.source(factor);
    const Element element = shape_.factors[factor];
    const unsigned bits = bits_of(element), per_lane = operand.words * 32 / bits;
    for (unsigned k = 0; k < shape_.depth; ++k) {
      const unsigned from = gpu_.wmma_repeats_factors ? lane : k / per_lane * kSize + lane % kSize;
      const uint64_t raw = element_bits(wave_.lanes(operand), from, k % per_lane, bits);
      double& value = factors_[factor][lane][k];
      if (is_integer_) {
        value = static_cast<double>(raw) - ((operand.modifiers & kNeg) && raw >> (bits - 1) ? 1 << bits : 0);
      } else {
        value = element_value(element, raw, gpu_) * (operand.modifiers & (k % 2 == 0 ? kNeg : kNegHi) ? -1 : 1);
      }
    }
  }

  // Of a lane's ith sum, whose column is the lane's.
  unsigned row_of(unsigned lane, unsigned i) const {
    const unsigned group = lane / kSize;
    return gpu_.wmma_repeats_factors ? i * (wave_.size() / kSize) + group : group % 2 * 8 + group / 2 * 4 + i;
  }

  // Where the factors repeat, a 16-bit sum has a register to itself, and op_sel chooses the half.
  unsigned place_of_sum(unsigned i) const {
    if (!gpu_.wmma_repeats_factors || bits_of(shape_.sum) == 32) return i;
    return 2 * i + ((instr_.source(2).modifiers & kOpSel) != 0);
  }

  double addend(unsigned lane, unsigned i) {
    const Operand& operand = instr_.source(2);
    const uint64_t raw = operand.is_register()
                             ? element_bits(wave_.lanes(operand), lane, place_of_sum(i), bits_of(shape_.sum))
                             : step_.constant(2);
    if (is_integer_) return static_cast<int32_t>(raw);
    double value = element_value(operand.is_register() ? shape_.sum : Element::F32, raw, gpu_);
    if (operand.modifiers & kNegHi) value = std::abs(value);
    return operand.modifiers & kNeg ? -value : value;
  }

  uint32_t rounded(double sum) const {
    if (!is_integer_) return round_to_element(shape_.sum, sum, {}, gpu_);
    return static_cast<uint32_t>(
        static_cast<int64_t>(instr_.controls & kClamp ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : sum));
  }

  const Step& step_;
  const machine::Instr& instr_;
  const MatrixShape& shape_;
  Wave& wave_;
  const Gpu& gpu_;
  const bool is_integer_;
  const unsigned sums_per_lane_;
  std::array<std::array<std::array<double, kMostDepth>, kMaxLanes>, 2> factors_;
};

}  // namespace

Fault run_wmma(const Step& step, Wave& wave, const Gpu& gpu) {
  const machine::Instr& instr = step.instr;
  if (std::popcount(wave.exec()) != static_cast<int>(wave.size())) return "a matrix product needs all lanes active";
  if (instr.result().overlaps(instr.source(0)) || instr.result().overlaps(instr.source(1)))
    return "a matrix product's result must not overlap a factor";
  Wmma(step, wave, gpu).run();
  return {};
}

}  // namespace gcnisel::amdgpu::sim
