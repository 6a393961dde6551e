// A function in SSA form. Values and blocks are indices into flat arrays, so a side table is a vector.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/debug_info.h"
#include "ir/signature.h"
#include "ir/value.h"

namespace gcnisel::ir {

constexpr Uint128 low_mask(unsigned bits) { return bits >= 128 ? ~Uint128{0} : (Uint128{1} << bits) - 1; }
constexpr Int128 sign_extend(Uint128 value, unsigned bits) {
  const unsigned spare = bits >= 128 ? 0 : 128 - bits;
  return static_cast<Int128>(value << spare) >> spare;
}

// Passes keep their storage from one function to the next. But one with so many values, nodes or words frees it as it
// goes, so that the peak is that of one stage and not of all.
constexpr bool is_large(size_t count) { return count > 1 << 14; }

// A list of instructions: phis first, and a terminator last.
struct Block {
  ValueId first = kNoValue;
  ValueId last = kNoValue;
  Location location = kNoLocation;
  uint32_t unroll_count = 0;  // From the !llvm.loop of its branch: 0 for no wish, 1 for never, or kUnrollFully.
};
inline constexpr uint32_t kUnrollFully = ~uint32_t{0};

// There are no use lists. A pass calls replace() as it goes, and resolve_forwards() follows it.
// Adding a value invalidates all references to values and all spans of operands.
class Function {
 public:
  // The current instruction may be removed or moved during the walk. One inserted right after it is not visited.
  class InstructionRange {
   public:
    InstructionRange(const Function& function, ValueId first) : function_(&function) { move_to(first); }
    InstructionRange begin() const { return *this; }
    ValueId end() const { return kNoValue; }
    ValueId operator*() const { return current_; }
    void operator++() { move_to(next_); }
    bool operator==(ValueId id) const { return current_ == id; }

   private:
    void move_to(ValueId id) {
      current_ = id;
      next_ = id == kNoValue ? kNoValue : (*function_)[id].next;
    }
    const Function* function_;
    ValueId current_;
    ValueId next_;
  };

  Signature signature;
  LineMap lines;

  // Reading.

  bool is_declaration() const { return blocks_.empty(); }
  ValueId num_arguments() const { return static_cast<ValueId>(signature.parameters.size()); }
  ValueId num_values() const { return static_cast<ValueId>(values_.size()); }
  BlockId num_blocks() const { return static_cast<BlockId>(blocks_.size()); }  // Block 0 is the entry.

  const Value& operator[](ValueId id) const { return values_[id]; }
  Type type_of(ValueId id) const { return values_[id].type; }
  const Block& block(BlockId id) const { return blocks_[id]; }
  InstructionRange instructions(BlockId id) const { return {*this, blocks_[id].first}; }
  ValueId terminator(BlockId id) const { return blocks_[id].last; }
  std::span<const BlockId> successors(BlockId id) const { return extras(terminator(id)); }
  ValueId first_non_phi(BlockId id) const;

  ValueId operand(ValueId id, size_t index) const { return pool_[values_[id].first_operand + index]; }
  std::span<const ValueId> operands(ValueId id) const {
    return {pool_.data() + values_[id].first_operand, values_[id].num_operands};
  }
  // The blocks, lanes or indices of an instruction for which has_extras() holds.
  std::span<const uint32_t> extras(ValueId id) const {
    const Value& value = values_[id];
    return {pool_.data() + value.first_operand + value.num_operands, value.num_extras};
  }
  // kNoValue if the phi has no input from there.
  ValueId phi_input(ValueId phi, BlockId predecessor) const;

  // Of an Op::Constant.
  Uint128 constant_bits(ValueId id) const {
    const Value& value = values_[id];
    if (value.type.element_bits() <= 64) return value.bits;
    return Uint128{pool_[value.first_operand + 1]} << 96 | Uint128{pool_[value.first_operand]} << 64 | value.bits;
  }
  Int128 signed_constant(ValueId id) const { return sign_extend(constant_bits(id), type_of(id).element_bits()); }
  bool is_constant_equal(ValueId id, Uint128 bits) const {
    return values_[id].op == Op::Constant && constant_bits(id) == bits;
  }

