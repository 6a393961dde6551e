#include "target/amdgpu/isa/legality.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "target/amdgpu/isa/matrix.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

bool is_literal(const Operand& operand, OperandType type, const Gpu& gpu) {
  if (is_field(type)) return is_literal_field(type);
  return !operand.is_none() && !operand.is_register() && !is_inline_constant(type, operand, gpu);
}

std::string_view find_register_fault(const Operand& operand, const Gpu& gpu) {
  unsigned end = operand.value + operand.words;
  if (operand.bank != kScalar) {
    if (end > (operand.bank == kVector ? gpu.addressable_vgprs : gpu.addressable_agprs)) return "no such register";
    return operand.words > 1 && (operand.value & (gpu.vgpr_tuple_alignment - 1)) != 0 ? "a vector tuple is misaligned"
                                                                                      : "";
  }
  if (end <= std::min<unsigned>(gpu.addressable_sgprs, kFlatScratch.value) && operand.words <= 2) {
    return (operand.value & (operand.words - 1)) != 0 ? "a scalar tuple is misaligned" : "";
  }
  auto lies_in = [&](const Operand& named) { return operand.value >= named.value && end <= named.value + named.words; };
  if (lies_in(kVcc) || lies_in(kExec) || lies_in(kM0) || lies_in(kScc) || (lies_in(kFlatScratch) && gpu.has_flat))
    return "";
  const bool uses_trap_temporaries = gpu.has_architected_group_ids || gpu.trap_may_be_ignored;
  if ((lies_in(kNull) && gpu.has_null_register) || (lies_in(kTrapTemporaries) && uses_trap_temporaries)) return "";
  if (gpu.has_aperture_registers && (operand.value == kSharedBase.value || operand.value == kPrivateBase.value)) {
    return operand.words == 2 ? "" : "an aperture register must be read as 64 bits";
  }
  if (end > gpu.addressable_sgprs) return "no such register";
  return operand.value % (operand.words > 2 ? 4 : operand.words) != 0 ? "a scalar tuple is misaligned" : "";
}

// The distinct SGPRs and literals that a vector instruction reads. Each takes a place on the constant bus.
unsigned count_scalar_values(const Instr& instr, const Gpu& gpu) {
  std::array<Operand, Instr::kMaxOperands + 1> values;
  unsigned count = 0;
  auto add = [&](const Operand& value) {
    if (std::count(values.begin(), values.begin() + count, value) == 0) values[count++] = value;
  };
  if (info(instr.opcode).implicit_reads & kVccBit) add(kVcc);
  if (info(instr.opcode).implicit_reads & kM0Bit) add(kM0);
  for (unsigned i = 0; i < instr.num_sources(); ++i) {
    Operand source = instr.source(i).with_modifiers(0);
    if ((instr.opcode == op::v_writelane_b32 && source == kM0) || source == kNull) continue;
    if (source.is_register(kScalar)) add(source);
    if (!is_literal(source, source_type(instr.opcode, i), gpu)) continue;
    source.words = is_64_bit(source_type(instr.opcode, i)) ? 2 : 1;  // One literal at two sizes is two values.
    add(source);
  }
  return count;
}

