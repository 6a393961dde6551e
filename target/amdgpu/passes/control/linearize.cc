#include "target/amdgpu/passes/control/linearize.h"

#include <algorithm>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

using machine::Block;
using machine::BlockId;
using machine::Instr;
using machine::kLaneEdges;
using machine::kNoBlock;
using machine::kWaveEdges;
using machine::make_instr;
using machine::Operand;

namespace {

constexpr Operand kNoLanes = Operand::immediate(0);
constexpr Operand kAllLanes = Operand::immediate(~0u);

void append_branch(Block& block, uint16_t opcode, BlockId target) {
  block.instrs.push_back(make_instr(opcode, {}, {Operand::block(target)}));
}

}  // namespace

void Linearizer::run(machine::Function& function) {
  function_ = &function;
  const BlockId count = function.num_blocks();
  const bool diverges =
      std::ranges::any_of(function.blocks(), [](const Block& block) { return is_divergent(block.instrs.back()); });
  diverges ? plan_.compute(function) : plan_.reset(function);
  function.numbers_waiting_lanes = plan_.is_crowded();
  states_.assign(count, {});
  edge_blocks_.clear();
  for (BlockId id = 0; id < count; ++id) {
    Block& block = function.block(id);
    states_[id].self = id;
    states_[id].branch = block.instrs.back();
    block.instrs.pop_back();
  }
  if (diverges) {
    route_wave();
    put_in_order();
    if (plan_.is_crowded()) all_lanes_ = emit(0, machine::kCopy, mask_.exec, {});
    for (BlockId id = 0; id < count; ++id) {
      if (plan_[id].is_gated) fill_gate(id);
    }
  } else {
    for (BlockId id = 0; id < count; ++id)
      std::ranges::copy(function.block(id).successors[kLaneEdges], states_[id].targets.begin());
  }
  for (BlockId id = 0; id < count; ++id) end_blocks(id);
  for (const auto& [target, edge] : edge_blocks_) {
    append_branch(function_->block(new_ids_[edge]), op::s_branch, states_[target].gate);
  }
}

// A block of its own for a wave edge into a gate, for what the lanes on it leave behind.
BlockId Linearizer::edge_block_to(BlockId target, BlockId from) {
  const BlockId id = function_->add_block();
  function_->block(id).loop = function_->block(target).loop;
  function_->add_edge(kWaveEdges, from, id);
  function_->add_edge(kWaveEdges, id, states_[target].gate);
  edge_blocks_.emplace_back(target, id);
  return id;
}

void Linearizer::route_wave() {
  const auto count = static_cast<BlockId>(states_.size());
  for (BlockId id = 0; id < count; ++id) {
    function_->block(id).predecessors[kWaveEdges].clear();
    function_->block(id).successors[kWaveEdges].clear();
    if (!plan_[id].is_gated) continue;
    states_[id].gate = function_->add_block();
    Block& gate = function_->block(states_[id].gate);
    gate.instrs.reserve(3);  // A mask and two branches.
    gate.loop = function_->block(id).loop;
  }

  for (BlockId id = 0; id < count; ++id) {
    State& state = states_[id];
    const WavePlan::Block& plan = plan_[id];
    const bool follows_split = id != 0 && is_divergent(states_[id - 1].branch);
    const bool keeps_lanes = id != 0 && plan.reunites && !follows_split && !plan.heads_divergent_loop;
    state.same_exec_as = keeps_lanes ? states_[plan.anchor].same_exec_as : id;
    // An `else` can take the lanes that exec lacks only if the wave brings all of the other side's to it.
    const auto arrive = [&](BlockId target, BlockId exec_of) {
      states_[target].has_other_arrivals |= exec_of != plan_[target].anchor + 1;
    };
    if (plan.is_gated) {
      function_->add_edge(kWaveEdges, state.gate, id);
      if (!plan.reunites && plan.next_waiting != kNoBlock) {
        state.skip = states_[plan.next_waiting].gate;
        function_->add_edge(kWaveEdges, state.gate, state.skip);
        arrive(plan.next_waiting, id);
      }
    }

    const machine::BlockList successors = function_->block(id).successors[kLaneEdges];
    for (size_t i = 0; i < successors.size(); ++i) {
      const BlockId target = successors[i] <= id ? successors[i] : std::min(successors[i], plan.next_waiting);
      if (!plan_[target].is_gated || successors.size() == 1 || (i == 1 && is_divergent(state.branch))) {
        state.targets[i] = plan_[target].is_gated ? states_[target].gate : target;
        function_->add_edge(kWaveEdges, id, state.targets[i]);
      } else {
        state.targets[i] = edge_block_to(target, id);
      }
      arrive(target, is_divergent(state.branch) ? id + 1 : state.same_exec_as);
    }
  }
}

