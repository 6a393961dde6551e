// Registers, constants, modifiers and controls: what AMDGPU puts into the fields of a machine::Instr.
#pragma once

#include <array>
#include <cstdint>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

inline constexpr machine::Bank kScalar = 0;
inline constexpr machine::Bank kVector = 1;
inline constexpr machine::Bank kAccumulator = 2;

constexpr machine::Operand sgpr(unsigned first, unsigned words = 1) {
  return machine::Operand::physical(kScalar, first, words);
}
constexpr machine::Operand vgpr(unsigned first, unsigned words = 1) {
  return machine::Operand::physical(kVector, first, words);
}
constexpr machine::Operand agpr(unsigned first, unsigned words = 1) {
  return machine::Operand::physical(kAccumulator, first, words);
}

// These are the same on every GPU. Each is its hardware code, but for kMode and those that the encoder maps:
// kFlatScratch, kM0 and kNull.
inline constexpr machine::Operand kFlatScratch = sgpr(104, 2);
inline constexpr machine::Operand kVcc = sgpr(106, 2);
inline constexpr machine::Operand kTrapTemporaries = sgpr(108, 16);
inline constexpr machine::Operand kGroupIdsYZ = sgpr(115);  // ttmp7: y in its low half and z in its high one.
inline constexpr machine::Operand kWaveIds = sgpr(116);     // ttmp8: the wave's number in its group from bit 25 on.
inline constexpr machine::Operand kGroupIdX = sgpr(117);    // ttmp9
inline constexpr machine::Operand kM0 = sgpr(124);
inline constexpr machine::Operand kNull = sgpr(125);  // It reads as 0 and discards what is written, at any size.
inline constexpr machine::Operand kExec = sgpr(126, 2);
inline constexpr machine::Operand kSharedBase = sgpr(235, 2);   // Read all 64 bits; the aperture is the high word.
inline constexpr machine::Operand kPrivateBase = sgpr(237, 2);  // Likewise.
inline constexpr machine::Operand kScc = sgpr(253);
inline constexpr machine::Operand kMode = sgpr(254);

// The bits of InstrInfo::implicit_reads and implicit_writes.
enum SpecialBit : uint8_t { kSccBit = 1, kVccBit = 2, kM0Bit = 4, kExecBit = 8, kModeBit = 16 };

// Instr::encoding
enum EncodingChoice : uint8_t { kGeneral, kE32, kSdwa, kDpp, kLongDpp, kDpp8 };

constexpr bool is_dpp(const machine::Instr& instr) {
  return instr.encoding == kDpp || instr.encoding == kLongDpp || instr.encoding == kDpp8 ||
         instr.opcode == op::v_mov_b32_dpp;
}

// SDWA takes a part of each source, and DPP takes it from another lane.
constexpr bool rearranges_sources(const machine::Instr& instr) { return instr.encoding == kSdwa || is_dpp(instr); }

// Operand::modifiers
enum Modifier : uint8_t {
  kNeg = 1 << 0,  // Of the low half, in a packed operand.
  kAbs = 1 << 1,
  kSext = 1 << 2,
  kNegHi = 1 << 3,
  kOpSel = 1 << 4,     // The 16-bit operand or result is the high half; if packed, the low half takes the high input.
  kOpSelHi = 1 << 5,   // The high half takes the LOW input: the inverse of the hardware's bit.
  kMixF16 = kOpSelHi,  // In v_mad_mix and v_fma_mix: the source is an f16, in the half that kOpSel chooses.
};

// Instr::controls. The bits from 8 up hold the SDWA, DPP or matrix controls.
enum Control : uint32_t {
  kGlc = 1 << 0,
  kSlc = 1 << 1,
  kSc1 = 1 << 2,
  kSc0 = kGlc,
  kNonTemporal = kSlc,
  kDlc = kSc1,
  kTemporalHint = kGlc | kSlc | kSc1,  // The three as a number, under CacheModel::ScopeField.
  kCompareToExec = 1 << 0,             // v_cmpx. The result is exec.
  kClamp = 1 << 3,
  kOmodMask = 3 << 4,
  kSoftWait = 1 << 6,    // An s_waitcnt that may be weakened. It changes neither the bytes nor the text.
  kLeadsPair = 1 << 30,  // Of a vector instruction without other controls. See pairs.h.
  kEndsPair = 1u << 31,
  kIndexed = 1 << 8,   // Of MUBUF: idxen.
  kSwizzled = 1 << 9,  // Of MUBUF: it must not be merged. It changes neither the bytes nor the text.
};