std::string_view find_literal_fault(const Instr& instr, const Gpu& gpu) {
  const Row& facts = row(instr.opcode);
  bool is_e32 = instr.encoding == kE32 || (is_short_valu(facts.form) && facts.has(kOneEncoding));
  bool takes_long_literal = gpu.has_long_literals && facts.unit == Unit::Valu && instr.encoding == kGeneral &&
                            facts.form != Form::Wmma && !facts.has(kOneEncoding);
  std::optional<uint32_t> literal;
  for (unsigned i = 0; i < instr.num_sources(); ++i) {
    const Operand& source = instr.source(i);
    OperandType type = source_type(instr.opcode, i);
    if (type == OperandType::Signed16 && source.value + 0x8000 > 0xffff) return "the immediate is out of range";
    if (type == OperandType::TruthTable && source.value > 0xff) return "the immediate is out of range";
    if (type == OperandType::Unsigned16 && source.value > 0xffff) return "the immediate is out of range";
    if (type == OperandType::Message && instr.num_results != 0 && source.value > 0xff)
      return "the immediate is out of range";
    if (!is_literal(source, type, gpu)) continue;
    bool has_room = facts.unit == Unit::Salu || (is_e32 ? i == 0 || is_field(type) : takes_long_literal);
    if (!has_room || (literal && *literal != source.value)) return "the encoding has no room for this literal";
    if (source.is_immediate() && !fits_literal(type, source)) return "no literal gives this 64-bit constant";
    if (type == OperandType::F64 && source.modifiers != 0) return "an f64 literal takes no modifier";
    literal = source.value;
  }
  return "";
}

uint8_t allowed_wmma_modifiers(const Instr& instr, unsigned source, const Gpu& gpu) {
  const Row& facts = row(instr.opcode);
  if (source >= 2) return gpu.wmma_repeats_factors && matrix_shape(instr.opcode).sum != Element::F32 ? kOpSel : 0;
  const bool is_part_of_key = facts.has(kSparse) && index_bits(instr) << source < 32;
  return (facts.has(kChoosesSigns) ? kNeg : 0) | (is_part_of_key ? kOpSel : 0);
}

uint8_t allowed_modifiers(const Instr& instr, unsigned index, const Gpu& gpu) {
  const Row& facts = row(instr.opcode);
  const bool is_named_half = index >= instr.num_results && instr.operands[index].is_register(kVector) &&
                             !rearranges_sources(instr) &&
                             reads_named_half(instr.opcode, index - instr.num_results, gpu);
  uint8_t halves = (facts.has(kTakesOpSel) && gpu.has_op_sel) || is_named_half ? kOpSel : 0;
  if (index < instr.num_results || instr.encoding == kE32) return halves;
  OperandType type = facts.types[index];
  if (is_field(type)) return 0;
  bool is_select_input = instr.opcode == op::v_cndmask_b32 && type != OperandType::Mask;
  bool has_signs = facts.has(kSourceModifiers) && (is_float(type) || is_select_input);
  if (facts.form == Form::Wmma) return allowed_wmma_modifiers(instr, index - instr.num_results, gpu);
  if (facts.has(kChoosesSigns)) return index - instr.num_results < 2 ? kNeg : 0;
  if (instr.encoding == kDpp8) return 0;
  if (facts.form == Form::Vop3p) {
    bool has_halves = instr.num_sources() > 1 && !facts.has(kDotProduct);
    return (has_halves ? kOpSel | kOpSelHi : 0) | (has_signs ? kNeg | (facts.has(kMixedPrecision) ? kAbs : kNegHi) : 0);
  }
  if (instr.opcode == op::v_div_scale_f32 || instr.opcode == op::v_div_scale_f64) return kNeg;
  if (has_signs) return halves | kNeg | kAbs;
  bool is_extendable = instr.encoding == kSdwa && instr.operands[index].is_register() && type != OperandType::Mask &&
                       !facts.has(kConverts);
  return is_extendable ? uint8_t{kSext} : halves;
}

bool has_dpp_encoding(const Instr& instr, const Gpu& gpu) {
  const bool is_possible = instr.encoding == kLongDpp ? gpu.has_long_dpp && takes_long_dpp(instr.opcode)
                                                      : gpu.has_dpp && row(instr.opcode).has(kTakesDpp);
  if (!is_possible || instr.encoding == kDpp8) return is_possible && gpu.has_dpp8;
  const Dpp lanes = Dpp::of(instr.controls);
  return is_dpp_pattern(lanes.pattern, gpu) && (gpu.has_dpp8 || !lanes.fetches_inactive);
}

bool reaches_halves(const Instr& instr, const Gpu& gpu) {
  for (unsigned i = 0; i < instr.num_operands; ++i) {
    if (!short_encoding_reaches(instr.opcode, i, instr.operands[i], gpu)) return false;
  }
  return true;
}

