// RDNA's products of 16 x 16 matrices. Lane l holds part of row l % 16 of the first factor and of column l % 16 of the
// second, in the same order. So the sums need not know which k an element stands for.
//
// A sparse first factor has only two of each four elements, and each has two bits of index that say which it is.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "target/amdgpu/sim/core/units.h"
#include "target/amdgpu/sim/meanings/elements.h"

namespace gcnisel::amdgpu::sim {
namespace {

using machine::Operand;

constexpr unsigned kSize = 16, kMostDepth = 64, kMostSums = 8;

class Wmma {
 public:
  Wmma(const Step& step, Wave& wave, const Gpu& gpu)
      : step_(step),
        instr_(step.instr),
        shape_(matrix_shape(instr_.opcode)),
        wave_(wave),
        gpu_(gpu),
        is_integer_(step.facts->has(kChoosesSigns)),
        is_sparse_(step.facts->has(kSparse)),
        terms_(is_sparse_ ? shape_.depth / 2 : shape_.depth),
        sums_per_lane_(kSize * kSize / wave.size()) {}

  void run() {
    for (unsigned lane = 0; lane < wave_.size(); ++lane) {
      for (unsigned factor : {0, 1}) read_factor(factor, lane);
    }
    std::array<std::array<double, kMostSums>, kMaxLanes> sums;
    for (unsigned lane = 0; lane < wave_.size(); ++lane) {
      for (unsigned i = 0; i < sums_per_lane_; ++i) {
        const unsigned row = row_of(lane, i);
        const auto &left = factors_[0][lane / kSize * kSize + row], &right = factors_[1][lane];
        sums[lane][i] = addend(lane, i);
        for (unsigned k = 0; k < terms_; ++k) sums[lane][i] += sign_of_term(k) * left[k] * right[partner_of(row, k)];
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
    for (unsigned k = 0; k < (factor == 0 ? terms_ : shape_.depth); ++k) {
      const unsigned from = gpu_.wmma_repeats_factors ? lane : group_of(factor, k / per_lane) * kSize + lane % kSize;
      const uint64_t raw = element_bits(wave_.lanes(operand), from, k % per_lane, bits);
      const bool is_negative = is_integer_ && (operand.modifiers & kNeg) && raw >> (bits - 1);
      factors_[factor][lane][k] =
          is_integer_ ? static_cast<double>(raw) - (is_negative ? 1 << bits : 0) : element_value(element, raw, gpu_);
    }
  }

  // The 16 lanes that hold a factor's nth part. Where only the first 32 lanes hold a sparse factor, each of them meets
  // the elements of its own lane and of the one 32 further on.
  unsigned group_of(unsigned factor, unsigned n) const {
    const bool spans_both_halves = is_sparse_ && factor == 1 && instr_.source(0).words == instr_.source(1).words;
    return spans_both_halves ? n % 2 * 2 + n / 2 : n;
  }

  // The element of the second factor that the kth of a row meets.
  unsigned partner_of(unsigned row, unsigned k) const {
    if (!is_sparse_) return k;
    const unsigned per_lane = index_bits(instr_) / 2;
    const uint32_t indices = (*wave_.lanes(instr_.source(2)))[k / per_lane * kSize + row];
    return k / 2 * 4 + (indices >> 2 * (index_key(instr_) * per_lane + k % per_lane) & 3);
  }

  int sign_of_term(unsigned k) const {
    const unsigned negations = instr_.source(0).modifiers ^ instr_.source(1).modifiers;
    return !is_integer_ && (negations & (k % 2 == 0 ? kNeg : kNegHi)) ? -1 : 1;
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
    const Operand& operand = instr_.source(addend_of(instr_.opcode));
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
  const bool is_sparse_;
  const unsigned terms_;  // Of each sum.
  const unsigned sums_per_lane_;
  std::array<std::array<std::array<double, kMostDepth>, kMaxLanes>, 2> factors_;
};

}  // namespace

Fault run_wmma(const Step& step, Wave& wave, const Gpu& gpu) {
  const machine::Instr& instr = step.instr;
  if (std::popcount(wave.exec()) != static_cast<int>(wave.size())) return "a matrix product needs all lanes active";
  for (unsigned i = 0; i < addend_of(instr.opcode); ++i) {
    if (instr.result().overlaps(instr.source(i))) return "a matrix product's result must not overlap a factor";
  }
  Wmma(step, wave, gpu).run();
  return {};
}

}  // namespace gcnisel::amdgpu::sim
