#include "target/amdgpu/assembler/written_controls.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "target/amdgpu/assembler/written_operand.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;

bool accept_key(Scanner& text, std::string_view key) {
  if (!text.accept_word(key)) return false;
  text.expect(":");
  return true;
}

template <typename Number>
bool accept_number(Scanner& text, std::string_view key, int64_t most, Number& number) {
  if (!accept_key(text, key)) return false;
  number = static_cast<Number>(text.take_expression(0, most));
  return true;
}

// Such as [1,0,1], with the first entry in the lowest bits.
unsigned read_list(Scanner& text, unsigned entry_bits) {
  constexpr unsigned kMostEntries = 4;
  text.expect("[");
  unsigned packed = 0, count = 0;
  do {
    packed |= text.take_expression(0, (1 << entry_bits) - 1) << entry_bits * count;
  } while (++count < kMostEntries && text.accept(","));
  text.expect("]");
  return packed;
}

template <typename Enum>
bool accept_choice(Scanner& text, std::string_view key, std::initializer_list<std::string_view> names, Enum& choice) {
  if (!accept_key(text, key)) return false;
  for (const std::string_view& name : names) {
    choice = static_cast<Enum>(&name - names.begin());
    if (text.accept_word(name)) return true;
  }
  text.fail_expected("a value such as " + std::string(*names.begin()));
  return true;
}

}  // namespace

bool WrittenControls::accept(Scanner& text, const Gpu& gpu) {
  unsigned family = accept_memory_control(text, gpu);
  if (family == 0) family = accept_valu_control(text);
  if (family == 0) family = accept_sdwa_control(text);
  if (family == 0) family = accept_dpp_control(text);
  families_ |= family;
  return family != 0;
}

unsigned WrittenControls::accept_memory_control(Scanner& text, const Gpu& gpu) {
  if (accept_key(text, "offset")) {
    offset_ = text.accept_call("swizzle") ? read_swizzle(text)
                                          : static_cast<int32_t>(text.take_expression(INT32_MIN, INT32_MAX));
    return kOfOneAddress;
  }
  if (const bool is_first = accept_key(text, "offset0"); is_first || accept_key(text, "offset1")) {
    offset_ |= static_cast<int32_t>(text.take_expression(0, 255)) << (is_first ? 0 : 8);
    return kOfTwoAddresses;
  }
  if (const bool is_offset = text.accept_word("offen"); is_offset || text.accept_word("addr64")) {
    address_words_ += is_offset ? 1 : 2;
    return kOfBuffer;
  }
  if (text.accept_word("idxen")) {
    ++address_words_;
    bits_ |= kIndexed;
    return kOfBuffer;
  }
  if (text.accept_word("lds")) {
    is_to_lds_ = true;
    return kOfCache;
  }
  if (text.accept_word("gds")) return kOfGds;
  const bool has_scopes = gpu.cache_model == CacheModel::ScopeBits;
  const uint32_t bit = text.accept_word("glc") || (has_scopes && text.accept_word("sc0")) ? kGlc
                       : text.accept_word(has_scopes ? "nt" : "slc")                      ? kSlc
                       : has_scopes && text.accept_word("sc1")                            ? kSc1
                                                                                          : Control{};
  bits_ |= bit;
  return bit != 0 ? kOfCache : 0;
}

unsigned WrittenControls::accept_valu_control(Scanner& text) {
  if (accept_number(text, "cbsz", 7, matrix_.cbsz) || accept_number(text, "abid", 15, matrix_.abid) ||
      accept_number(text, "blgp", 7, matrix_.blgp)) {
    return kOfMatrix;
  }
  if (text.accept("neg:")) {
    matrix_.blgp = read_list(text, 1) & 7;
    return kOfMatrix;
  }
  if (accept_number(text, "bitop3", 255, truth_table_)) return kOfTruthTable;
  for (const auto& [key, list] : {std::pair("neg_lo", &neg_lo_), std::pair("neg_hi", &neg_hi_)}) {
    if (!accept_key(text, key)) continue;
    *list = read_list(text, 1);
    return kOfPacked;
  }
  if (accept_key(text, "op_sel_hi")) {
    op_sel_hi_ = read_list(text, 1);
    return kOfBothHalves;
  }
  if (accept_key(text, "op_sel")) {
    op_sel_ = read_list(text, 1);
  } else if (text.accept_word("clamp")) {
    bits_ |= kClamp;
  } else if (const bool multiplies = accept_key(text, "mul"); multiplies || accept_key(text, "div")) {
    const int64_t factor = text.take_expression(1, multiplies ? 4 : 2);
    if (factor == 3) text.fail("a result can be multiplied by 2 or 4, or divided by 2");
    if (factor > 1) bits_ |= omod_controls(!multiplies ? Omod::Half : factor == 2 ? Omod::Times2 : Omod::Times4);
  } else {
    return 0;
  }
  return kOfValu;
}

