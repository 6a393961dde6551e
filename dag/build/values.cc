// The nodes that stand for each IR value.
//
// Most instructions work on a value's scalars. But a vector often goes from a load to a store, or from one matrix
// product to the next, and no lane of it is ever read. So a vector keeps the words and tuples that it came in, its
// *parts*, and is taken apart only once an instruction asks for a lane.
#include "dag/build/builder.h"

namespace gcnisel::dag {

Scalars Builder::scalars(ir::ValueId value) {
  const uint32_t first = first_scalar(value);
  return {scalars_.data() + first, scalars_.data() + first + types().num_scalars(function().type_of(value))};
}

Words Builder::words(ir::ValueId value) {
  return parts_of(value).empty() ? integers_.to_words(scalars(value)) : words_in(parts_of(value));
}

NodeId Builder::whole(ir::ValueId value) {
  const ir::Type type = function().type_of(value);
  if (type.lanes() == 1 && type.bits() <= 64) return scalar(value).low;
  return parts_of(value).size() == 1 ? parts_of(value)[0] : dag_.join(words(value));
}

Words Builder::words_in(std::span<const NodeId> parts) {
  Words result;
  for (const NodeId part : parts) {
    for (unsigned i = 0, count = graph_[part].num_words(); i < count; ++i) result.push_back(dag_.word(part, i));
  }
  return result;
}

NodeId Builder::word_in(std::span<const NodeId> parts, unsigned index) {
  for (; index >= graph_[parts[0]].num_words(); parts = parts.subspan(1)) index -= graph_[parts[0]].num_words();
  return dag_.word(parts[0], index);
}

void Builder::define(ir::ValueId value, std::span<const Scalar> scalars) {
  definitions_[value].first_scalar = static_cast<uint32_t>(scalars_.size());
  scalars_.insert(scalars_.end(), scalars.begin(), scalars.end());
}

void Builder::define(ir::ValueId value, Scalar scalar) {
  definitions_[value].first_scalar = static_cast<uint32_t>(scalars_.size());
  scalars_.emplace_back() = scalar;
}

void Builder::define_from_parts(ir::ValueId value, std::span<const NodeId> parts) {
  const ir::Type type = function().type_of(value);
  if (type.is_vector()) {
    definitions_[value] = {kUnset, static_cast<uint32_t>(parts_.size()), static_cast<uint32_t>(parts.size())};
    parts_.insert(parts_.end(), parts.begin(), parts.end());
    return;
  }
  if ((type.bits() == 32 || type.bits() == 64) && dag_.type_of(parts[0]) == part_type(type))
    return define(value, parts[0]);
  Scalars lanes;
  integers_.from_words(words_in(parts), type, lanes);
  define(value, lanes);
}

// They are made where the value is defined, so that all of its users may share them.
void Builder::make_scalars(ir::ValueId value) {
  Scalars lanes;
  if (parts_of(value).empty()) {
    dag_.in_entry_block([&] { append_constant(value, lanes); });
  } else {
    const BlockId home = function()[value].block;
    dag_.in_block(home == ir::kNoBlock ? 0 : home,
                  [&] { integers_.from_words(words_in(parts_of(value)), function().type_of(value), lanes); });
  }
  define(value, lanes);
}

void Builder::append_constant(ir::ValueId id, Scalars& out) {
  const ir::Value& value = function()[id];
  if (value.op == ir::Op::Aggregate) {
    for (const ir::ValueId member : function().operands(id)) append_constant(member, out);
    return;
  }
  if (value.op == ir::Op::GlobalAddress || value.op == ir::Op::FunctionAddress) {
    const ir::SymbolId symbol = value.op == ir::Op::GlobalAddress ? value.global : ir::function_symbol(value.global);
    out.push_back({global_address(symbol), kNoNode, value.type.bits()});
    return;
  }
  for_each_leaf(value.type, 0, [&](ir::Type leaf, uint64_t) {
    const ir::Uint128 bits = value.op == ir::Op::Constant ? function().constant_bits(id) : 0;
    const auto part = [&](unsigned shift) {
      return value.op == ir::Op::Undef || value.op == ir::Op::Poison
                 ? dag_.undefined(part_type(leaf))
                 : dag_.constant(part_type(leaf), static_cast<uint64_t>(bits >> shift));
    };
    out.insert(out.end(), leaf.lanes(), {part(0), leaf.element_bits() > 64 ? part(64) : kNoNode, leaf.element_bits()});
  });
}

}  // namespace gcnisel::dag
