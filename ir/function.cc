#include "ir/function.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace gcnisel::ir {
namespace {

constexpr size_t kFirstTableSize = 64;

RangeId* range_field(Value& value) {
  if (value.op == Op::Load) return &value.access.range;
  return value.op == Op::Intrinsic ? &value.call.range : nullptr;
}

}  // namespace

ValueId Function::first_non_phi(BlockId id) const {
  ValueId value = blocks_[id].first;
  while (value != kNoValue && values_[value].op == Op::Phi) value = values_[value].next;
  return value;
}

ValueId Function::phi_input(ValueId phi, BlockId predecessor) const {
  const std::span<const BlockId> blocks = extras(phi);
  const auto found = std::find(blocks.begin(), blocks.end(), predecessor);
  return found == blocks.end() ? kNoValue : operand(phi, found - blocks.begin());
}

const Range* Function::range_of(ValueId id) const {
  Value value = values_[id];
  if (value.op == Op::Argument) {
    const std::optional<Range>& stated = signature.parameters[id].range;
    return stated ? &*stated : nullptr;
  }
  const RangeId* field = range_field(value);
  return field != nullptr && *field != 0 ? &range(*field) : nullptr;
}

RangeId Function::add_range(Range range) {
  // A function has few distinct ranges. One that finds no room is only a hint lost.
  constexpr size_t kMaxRanges = 256;
  const size_t index = std::find(ranges_.begin(), ranges_.end(), range) - ranges_.begin();
  if (index == kMaxRanges) return 0;
  if (index == ranges_.size()) ranges_.push_back(range);
  return static_cast<RangeId>(index + 1);
}

ValueId Function::constant(Type type, Uint128 bits) {
  const ValueId scalar = intern(Op::Constant, type.element(), bits & low_mask(type.element_bits()));
  if (!type.is_vector()) return scalar;
  return aggregate(type, absl::InlinedVector<ValueId, 16>(type.lanes(), scalar));
}

ValueId Function::aggregate(Type type, std::span<const ValueId> members) {
  const auto is_zero = [&](ValueId member) { return values_[member].op == Op::Zero || is_constant_equal(member, 0); };
  if (std::all_of(members.begin(), members.end(), is_zero)) return zero(type);
  Value value;
  value.op = Op::Aggregate;
  value.type = type;
  return create(value, members);
}

ValueId Function::import_constant(const Function& from, ValueId id) {
  const Value& value = from[id];
  if (value.op == Op::Constant) return intern(value.op, value.type, from.constant_bits(id));
  if (value.op != Op::Aggregate) return intern(value.op, value.type, value.bits);
  absl::InlinedVector<ValueId, 16> members;
  for (ValueId member : from.operands(id)) members.push_back(import_constant(from, member));
  return create(value, members);
}

size_t Function::find_constant(Op op, Type type, Uint128 bits) const {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  uint64_t hash = (static_cast<uint64_t>(bits) + static_cast<uint64_t>(bits >> 64) * kGoldenRatio) * kGoldenRatio;
  hash = ((hash ^ hash >> 32) + type.id() + static_cast<uint64_t>(op)) * kGoldenRatio;
  const size_t mask = constant_table_.size() - 1;
  for (size_t slot = hash >> 32 & mask;; slot = (slot + 1) & mask) {
    const ValueId id = constant_table_[slot];
    if (id == kNoValue) return slot;
    const Value& value = values_[id];
    if (value.op == op && value.type == type && (op == Op::Constant ? constant_bits(id) : value.bits) == bits) {
      return slot;
    }
  }
}

void Function::rehash_constants(size_t table_size) {
  const std::vector<ValueId> old = constant_table_;
  constant_table_.assign(table_size, kNoValue);
  for (ValueId id : old) {
    if (id == kNoValue) continue;
    const Value& value = values_[id];
    constant_table_[find_constant(value.op, value.type, value.op == Op::Constant ? constant_bits(id) : value.bits)] =
        id;
  }
}