unsigned WrittenControls::accept_sdwa_control(Scanner& text) {
  const auto accept_select = [&](std::string_view key, Select& select) {
    return accept_choice(text, key, {"DWORD", "BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1"}, select);
  };
  const bool is_read =
      accept_select("dst_sel", sdwa_.result) || accept_select("src0_sel", sdwa_.source0) ||
      accept_select("src1_sel", sdwa_.source1) ||
      accept_choice(text, "dst_unused", {"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"}, sdwa_.unused);
  return is_read ? kOfSdwa : 0;
}

std::optional<uint16_t> WrittenControls::accept_dpp_pattern(Scanner& text) {
  // The pattern is `base` for the amount `least`, and counts on from there.
  static constexpr struct {
    std::string_view key;
    unsigned base, least, most;
  } kMoves[] = {
      {"row_shl", Dpp::kRowShiftLeft + 1, 1, 15},   {"row_shr", Dpp::kRowShiftRight + 1, 1, 15},
      {"row_ror", Dpp::kRowRotateRight + 1, 1, 15}, {"wave_shl", Dpp::kWaveShiftLeft, 1, 1},
      {"wave_rol", Dpp::kWaveRotateLeft, 1, 1},     {"wave_shr", Dpp::kWaveShiftRight, 1, 1},
      {"wave_ror", Dpp::kWaveRotateRight, 1, 1},    {"row_newbcast", Dpp::kRowNewBroadcast, 0, 15},
  };
  for (const auto& [key, base, least, most] : kMoves) {
    if (accept_key(text, key)) return base + text.take_expression(least, most) - least;
  }
  if (accept_key(text, "quad_perm")) return read_list(text, 2);
  if (text.accept_word("row_mirror")) return Dpp::kRowMirror;
  if (text.accept_word("row_half_mirror")) return Dpp::kRowHalfMirror;
  if (!accept_key(text, "row_bcast")) return std::nullopt;
  const int64_t lane = text.take_expression();
  if (lane != 15 && lane != 31) text.fail("row_bcast takes 15 or 31");
  return lane == 15 ? Dpp::kRowBroadcast15 : Dpp::kRowBroadcast31;
}

unsigned WrittenControls::accept_dpp_control(Scanner& text) {
  if (const std::optional<uint16_t> pattern = accept_dpp_pattern(text)) {
    pattern_ = pattern;
    return kOfDpp;
  }
  if (accept_number(text, "fi", 1, fetches_inactive_)) return kOfExchange;
  if (accept_number(text, "bound_ctrl", 1, dpp_.bound_control)) {
    dpp_.bound_control = true;  // Older assemblers spelled it bound_ctrl:0, so both values set it.
    return kOfCrossLane;
  }
  const bool is_mask =
      accept_number(text, "row_mask", 15, dpp_.row_mask) || accept_number(text, "bank_mask", 15, dpp_.bank_mask);
  return is_mask ? kOfDpp : 0;
}

unsigned WrittenControls::families_of(const Instr& instr) {
  const Row& facts = row(instr.opcode);
  switch (facts.unit) {
    case Unit::Valu:
      if (facts.form == Form::Mfma) return kOfMatrix | (facts.has(kScaled) ? kOfValu | kOfBothHalves : 0);
      return kOfValu | (facts.form == Form::Vop3p ? kOfPacked | kOfBothHalves : 0) |
             (instr.encoding == kSdwa ? kOfSdwa : 0) | (is_dpp(instr) ? kOfDpp | kOfCrossLane : 0) |
             (facts.has(kExchanges) && instr.encoding == kGeneral ? kOfExchange | kOfCrossLane : 0) |
             (std::ranges::count(facts.types, OperandType::TruthTable) != 0 ? kOfTruthTable : 0);
    case Unit::Ds:
      return facts.has(kTwoAddresses) ? kOfTwoAddresses : kOfOneAddress | (facts.has(kUsesGds) ? kOfGds : 0);
    case Unit::Smem: return kOfOneAddress | kOfCache;
    case Unit::Vmem: return kOfOneAddress | kOfCache | (facts.form == Form::Mubuf ? kOfBuffer : 0);
    default: return 0;
  }
}

