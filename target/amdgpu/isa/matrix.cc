#include "target/amdgpu/isa/matrix.h"

#include <algorithm>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

using Pipe = MatrixTiming::Pipe;

Element factor_element(const machine::Instr& product, unsigned factor) {
  const Element listed = matrix_shape(product.opcode).factors[factor];
  const MatrixControls controls = MatrixControls::of(product.controls);
  const unsigned choice = factor == 0 ? controls.cbsz : controls.blgp;
  return listed == Element::Chosen && choice < kChosenElements.size() ? kChosenElements[choice] : listed;
}

MatrixTiming MatrixTiming::of(const machine::Instr& product, const Gpu& gpu) {
  const MatrixShape& shape = matrix_shape(product.opcode);
  MatrixTiming timing{Pipe::Matrix, passes_of(product.opcode, gpu)};
  if (shape.factors[0] == Element::F64) timing.pipe = Pipe::Double;
  if (shape.factors[0] == Element::F32 && gpu.f32_products_use_vector_unit) timing.pipe = Pipe::Single;
  const auto has_bytes = [&](unsigned factor) { return bits_of(factor_element(product, factor)) == 8; };
  if (shape.factors[0] == Element::Chosen && (has_bytes(0) || has_bytes(1))) timing.passes *= 2;
  return timing;
}

unsigned MatrixDistances::to_valu_read() const {
  const bool is_cdna4 = family_ == MatrixHazards::Cdna4;
  if (is_double()) return is_small_double() ? 6 : is_cdna4 ? 19 : 11;
  if (family_ == MatrixHazards::Cdna1 || product_.pipe == Pipe::Single) return product_.passes + 2;
  return product_.passes + (is_cdna4 && product_.passes > 2 ? 4 : 3);
}

unsigned MatrixDistances::to_memory_read() const { return !is_double() ? to_valu_read() : is_small_double() ? 9 : 18; }

unsigned MatrixDistances::to_overwrite() const {
  if (is_double()) return is_small_double() ? 6 : 11;
  return family_ == MatrixHazards::Cdna1 ? product_.passes - 1 : to_valu_read();
}

unsigned MatrixDistances::to_factor() const { return family_ == MatrixHazards::Cdna1 ? 4 : to_valu_read(); }

unsigned MatrixDistances::to_addend(MatrixTiming next, bool is_same_registers) const {
  const bool is_cdna4 = family_ == MatrixHazards::Cdna4;
  if (is_same_registers) {  // A chain through one accumulator is forwarded, unless the product is very short.
    if (is_small_double()) return next == product_ ? 4 : 0;
    return is_cdna3_or_4() && product_.passes == 2 ? 2 : 0;
  }
  if (family_ == MatrixHazards::Cdna1) return 2;
  if (product_.pipe != Pipe::Matrix && next.pipe == Pipe::Matrix) return 0;
  if (is_double()) return is_small_double() ? 4 : is_cdna4 ? 17 : 9;
  if (product_.pipe == Pipe::Single) return product_.passes;
  if (!is_cdna3_or_4()) return product_.passes + (next.pipe == Pipe::Double);
  return product_.passes + 1 + (is_cdna4 && (product_.passes > 2 || next.pipe == Pipe::Matrix));
}

unsigned MatrixDistances::to_overwrite_of_addend() const {
  if (family_ == MatrixHazards::Cdna1) return std::max(product_.passes - 3, 0);
  return product_.pipe == Pipe::Matrix ? product_.passes - 1 : 0;
}

unsigned wmma_words(unsigned opcode, unsigned operand, const Gpu& gpu, unsigned wave_size) {
  const MatrixShape& shape = matrix_shape(opcode);
  if (operand == 0 || operand == 1 + addend_of(opcode))
    return shape.size * shape.size / wave_size * (gpu.wmma_repeats_factors ? 32 : bits_of(shape.sum)) / 32;
  if (operand == 3) return 1;
  const unsigned holders = gpu.wmma_repeats_factors ? shape.size : wave_size;
  const unsigned depth = operand == 1 && row(opcode).has(kSparse) ? shape.depth / 2 : shape.depth;
  return std::max(shape.size * depth / holders * bits_of(shape.factors[operand - 1]) / 32, 1u);
}

unsigned index_bits(const machine::Instr& product) {
  return 2 * product.source(0).words * 32 / bits_of(matrix_shape(product.opcode).factors[0]);
}

unsigned index_key(const machine::Instr& product) {
  const auto bit = [&](unsigned factor) { return (product.source(factor).modifiers & kOpSel) != 0 ? 1u << factor : 0; };
  return bit(0) | bit(1);
}

}  // namespace gcnisel::amdgpu