ValueId Function::intern(Op op, Type type, Uint128 bits) {
  if (size_t{num_interned_} * 2 >= constant_table_.size())
    rehash_constants(std::max(kFirstTableSize, constant_table_.size() * 4));
  ValueId& entry = constant_table_[find_constant(op, type, bits)];
  if (entry != kNoValue) return entry;
  Value value;
  value.op = op;
  value.type = type;
  value.bits = static_cast<uint64_t>(bits);
  entry = create(value);
  if (op == Op::Constant && type.element_bits() > 64) {
    pool_.push_back(static_cast<uint32_t>(bits >> 64));
    pool_.push_back(static_cast<uint32_t>(bits >> 96));
  }
  ++num_interned_;
  return entry;
}

void Function::reset_body() {
  values_.clear();
  pool_.clear();
  blocks_.clear();
  ranges_.clear();
  constant_table_.clear();
  num_interned_ = 0;
  has_forwards_ = false;
  lines = {};
  for (const Parameter& parameter : signature.parameters) {
    Value value;
    value.op = Op::Argument;
    value.type = parameter.type;
    value.location = signature.location;
    create(value);
  }
}

void Function::reserve(size_t num_values) {
  values_.reserve(num_values);
  pool_.reserve(2 * num_values);
}

void Function::shrink_to_fit() {
  values_.shrink_to_fit();
  pool_.shrink_to_fit();
}

BlockId Function::add_block(Location location) {
  // The layout follows the order of these, which must not depend on debug information.
  blocks_.push_back({.location = lines.in_source(location)});
  return num_blocks() - 1;
}

[[gnu::flatten]] ValueId Function::create(const Value& value, std::span<const ValueId> operands,
                                          std::span<const uint32_t> extras) {
  const ValueId id = num_values();
  values_.push_back(value);
  values_[id].block = kNoBlock;
  set_operands(id, operands, extras);
  return id;
}

void Function::set_operands(ValueId id, std::span<const ValueId> operands, std::span<const uint32_t> extras) {
  Value& value = values_[id];
  value.first_operand = static_cast<uint32_t>(pool_.size());
  value.num_operands = static_cast<uint32_t>(operands.size());
  for (ValueId operand : operands) pool_.push_back(operand);
  if (!has_extras(value.op)) return;
  value.num_extras = static_cast<uint32_t>(extras.size());
  for (uint32_t extra : extras) pool_.push_back(extra);
}

void Function::add_phi_inputs(ValueId phi, std::span<const ValueId> inputs, std::span<const BlockId> predecessors) {
  absl::InlinedVector<uint32_t, 8> all_inputs(operands(phi).begin(), operands(phi).end());
  absl::InlinedVector<uint32_t, 8> all_blocks(extras(phi).begin(), extras(phi).end());
  all_inputs.insert(all_inputs.end(), inputs.begin(), inputs.end());
  all_blocks.insert(all_blocks.end(), predecessors.begin(), predecessors.end());
  set_operands(phi, all_inputs, all_blocks);
}

ValueId Function::clone(const Function& from, ValueId id) {
  Value& value = values_.emplace_back(from[id]);
  const uint32_t first = std::exchange(value.first_operand, static_cast<uint32_t>(pool_.size()));
  const uint32_t count = value.num_operands + (has_extras(value.op) ? value.num_extras : 0);
  value.block = kNoBlock;
  for (uint32_t i = 0; i < count; ++i) pool_.push_back(from.pool_[first + i]);
  if (RangeId* field = range_field(value); field != nullptr && *field != 0) *field = add_range(from.range(*field));
  return num_values() - 1;
}

void Function::insert(ValueId id, BlockId block, ValueId before) {
  Block& list = blocks_[block];
  Value& value = values_[id];
  ValueId& backward_link = before == kNoValue ? list.last : values_[before].previous;
  value.block = block;
  value.next = before;
  value.previous = backward_link;
  (value.previous == kNoValue ? list.first : values_[value.previous].next) = id;
  backward_link = id;
}

