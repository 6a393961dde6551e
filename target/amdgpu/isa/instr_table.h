// The instruction table. Its rows are compiled from table/*.instrs, whose syntax table/README.md describes.
//
// An instruction's operands are its results, then its sources in assembly order, and always in the general (VOP3)
// shape: a 32-bit encoding only requires its lane masks to be vcc. Brackets mark what only some rows have.
//
//   SMEM     sbase, soffset or None             DS      address, [data0], [data1]
//   flat     vaddr, [data]                      global  vaddr, [data], saddr or None; vaddr is one word beside saddr
//   scratch  vaddr or None, [data], saddr or None
//   MUBUF    [data], vaddr or None, resource, soffset; a vaddr of one word means offen, and of two addr64;
//            with kIndexed its first word is the index, and a second one the offset
//
// A tied input is one more source at the end. For a returning MUBUF atomic that is the data, which is not listed first.
// Instr::offset is in bytes, but for ds_read2 and ds_write2, where it is offset0 | offset1 << 8 in elements.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "isel/machine/instr_info.h"
#include "isel/machine/target_info.h"
#include "target/amdgpu/isa/opcodes.h"

namespace gcnisel::amdgpu {

using op::Opcode;

// The table's columns. Chips that share one have the same instructions and encodings.
inline constexpr size_t kNumInstructionSets = kParentSets.size();

// Whether the set is `ancestor`, or lies below it in the tree of table/sets.instrs.
constexpr bool descends_from(InstructionSet set, InstructionSet ancestor) {
  while (set != ancestor && kParentSets[static_cast<size_t>(set)] != set) set = kParentSets[static_cast<size_t>(set)];
  return set == ancestor;
}

enum class Form : uint8_t {
  Absent,
  Pseudo,
  Sop1,
  Sop2,
  Sopk,
  Sopc,
  Sopp,
  Smem,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  Vop3p,
  Mfma,
  Wmma,
  Ds,
  Mubuf,
  Flat,
  Global,
  Scratch,
};
inline constexpr size_t kNumForms = static_cast<size_t>(Form::Scratch) + 1;

constexpr bool is_encodable(Form form) { return form != Form::Absent && form != Form::Pseudo; }
constexpr bool is_matrix_form(Form form) { return form == Form::Mfma || form == Form::Wmma; }
constexpr bool is_short_valu(Form form) { return form == Form::Vop1 || form == Form::Vop2 || form == Form::Vopc; }

// Where an instruction executes. Control is the SOPP instructions: branches, waits and the like.
enum class Unit : uint8_t { None, Salu, Control, Smem, Valu, Ds, Vmem };

enum class OperandType : uint8_t {
  None,
  B16,  // Bits, or an unsigned number.
  I16,
  F16,
  BF16,
  B32,
  I32,
  F32,
  B64,
  I64,
  F64,
  Mask,  // A bit for each lane.
  PackedB16,
  PackedF16,
  PackedBF16,
  PackedF32,
  Tuple,  // Registers of any other size.
  // Fields of the instruction.
  Count,  // 16 bits, printed in decimal.
  Signed16,
  Unsigned16,
  Literal16,
  Literal32,
  Label,
  Symbol,
  Waitcnt,
  HardwareRegister,
  IndexMode,
  TruthTable,
  Message,
};

constexpr bool is_among(OperandType type, std::initializer_list<OperandType> types) {
  uint32_t set = 0;
  for (const OperandType each : types) set |= 1u << static_cast<unsigned>(each);
  return (set >> static_cast<unsigned>(type) & 1) != 0;
}

constexpr bool is_float(OperandType type) {
  using enum OperandType;
  return is_among(type, {F16, BF16, F32, F64, PackedF16, PackedBF16, PackedF32});
}
constexpr bool is_16_bit(OperandType type) {
  using enum OperandType;
  return is_among(type, {B16, I16, F16, BF16});
}
constexpr bool is_64_bit(OperandType type) {
  using enum OperandType;
  return is_among(type, {B64, I64, F64, Mask});
}
constexpr bool is_signed(OperandType type) {
  using enum OperandType;
  return is_among(type, {I16, I32, I64, Signed16});
}
constexpr bool is_packed(OperandType type) {
  using enum OperandType;
  return is_among(type, {PackedB16, PackedF16, PackedBF16, PackedF32});
}
// Bits of the instruction itself, where the other types are registers or constants that a source code names.
constexpr bool is_field(OperandType type) {
  using enum OperandType;
  return is_among(type, {Count, Signed16, Unsigned16, Literal16, Literal32, Label, Symbol, Waitcnt, HardwareRegister,
                         IndexMode, TruthTable, Message});
}
constexpr bool is_literal_field(OperandType type) {
  return is_among(type, {OperandType::Literal16, OperandType::Literal32});
}

enum RowTrait : uint32_t {
  kSourceModifiers = 1 << 0,  // Its float sources take kNeg and kAbs (kNegHi if packed); so do v_cndmask_b32's two.
  kTakesClamp = 1 << 1,       // On integers it saturates, and needs Gpu::has_integer_clamp.
  kTakesOmod = 1 << 2,
  kTakesSdwa = 1 << 3,
  kTakesDpp = 1 << 4,
  kTakesOpSel = 1 << 5,     // Where Gpu::has_op_sel.
  kKeepsHighHalf = 1 << 6,  // Its 16-bit result leaves the register's other half alone; see Gpu::keeps_high_half.
  kOneEncoding = 1 << 7,    // A VOP1 or VOP2 instruction with no VOP3 encoding. Its Instr::encoding is 0.
  kTranscendental = 1 << 8,
  kDotProduct = 1 << 9,
  kMixedPrecision = 1 << 10,
  kDoubleRate = 1 << 11,   // It issues in multiples of Gpu::f64_issue_cycles.
  kSignExtends = 1 << 12,  // A load of under four bytes.
  kLowHalf = 1 << 13,      // A d16 load.
  kHighHalf = 1 << 14,     // A d16_hi load or store, or a conversion of a scalar's high half.
  kTwoAddresses = 1 << 15,
  kStride64 = 1 << 16,
  kBufferResource = 1 << 17,  // s_buffer_load
  kExchanges = 1 << 18,       // It also reads its two results.
  kWaitsOnCounters = 1 << 19,
  kTransposes = 1 << 20,  // A load whose lanes receive parts of each other's data.
  kConverts = 1 << 21,    // It has a Conversion.
  kStochastic = 1 << 22,
  kScaled = 1 << 23,  // A conversion or a matrix product that takes powers of two.
  kSparse = 1 << 24,
  kLoadsToLds = 1 << 25,    // It has no data operand. Each lane writes a slot of LDS, from m0 plus the offset on.
  kChoosesSigns = 1 << 26,  // kNeg on one of its first two sources says that the elements are signed.
  kPermutesRow = 1 << 27,   // v_permlane16_b32 and v_permlanex16_b32
  kHint = 1 << 28,          // It changes only when later instructions issue.
  kOncePerWave = 1 << 29,   // Its address is in m0.
  kUsesGds = 1 << 30,
  kOnPlainWords = 1u << 31,  // Vector arithmetic within a lane, on 32-bit operands that it names, with one result.
};

// The outcomes of a comparison for which it gives true.
enum Relation : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

enum class Atomic : uint8_t {
  None,
  Swap,
  CompareSwap,
  Add,
  Sub,
  ReverseSub,
  Min,
  Max,
  And,
  Or,
  Xor,
  Inc,
  Dec,
  SubIfFits,
  SubToZero
};

// What a matrix product or a conversion takes a register's bits for. The names are AMD's: the "b" formats trade a bit
// of the fraction for one of the exponent.
enum class Element : uint8_t { F64, F32, Xf32, F16, Bf16, Fp8, Bf8, Fp6, Bf6, Fp4, I8, I4, Chosen };

constexpr unsigned bits_of(Element element) {
  constexpr uint8_t kBits[] = {64, 32, 32, 16, 16, 8, 8, 6, 6, 4, 8, 4, 0};
  return kBits[static_cast<size_t>(element)];
}

// A product of a size x depth and a depth x size matrix, or of several such blocks if the result has room for them.
struct MatrixShape {
  uint8_t size = 0;
  uint8_t depth = 0;
  std::array<Element, 2> factors{};                   // See factor_element in matrix.h.
  Element sum = Element::F32;                         // Where the factors are floats narrower than that.
  std::array<uint8_t, kNumInstructionSets> passes{};  // Of four cycles each.
};

// Where the elements fill less than a word, op_sel or SDWA says which part of it.
struct Conversion {
  Element from = Element::F32;
  Element to = Element::F32;
  uint8_t count = 1;