std::string_view find_short_encoding_fault(const Instr& instr, const Gpu& gpu) {
  const Row& facts = row(instr.opcode);
  bool is_sdwa = instr.encoding == kSdwa;
  if (!gpu.has_e32(instr.opcode)) return "the instruction has only one encoding";
  if (is_sdwa && !(gpu.has_sdwa && facts.has(kTakesSdwa) && (gpu.has_sdwa_mac || info(instr.opcode).tied_source < 0))) {
    return "the instruction has no SDWA encoding";
  }
  bool is_free = is_sdwa && gpu.has_scalar_sdwa;
  if (instr.controls & ((is_free ? 0u : kOmodMask) | (is_sdwa ? 0u : kClamp)))
    return "the encoding has no clamp or omod";
  for (unsigned i = 0; i < instr.num_operands; ++i) {
    const Operand& operand = instr.operands[i];
    if (facts.types[i] == OperandType::Mask) {
      if (!operand.overlaps(kVcc) && !(instr.controls & kCompareToExec) && !(is_free && facts.form == Form::Vopc))
        return "the encoding's lane mask must be vcc";
    } else if (i >= instr.num_results + (instr.encoding == kE32 && !is_dpp(instr) ? 1u : 0u) && !is_free &&
               !operand.is_register(kVector)) {
      return "the encoding needs a VGPR as this source";
    }
  }
  return "";
}

std::string_view find_matrix_fault(const Instr& instr, const Gpu& gpu) {
  const Operand& addend = instr.source(addend_of(instr.opcode));
  if (instr.result().bank != kAccumulator && !gpu.has_unified_vgpr_file) return "a product's result must be in AGPRs";
  if (addend.is_register() && addend.bank != instr.result().bank) return "the addend is not in the result's bank";
  const MatrixControls controls = MatrixControls::of(instr.controls);
  if (row(instr.opcode).has(kSparse) && controls.blgp != 0) return "a sparse product takes no blgp";
  if (matrix_shape(instr.opcode).factors[0] != Element::Chosen) return "";
  for (unsigned i : {0, 1}) {
    if (instr.source(i).words != words_of_chosen(factor_element(instr, i)))
      return "a factor is not of its format's size";
  }
  return controls.abid != 0 ? "the product takes no abid" : "";
}

std::string_view find_valu_fault(const Instr& instr, const Gpu& gpu) {
  const Row& facts = row(instr.opcode);
  if (std::string_view fault = facts.form == Form::Mfma ? find_matrix_fault(instr, gpu) : ""; !fault.empty())
    return fault;
  for (unsigned i = 0; instr.all_modifiers() != 0 && i < instr.num_operands; ++i) {
    const uint8_t modifiers = instr.operands[i].modifiers;
    if (modifiers != 0 && (modifiers & ~allowed_modifiers(instr, i, gpu)) != 0)
      return "an operand cannot take its modifier";
  }
  bool takes_clamp = facts.has(kTakesClamp) && (is_float(facts.types[0]) || gpu.has_integer_clamp);
  if ((instr.controls & kClamp) && !takes_clamp) return "the instruction takes no clamp";
  if ((instr.controls & kOmodMask) && !facts.has(kTakesOmod)) return "the instruction takes no omod";
  if ((instr.controls & kCompareToExec) &&
      !(gpu.has_compare_to_exec && facts.form == Form::Vopc && instr.result().overlaps(kExec)))
    return "the instruction cannot compare to exec";
  if (!gpu.has_e64(instr.opcode) && (instr.encoding == kGeneral || instr.encoding == kLongDpp))
    return "the instruction has no 64-bit encoding";
  if (is_dpp(instr) && !has_dpp_encoding(instr, gpu)) return "the instruction has no such DPP encoding";
  if (instr.encoding == kLongDpp) {
    const bool has_vectors = instr.source(0).is_register(kVector) &&
                             (num_listed_sources(instr.opcode) < 2 || instr.source(1).is_register(kVector));
    return has_vectors ? "" : "the encoding needs a VGPR as this source";
  }
  const bool is_short = instr.encoding != kGeneral || instr.opcode == op::v_mov_b32_dpp;
  if ((is_short || facts.has(kOneEncoding)) && !reaches_halves(instr, gpu))
    return "the encoding cannot reach this VGPR";
  return is_short ? find_short_encoding_fault(instr, gpu) : "";
}