void WrittenControls::apply_modifier_lists(Instr& instr) const {
  const bool is_mixed = row(instr.opcode).has(kMixedPrecision);
  const unsigned high_halves = !op_sel_hi_ ? 0 : is_mixed ? *op_sel_hi_ : ~*op_sel_hi_;
  const unsigned count = std::min(num_listed_sources(instr.opcode), 3u);
  for (unsigned i = 0; i < count; ++i) {
    const auto if_listed = [i](unsigned list, Modifier modifier) { return (list >> i & 1) * modifier; };
    instr.source(i).modifiers |= if_listed(op_sel_, kOpSel) | if_listed(high_halves, kOpSelHi) |
                                 if_listed(neg_lo_, kNeg) | if_listed(neg_hi_, kNegHi);
  }
  if ((op_sel_ >> count & 1) != 0) instr.result().modifiers |= kOpSel;
}

// For each factor, op_sel has the low bit of its scale's byte and op_sel_hi the high one.
uint32_t WrittenControls::matrix_controls() const {
  MatrixControls controls = matrix_;
  for (const unsigned i : {0, 1}) controls.scale_bytes[i] = (op_sel_ >> i & 1) | (op_sel_hi_.value_or(0) >> i & 1) << 1;
  return controls.controls();
}

// The last entry of a conversion's list is the result's, however many sources there are.
uint32_t WrittenControls::op_sel_controls(unsigned opcode) const {
  if (row(opcode).has(kExchanges))
    return (fetches_inactive_ ? kFetchInactive : 0u) | (dpp_.bound_control ? kBoundControl : 0u);
  const bool has_four = num_listed_sources(opcode) == 3 || conversion(opcode).result_bits() == 8;
  return kOpSelField(has_four ? op_sel_ : (op_sel_ & 3) | (op_sel_ & 4) << 1);
}

std::string_view WrittenControls::apply_memory_controls(Instr& instr) const {
  const Row& facts = row(instr.opcode);
  if (instr.offset != 0 && offset_ != 0) return "it has two offsets";
  instr.offset += offset_;
  if (facts.unit == Unit::Smem && (bits_ & ~kGlc) != 0) return "a scalar access takes only glc";
  if (facts.form == Form::Mubuf && vmem_operands(instr).vector_address.words != address_words_) {
    return "an address in vector registers goes with idxen, offen or addr64";
  }
  if (facts.has(kLoadsToLds) ? !is_to_lds_ && facts.form == Form::Mubuf : is_to_lds_)
    return "a load has no result if, and only if, it has lds";
  if (facts.atomic != Atomic::None && facts.unit == Unit::Vmem) {
    if (((bits_ & kGlc) != 0) != (instr.num_results != 0))
      return "an atomic has a result if, and only if, it has glc or sc0";
    instr.controls &= ~kGlc;
  }
  return "";
}

std::string_view WrittenControls::apply(Instr& instr) const {
  const Row& facts = row(instr.opcode);
  if ((families_ & ~families_of(instr)) != 0) return "the instruction takes no such control";
  instr.controls = bits_;
  if (facts.unit != Unit::Valu) return apply_memory_controls(instr);

  if (facts.form == Form::Mfma) {
    instr.controls |= matrix_controls();
  } else if (facts.has(kExchanges) || (facts.has(kConverts) && facts.form == Form::Vop3)) {
    instr.controls |= op_sel_controls(instr.opcode);
  } else {
    apply_modifier_lists(instr);
  }
  if ((families_of(instr) & kOfTruthTable) != 0) instr.sources().back() = machine::Operand::immediate(truth_table_);
  if (instr.encoding == kSdwa) {
    Sdwa sdwa = sdwa_;
    if (facts.form == Form::Vopc || facts.has(kConverts)) sdwa.unused = UnusedBits::Pad;
    instr.controls |= sdwa.controls();
  }
  if (!is_dpp(instr)) return "";
  if (!pattern_) return "DPP needs a pattern, such as row_shr:1";
  Dpp dpp = dpp_;
  dpp.pattern = *pattern_;
  instr.controls |= dpp.controls();
  return "";
}

}  // namespace gcnisel::amdgpu
