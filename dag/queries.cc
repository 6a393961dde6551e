#include "dag/queries.h"

#include <algorithm>
#include <array>
#include <bit>

#include "dag/split_offset.h"
#include "dag/trace.h"

namespace gcnisel::dag {

bool Queries::sees_from_afar(const Node& seen) const {
  switch (seen.op) {
    case Op::Pair:
    case Op::Pack:
    case Op::Lo:
    case Op::Hi:
    case Op::Word:
    case Op::Zext:
    case Op::Sext:
    case Op::Trunc:
    case Op::SextInreg:
    case Op::Fneg:
    case Op::Fabs: return true;
    case Op::Add:
    case Op::Ashr:
      if (is_constant(seen.operands[1])) return true;
      break;
    default: break;
  }
  const auto& blocks = graph_.layout().blocks;
  // A uniform comparison is made again for each user in any case.
  if (seen.type == Type::I1 && !seen.divergent) return true;
  return seen.uses == 1 && blocks[seen.block].loop == blocks[root_->block].loop;
}

// It follows a chain of selects, as a table of divisors becomes.
bool Queries::is_power_of_two(NodeId id) const {
  constexpr int kLongestChain = 32;
  const auto is_such_a_constant = [&](NodeId part) {
    return is_constant(part) && std::has_single_bit(node(part).payload);
  };
  for (int step = 0; step < kLongestChain && node(id).op == Op::Select; ++step) {
    const bool goes_on_first = is_such_a_constant(node(id).operands[2]);
    if (!goes_on_first && !is_such_a_constant(node(id).operands[1])) return false;
    id = node(id).operands[goes_on_first ? 1 : 2];
  }
  return is_such_a_constant(id) || (node(id).op == Op::Shl && is_constant(node(id).operands[0], 1));
}

bool Queries::varies_less(NodeId a, NodeId b) const {
  const ir::Layout& layout = graph_.layout();
  const ir::LoopId loop = layout.blocks[node(b).block].loop;
  return loop != ir::kNoLoop && node(a).block < layout.loops[loop].header;
}

BaseAndOffset Queries::split_offset(NodeId address) const { return dag::split_offset<BaseAndOffset>(graph_, address); }

bool Queries::fire_traced(const RuleInfo& rule) const { return graph_.trace->fire(rule, root_); }

bool Queries::may_be_poison(NodeId id) const {
  std::array<NodeId, 24> found{id};
  size_t count = 1;
  for (size_t next = 0; next < count; ++next) {
    const Node& part = node(found[next]);
    if ((part.flags & kPoisonFlags) != 0 || part.op == Op::Phi) return true;
    if (part.op == Op::Load && part.access().value_bits != 0) return true;
    if (part.op == Op::Load || part.op == Op::Freeze) continue;
    for (const NodeId input : part.inputs()) {
      if (is_constant(input) || std::count(found.data(), found.data() + count, input) != 0) continue;
      if (count == found.size()) return true;
      found[count++] = input;
    }
  }
  return false;
}

}  // namespace gcnisel::dag