// Under CacheModel::ScopeField, the caches that a memory instruction must get past. It lies in Instr::controls.
enum class CacheScope : uint8_t { ComputeUnit, ShaderEngine, Device, System };
inline constexpr Field kScopeField{10, 2};
constexpr uint32_t scope_controls(CacheScope scope) {
  return static_cast<uint32_t>(kScopeField(static_cast<unsigned>(scope)));
}
constexpr CacheScope scope_of(uint32_t controls) { return static_cast<CacheScope>(kScopeField.in(controls)); }

enum class Omod : uint8_t { None, Times2, Times4, Half };

constexpr uint32_t omod_controls(Omod omod) { return static_cast<uint32_t>(omod) << 4; }
constexpr Omod omod_of(uint32_t controls) { return static_cast<Omod>(controls >> 4 & 3); }

enum class Select : uint8_t { Dword, Byte0, Byte1, Byte2, Byte3, Word0, Word1 };
enum class UnusedBits : uint8_t { Pad, SignExtend, Preserve };

struct Sdwa {
  Select source0 = Select::Dword;
  Select source1 = Select::Dword;
  Select result = Select::Dword;
  UnusedBits unused = UnusedBits::Pad;

  constexpr uint32_t controls() const {
    return static_cast<uint32_t>(source0) << 8 | static_cast<uint32_t>(source1) << 11 |
           static_cast<uint32_t>(result) << 14 | static_cast<uint32_t>(unused) << 17;
  }
  static constexpr Sdwa of(uint32_t controls) {
    return {static_cast<Select>(controls >> 8 & 7), static_cast<Select>(controls >> 11 & 7),
            static_cast<Select>(controls >> 14 & 7), static_cast<UnusedBits>(controls >> 17 & 3)};
  }
};

// The controls of a p_group: so many instructions of these kinds should come next.
struct GroupWish {
  // As llvm.amdgcn.sched.group.barrier numbers them.
  enum Kind : uint16_t {
    kArithmetic = 1 << 0,
    kVectorArithmetic = 1 << 1,
    kScalarArithmetic = 1 << 2,
    kProduct = 1 << 3,
    kVectorAccess = 1 << 4,
    kVectorLoad = 1 << 5,
    kVectorStore = 1 << 6,
    kLdsAccess = 1 << 7,
    kLdsLoad = 1 << 8,
    kLdsStore = 1 << 9,
    kTranscendentalFunction = 1 << 10,
  };

  uint16_t kinds = 0;
  uint16_t size : 15 = 0;
  uint16_t before_each_product : 1 = false;

  static constexpr unsigned kLargest = (1 << 15) - 1;
};

struct Dpp {
  // Below kRowShiftLeft a pattern permutes each quad. The row patterns add their distance or lane.
  enum Pattern : uint16_t {
    kRowShiftLeft = 0x100,
    kRowShiftRight = 0x110,
    kRowRotateRight = 0x120,
    kWaveShiftLeft = 0x130,
    kWaveRotateLeft = 0x134,
    kWaveShiftRight = 0x138,
    kWaveRotateRight = 0x13c,
    kRowMirror = 0x140,
    kRowHalfMirror = 0x141,
    kRowBroadcast15 = 0x142,
    kRowBroadcast31 = 0x143,
    kRowNewBroadcast = 0x150,  // RDNA calls it row_share.
    kRowXor = 0x160,
  };

  uint16_t pattern = 0;
  uint8_t row_mask = 0xf;
  uint8_t bank_mask = 0xf;
  bool bound_control = false;     // A lane with no source reads 0 instead of keeping its old value.
  bool fetches_inactive = false;  // An inactive lane is a source too.

  constexpr bool writes_all_lanes() const { return row_mask == 0xf && bank_mask == 0xf && bound_control; }
  constexpr uint32_t controls() const {
    return uint32_t{pattern} << 8 | uint32_t{row_mask} << 17 | uint32_t{bank_mask} << 21 |
           uint32_t{bound_control} << 25 | uint32_t{fetches_inactive} << 26;
  }
  static constexpr Dpp of(uint32_t controls) {
    return {static_cast<uint16_t>(controls >> 8 & 0x1ff), static_cast<uint8_t>(controls >> 17 & 15),
            static_cast<uint8_t>(controls >> 21 & 15), (controls >> 25 & 1) != 0, (controls >> 26 & 1) != 0};
  }
};