void Linearizer::put_in_order() {
  order_.clear();
  std::ranges::sort(edge_blocks_);
  auto edge = edge_blocks_.begin();
  for (BlockId id = 0; id < states_.size(); ++id) {
    for (; edge != edge_blocks_.end() && edge->first == id; ++edge) order_.push_back(edge->second);
    if (plan_[id].is_gated) order_.push_back(states_[id].gate);
    order_.push_back(id);
  }
  new_ids_.resize(order_.size());
  for (BlockId i = 0; i < order_.size(); ++i) new_ids_[order_[i]] = i;
  function_->reorder_blocks(order_);
  for (State& state : states_) {
    for (BlockId* id : {&state.self, &state.gate, &state.skip, &state.targets[0], &state.targets[1]}) {
      if (*id != kNoBlock) *id = new_ids_[*id];
    }
  }
  values_.resize(order_.size());
}

bool Linearizer::is_else(BlockId block) const {
  const State& anchor = states_[plan_[block].anchor];
  return is_divergent(anchor.branch) &&
         function_->block(anchor.self).successors[kLaneEdges][1] == states_[block].self &&
         !states_[block].has_other_arrivals;
}

// The block for what the lanes on an edge must leave behind. `from` is an old id and `to` a new one.
BlockId Linearizer::block_on_edge(BlockId from, BlockId to) const {
  const State& state = states_[from];
  if (state.branch.opcode != machine::kBranch || is_divergent(state.branch)) return state.self;
  return state.targets[function_->block(state.self).successors[kLaneEdges][0] == to ? 0 : 1];
}

// Before a divergent branch all lanes take the number. Those that go the other way get a new one before any gate.
void Linearizer::number_waiting_lanes(BlockId id) {
  const BlockId self = states_[id].self;
  for (const BlockId from : function_->block(self).predecessors[kLaneEdges]) {
    function_->block(block_on_edge(order_[from], self))
        .instrs.push_back(make_instr(op::p_wait_at, {}, {Operand::immediate(id)}));
  }
}

void Linearizer::fill_gate(BlockId id) {
  State& state = states_[id];
  const machine::BlockList& predecessors = function_->block(state.self).predecessors[kLaneEdges];
  const auto trace = [&](Update update, unsigned words, const auto& value_from) {
    assignments_.clear();
    for (size_t i = 0; i < predecessors.size(); ++i) {
      assignments_.push_back({block_on_edge(order_[predecessors[i]], state.self), value_from(i)});
    }
    std::ranges::sort(assignments_, {}, &Assignment::block);
    return trace_variable(id, update, words);
  };

  if (plan_.is_crowded()) {
    number_waiting_lanes(id);
  } else if (plan_[id].reunites || is_else(id)) {
    Operand& saved = states_[plan_[id].anchor].saved_exec;
    if (saved.is_none()) saved = function_->new_register(kScalar, mask_.words);
  } else {
    state.waiting_lanes = trace(Update::AddActiveLanes, mask_.words, [&](size_t i) {
      const Instr& branch = states_[order_[predecessors[i]]].branch;
      return is_divergent(branch) ? branch.source(0) : Operand{};
    });
  }

  // The wave doesn't come straight from a lane's predecessor, so a scalar phi is a variable that those assign.
  std::erase_if(function_->block(state.self).phis, [&](const machine::Phi& phi) {
    if (phi.result.bank != kScalar) return false;
    const Update update = phi.result.modifiers == kLaneMaskPhi ? Update::MergeActiveLanes : Update::Replace;
    const Operand value = trace(update, phi.result.words, [&](size_t i) { return function_->input(phi, i); });
    const Operand result = phi.result.with_modifiers(0);
    function_->block(state.gate)
        .instrs.push_back(value.is_none() ? make_instr(machine::kUndefined, {result}, {})
                                          : make_instr(machine::kCopy, {result}, {value}));
    return true;
  });
}

// Builds SSA form for a variable from its block's anchor on, and returns its value at the gate.
Operand Linearizer::trace_variable(BlockId block, Update update, unsigned words) {
  const BlockId start = states_[plan_[block].anchor].self;
  const BlockId gate = states_[block].gate;
  if (assignments_.size() == 1 && assignments_[0].block == start) {
    return apply(update, start, update == Update::AddActiveLanes ? kNoLanes : Operand{}, assignments_[0].value);
  }
  auto next = assignments_.begin();
  open_loops_.clear();
  for (BlockId id = start; id < gate; ++id) {
    const Block& current = function_->block(id);
    Operand value = update == Update::AddActiveLanes ? kNoLanes : Operand{};
    if (id != start && current.loop == id) {
      value = values_[current.predecessors[kWaveEdges][0]];
      if (next != assignments_.end() && next->block < current.loop_end) {
        const Operand initial = in_register(value, start, words);
        value = function_->new_register(kScalar, words);
        open_loops_.emplace_back(id, function_->add_phi(id, value, 2));
        function_->input(open_loops_.back().second, 0) = initial;
      }
    } else if (id != start) {
      value = value_on_entry(id, start, words);
    }
    for (; next != assignments_.end() && next->block == id; ++next) value = apply(update, id, value, next->value);
    values_[id] = value;
  }
  for (const auto& [header, phi] : open_loops_) {
    function_->input(phi, 1) = values_[function_->block(header).predecessors[kWaveEdges][1]];
  }
  const Operand result = value_on_entry(gate, start, words);
  zero_ = {};
  return result;
}

