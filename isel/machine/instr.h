// Machine instructions and their operands. Both are small values that own no memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace gcnisel::machine {

using BlockId = uint32_t;
using Bank = uint8_t;  // An index into TargetInfo::banks.

// Virtual registers are numbered by 32-bit word. A tuple is a run of numbers, so an operand can name any part of one,
// and each word has its own definition, live range and place.
using Word = uint32_t;

struct Operand {
  enum class Kind : uint8_t {
    None,           // An optional operand that is left out, or a phi input that may be anything.
    Virtual,        // `value` is the first word.
    Physical,       // `value` is the first register's number in its bank.
    Immediate,      // `value` holds the bits; a 64-bit operand sign-extends them.
    HighImmediate,  // A 64-bit constant whose high word is `value` and whose low word is zero.
    Block,
    Symbol,  // `value` is an ir::SymbolId: one of the module's variables or functions.
  };

  uint32_t value = 0;
  Kind kind = Kind::None;
  Bank bank = 0;
  uint8_t words = 0;
  uint8_t modifiers = 0;  // The target's bits, such as negation.

  static constexpr Operand virtual_reg(Bank bank, Word first, unsigned words = 1) {
    return {first, Kind::Virtual, bank, static_cast<uint8_t>(words)};
  }
  static constexpr Operand physical(Bank bank, unsigned first, unsigned words = 1) {
    return {first, Kind::Physical, bank, static_cast<uint8_t>(words)};
  }
  static constexpr Operand immediate(uint32_t bits) { return {bits, Kind::Immediate}; }
  static constexpr Operand high_immediate(uint32_t high_word) { return {high_word, Kind::HighImmediate}; }
  static constexpr Operand block(BlockId id) { return {id, Kind::Block}; }
  static constexpr Operand symbol(uint32_t id) { return {id, Kind::Symbol}; }

  constexpr bool is_none() const { return kind == Kind::None; }
  constexpr bool is_virtual() const { return kind == Kind::Virtual; }
  // For tests in one comparison, since most walks over operands spend their time in them.
  constexpr uint16_t kind_and_bank() const { return static_cast<uint16_t>(bank << 8 | static_cast<uint8_t>(kind)); }
  constexpr bool is_virtual(Bank in) const {
    return kind_and_bank() == (in << 8 | static_cast<uint8_t>(Kind::Virtual));
  }
  constexpr bool is_physical() const { return kind == Kind::Physical; }
  constexpr bool is_register() const { return is_virtual() || is_physical(); }
  constexpr bool is_register(Bank in) const {
    return static_cast<uint16_t>(kind_and_bank() - (in << 8 | static_cast<uint8_t>(Kind::Virtual))) <= 1;
  }
  constexpr bool is_immediate() const { return kind == Kind::Immediate || kind == Kind::HighImmediate; }

  // An immediate's value as a 64-bit operand.
  constexpr uint64_t wide_bits() const {
    return kind == Kind::HighImmediate ? uint64_t{value} << 32 : static_cast<uint64_t>(static_cast<int32_t>(value));
  }

  // Some words of a register, or one word of an immediate.
  constexpr Operand part(unsigned first, unsigned count = 1) const {
    if (is_immediate()) return immediate(static_cast<uint32_t>(wide_bits() >> (first == 0 ? 0 : 32)));
    return is_register() ? Operand{value + first, kind, bank, static_cast<uint8_t>(count)} : *this;
  }

  constexpr Operand with_modifiers(uint8_t bits) const { return {value, kind, bank, words, bits}; }

  constexpr bool overlaps(const Operand& other) const {
    return is_register() && kind == other.kind && bank == other.bank && value < other.value + other.words &&
           other.value < value + words;
  }

  friend constexpr bool operator==(const Operand&, const Operand&) = default;
};

constexpr bool any_overlaps(std::span<const Operand> operands, const Operand& other) {
  return std::ranges::any_of(operands, [&](const Operand& operand) { return operand.overlaps(other); });
}

// Of a register, which has at least one.
template <typename Visit>
constexpr void for_each_word_of(const Operand& operand, const Visit& visit) {
  const Word first = operand.value, count = operand.words;
  visit(first);
  if (count == 1) [[likely]]
    return;
  for (Word i = 1; i < count; ++i) visit(first + i);
}