bool fits_smem_offset(const Instr& instr, const Gpu& gpu) {
  if (instr.offset == 0 || row(instr.opcode).access_bytes == 0) return instr.offset == 0;
  if (instr.offset % std::min<int>(row(instr.opcode).access_bytes, 4) != 0 ||
      (!instr.source(1).is_none() && !gpu.has_smem_register_plus_offset))
    return false;
  return gpu.smem_offsets.contains(instr.offset) || (gpu.has_smem_literal_offset && instr.offset > 0);
}

std::string_view find_address_fault(const Instr& instr, const Gpu& gpu) {
  constexpr std::string_view kBadOffset = "the offset is out of range";
  constexpr std::string_view kBadMode = "the GPU has no such address mode";
  Form form = row(instr.opcode).form;
  if (form == Form::Smem) return fits_smem_offset(instr, gpu) ? "" : kBadOffset;
  if (row(instr.opcode).has(kUsesGds) && instr.operands[0].value % gpu.vgpr_tuple_alignment != 0)
    return "the value must be in an even register";
  if (form == Form::Ds) return gpu.ds_offsets.contains(instr.offset) ? "" : kBadOffset;
  if (row(instr.opcode).unit != Unit::Vmem || instr.num_sources() == 0) return "";
  const bool returns_old_value = row(instr.opcode).atomic != Atomic::None && instr.num_results != 0;
  if (returns_old_value && (instr.controls & kSlc) && scope_of(instr.controls) == CacheScope::System)
    return "the scope rules out this temporal hint";
  VmemOperands operands = vmem_operands(instr);
  unsigned vector_words = operands.vector_address.words;
  bool has_scalar = !operands.scalar_address.is_none();
  const bool is_indexed = (instr.controls & kIndexed) != 0;
  if (is_indexed && (form != Form::Mubuf || vector_words == 0)) return kBadMode;
  if (form == Form::Mubuf && vector_words == 2 && !is_indexed && !gpu.has_buffer_addr64) return kBadMode;
  if (operands.scalar_address.is_immediate() && operands.scalar_address.value != 0 &&
      !gpu.buffer_soffset_takes_constants)
    return kBadMode;
  if (form == Form::Global && vector_words != (has_scalar ? 1 : 2)) return kBadMode;
  if (form == Form::Scratch && (vector_words != 0) == has_scalar &&
      !(has_scalar ? gpu.has_scratch_with_both_addresses : gpu.has_scratch_without_address)) {
    return kBadMode;
  }
  OffsetRange range = form == Form::Mubuf  ? gpu.buffer_offsets
                      : form == Form::Flat ? gpu.flat_offsets
                                           : gpu.global_offsets;
  return range.contains(instr.offset) ? "" : kBadOffset;
}

