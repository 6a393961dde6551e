// The intrinsics around matrix products that are more than a row: scaled products, the moves that bring factors into
// their lanes, and the extension of 8-bit floats.
#include <array>
#include <string>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/isa/matrix.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/lower/builder.h"

namespace gcnisel::amdgpu {

using dag::NodeId;

namespace {

std::string describe_wave(const Subtarget& subtarget) {
  return absl::StrCat("on ", std::string(subtarget.name), ", in a wave of ", subtarget.wave_size(), " lanes, ");
}

}  // namespace

// A vector may be longer than its format needs.
NodeId Builder::chosen_factor(ir::ValueId call, size_t index) {
  constexpr size_t kFirstFormat = 3;
  const uint64_t format = immediate(call, kFirstFormat + index);
  dag::Words words = words_of(call, index);
  if (format >= kChosenElements.size()) {
    fail("the format of a factor is a number from 0 to " + std::to_string(kChosenElements.size() - 1));
  } else if (const unsigned needed = words_of_chosen(kChosenElements[format]); words.size() < needed) {
    fail("a factor of format " + std::to_string(format) + " needs " + std::to_string(needed) + " words");
  } else {
    words.resize(needed);
  }
  return dag_.join(words);
}

bool Builder::lower_scaled_product(ir::ValueId call) {
  const bool is_small = amdgcn(call) == Amdgcn::MfmaScale_f32_16x16x128;
  const auto bits = [&](size_t index, unsigned mask) { return static_cast<uint8_t>(immediate(call, index) & mask); };
  MatrixControls controls{.cbsz = bits(3, 7), .blgp = bits(4, 7)};
  const std::array scales = {operand(call, 6).low, operand(call, 8).low};
  dag::Words sources = {chosen_factor(call, 0), chosen_factor(call, 1), whole_operand(call, 2)};

  // As in LLVM, two constant zeros ask for no scaling, and not for the smallest scale.
  Opcode opcode = is_small ? op::v_mfma_f32_16x16x128_f8f6f4 : op::v_mfma_f32_32x32x64_f8f6f4;
  if (!dag_.is_constant(scales[0], 0) || !dag_.is_constant(scales[1], 0)) {
    opcode = is_small ? op::v_mfma_scale_f32_16x16x128_f8f6f4 : op::v_mfma_scale_f32_32x32x64_f8f6f4;
    controls.scale_bytes = {bits(5, 3), bits(7, 3)};
    sources.push_back(dag_.join(scales));
  }
  define_whole(call, instruction(node::CrossLaneInstruction, {opcode, 0, controls.controls()}, sources));
  return true;
}

// With integers, each factor follows a flag that says whether it is signed, and a last one asks for a clamp. With a sum
// of 16 bits, a last flag puts it into the high halves. A sparse product's indices follow its addend.
bool Builder::lower_wave_product(ir::ValueId call, Opcode opcode) {
  if (!require(opcode)) return true;
  const bool has_signs = row(opcode).has(kChoosesSigns);
  const std::array<size_t, 3> places = has_signs ? std::array<size_t, 3>{1, 3, 4} : std::array<size_t, 3>{0, 1, 2};
  const auto bits_at = [&](size_t place) { return function().type_of(function().operand(call, place)).bits(); };
  dag::Words sources;
  for (unsigned i = 0; i < places.size(); ++i) {
    const unsigned bits = 32 * subtarget_.operand_words(opcode, 1 + (i < 2 ? i : addend_of(opcode)));
    if (bits_at(places[i]) != bits) {
      fail(absl::StrCat(describe_wave(subtarget_), "argument ", places[i] + 1, " of this product must have ", bits,
                        " bits"));
      return true;
    }
    sources.push_back(whole_operand(call, places[i]));
  }
  size_t next = places.back() + 1;
  if (row(opcode).has(kSparse)) {
    if (bits_at(next) > 32 || !function().type_of(function().operand(call, next)).is_scalar()) return false;
    sources.insert(sources.end() - 1, operand(call, next++).low);
  }

  InstructionPayload payload{opcode};
  const bool last_flag = function()[call].num_operands > next && immediate(call, next) != 0;
  if (has_signs) {
    payload.offset = (immediate(call, 0) != 0 ? kFirstIsSigned : 0) | (immediate(call, 2) != 0 ? kSecondIsSigned : 0);
    payload.controls = last_flag ? uint32_t{kClamp} : 0;
  } else if (last_flag) {
    if (!subtarget_.wmma_repeats_factors) fail(std::string(subtarget_.name) + " has no choice of the sum's half");
    payload.offset = kSumIsHigh;
  }
  define_whole(call, instruction(node::CrossLaneInstruction, payload, sources));
  return true;
}

// From gfx1100, one instruction serves all signs of 8-bit and of 4-bit factors.
bool Builder::lower_signed_dot(ir::ValueId call) {
  const Amdgcn intrinsic = amdgcn(call);
  const bool has_bytes = intrinsic == Amdgcn::SDot4 || intrinsic == Amdgcn::SUDot4;
  const Opcode mixed = has_bytes ? op::v_dot4_i32_iu8 : op::v_dot8_i32_iu4;
  const bool states_signs = intrinsic == Amdgcn::SUDot4 || intrinsic == Amdgcn::SUDot8;
  if (!states_signs && !subtarget_.has(mixed))
    return lower_instruction(call, std::array{has_bytes ? op::v_dot4_i32_i8 : op::v_dot8_i32_i4});

  const size_t first = states_signs ? 1 : 0, second = states_signs ? 3 : 1;
  const auto is_signed = [&](size_t factor) { return !states_signs || immediate(call, factor - 1) != 0; };
  const auto signs =
      static_cast<uint16_t>((is_signed(first) ? kFirstIsSigned : 0) | (is_signed(second) ? kSecondIsSigned : 0));
  define(call,
         instruction(node::PureInstruction, {mixed, signs, immediate(call, second + 2) != 0 ? uint32_t{kClamp} : 0},
                     std::array{operand(call, first).low, operand(call, second).low, operand(call, second + 1).low}));
  return true;
}

bool Builder::lower_transposing_load(ir::ValueId call, Opcode opcode) {
  if (!require(opcode)) return true;
  if (const unsigned bits = 32 * subtarget_.operand_words(opcode, 0); function().type_of(call).bits() != bits) {
    fail(absl::StrCat(describe_wave(subtarget_), "this load gives ", bits, " bits"));
  } else {
    define_whole(call, instruction(node::LoadInstruction, {opcode}, std::array{operand(call, 0).low}));
  }
  return true;
}

bool Builder::lower_lane_swap(ir::ValueId call) {
  const bool swaps_rows = amdgcn(call) == Amdgcn::Permlane16Swap;
  if (!require(swaps_rows ? op::v_permlane16_swap_b32 : op::v_permlane32_swap_b32)) return true;
  const uint32_t controls =
      (immediate(call, 2) != 0 ? kFetchInactive : 0u) | (immediate(call, 3) != 0 ? kBoundControl : 0u);
  const NodeId pair = dag_.join(std::array{operand(call, 0).low, operand(call, 1).low});
  const NodeId swapped =
      instruction(node::CrossLaneInstruction, {swaps_rows ? op::p_permlane16_swap : op::p_permlane32_swap, 0, controls},
                  std::array{pair});
  define(call, std::array{dag::Scalar{dag_.word(swapped, 0), dag::kNoNode, 32},
                          dag::Scalar{dag_.word(swapped, 1), dag::kNoNode, 32}});
  return true;
}

// Even the lowest byte is read by SDWA, since gfx942's plain encoding is unreliable.
bool Builder::lower_fp8_extension(ir::ValueId call) {
  constexpr std::array kBytes = {Select::Byte0, Select::Byte1, Select::Byte2, Select::Byte3};
  const Amdgcn intrinsic = amdgcn(call);
  const Opcode opcode = intrinsic == Amdgcn::Cvt_f32_fp8      ? op::v_cvt_f32_fp8
                        : intrinsic == Amdgcn::Cvt_f32_bf8    ? op::v_cvt_f32_bf8
                        : intrinsic == Amdgcn::Cvt_pk_f32_fp8 ? op::v_cvt_pk_f32_fp8
                                                              : op::v_cvt_pk_f32_bf8;
  const uint64_t part = immediate(call, 1);
  if (part >= kBytes.size()) return false;
  const Select select = conversion(opcode).count == 1 ? kBytes[part] : part != 0 ? Select::Word1 : Select::Word0;
  const auto controls = subtarget_.has_sdwa ? Sdwa{select}.controls() : static_cast<uint32_t>(kOpSelField(part));
  define_whole(call, instruction(node::PureInstruction, {opcode, 0, controls}, std::array{operand(call, 0).low}));
  return true;
}

}  // namespace gcnisel::amdgpu
