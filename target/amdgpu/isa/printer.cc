#include "target/amdgpu/isa/printer.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <concepts>
#include <utility>

#include "target/amdgpu/isa/matrix.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/waitcnt.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

struct Hex {
  int64_t value;
};

void append_one(std::string& out, std::string_view text) { out += text; }
void append_one(std::string& out, char letter) { out += letter; }

template <std::integral Integer>
void append_one(std::string& out, Integer number, int base = 10) {
  char digits[24];
  out.append(digits, std::to_chars(digits, std::end(digits), number, base).ptr - digits);
}

void append_one(std::string& out, Hex hex) {
  out += hex.value < 0 ? "-0x" : "0x";
  append_one(out, hex.value < 0 ? -hex.value : hex.value, 16);
}

template <typename... Pieces>
void append(std::string& out, const Pieces&... pieces) {
  (append_one(out, pieces), ...);
}

void append_numbered(std::string& out, std::string_view file, const Operand& registers) {
  if (registers.words == 1) return append(out, file, registers.value);
  append(out, file, '[', registers.value, ':', registers.value + registers.words - 1, ']');
}

class Printer {
 public:
  Printer(const Instr& instr, const Gpu& gpu, std::string& out, std::string_view reference)
      : instr_(instr),
        gpu_(gpu),
        row_(row(instr.opcode)),
        form_(gpu.encoding(instr.opcode).form),
        num_sources_(num_listed_sources(instr.opcode)),
        out_(out),
        reference_(reference) {}

  void print() {
    const std::string_view name = mnemonic(instr_.opcode, gpu_), compare = "v_cmp";
    compares_to_exec() ? put(compare, 'x', name.substr(compare.size()), suffix()) : put(name, suffix());
    if (instr_.opcode == op::s_barrier_wait) return put(' ', static_cast<int16_t>(instr_.source(0).value));
    if (instr_.opcode == op::s_waitcnt_vscnt) operand(kNull, OperandType::B32);
    if (form_ == Form::Smem) return smem();
    if (form_ == Form::Mubuf) return mubuf();
    for (unsigned i = 0; i < instr_.num_results + num_sources_; ++i) {
      bool repeats_result = form_ == Form::Sopk && i == 1 && info(instr_.opcode).tied_source == 0;
      if (form_ == Form::Mfma && i == 4) {
        for (unsigned scale : {0, 1}) operand(instr_.operands[i].part(scale), OperandType::B32);
      } else if (row_.types[i] == OperandType::TruthTable) {
        truth_table(instr_.operands[i].value);
      } else if (row_.unit == Unit::Ds && i >= instr_.num_results) {
        operand(instr_.source(source_in_place(instr_.opcode, i - instr_.num_results, gpu_)), row_.types[i]);
      } else if (!repeats_result && !(i == 0 && compares_to_exec())) {
        operand(instr_.operands[i], row_.types[i]);
      }
    }
    if (row_.unit == Unit::Valu) valu_controls();
    if (row_.unit == Unit::Ds) ds_offsets();
    if (row_.has(kUsesGds)) put(" gds");
    if (row_.unit == Unit::Vmem) vmem_controls();
  }

 private:
  template <typename... Pieces>
  void put(const Pieces&... pieces) {
    append(out_, pieces...);
  }

  bool has(Control control) const { return (instr_.controls & control) != 0; }

  bool compares_to_exec() const { return form_ == Form::Vopc && has(kCompareToExec); }

  // Where op_sel is not part of an instruction's own syntax, its registers are written as halves.
  bool names_halves() const {
    if (instr_.opcode == op::v_mov_b16) return true;
    const auto is_high = [](const Operand& operand) { return (operand.modifiers & kOpSel) != 0; };
    return (is_short_valu(form_) || form_ == Form::Vop3) && !row_.has(kTakesOpSel) &&
           std::ranges::any_of(instr_.operands, is_high);
  }