void Function::remove(ValueId id) {
  Value& value = values_[id];
  if (value.block == kNoBlock) return;
  Block& list = blocks_[value.block];
  (value.previous == kNoValue ? list.first : values_[value.previous].next) = value.next;
  (value.next == kNoValue ? list.last : values_[value.next].previous) = value.previous;
  value.block = kNoBlock;
}

void Function::replace(ValueId id, ValueId replacement) {
  replacement = resolve(replacement);
  if (replacement == id) replacement = poison(type_of(id));  // Only unreachable code defines a value by itself.
  remove(id);
  Value& value = values_[id];
  value.op = Op::Forward;
  value.num_operands = 0;
  value.forward = replacement;
  has_forwards_ = true;
}

ValueId Function::follow_forwards(ValueId id) {
  ValueId end = id;
  while (values_[end].op == Op::Forward) end = values_[end].forward;
  while (id != end) id = std::exchange(values_[id].forward, end);
  return end;
}

void Function::resolve_forwards() {
  if (!std::exchange(has_forwards_, false)) return;
  for (ValueId id = 0; id < num_values(); ++id) {
    if (values_[id].block != kNoBlock) resolve_operands(id);
  }
}

Function Function::resolved() const {
  Function copy = *this;
  copy.resolve_forwards();
  return copy;
}

void Function::resolve_forwards_in_phis() {
  if (!std::exchange(has_forwards_, false)) return;
  for (const Block& block : blocks_) {
    for (ValueId id = block.first; id != kNoValue && values_[id].op == Op::Phi; id = values_[id].next)
      resolve_operands(id);
  }
}

void Function::assign_compacted(const Function& from, std::span<const BlockId> order, std::vector<uint32_t>& scratch) {
  signature = from.signature;
  reset_body();
  lines = from.lines;
  ranges_ = from.ranges_;

  scratch.assign(size_t{from.num_values()} + from.num_blocks(), kNoValue);
  const std::span<ValueId> new_value(scratch.data(), from.num_values());
  const std::span<BlockId> new_block(scratch.data() + from.num_values(), from.num_blocks());
  for (ValueId id = 0; id < num_arguments(); ++id) new_value[id] = id;

  // The copies still name their operands' places in the old pool.
  size_t pool_size = 0;
  for (const BlockId old_block : order) {
    const BlockId block = new_block[old_block] = add_block(from.block(old_block).location);
    const ValueId first = num_values();
    ValueId id = first;
    for (ValueId old = from.block(old_block).first; old != kNoValue; old = from[old].next, ++id) {
      Value& copy = values_.emplace_back(from[old]);
      copy.block = block;
      copy.previous = id - 1;
      copy.next = id + 1;
      new_value[old] = id;
      pool_size += from[old].num_operands + (has_extras(from[old].op) ? from[old].num_extras : 0);
    }
    values_[first].previous = values_[id - 1].next = kNoValue;
    blocks_[block] = {first, id - 1, blocks_[block].location, from.block(old_block).unroll_count};
  }

  pool_.resize(pool_size);
  uint32_t next = 0;
  for (ValueId id = num_arguments(), end = num_values(); id < end; ++id) {
    const Op op = values_[id].op;
    const uint32_t* old = from.pool_.data() + std::exchange(values_[id].first_operand, next);
    for (const uint32_t* const last = old + values_[id].num_operands; old != last; ++old) {
      if (new_value[*old] == kNoValue) new_value[*old] = import_constant(from, *old);
      pool_[next++] = new_value[*old];
    }
    if (!has_extras(op)) continue;
    const bool names_blocks = op == Op::Phi || is_terminator(op);
    for (const uint32_t extra : std::span(old, values_[id].num_extras))
      pool_[next++] = names_blocks ? new_block[extra] : extra;
  }
}

}  // namespace gcnisel::ir