  constexpr unsigned source_bits() const { return count * bits_of(from); }
  constexpr unsigned result_bits() const { return count * bits_of(to); }
};

struct Encoding {
  Form form = Form::Absent;
  uint32_t spelling : 12 = 0;  // An index into kSpellings; 0 for the row's own name.
  uint32_t code : 12 = 0;
};

// What only AMDGPU code knows about an opcode.
struct Row {
  Form form = Form::Absent;  // As the row's own line gives it. A GPU may have another: see Gpu::encoding.
  Unit unit = Unit::None;
  std::array<OperandType, machine::Instr::kMaxOperands> types{};  // Results, then sources.
  uint32_t traits = 0;
  uint16_t swapped = 0;  // The opcode that does the same with its first two sources exchanged, or 0. Check Gpu::has.
  uint16_t meaning = 0;  // The opcode whose arithmetic it does, which is mostly its own.
  uint8_t relation = 0;
  Atomic atomic = Atomic::None;
  OperandType atomic_type = OperandType::None;
  uint8_t access_bytes = 0;  // At each address.
  uint8_t details = 0;       // The index of its MatrixShape or Conversion.
  std::array<Encoding, kNumInstructionSets> encodings{};

  constexpr bool has(uint32_t any_of) const { return (traits & any_of) != 0; }
};

// By opcode; the generic opcodes have empty Rows.
extern const machine::InstrInfo kInstrInfos[op::kNumOpcodes];
extern const Row kRows[op::kNumOpcodes];
extern const std::string_view kSpellings[];
extern const MatrixShape kMatrixShapes[];
extern const Conversion kConversions[];

inline const Row& row(unsigned opcode) { return kRows[opcode]; }
inline const machine::InstrInfo& info(unsigned opcode) { return kInstrInfos[opcode]; }
inline OperandType source_type(unsigned opcode, unsigned i) { return row(opcode).types[info(opcode).num_results + i]; }
inline const MatrixShape& matrix_shape(unsigned opcode) { return kMatrixShapes[row(opcode).details]; }
inline const Conversion& conversion(unsigned opcode) { return kConversions[row(opcode).details]; }

const machine::TargetInfo& target_info();

}  // namespace gcnisel::amdgpu
