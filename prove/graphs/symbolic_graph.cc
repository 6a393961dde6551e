#include "prove/graphs/symbolic_graph.h"

#include <algorithm>
#include <stdexcept>

#include "prove/meanings/operations.h"

namespace gcnisel::prove {

using dag::Op;
using dag::Type;

namespace {

const std::vector<Type>& types_of_words() {
  static const std::vector types = {Type::I32, Type::I64, Type::Wide};
  return types;
}

Type graph_type(rules::Type type) {
  constexpr std::array kTypes = {Type::I1, Type::I16, Type::I32, Type::I64, Type::Wide, Type::Chain};
  return kTypes.at(static_cast<size_t>(type));
}

bool can_wrap(Op op) { return op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Shl; }

}  // namespace

bool operator==(const SymbolicId& a, const SymbolicId& b) {
  if (a.index == SymbolicId::kUnread || b.index == SymbolicId::kUnread) {
    throw std::logic_error("an operand was read before its operation was tested");
  }
  return a.index == b.index || (a.index != dag::kNoNode && b.index != dag::kNoNode && a.graph->are_same(a, b));
}

bool SymbolicOp::operator==(Op op) const { return node.graph->has_op(node, op); }

// ---- Finding nodes

SymbolicId SymbolicGraph::any_node(Type type) {
  const Id id(static_cast<dag::NodeId>(entries_.size()), this);
  const Described opaque("n" + std::to_string(id.index), dag::width_of(type));
  entries_.push_back({{{id}, type, opaque.facts}, opaque});
  return id;
}

SymbolicId SymbolicGraph::any_node(Op op, const std::vector<Type>& types) {
  const Id id = any_node(one_of(types));
  reveal(id, op);
  return id;
}

SymbolicId SymbolicGraph::any_load() { return any_node(Op::Load, types_of_words()); }

bool SymbolicGraph::has_op(Id id, Op op) {
  Entry& asked = edit(id);
  if (asked.op) return asked.op == op;
  if (std::ranges::count(asked.other_ops, op) != 0 || !can_have(op, asked.node.type)) return false;
  if (decide(any_truth("has-op"))) {
    reveal(id, op);
  } else {
    asked.other_ops.push_back(op);
  }
  return asked.op.has_value();
}

bool SymbolicGraph::can_have(Op op, Type type) const {
  switch (op) {
    case Op::Constant:
    case Op::Input: return dag::is_scalar(type);
    case Op::Load: return std::ranges::count(types_of_words(), type) != 0;
    case Op::Store: return type == Type::Chain;
    case Op::Join: return type == Type::Wide;
    default: return !declared_operands(op, type).empty();
  }
}

std::vector<SymbolicGraph::Operands> SymbolicGraph::declared_operands(Op op, Type type) const {
  std::vector<Operands> lists;
  for (const rules::Signature& signature : declaration_of(program_, op).signatures) {
    if (graph_type(signature.result) != type) continue;
    std::ranges::transform(signature.operands, std::back_inserter(lists.emplace_back()), graph_type);
  }
  return lists;
}

SymbolicGraph::Operands SymbolicGraph::choose_operands(Op op, Type type) {
  if ((op == Op::Load || op == Op::Store) && !address_type_) address_type_ = one_of<Type>({Type::I32, Type::I64});
  switch (op) {
    case Op::Constant:
    case Op::Input: return {};
    case Op::Load: return {Type::Chain, *address_type_};
    case Op::Store: return {Type::Chain, *address_type_, one_of(types_of_words())};
    case Op::Join: {
      Operands parts(one_of<size_t>({2, 3, 4}));
      for (Type& part : parts) part = one_of(types_of_words());
      return parts;
    }
    default: return one_of(declared_operands(op, type));
  }
}

void SymbolicGraph::reveal(Id id, Op op) {
  Entry& found = edit(id);
  std::vector<Id> operands;
  for (const Type type : choose_operands(op, found.node.type)) operands.push_back(any_node(type));
  attach(id, op, operands);
  if (!can_wrap(op)) found.node.flags = found.node.flags & ~dag::kPoisonFlags;
  if (op == Op::Constant) found.node.payload = Bits(resize(found.opaque.value.bits, 64));
  if (op == Op::Load || op == Op::Store) reveal_access(id);
}

// A load's size is a number, since code builds nodes by it. No access has more than 16 bytes.
void SymbolicGraph::reveal_access(Id id) {
  SymbolicNode& found = edit(id).node;
  SymbolicAccess& access = found.given_access.emplace();
  if (found.type == Type::Chain) return;
  using Sizes = std::vector<uint8_t>;
  const uint8_t bytes = one_of(found.type == Type::I32   ? Sizes{1, 2, 3, 4}
                               : found.type == Type::I64 ? Sizes{8}
                                                         : Sizes{12, 16});
  access.bytes = bytes;
  found.words = static_cast<uint8_t>((bytes + 3) / 4);
}

void SymbolicGraph::attach(Id id, Op op, const std::vector<Id>& operands) {
  Entry& user = edit(id);
  user.op = op;
  for (const Id operand : operands) user.node.operands.at(user.node.num_operands++) = operand;
}

SymbolicId SymbolicGraph::last_twin(Id id) const { return entry(id).twin ? last_twin(*entry(id).twin) : id; }

// A found node's operands are later than it is, and so is its twin. So no value depends on itself.
bool SymbolicGraph::are_same(Id a, Id b) {
  if (entry(a).is_made || entry(b).is_made) throw std::logic_error("a node that was just made is compared");
  Id first = last_twin(a), second = last_twin(b);
  if (first.index == second.index) return true;
  if (first.index > second.index) std::swap(first, second);
  Entry& earlier = edit(first);
  if (earlier.node.type != node(second).type || std::ranges::count(earlier.strangers, second.index) != 0) return false;
  if (decide(any_truth("same-node"))) {
    earlier.twin = second;
  } else {
    earlier.strangers.push_back(second.index);
  }
  return earlier.twin.has_value();
}

// The address becomes the twin of a sum, or of a constant.
SymbolicGraph::BaseAndOffset SymbolicGraph::split_offset(Id address) {
  const Type type = node(address).type;
  const Id sum = any_node(type);
  const bool is_constant = has_op(sum, Op::Constant);
  if (!is_constant) {
    attach(sum, Op::Add, {any_node(type), any_node(Op::Constant, {type})});
    edit(sum).node.flags = 0;
  }
  edit(last_twin(address)).twin = sum;
  const SymbolicNode& offset = node(is_constant ? sum : node(sum).operands[1]);
  return {is_constant ? dag::kNoNode : node(sum).operands[0], sign_extend(offset.payload, offset.width())};
}

// ---- Making nodes

SymbolicId SymbolicGraph::make(Op op, Type type, const std::vector<Id>& operands, const Symbolic<dag::Flags>& flags) {
  const Id id = any_node(type);
  attach(id, op, operands);
  edit(id).is_made = true;
  edit(id).node.flags = flags;
  return id;
}

SymbolicId SymbolicGraph::constant(Type type, const Bits& bits) {
  const Id id = make(Op::Constant, type, {});
  edit(id).node.payload = bits & dag::low_bits(dag::width_of(type));
  return id;
}

SymbolicId SymbolicGraph::with_constant(Op op, Id a, const Bits& bits, dag::Flags flags) {
  const bool is_amount = op == Op::Shl || op == Op::Lshr || op == Op::Ashr;
  return make(op, node(a).type, {a, constant(is_amount ? Type::I32 : node(a).type, bits)}, flags);
}

SymbolicId SymbolicGraph::word(Id value, const Symbolic<unsigned>& index) {
  const Id id = make(Op::Word, Type::I32, {value});
  edit(id).node.payload = index;
  return id;
}

SymbolicId SymbolicGraph::join(std::span<const Id> words) {
  if (words.size() == 1) return words[0];
  const auto count = static_cast<uint8_t>(words.size());
  const Id id = make(count == 2 ? Op::Pair : Op::Join, dag::type_of_words(count), {words.begin(), words.end()});
  edit(id).node.words = count;
  return id;
}

SymbolicId SymbolicGraph::load(Id chain, Id address, const SymbolicAccess& access) {
  const auto words = static_cast<uint8_t>((static_cast<unsigned>(access.bytes) + 3) / 4);
  const Id id = make(Op::Load, dag::type_of_words(words), {chain, address});
  edit(id).node.given_access = access;
  edit(id).node.words = words;
  return id;
}

}  // namespace gcnisel::prove
