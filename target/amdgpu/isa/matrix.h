// Matrix products: the formats of their factors, their time, and the wait states that must follow them.
#pragma once

#include <array>
#include <cstdint>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

// Where the table has Element::Chosen, cbsz chooses the first factor's format from these, and blgp the second's.
inline constexpr std::array kChosenElements = {Element::Fp8, Element::Bf8, Element::Fp6, Element::Bf6, Element::Fp4};

// A lane holds 32 elements of such a factor.
constexpr unsigned words_of_chosen(Element element) { return bits_of(element); }

// Of source 0 or 1. It stays Element::Chosen if the instruction's choice is no format.
Element factor_element(const machine::Instr& product, unsigned factor);

inline unsigned addend_of(unsigned opcode) { return info(opcode).tied_source; }

inline uint8_t passes_of(unsigned opcode, const Gpu& gpu) {
  return matrix_shape(opcode).passes[static_cast<size_t>(gpu.instruction_set)];
}

inline bool negates_by_blgp(unsigned opcode, const Gpu& gpu) {
  return matrix_shape(opcode).factors[0] == Element::F64 && gpu.blgp_negates_f64_products;
}

// All that the time of a product and the distances after it depend on.
struct MatrixTiming {
  // The matrix unit works beside the vector unit. The others are the vector unit's own multipliers.
  enum class Pipe : uint8_t { Matrix, Single, Double };

  Pipe pipe = Pipe::Matrix;
  uint8_t passes = 0;  // Of four cycles each.

  static MatrixTiming of(const machine::Instr& product, const Gpu& gpu);

  friend constexpr bool operator==(const MatrixTiming&, const MatrixTiming&) = default;
};

// The wait states between a product and a later instruction that touches its registers in each of these ways.
class MatrixDistances {
 public:
  static constexpr unsigned kLongest = 20;

  static constexpr unsigned kFromValuWrite = 2;  // These two come before a product.
  static constexpr unsigned kFromExecWrite = 4;
  static constexpr unsigned kDoubleToFma = 2;  // To v_fma_f64, whatever its registers.

  MatrixDistances(MatrixHazards family, MatrixTiming product) : family_(family), product_(product) {}

  // Its result.
  unsigned to_valu_read() const;
  unsigned to_memory_read() const;
  unsigned to_overwrite() const;
  unsigned to_factor() const;
  unsigned to_addend(MatrixTiming next, bool is_same_registers) const;

  // Its addend.
  unsigned to_overwrite_of_addend() const;

 private:
  bool is_double() const { return product_.pipe == MatrixTiming::Pipe::Double; }
  bool is_small_double() const { return is_double() && product_.passes == 4; }
  bool is_cdna3_or_4() const { return family_ == MatrixHazards::Cdna3 || family_ == MatrixHazards::Cdna4; }

  MatrixHazards family_;
  MatrixTiming product_;
};

// The registers of a WMMA's operand: its result, a factor, its addend or the indices of a sparse factor.
unsigned wmma_words(unsigned opcode, unsigned operand, const Gpu& gpu, unsigned wave_size);

// A lane of a sparse WMMA has two bits of index for each of its elements of the first factor. Where those fill only a
// part of the word, the key says which. Its two bits are op_sel of the two factors.
unsigned index_bits(const machine::Instr& product);
unsigned index_key(const machine::Instr& product);

}  // namespace gcnisel::amdgpu