  std::string_view suffix() const {
    if (instr_.encoding == kLongDpp) return "_e64_dpp";
    if (form_ == Form::Vopc && is_dpp(instr_)) return "";
    if (instr_.encoding == kE32 && !gpu_.has_e64(instr_.opcode)) return "";
    if (!gpu_.has_e32(instr_.opcode) || instr_.opcode == op::v_mov_b32_dpp) return "";
    if (instr_.encoding == kSdwa) return form_ == Form::Vopc && !gpu_.has_scalar_sdwa ? "" : "_sdwa";
    return instr_.encoding == kE32 ? "_e32" : is_dpp(instr_) ? "_dpp" : "_e64";
  }

  void separate() { put(std::exchange(is_first_operand_, false) ? " " : ", "); }

  void operand(const Operand& operand, OperandType type) {
    separate();
    bool has_signs =
        operand.modifiers != 0 && ((form_ != Form::Vop3p && form_ != Form::Wmma) || row_.has(kMixedPrecision));
    if (!has_signs) return value(operand, type);
    bool negated = operand.modifiers & kNeg;
    bool absolute = operand.modifiers & kAbs;
    std::string_view function = operand.modifiers & kSext                        ? "sext("
                                : negated && !absolute && operand.is_immediate() ? "neg("
                                                                                 : "";
    put(function.empty() && negated ? "-" : function, absolute ? "|" : "");
    value(operand, type);
    put(absolute ? "|" : "", function.empty() ? "" : ")");
  }

  void value(const Operand& operand, OperandType type) {
    if (operand.is_register()) {
      const bool is_ordinary = operand.bank == kScalar && operand.value < gpu_.addressable_sgprs;
      is_ordinary ? append_numbered(out_, "s", operand) : print_register(operand, out_);
      const bool is_half = is_16_bit(type) || instr_.opcode == op::v_cmp_class_f16;
      if (operand.bank == kVector && is_half && names_halves()) put(operand.modifiers & kOpSel ? ".h" : ".l");
      return;
    }
    if (operand.is_none()) return put("off");
    if (!operand.is_immediate()) return put(reference_);
    uint32_t low_half = operand.value & 0xffff;
    switch (type) {
      case OperandType::Count: return low_half <= 64 ? put(low_half) : put(Hex{low_half});
      case OperandType::Signed16:
      case OperandType::Unsigned16:
      case OperandType::Literal16: return put(Hex{low_half});
      case OperandType::Literal32:
        return form_ == Form::Sopk && operand.value <= 64 ? put(operand.value) : put(Hex{operand.value});
      case OperandType::Waitcnt:
        return instr_.opcode == op::s_waitcnt ? waitcnt(Waitcnt::of(instr_, gpu_)) : put(Hex{low_half});
      case OperandType::HardwareRegister: return hardware_field(HardwareField::unpack(low_half));
      case OperandType::Message: return message(low_half);
      case OperandType::IndexMode: return index_mode(operand.value);
      default: return constant(operand, type);
    }
  }