// An empty mask is made once, at the start, rather than on each edge that lanes haven't taken.
Operand Linearizer::in_register(Operand value, BlockId start, unsigned words) {
  if (value != kNoLanes) return value;
  if (zero_.is_none()) {
    zero_ = function_->new_register(kScalar, words);
    function_->block(start).instrs.push_back(make_instr(machine::kCopy, {zero_}, {kNoLanes}));
  }
  return zero_;
}

Operand Linearizer::value_on_entry(BlockId block, BlockId start, unsigned words) {
  const machine::BlockList& predecessors = function_->block(block).predecessors[kWaveEdges];
  const Operand first = values_[predecessors[0]];
  if (std::ranges::all_of(predecessors, [&](BlockId from) { return values_[from] == first; })) return first;
  const machine::Phi phi = function_->add_phi(block, function_->new_register(kScalar, words), predecessors.size());
  for (size_t i = 0; i < predecessors.size(); ++i)
    function_->input(phi, i) = in_register(values_[predecessors[i]], start, words);
  return phi.result;
}

Operand Linearizer::emit(BlockId block, uint16_t opcode, Operand a, Operand b) {
  const Operand result = function_->new_register(kScalar, mask_.words);
  function_->block(block).instrs.push_back(opcode == machine::kCopy ? make_instr(opcode, {result}, {a})
                                                                    : make_instr(opcode, {result}, {a, b}));
  return result;
}

Operand Linearizer::apply(Update update, BlockId block, Operand old_value, Operand value) {
  if (update == Update::AddActiveLanes) {
    const Operand lanes = value.is_none() ? mask_.exec : emit(block, mask_.and_not, mask_.exec, value);
    if (old_value != kNoLanes) return emit(block, mask_.either, old_value, lanes);
    return lanes == mask_.exec ? emit(block, machine::kCopy, mask_.exec, {}) : lanes;
  }
  if (value.is_none() || value == old_value) return old_value;
  if (old_value.is_none()) return value;
  if (update == Update::Replace) {
    // The old value may be that of lanes which wait. All other updates change nothing if exec is zero.
    function_->block(block).needs_lanes = true;
    return value;
  }
  if (value == kAllLanes) return emit(block, mask_.either, old_value, mask_.exec);
  if (value == kNoLanes) return emit(block, mask_.and_not, old_value, mask_.exec);
  if (old_value == kAllLanes) return emit(block, mask_.or_not, value, mask_.exec);
  const Operand active = emit(block, mask_.both, value, mask_.exec);
  return old_value == kNoLanes ? active
                               : emit(block, mask_.either, emit(block, mask_.and_not, old_value, mask_.exec), active);
}

// Ends a block and its gate.
void Linearizer::end_blocks(BlockId id) {
  const State& state = states_[id];
  if (plan_[id].is_gated) {
    Block& gate = function_->block(state.gate);
    const Operand saved = states_[plan_[id].anchor].saved_exec;
    if (plan_.is_crowded()) {
      gate.instrs.push_back(make_instr(op::p_gather, {mask_.exec}, {Operand::immediate(id), all_lanes_}));
    } else if (!state.waiting_lanes.is_none() || plan_[id].reunites) {
      gate.instrs.push_back(make_instr(mask_.move, {mask_.exec}, {plan_[id].reunites ? saved : state.waiting_lanes}));
    } else {
      gate.instrs.push_back(make_instr(mask_.and_not, {mask_.exec}, {saved, mask_.exec}));
    }
    if (state.skip != kNoBlock) append_branch(gate, op::s_cbranch_execz, state.skip);
    append_branch(gate, op::s_branch, state.self);
  }

  Block& block = function_->block(state.self);
  for (machine::Phi& phi : block.phis) phi.result.modifiers = 0;
  const bool saves_exec = !state.saved_exec.is_none();
  if (is_divergent(state.branch)) {
    const Operand lanes = state.branch.source(0);
    block.instrs.push_back(saves_exec ? make_instr(mask_.save_and_narrow_exec, {state.saved_exec}, {lanes})
                                      : make_instr(mask_.both, {mask_.exec}, {mask_.exec, lanes}));
    append_branch(block, op::s_cbranch_execz, state.targets[1]);
  } else {
    if (saves_exec) block.instrs.push_back(make_instr(machine::kCopy, {state.saved_exec}, {mask_.exec}));
    if (state.branch.opcode == machine::kBranch) append_branch(block, op::s_cbranch_scc0, state.targets[1]);
  }
  if (block.successors[kLaneEdges].empty()) return block.instrs.push_back(state.branch);
  append_branch(block, op::s_branch, state.targets[0]);
}

}  // namespace gcnisel::amdgpu