// The opcodes that every target has, and must expand after allocation. It numbers its own from kFirstTargetOpcode.
enum GenericOpcode : uint16_t {
  kCopy,       // result = source. The source may be an immediate or lie in another bank.
  kUndefined,  // result = anything.
  // result = a physical register's value. A run of these, which all name other registers, opens the entry block or
  // follows a call.
  kArgument,
  kResult,  // physical result = source. A run of these, just before a call or the return, copies in parallel.
  kCall,    // symbol, or none if the callee's address is passed too. It changes all that is not preserved.
  kTake,    // source. A run of this and the next two holds the operands of the instruction that follows it.
  kGive,    // result. Unless `offset` is 0, it should be in the register `offset` - 1. See kEarlyResult.
  kUpdate,  // result, source: likewise, and the result starts as a copy of the source.
  kSwap,    // Exchanges the two physical registers that it defines.
  kSpill,   // Stores its source in the spill slot `offset` of the source's bank.
  kReload,  // Loads its result from the spill slot `offset` of the result's bank.
  kJump,    // block
  kBranch,  // condition, block if true, block if false
  kFirstTargetOpcode,
};

constexpr bool is_extra_operand(unsigned opcode) { return opcode == kTake || opcode == kGive || opcode == kUpdate; }
inline constexpr uint32_t kEarlyResult = 1;  // In the `controls` of a kGive: it must not share a source's register.
constexpr bool is_generic(uint16_t opcode) { return opcode < kFirstTargetOpcode; }

// What an instruction's memory access may touch, and how freely it may move.
enum MemoryBits : uint8_t {
  kGlobalMemory = 1 << 0,
  kLocalMemory = 1 << 1,
  kPrivateMemory = 1 << 2,
  kAnyMemory = kGlobalMemory | kLocalMemory | kPrivateMemory,
  kInvariantMemory = 1 << 3,  // A load that no store affects.
  kOrderedMemory = 1 << 4,    // Volatile, atomic or part of a fence: never merged, removed or reordered.
  kRestartedMemory = 1 << 5,  // A load that starts again after a page fault. See Instr::may_fault_half_way.
};

// Of Instr::memory. An access that names no space may be of any.
constexpr unsigned spaces_of(uint8_t memory) { return (memory & kAnyMemory) != 0 ? memory & kAnyMemory : kAnyMemory; }

struct Instr {
  static constexpr unsigned kMaxOperands = 5;

  uint16_t opcode = kUndefined;
  uint8_t num_results = 0;
  uint8_t num_operands = 0;  // Results and sources.
  uint8_t encoding = 0;      // The target's choice among an opcode's encodings; 0 is the one that takes any operands.
  uint8_t memory = 0;        // MemoryBits
  uint8_t align_log2 = 0;    // Of the accessed address.
  uint8_t object = 0;        // Accesses to two different non-zero objects never alias.
  int32_t offset = 0;        // Added to an address, in bytes.
  uint32_t controls = 0;     // The target's bits, such as cache policy and output modifiers.
  std::array<Operand, kMaxOperands> operands{};  // Results, then sources.
  uint32_t origin = 0;                           // A dag::Trace::Origin, while there is a trace.

  std::span<Operand> results() { return {operands.data(), num_results}; }
  std::span<const Operand> results() const { return {operands.data(), num_results}; }
  std::span<Operand> sources() { return {operands.data() + num_results, operands.data() + num_operands}; }
  std::span<const Operand> sources() const { return {operands.data() + num_results, operands.data() + num_operands}; }
  Operand& result(unsigned i = 0) { return operands[i]; }
  const Operand& result(unsigned i = 0) const { return operands[i]; }
  Operand& source(unsigned i) { return operands[num_results + i]; }
  const Operand& source(unsigned i) const { return operands[num_results + i]; }
  unsigned num_sources() const { return num_operands - num_results; }

  // Those that any operand has.
  unsigned all_modifiers() const {
    unsigned bits = 0;
    for (const Operand& operand : operands) bits |= operand.modifiers;
    return bits;
  }

  // A load that is not aligned to its size may lie on two pages. If it can start again with a part of its result
  // written, that result must not overlap its address.
  bool may_fault_half_way() const {
    return (memory & kRestartedMemory) != 0 && uint64_t{4} * result().words > uint64_t{1} << align_log2;
  }

  friend constexpr bool operator==(const Instr&, const Instr&) = default;
};

constexpr Instr make_instr(uint16_t opcode, std::initializer_list<Operand> results,
                           std::initializer_list<Operand> sources) {
  Instr instr{.opcode = opcode, .num_results = static_cast<uint8_t>(results.size())};
  for (const Operand& operand : results) instr.operands[instr.num_operands++] = operand;
  for (const Operand& operand : sources) instr.operands[instr.num_operands++] = operand;
  return instr;
}

}  // namespace gcnisel::machine