  void constant(const Operand& immediate, OperandType type) {
    static constexpr std::string_view kFloats[] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                                   "-2.0", "4.0",  "-4.0", "0.15915494"};
    unsigned code = constant_code(type, immediate, gpu_);
    if (code == kLiteralCode) return put(Hex{is_16_bit(type) ? immediate.value & 0xffff : immediate.value});
    if (code >= kFirstFloatCode) return put(kFloats[code - kFirstFloatCode]);
    put(static_cast<int32_t>(inline_constant_bits(type, code)));
  }

  void message(uint32_t bits) {
    if (bits == kInterrupt) return put("sendmsg(MSG_INTERRUPT)");
    bits == kReleaseVgprs&& gpu_.can_release_vgprs ? put("sendmsg(MSG_DEALLOC_VGPRS)") : put(bits);
  }

  // A wait for nothing lists every counter, at its largest count.
  void waitcnt(const Waitcnt& wait) {
    std::string_view space;
    for (unsigned i = 0; i < gpu_.counters.size; ++i) {
      const Counter& counter = gpu_.counters.list[i];
      if (counter.wait == instr_.opcode && (wait.counts[i] != Waitcnt::kNoWait || wait.is_empty()))
        put(std::exchange(space, " "), counter.name, '(', std::min(wait.counts[i], counter.max()), ')');
    }
  }

  void hardware_field(HardwareField field) {
    put("hwreg(");
    field.id == HardwareField::kModeRegister
        ? put(gpu_.encodings == Encodings::Gfx12 ? "HW_REG_WAVE_MODE" : "HW_REG_MODE")
        : put(field.id);
    if (field.offset != 0 || field.width != 32) put(", ", field.offset, ", ", field.width);
    put(')');
  }

  void index_mode(unsigned bits) {
    static constexpr std::string_view kNames[] = {"SRC0", "SRC1", "SRC2", "DST"};
    put("gpr_idx(");
    std::string_view comma;
    for (unsigned i = 0; i < 4; ++i) {
      if (bits >> i & 1) put(std::exchange(comma, ","), kNames[i]);
    }
    put(')');
  }

  // Prints a list such as op_sel:[1,0,0], unless no operand has the modifier.
  void modifier_list(std::string_view name, Modifier modifier, bool inverted = false, bool with_result = false) {
    auto is_set = [&](const Operand& operand) { return (operand.modifiers & modifier) != 0; };
    if (std::ranges::none_of(instr_.operands, is_set)) return;
    put(' ', name, ':');
    for (unsigned i = 0; i < std::min(num_sources_, 3u); ++i)
      put(i == 0 ? '[' : ',', is_set(instr_.source(i)) != inverted ? '1' : '0');
    if (with_result) put(is_set(instr_.result()) ? ",1" : ",0");
    put(']');
  }

  void valu_controls() {
    static constexpr std::string_view kOmods[] = {"", " mul:2", " mul:4", " div:2"};
    if (form_ == Form::Mfma) return matrix_controls(MatrixControls::of(instr_.controls));
    if (row_.has(kExchanges))
      put(instr_.controls & kBoundControl ? " bound_ctrl:1" : "", instr_.controls & kFetchInactive ? " fi:1" : "");
    if (row_.has(kConverts) && instr_.encoding == kGeneral) conversion_parts(kOpSelField.in(instr_.controls));
    if (row_.has(kPermutesRow) && has_op_sel_bits())
      put(" op_sel:[", (instr_.controls & kFetchInactive) != 0 ? 1 : 0, ',',
          (instr_.controls & kBoundControl) != 0 ? 1 : 0, ']');
    if (row_.has(kTakesOpSel) || (names_halves() && instr_.encoding == kGeneral))
      modifier_list("op_sel", kOpSel, false, !compares_to_exec());
    if (form_ == Form::Vop3p || form_ == Form::Wmma) {
      if (!row_.has(kSparse)) modifier_list("op_sel", kOpSel);
      if (row_.has(kSparse) && index_key(instr_) != 0) put(" index_key:", index_key(instr_));
      modifier_list("op_sel_hi", kOpSelHi, !row_.has(kMixedPrecision));
      if (!row_.has(kMixedPrecision)) modifier_list("neg_lo", kNeg);
      modifier_list("neg_hi", kNegHi);
    }
    if (has(kClamp)) put(" clamp");
    if (has(kOmodMask)) put(kOmods[static_cast<unsigned>(omod_of(instr_.controls))]);
    if (instr_.encoding == kSdwa) sdwa_controls(Sdwa::of(instr_.controls));
    if (instr_.encoding == kDpp8) return dpp8_lanes(kDpp8Field.in(instr_.controls));
    if (is_dpp(instr_)) dpp_controls(Dpp::of(instr_.controls));
  }

  bool has_op_sel_bits() const { return (instr_.controls & kOpSelControls) != 0; }

  void truth_table(uint32_t table) {
    if (table == 0) return;
    put(" bitop3:");
    table <= 10 ? put(table) : put(Hex{table});
  }

  // The list has a place for each source and one for the result, but the number of a result's byte needs all four.
  void conversion_parts(unsigned op_sel) {
    if (op_sel == 0) return;
    const Conversion& how = conversion(instr_.opcode);
    if (!gpu_.has_sdwa && (how.source_bits() == 8 || how.result_bits() == 8))
      return put(" byte_sel:", op_sel % 4 + op_sel / 4);
    put(" op_sel:[", op_sel & 1, ',', op_sel >> 1 & 1);
    if (num_sources_ == 3 || conversion(instr_.opcode).result_bits() == 8) put(',', op_sel >> 2 & 1);
    put(',', op_sel >> 3, ']');
  }

  void matrix_controls(MatrixControls controls) {
    if (row_.has(kScaled)) {
      const auto [first, second] = controls.scale_bytes;
      if ((first | second) & 1) put(" op_sel:[", first & 1, ',', second & 1, ",0]");
      put(" op_sel_hi:[", first >> 1, ',', second >> 1, ",0]");
    }
    if (controls.cbsz != 0) put(" cbsz:", controls.cbsz);
    if (controls.abid != 0) put(" abid:", controls.abid);
    if (controls.blgp == 0) return;
    if (!negates_by_blgp(instr_.opcode, gpu_)) return put(" blgp:", controls.blgp);
    put(" neg:[", controls.blgp & 1, ',', controls.blgp >> 1 & 1, ',', controls.blgp >> 2, ']');
  }

  void sdwa_controls(Sdwa sdwa) {
    static constexpr std::string_view kSelects[] = {"DWORD",  "BYTE_0", "BYTE_1", "BYTE_2",
                                                    "BYTE_3", "WORD_0", "WORD_1"};
    static constexpr std::string_view kUnused[] = {"PAD", "SEXT", "PRESERVE"};
    auto name = [](Select select) { return kSelects[static_cast<unsigned>(select)]; };
    if (form_ != Form::Vopc && !row_.has(kConverts)) {
      put(" dst_sel:", name(sdwa.result), " dst_unused:UNUSED_", kUnused[static_cast<unsigned>(sdwa.unused)]);
    }
    put(" src0_sel:", name(sdwa.source0));
    if (form_ != Form::Vop1) put(" src1_sel:", name(sdwa.source1));
  }

  void dpp8_lanes(uint32_t lanes) {
    for (unsigned i = 0; i < 8; ++i) put(i == 0 ? " dpp8:[" : ",", lanes >> 3 * i & 7);
    put(']');
  }

  void dpp_controls(Dpp dpp) {
    static constexpr std::string_view kRowMoves[] = {" row_shl:", " row_shr:", " row_ror:"};
    static constexpr std::string_view kWaveMoves[] = {" wave_shl:1", " wave_rol:1", " wave_shr:1", " wave_ror:1"};
    static constexpr std::string_view kOthers[] = {" row_mirror", " row_half_mirror", " row_bcast:15", " row_bcast:31"};
    unsigned pattern = dpp.pattern;
    if (pattern < Dpp::kRowShiftLeft) {
      put(" quad_perm:[", pattern & 3, ',', pattern >> 2 & 3, ',', pattern >> 4 & 3, ',', pattern >> 6, ']');
    } else if (pattern < Dpp::kWaveShiftLeft) {
      put(kRowMoves[(pattern - Dpp::kRowShiftLeft) / 16], pattern % 16);
    } else if (pattern < Dpp::kRowMirror) {
      put(kWaveMoves[pattern % 16 / 4]);
    } else if (pattern < Dpp::kRowNewBroadcast) {
      put(kOthers[pattern % 4]);
    } else {
      put(pattern >= Dpp::kRowXor ? " row_xmask:" : gpu_.has_dpp8 ? " row_share:" : " row_newbcast:", pattern % 16);
    }
    put(" row_mask:", Hex{dpp.row_mask}, " bank_mask:", Hex{dpp.bank_mask}, dpp.bound_control ? " bound_ctrl:1" : "",
        dpp.fetches_inactive ? " fi:1" : "");
  }

  void ds_offsets() {
    unsigned offset = instr_.offset;
    if (row_.has(kTwoAddresses)) {
      if (offset % 256 != 0) put(" offset0:", offset % 256);
      if (offset / 256 != 0) put(" offset1:", offset / 256);
    } else if (offset != 0) {
      put(" offset:");
      instr_.opcode == op::ds_swizzle_b32 ? swizzle(offset) : put(offset);
    }
  }

  // A pattern that no macro gives back bit for bit stays a number.
  void swizzle(unsigned pattern) {
    unsigned keep = pattern & 31, set = pattern >> 5 & 31, flip = pattern >> 10 & 31;
    if (pattern >> 8 == 0x80) {
      put("swizzle(QUAD_PERM,", pattern & 3, ',', pattern >> 2 & 3, ',', pattern >> 4 & 3, ',', pattern >> 6 & 3, ')');
    } else if (pattern >= 0x8000 || (keep & set) != 0 || (flip & ~keep) != 0) {
      put(pattern);
    } else if (keep == 31 && std::has_single_bit(flip)) {
      put("swizzle(SWAP,", flip, ')');
    } else if (keep == 31 && flip != 0 && std::has_single_bit(flip + 1)) {
      put("swizzle(REVERSE,", flip + 1, ')');
    } else if (keep != 31 && std::has_single_bit(32 - keep) && flip == 0) {
      put("swizzle(BROADCAST,", 32 - keep, ',', set, ')');
    } else {
      put("swizzle(BITMASK_PERM,\"");
      for (unsigned bit = 16; bit != 0; bit /= 2) put(keep & bit ? (flip & bit ? 'i' : 'p') : (set & bit ? '1' : '0'));
      put("\")");
    }
  }

  void smem() {
    if (instr_.num_results != 0) operand(instr_.result(), row_.types[0]);
    if (num_sources_ == 0) return;
    operand(instr_.source(0), OperandType::B64);
    if (instr_.source(1).is_none()) {
      put(", ", Hex{gpu_.smem_offset_unit == 1 ? int64_t{instr_.offset}
                                               : static_cast<uint32_t>(instr_.offset) / gpu_.smem_offset_unit});
    } else {
      operand(instr_.source(1), OperandType::B32);
      if (instr_.offset != 0 || gpu_.encodings == Encodings::Gfx12) put(" offset:", Hex{instr_.offset});
    }
    put(has(kGlc) ? " glc" : "", has(kDlc) ? " dlc" : "");
    scope();
  }

  void mubuf() {
    if (num_sources_ != 0) {
      VmemOperands operands = vmem_operands(instr_);
      if (!row_.has(kLoadsToLds)) operand(instr_.operands[0], OperandType::B32);
      const bool is_null = operands.scalar_address.is_immediate() && !gpu_.buffer_soffset_takes_constants;
      for (const Operand& each :
           {operands.vector_address, operands.resource, is_null ? kNull : operands.scalar_address}) {
        operand(each, OperandType::B32);
      }
      if (has(kIndexed)) put(" idxen");
      const unsigned offset_words = operands.vector_address.words - has(kIndexed);
      if (offset_words != 0) put(offset_words == 1 ? " offen" : " addr64");
    }
    vmem_controls();
  }

  void scope() {
    static constexpr std::string_view kScopes[] = {"", " scope:SCOPE_SE", " scope:SCOPE_DEV", " scope:SCOPE_SYS"};
    put(kScopes[kScopeField.in(instr_.controls)]);
  }

  void temporal_hint() {
    static constexpr std::string_view kPlain[] = {"", "NT", "HT", "BYPASS", "NT_RT", "RT_NT", "NT_HT", "NT_WB"};
    const unsigned hint = instr_.controls & kTemporalHint;
    const bool stores = info(instr_.opcode).has(machine::kStores);
    if (row_.atomic != Atomic::None) {
      if (hint != 0 || instr_.num_results != 0)
        put(" th:TH_ATOMIC", has(kSlc) ? "_NT" : "", instr_.num_results != 0 ? "_RETURN" : "");
    } else if (hint != 0) {
      const bool bypasses = scope_of(instr_.controls) == CacheScope::System;
      put(stores ? " th:TH_STORE_" : " th:TH_LOAD_", hint != (kGlc | kSlc) || bypasses ? kPlain[hint]
                                                     : stores                          ? "WB"
                                                                                       : "LU");
    }
    scope();
  }

  void vmem_controls() {
    if (instr_.offset != 0) put(" offset:", instr_.offset);
    if (gpu_.cache_model == CacheModel::ScopeField) return temporal_hint();
    bool has_scopes = gpu_.cache_model == CacheModel::ScopeBits;
    if (row_.atomic != Atomic::None ? instr_.num_results != 0 : has(kGlc)) put(has_scopes ? " sc0" : " glc");
    if (has(kSlc)) put(has_scopes ? " nt" : " slc");
    if (has(kSc1)) put(has_scopes ? " sc1" : gpu_.cache_model == CacheModel::Gl0AndGl1 ? " dlc" : " scc");
    if (row_.has(kLoadsToLds) && (form_ == Form::Mubuf || !gpu_.has_global_load_lds_opcodes)) put(" lds");
  }

  const Instr& instr_;
  const Gpu& gpu_;
  const Row& row_;
  const Form form_;
  const unsigned num_sources_;
  std::string& out_;
  const std::string_view reference_;
  bool is_first_operand_ = true;
};

}  // namespace

