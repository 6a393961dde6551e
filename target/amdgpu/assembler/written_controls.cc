#include "target/amdgpu/assembler/written_controls.h"

#include <algorithm>
#include <initializer_list>
#include <span>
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
unsigned read_list(Scanner& text, unsigned entry_bits, unsigned most_entries = 4) {
  text.expect("[");
  unsigned packed = 0, count = 0;
  do {
    packed |= text.take_expression(0, (1 << entry_bits) - 1) << entry_bits * count;
  } while (++count < most_entries && text.accept(","));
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

// Such as TH_LOAD_NT, whatever the kind of access.
uint32_t read_temporal_hint(Scanner& text) {
  static constexpr std::pair<std::string_view, uint32_t> kPlain[] = {
      {"RT", 0},     {"NT", 1},    {"HT", 2},    {"LU", 3},    {"WB", 3},
      {"BYPASS", 3}, {"NT_RT", 4}, {"RT_NT", 5}, {"NT_HT", 6}, {"NT_WB", 7}};
  static constexpr std::pair<std::string_view, uint32_t> kAtomic[] = {
      {"RT", 0}, {"RETURN", kGlc}, {"RT_RETURN", kGlc}, {"NT", kSlc}, {"NT_RETURN", kSlc | kGlc}};
  const bool is_atomic = text.accept("TH_ATOMIC_");
  if (is_atomic || text.accept("TH_LOAD_") || text.accept("TH_STORE_")) {
    using Names = std::span<const std::pair<std::string_view, uint32_t>>;
    for (const auto& [name, bits] : is_atomic ? Names(kAtomic) : Names(kPlain)) {
      if (text.accept_word(name)) return bits;
    }
  }
  text.fail_expected("a hint such as TH_LOAD_NT");
  return 0;
}

}  // namespace

bool WrittenControls::accept(Scanner& text, const Gpu& gpu) {
  unsigned family = accept_memory_control(text);
  if (family == 0) family = accept_cache_control(text, gpu);
  if (family == 0) family = accept_valu_control(text);
  if (family == 0) family = accept_sdwa_control(text);
  if (family == 0) family = accept_dpp_control(text);
  families_ |= family;
  return family != 0;
}

std::optional<EncodingChoice> WrittenControls::encoding() const {
  if (pattern_ || dpp8_lanes_) return pattern_ ? kDpp : kDpp8;
  return has(kOfSdwa) ? std::optional(kSdwa) : std::nullopt;
}

unsigned WrittenControls::accept_memory_control(Scanner& text) {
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
  return text.accept_word("gds") ? kOfGds : 0;
}

unsigned WrittenControls::accept_cache_control(Scanner& text, const Gpu& gpu) {
  if (gpu.cache_model == CacheModel::ScopeField) {
    CacheScope scope{};
    if (accept_key(text, "th")) {
      bits_ |= read_temporal_hint(text);
    } else if (!accept_choice(text, "scope", {"SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"}, scope)) {
      return 0;
    }
    bits_ |= scope_controls(scope);
    return kOfCache;
  }
  if (gpu.cache_model == CacheModel::Gl0AndGl1 && text.accept_word("dlc")) {
    bits_ |= kDlc;
    return kOfCache;
  }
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
  if (accept_number(text, "index_key", 3, op_sel_)) return kOfPacked;
  if (accept_key(text, "op_sel_hi")) {
    op_sel_hi_ = read_list(text, 1);
    return kOfBothHalves;
  }
  if (accept_key(text, "op_sel")) {
    op_sel_ = read_list(text, 1);
  } else if (accept_key(text, "byte_sel")) {
    byte_ = text.take_expression(0, 3);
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
      {"row_share", Dpp::kRowNewBroadcast, 0, 15},  {"row_xmask", Dpp::kRowXor, 0, 15},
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
  if (accept_key(text, "dpp8")) {
    dpp8_lanes_ = read_list(text, 3, 8);
    return kOfDpp;
  }
  if (accept_number(text, "fi", 1, dpp_.fetches_inactive)) return kOfCrossLane;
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
      return kOfValu | (facts.form == Form::Vop3p || facts.form == Form::Wmma ? kOfPacked | kOfBothHalves : 0) |
             (instr.encoding == kSdwa ? kOfSdwa : 0) | (is_dpp(instr) ? kOfDpp | kOfCrossLane : 0) |
             (facts.has(kExchanges) && instr.encoding == kGeneral ? kOfCrossLane : 0) |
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
    return (dpp_.fetches_inactive ? kFetchInactive : 0u) | (dpp_.bound_control ? kBoundControl : 0u);
  if (row(opcode).has(kPermutesRow)) return kOpSelField(op_sel_ & 3);
  if (byte_) return kOpSelField(conversion(opcode).source_bits() == 8 ? *byte_ : *byte_ << 2);
  const bool has_four = num_listed_sources(opcode) == 3 || conversion(opcode).result_bits() == 8;
  return kOpSelField(has_four ? op_sel_ : (op_sel_ & 3) | (op_sel_ & 4) << 1);
}

std::string_view WrittenControls::apply_memory_controls(Instr& instr) const {
  const Row& facts = row(instr.opcode);
  if (instr.offset != 0 && offset_ != 0) return "it has two offsets";
  instr.offset += offset_;
  if (facts.unit == Unit::Smem && (bits_ & kSlc) != 0) return "a scalar access takes no such control";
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

  if (byte_ && !(facts.has(kConverts) && instr.encoding == kGeneral)) return "the instruction takes no byte_sel";
  if (op_sel_ != 0 && instr.encoding == kE32) return "the encoding takes no op_sel";
  if (facts.form == Form::Mfma) {
    instr.controls |= matrix_controls();
  } else if (facts.has(kExchanges) || (has_op_sel_controls(instr.opcode) && instr.encoding == kGeneral)) {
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
  if (instr.encoding == kDpp8) {
    instr.controls |= kDpp8Field(dpp8_lanes_.value_or(0));
    return dpp_.controls() == Dpp{}.controls() ? "" : "dpp8 takes no other control of DPP";
  }
  if (!pattern_) return "DPP needs a pattern, such as row_shr:1";
  Dpp dpp = dpp_;
  dpp.pattern = *pattern_;
  instr.controls |= dpp.controls();
  return "";
}

}  // namespace gcnisel::amdgpu