// Where Gpu::has_long_dpp: whether the instruction works on single words of vector registers.
bool takes_long_dpp(unsigned opcode);

// Where Gpu::has_true16, this bit of a 16-bit operand's number in a short encoding names its high half.
inline constexpr unsigned kHighHalfBit = 128;

// Where Gpu::has_true16: whether a VGPR as this result or source is one of its halves.
inline bool is_half_register(unsigned opcode, unsigned operand) {
  if (row(opcode).has(kConverts)) return operand == 1 && conversion(opcode).source_bits() == 16;
  return is_16_bit(row(opcode).types[operand]) || (opcode == op::v_cmp_class_f16 && operand == 2);
}

// It doesn't reach a half of a register whose own number has kHighHalfBit.
inline bool short_encoding_reaches(unsigned opcode, unsigned index, const machine::Operand& operand, const Gpu& gpu) {
  return !gpu.has_true16 || !operand.is_physical() || operand.bank != kVector || operand.value < kHighHalfBit ||
         !is_half_register(opcode, index);
}

// A call or a return.
inline bool leaves_function(const machine::Instr& instr) {
  return instr.opcode == op::s_setpc_b64 || instr.opcode == op::s_swappc_b64;
}

// Whether kOpSel on a VGPR as this source reads its high half, in an instruction that has no op_sel of its own.
inline bool reads_named_half(unsigned opcode, unsigned source, const Gpu& gpu) {
  return gpu.names_halves && is_short_valu(gpu.encoding(opcode).form) &&
         source_type(opcode, source) == OperandType::F16 && info(opcode).tied_source < 0 &&
         !row(opcode).has(kOneEncoding | kConverts);
}

// Of kDpp8, in Instr::controls: three bits for each of eight lanes, which name its source among them.
inline constexpr Field kDpp8Field{8, 24};

bool is_dpp_pattern(unsigned pattern, const Gpu& gpu);

// AMD's names. In a product of several blocks, each 2^cbsz blocks take the first factor of the abid-th among them, and
// blgp rearranges the lanes of the second factor. Other products give the three their own meanings: see matrix.h.
struct MatrixControls {
  uint8_t cbsz = 0;
  uint8_t abid = 0;
  uint8_t blgp = 0;
  std::array<uint8_t, 2> scale_bytes{};  // For each factor of a scaled product, which byte of its word is the scale.

  constexpr uint32_t controls() const {
    return uint32_t{cbsz} << 8 | uint32_t{abid} << 11 | uint32_t{blgp} << 15 | uint32_t{scale_bytes[0]} << 18 |
           uint32_t{scale_bytes[1]} << 20;
  }
  static constexpr MatrixControls of(uint32_t controls) {
    const auto field = [=](unsigned low, unsigned mask) { return static_cast<uint8_t>(controls >> low & mask); };
    return {field(8, 7), field(11, 15), field(15, 7), {field(18, 3), field(20, 3)}};
  }
};

// The four op_sel bits of a conversion or a lane swap, which don't belong to single operands. They lie in
// Instr::controls.
enum OpSelControl : uint32_t {
  kOpSelControls = 15 << 8,
  kSourceByte = 3 << 8,
  kSourceHalf = 1 << 8,
  kResultByte = 3 << 10,
  kResultHalf = 1 << 11,
  kFetchInactive = 1 << 8,  // An inactive lane gives its value all the same.
  kBoundControl = 1 << 9,   // Else it gives 0. With neither, the lane that reads it keeps its own.
};
inline constexpr Field kOpSelField{8, 4};

// An instruction that exchanges two registers names them only as its results.
inline std::span<const machine::Operand> operands_read_by(const machine::Instr& instr) {
  return row(instr.opcode).has(kExchanges) ? instr.results() : instr.sources();
}

inline bool has_op_sel_controls(unsigned opcode) { return row(opcode).has(kConverts | kExchanges | kPermutesRow); }

// Whether it passes m0 to a unit outside the compute unit.
inline bool sends_m0(unsigned opcode) {
  return row(opcode).has(kUsesGds) || row(opcode).types[0] == OperandType::Message || opcode == op::s_ttracedata;
}

// Operands of s_sendmsg and s_sendmsg_rtn.
enum Message : uint8_t { kInterrupt = 1, kReleaseVgprs = 3, kGetDoorbell = 128, kGetRealTime = 131 };

// The operand of s_getreg and s_setreg: some bits of a hardware register.
struct HardwareField {
  static constexpr uint8_t kModeRegister = 1, kFlatScratchLow = 20, kFlatScratchHigh = 21;