  // What is known of an argument, a load or an intrinsic; null if nothing.
  const Range* range_of(ValueId id) const;
  const Range& range(RangeId id) const { return ranges_[id - 1]; }

  // Constants.

  ValueId constant(Type type, Uint128 bits);  // Truncates. For a vector type, every lane gets the bits.
  ValueId zero(Type type) { return type.is_scalar() ? constant(type, 0) : intern(Op::Zero, type, 0); }
  ValueId undef(Type type) { return intern(Op::Undef, type, 0); }
  ValueId poison(Type type) { return intern(Op::Poison, type, 0); }
  ValueId global_address(GlobalId global, AddressSpace space) {
    return intern(Op::GlobalAddress, Type::pointer(space), global);
  }
  ValueId function_address(FunctionId function) {
    return intern(Op::FunctionAddress, Type::pointer(AddressSpace::Generic), function);
  }
  ValueId aggregate(Type type, std::span<const ValueId> members);
  // The constant `id` of another function, in this one.
  ValueId import_constant(const Function& from, ValueId id);
  RangeId add_range(Range range);
  // For whoever has changed the types or the symbols of constants in place.
  void constants_changed() { rehash_constants(constant_table_.size()); }

  // Changing. Nothing here checks types: frontends use the Builder.

  Value& operator[](ValueId id) { return values_[id]; }
  Block& block(BlockId id) { return blocks_[id]; }
  std::span<ValueId> operands(ValueId id) {
    return {pool_.data() + values_[id].first_operand, values_[id].num_operands};
  }
  std::span<uint32_t> extras(ValueId id) {
    const Value& value = values_[id];
    return {pool_.data() + value.first_operand + value.num_operands, value.num_extras};
  }

  // Drops all blocks and values, keeps their storage, and makes the signature's arguments.
  void reset_body();
  void reserve(size_t num_values);
  void shrink_to_fit();
  BlockId add_block(Location location = kNoLocation);

  // Makes a value that is in no block yet. The spans must not point into this function.
  ValueId create(const Value& value, std::span<const ValueId> operands = {}, std::span<const uint32_t> extras = {});
  void set_operands(ValueId id, std::span<const ValueId> operands, std::span<const uint32_t> extras = {});
  // Takes time in the number of inputs that the phi has.
  void add_phi_inputs(ValueId phi, std::span<const ValueId> inputs, std::span<const BlockId> predecessors);
  // A copy, in no block yet, of an instruction of this or another function. The operands are still those of `from`.
  ValueId clone(const Function& from, ValueId id);

  // Puts an instruction in front of `before`, or at the block's end for kNoValue.
  void insert(ValueId id, BlockId block, ValueId before = kNoValue);
  void remove(ValueId id);

  // Removes `id` and makes it stand for `replacement`.
  void replace(ValueId id, ValueId replacement);
  ValueId resolve(ValueId id) { return values_[id].op == Op::Forward ? follow_forwards(id) : id; }
  void resolve_operands(ValueId id) {
    for (ValueId& operand : operands(id)) operand = resolve(operand);
  }
  bool has_forwards() const { return has_forwards_; }
  // Makes all operands name their replacements. Free if nothing was replaced.
  void resolve_forwards();
  // The same, for a pass that has walked all blocks in dominance order and resolved each instruction's operands.
  void resolve_forwards_in_phis();
  // The same, in a copy.
  Function resolved() const;

  // Becomes a copy of the blocks of `from` in `order`, without gaps among the values: the arguments, then the
  // instructions in order, then the constants that they use. `scratch` is storage to reuse.
  void assign_compacted(const Function& from, std::span<const BlockId> order, std::vector<uint32_t>& scratch);

 private:
  ValueId intern(Op op, Type type, Uint128 bits);
  size_t find_constant(Op op, Type type, Uint128 bits) const;
  void rehash_constants(size_t table_size);
  ValueId follow_forwards(ValueId id);

  std::vector<Value> values_;
  std::vector<uint32_t> pool_;  // Each value's operands, followed by its extras.
  std::vector<Block> blocks_;
  std::vector<Range> ranges_;
  std::vector<ValueId> constant_table_;  // Open addressing; its size is a power of two.
  uint32_t num_interned_ = 0;
  bool has_forwards_ = false;
};

}  // namespace gcnisel::ir