void print_instr(const Instr& instr, const Gpu& gpu, std::string& out, std::string_view reference) {
  Printer(instr, gpu, out, reference).print();
}

void print_register(const Operand& physical, std::string& out) {
  static constexpr std::pair<Operand, std::string_view> kNamed[] = {{kVcc, "vcc"},
                                                                    {kExec, "exec"},
                                                                    {kFlatScratch, "flat_scratch"},
                                                                    {kM0, "m0"},
                                                                    {kNull, "null"},
                                                                    {kScc, "src_scc"},
                                                                    {kMode, "mode"},
                                                                    {kSharedBase, "src_shared_base"},
                                                                    {kPrivateBase, "src_private_base"}};
  if (physical.bank == kScalar && physical.value >= kFlatScratch.value) {
    for (const auto& [named, name] : kNamed) {
      if (!named.overlaps(physical)) continue;
      bool is_half = physical.words < named.words && named.value <= kExec.value;
      return append(out, name, !is_half ? "" : physical.value == named.value ? "_lo" : "_hi");
    }
  }
  if (physical.overlaps(kTrapTemporaries))
    return append_numbered(out, "ttmp", sgpr(physical.value - kTrapTemporaries.value, physical.words));
  append_numbered(out, std::string_view("sva").substr(physical.bank, 1), physical);
}

std::string_view plain_mnemonic(unsigned opcode) {
  std::string_view name = info(opcode).name;
  if (row(opcode).unit == Unit::Vmem && name.ends_with("_rtn")) name.remove_suffix(4);
  return name;
}

std::string_view mnemonic(unsigned opcode, const Gpu& gpu) {
  const unsigned spelling = gpu.encoding(opcode).spelling;
  return spelling != 0 ? kSpellings[spelling] : plain_mnemonic(opcode);
}

}  // namespace gcnisel::amdgpu