// Most instructions are vector arithmetic on words of vector registers, with perhaps one scalar register or constant
// among the sources, and with no modifier or control. Outside the short encoding, the constant must be a small integer.
// None of the rules above can object to those.
bool is_plainly_legal(const Instr& instr, const Gpu& gpu) {
  constexpr unsigned kSmallIntegers = 64;
  const Row& facts = row(instr.opcode);
  const bool is_short = instr.encoding == kE32;
  if (!facts.has(kOnPlainWords) || (instr.controls & ~(kLeadsPair | kEndsPair)) != 0 ||
      (is_short ? !gpu.has_e32(instr.opcode) : instr.encoding != kGeneral)) {
    return false;
  }
  if (const auto tied = info(instr.opcode).tied_source; tied >= 0 && instr.source(tied) != instr.result()) return false;
  bool has_room = true;  // For a source that is no vector register.
  for (unsigned i = 0; i < instr.num_operands; ++i) {
    const Operand& operand = instr.operands[i];
    if (operand == vgpr(operand.value) && operand.value < gpu.addressable_vgprs) continue;
    const bool is_simple =
        (operand == sgpr(operand.value) && operand.value < gpu.addressable_sgprs) ||
        (operand == Operand::immediate(operand.value) && (is_short || operand.value <= kSmallIntegers));
    if (!is_simple || (is_short && i != 1) || !std::exchange(has_room, false)) return false;
  }
  return true;
}

}  // namespace

std::string_view find_operand_fault(const Instr& instr, const Gpu& gpu) {
  unsigned others = (info(instr.opcode).implicit_reads & (kVccBit | kM0Bit)) != 0;  // Than vector sources.
  for (unsigned i = 0; i < instr.num_operands; ++i) {
    const Operand& operand = instr.operands[i];
    others += i >= instr.num_results && !operand.is_register(kVector);
    if (!operand.is_physical()) continue;
    if (std::string_view fault = find_register_fault(operand, gpu); !fault.empty()) return fault;
  }
  if (instr.opcode == op::v_accvgpr_write_b32 && instr.source(0).is_register(kScalar) && !gpu.has_unified_vgpr_file) {
    return "an AGPR cannot be written from an SGPR";
  }
  if (row(instr.opcode).unit == Unit::Smem && (instr.result().overlaps(kExec) || instr.result().overlaps(kM0))) {
    return "a scalar load cannot write exec or m0";
  }
  bool is_valu = row(instr.opcode).unit == Unit::Valu;
  const unsigned width = gpu.constant_bus_width_of(instr.opcode);
  if (!is_valu || others <= width || count_scalar_values(instr, gpu) <= width) return "";
  return width == 1 ? "it reads more than one scalar value" : "it reads too many scalar values";
}

// The vector registers lie in four banks, each of which serves one first, one second and one third source.
std::string_view find_pair_fault(const Instr& first, const Instr& second, const Gpu& gpu) {
  constexpr unsigned kBanks = 4;
  if (first.result().value % 2 == second.result().value % 2) return "the results of a pair must be even and odd";
  if (gpu.pairs_any_moves && first.opcode == op::v_mov_b32 && second.opcode == op::v_mov_b32) return "";
  for (unsigned i = 0; i < std::min({first.num_sources(), second.num_sources(), 2u}); ++i) {
    const Operand &one = first.source(i), &other = second.source(i);
    const bool is_shared = one == other && gpu.pairs_any_moves;
    if (one.is_register(kVector) && other.is_register(kVector) && one.value % kBanks == other.value % kBanks &&
        !is_shared)
      return "two sources of a pair lie in one bank";
  }
  return "";
}

std::string_view find_encoding_fault(const Instr& instr, const Gpu& gpu) {
  if (!gpu.has(instr.opcode)) return "the GPU lacks the instruction";
  if (is_plainly_legal(instr, gpu)) return "";
  if (row(instr.opcode).form == Form::Pseudo) return find_operand_fault(instr, gpu);
  if (is_tied_by_hardware(instr.opcode) && instr.source(info(instr.opcode).tied_source) != instr.result()) {
    return "the tied source is not in the result's register";
  }
  if (std::string_view fault = find_operand_fault(instr, gpu); !fault.empty()) return fault;
  if (!std::ranges::all_of(instr.sources(), [](const Operand& source) { return source.is_register(); })) {
    if (std::string_view fault = find_literal_fault(instr, gpu); !fault.empty()) return fault;
  }
  return row(instr.opcode).unit == Unit::Valu ? find_valu_fault(instr, gpu) : find_address_fault(instr, gpu);
}

}  // namespace gcnisel::amdgpu