  uint8_t id = kModeRegister;
  uint8_t offset = 0;
  uint8_t width = 32;

  constexpr uint32_t pack() const { return id | offset << 6 | (width - 1) << 11; }
  static constexpr HardwareField unpack(uint32_t bits) {
    return {uint8_t(bits & 63), uint8_t(bits >> 6 & 31), uint8_t((bits >> 11 & 31) + 1)};
  }
};

// The operand of s_set_gpr_idx_on: which operands m0 is added to.
enum IndexModeBit : uint8_t { kIndexSource0 = 1, kIndexSource1 = 2, kIndexSource2 = 4, kIndexResult = 8 };

// Source codes that stand for constants.
inline constexpr unsigned kFirstIntegerCode = 128;  // 0 to 64, then -1 to -16.
inline constexpr unsigned kLastIntegerCode = 208;
inline constexpr unsigned kFirstFloatCode = 240;  // 0.5, -0.5, 1, -1, 2, -2, 4, -4
inline constexpr unsigned kInverseTwoPiCode = 248;
inline constexpr unsigned kLiteralCode = 255;

// The source code of an immediate in an operand of this type; kLiteralCode if it is no inline constant.
// A 16-bit operand looks at the low half only. A packed one sees a constant as a 32-bit register whose high half is
// zero or the integer's sign, so both halves get the low one only with kOpSelHi.
unsigned search_constant_code(OperandType type, const machine::Operand& immediate, const Gpu& gpu);

// The same, and quick for the commonest constants.
inline unsigned constant_code(OperandType type, const machine::Operand& immediate, const Gpu& gpu) {
  const bool is_small = immediate.value <= 64 && immediate.kind == machine::Operand::Kind::Immediate;
  return is_small && gpu.has_16_bit_alu ? kFirstIntegerCode + immediate.value
                                        : search_constant_code(type, immediate, gpu);
}

// The bits that an inline constant gives an operand of this type.
uint64_t inline_constant_bits(OperandType type, unsigned code);

inline bool is_inline_constant(OperandType type, const machine::Operand& operand, const Gpu& gpu) {
  return operand.is_immediate() && constant_code(type, operand, gpu) != kLiteralCode;
}

// Whether a 32-bit literal can stand for the immediate. The hardware makes it the high word of an f64, sign-extends
// it to an i64 and zero-extends it to any other 64-bit operand.
constexpr bool fits_literal(OperandType type, const machine::Operand& immediate) {
  bool is_high = immediate.kind == machine::Operand::Kind::HighImmediate;
  if (type == OperandType::F64 || is_high) return type == OperandType::F64 && is_high;
  return !is_64_bit(type) || type == OperandType::I64 || static_cast<int32_t>(immediate.value) >= 0;
}

// The operands of a MUBUF, flat, global or scratch access by role. Each is None where the instruction has none.
struct VmemOperands {
  machine::Operand data;  // What a store or an atomic takes.
  machine::Operand vector_address;
  machine::Operand scalar_address;  // saddr, or MUBUF's soffset.
  machine::Operand resource;
};

VmemOperands vmem_operands(const machine::Instr& instr);

// The distance in LDS between the lanes of a load with kLoadsToLds. A byte or a half fills a word.
inline unsigned lds_slot_bytes(unsigned opcode) { return row(opcode).access_bytes <= 4 ? 4 : 16; }

// The compiler ties the addend of a dense matrix product to its result, but the hardware takes any.
inline bool is_tied_by_hardware(unsigned opcode) {
  return info(opcode).tied_source >= 0 && (!is_matrix_form(row(opcode).form) || row(opcode).has(kSparse));
}

// Which source is in the given place of the encoding and of the text.
inline unsigned source_in_place(unsigned opcode, unsigned place, const Gpu& gpu) {
  const bool is_swapped =
      gpu.cmpst_takes_new_value_first && row(opcode).form == Form::Ds && row(opcode).atomic == Atomic::CompareSwap;
  return is_swapped && place != 0 ? 3 - place : place;
}

// How many of an instruction's sources have a place in its encoding and its text: all but a last, tied one.
inline unsigned num_listed_sources(unsigned opcode) {
  const machine::InstrInfo& facts = info(opcode);
  return facts.num_sources - (facts.tied_source == facts.num_sources - 1 && is_tied_by_hardware(opcode));
}

}  // namespace gcnisel::amdgpu
