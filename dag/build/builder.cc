// The walk over a function: blocks, phis and branches.
#include "dag/build/builder.h"

#include <algorithm>
#include <string>

#include "dag/fact_operations.h"
#include "dag/trace.h"

namespace gcnisel::dag {
namespace {

// Past this, divergent booleans cross edges as words. A mask phi gathers its lanes over a whole nest of loops, and
// there is room for only so many spilled masks.
constexpr size_t kMaxMaskPhis = 128;

}  // namespace

uint8_t value_bits_of(const ir::Range* range, unsigned width) {
  if (range == nullptr || range->lower >= range->upper) return 0;
  const unsigned bits = std::max<unsigned>(1, std::bit_width(range->upper - 1));
  return static_cast<uint8_t>(bits < width ? bits : 0);
}

absl::Status Builder::build(const ir::Module& module, const ir::PreparedFunction& prepared) {
  module_ = &module;
  prepared_ = &prepared;
  status_ = absl::OkStatus();
  location_ = function().signature.location;
  definitions_.assign(function().num_values(), {});
  first_phi_.assign(function().num_values(), kUnset);
  scalars_.clear();
  parts_.clear();
  phi_nodes_.clear();
  phi_initials_.clear();
  exit_chains_.resize(function().num_blocks());
  nodes_to_come_ = 0;
  num_mask_phis_ = count_mask_phis();

  dag_.start(prepared);
  forget_memory();
  entry_chain_ = chains_[kAnyChain];
  lower_arguments();
  for (BlockId block = 0; block < function().num_blocks(); ++block) {
    enter_block(block);
    for (const ir::ValueId id : function().instructions(block)) {
      if (!status_.ok()) return status_;
      location_ = function()[id].location;
      if (graph_.trace != nullptr) graph_.trace->move_to_instruction(location_);
      dag_.move_to(block);
      lower(id);
      if (graph_.size() + nodes_to_come_ > kMaxNodes) {
        fail("the function has over " + std::to_string(kMaxNodes) +
             " operations once its vectors and divisions are taken apart\nhelp: use a loop");
      }
    }
    exit_chains_[block] = chains_;
  }
  if (ir::is_large(scalars_.size())) scalars_ = std::vector<Scalar>();
  return status_;
}

void Builder::fail(std::string_view message) {
  if (status_.ok()) status_ = module_->source.error(function().lines.in_source(location_), message);
}

void Builder::lower_call(ir::ValueId) {
  fail("this target makes no calls, and can't inline one that is recursive or whose callee it doesn't know");
}

void Builder::enter_block(BlockId block) {
  dag_.move_to(block);
  const auto predecessors = prepared_->cfg.predecessors(block);
  if (predecessors.size() == 1) chains_ = exit_chains_[predecessors[0]];
  if (predecessors.size() > 1) forget_memory();
}

void Builder::lower(ir::ValueId id) {
  const ir::Value& value = function()[id];
  if (ir::is_division(value.op) || value.op == ir::Op::FDiv) nodes_to_come_ += uint64_t{3} * value.type.bits();
  switch (value.op) {
    case ir::Op::Phi: return lower_phi(id);
    case ir::Op::Br:
    case ir::Op::CondBr: return lower_branch(id);
    case ir::Op::Ret: return lower_return(id);
    case ir::Op::Alloca: return define(id, stack_address(value.slot));
    case ir::Op::Load:
    case ir::Op::Store:
    case ir::Op::Fence: return lower_memory_access(id);
    case ir::Op::AtomicRmw:
    case ir::Op::CmpXchg: return lower_atomic(id);
    case ir::Op::Intrinsic: return lower_intrinsic(id);
    case ir::Op::Call: return lower_call(id);
    case ir::Op::Bitcast: return lower_bitcast(id);
    case ir::Op::ExtractElement: return lower_extract_element(id);
    case ir::Op::InsertElement: return lower_insert_element(id);
    case ir::Op::Shuffle: return lower_shuffle(id);
    case ir::Op::ExtractValue:
    case ir::Op::InsertValue: return lower_member_operation(id);
    default: break;
  }
  if (value.type.is_scalar()) return define(id, lower_lane(id, 0));
  if (lower_packed(id)) return;
  Scalars lanes;
  for (size_t lane = 0; lane < types().num_scalars(value.type); ++lane) {
    dag_.move_to(value.block);
    lanes.push_back(lower_lane(id, lane));
  }
  define(id, lanes);
}

size_t Builder::count_mask_phis() const {
  size_t count = 0;
  for (BlockId block = 0; block < function().num_blocks(); ++block) {
    for (const ir::ValueId id : function().instructions(block)) {
      if (function()[id].op != ir::Op::Phi) break;
      if (!prepared_->uniformity.is_divergent(id)) continue;
      for_each_leaf(function().type_of(id), 0,
                    [&](ir::Type leaf, uint64_t) { count += leaf.element_bits() == 1 ? leaf.lanes() : 0; });
    }
  }
  return count;
}

bool Builder::carries_booleans_in_words(ir::ValueId phi) const {
  return num_mask_phis_ > kMaxMaskPhis && prepared_->uniformity.is_divergent(phi);
}

// The nodes that carry a value along an edge, one for each of its phis.
Words Builder::phi_parts(ir::ValueId phi, ir::ValueId value) {
  const ir::Value& source = function()[value];
  const bool is_defined = source.op != ir::Op::Undef && source.op != ir::Op::Poison;
  if (is_packed_phi(phi)) {
    if (is_defined) return words(value);
    return Words((source.type.bits() + 31) / 32, dag_.undefined(Type::I32));
  }
  Words parts;
  for (size_t i = 0, count = types().num_scalars(source.type); i < count; ++i) {
    const Scalar lane = scalar(value, i);
    if (lane.bits == 1 && carries_booleans_in_words(phi)) {
      parts.push_back(is_defined ? integers_.resize(lane, 32, false).low : dag_.undefined(Type::I32));
      continue;
    }
    parts.push_back(lane.low);
    if (lane.is_split()) parts.push_back(lane.high);
  }
  return parts;
}

void Builder::pass_phi_inputs(BlockId from, BlockId to) {
  if (function()[function().block(to).first].op != ir::Op::Phi) return;
  const auto predecessors = prepared_->cfg.predecessors(to);
  const auto index = static_cast<size_t>(std::ranges::lower_bound(predecessors, from) - predecessors.begin());
  for (const ir::ValueId id : function().instructions(to)) {
    if (function()[id].op != ir::Op::Phi) break;
    dag_.move_to(from);
    const Words parts = phi_parts(id, function().operand(id, index));
    const bool is_first = first_phi_[id] == kUnset;
    if (is_first) first_phi_[id] = static_cast<uint32_t>(graph_.phis.size());
    for (uint32_t i = 0; i < parts.size(); ++i) {
      const uint32_t phi = first_phi_[id] + i;
      const Node& part = graph_[parts[i]];
      if (is_first) {
        const Facts facts = graph_.layout().is_header(to) ? Facts::unknown(part.width()) : part.facts;
        graph_.phis.push_back({to, part.type, prepared_->uniformity.is_divergent(id), facts});
        phi_initials_.push_back(parts[i]);
        phi_nodes_.push_back(kNoNode);
      } else if (to <= from) {
        learn_recurrence(phi, parts[i]);
      } else {
        graph_.phis[phi].facts = facts::either(graph_.phis[phi].facts, part.facts);
      }
      dag_.make(make_node(Op::PhiInput, Type::Chain, {parts[i]}, 0, phi));
    }
  }
}

// The facts that hold for a loop's phi by induction. The passes after this one see them.
void Builder::learn_recurrence(uint32_t index, NodeId next_id) {
  const Facts& initial = graph_[phi_initials_[index]].facts;
  const Node& next = graph_[next_id];
  Facts known = facts::either(initial, next.facts);
  if (next.op == Op::Add && (next.operands[0] == phi_nodes_[index] || next.operands[1] == phi_nodes_[index])) {
    const Facts& step = graph_[next.operands[next.operands[0] == phi_nodes_[index]]].facts;
    uint64_t zero = low_bits(std::min(initial.trailing_zeros(), step.trailing_zeros()));
    if ((next.flags & kNoSignedWrap) != 0 && initial.is_non_negative() && step.is_non_negative()) {
      zero |= uint64_t{1} << (known.width - 1);
    }
    known = facts::both(known, Facts::of(known.width, zero, 0));
  }
  graph_.phis[index].facts = known;
}

void Builder::lower_phi(ir::ValueId id) {
  const ir::Type type = function().type_of(id);
  uint32_t index = first_phi_[id];
  const auto next_part = [&] {
    phi_nodes_[index] = dag_.make(make_node(Op::Phi, graph_.phis[index].type, {}, 0, index));
    return phi_nodes_[index++];
  };
  if (is_packed_phi(id)) {
    Words parts((type.bits() + 31) / 32);
    std::ranges::generate(parts, next_part);
    return define_from_parts(id, parts);
  }
  Scalars lanes;
  for_each_leaf(type, 0, [&](ir::Type leaf, uint64_t) {
    for (unsigned lane = 0; lane < leaf.lanes(); ++lane) {
      lanes.push_back({next_part(), leaf.element_bits() > 64 ? next_part() : kNoNode, leaf.element_bits()});
      if (leaf.element_bits() == 1 && carries_booleans_in_words(id)) {
        lanes.back() = integers_.resize({lanes.back().low, kNoNode, 32}, 1, false);
      }
    }
  });
  define(id, lanes);
}

void Builder::lower_branch(ir::ValueId id) {
  const BlockId block = function()[id].block;
  const auto successors = function().successors(block);
  for (const BlockId successor : successors) pass_phi_inputs(block, successor);
  if (successors.size() == 1) return;
  const NodeId condition = operand(id, 0).low;
  dag_.make(Op::Branch, Type::Chain, {successors[0] < successors[1] ? condition : dag_.invert(condition)});
}

}  // namespace gcnisel::dag
