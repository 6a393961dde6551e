#include "isel/select/selector.h"

#include <algorithm>
#include <bit>
#include <string>
#include <tuple>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "dag/trace.h"

namespace gcnisel::isel {
namespace {

using dag::Node;
using dag::NodeId;
using dag::Op;
using machine::Bank;
using machine::Instr;
using machine::Operand;

// A phi that is still in an earlier bank than its input after these rounds is right too, only slower.
constexpr unsigned kBankRounds = 4;
// It bounds the recursion when a deferred node is needed.
constexpr uint8_t kDeepestDeferral = 4;
// Room for what later passes add. A block whose buffer grows moves away from its neighbours in memory.
constexpr size_t kUsualInstrs = 6;
constexpr size_t kGrowthOfBlocks = 2;

}  // namespace

absl::Status Selector::run(machine::Function& function) {
  function_ = &function;
  make_blocks();
  banks_.assign(graph_.size(), 0);
  phis_.assign(graph_.phis.size(), {});
  for (unsigned round = 1; choose_banks() && round < kBankRounds;) ++round;
  make_phis();

  values_.assign(graph_.size(), {});
  deferred_depths_.assign(graph_.size(), 0);
  status_ = absl::OkStatus();
  is_out_of_order_ = false;
  block_ = 0;
  begin_function();

  for (NodeId id = 0; id < graph_.size() && status_.ok(); ++id) {
    if (is_needed(graph_[id]) && !is_constant(id) && !defer(id)) select_node(id);
  }
  // Backwards, since a condition may need a constant that is made in an earlier block.
  for (machine::BlockId block = function.num_blocks(); block-- > 0 && status_.ok();) end_block(block);
  return status_;
}

// Returns whether the node can wait.
inline bool Selector::defer(NodeId id) {
  const Node& root = graph_[id];
  if (root.op != Op::Pair && !root.only_addresses) return false;
  const bool is_wide = root.type == dag::Type::I64;
  const bool may_vanish = root.op == Op::Pair || (root.op == Op::Shl && is_wide) ||
                          (root.op == Op::Add && (is_wide || is_constant(root.operands[1])));
  if (!may_vanish) return false;
  const uint8_t below = std::max(deferred_depths_[root.operands[0]], deferred_depths_[root.operands[1]]);
  if (below < kDeepestDeferral) deferred_depths_[id] = below + 1;
  return below < kDeepestDeferral;
}

// Selects a deferred node now. In another block, its instructions go at the end. In its user's block they go before the
// user's first, since that may be half way through, with a flag or a special register set.
void Selector::catch_up(NodeId id) {
  const auto [user, user_id, user_block] = std::tuple(root_, root_id_, block_);
  const size_t first_of_user = first_of_root_, first_new = function_->block(node(id).block).instrs.size();
  const bool passes_user = node(id).block == node(user_id).block;
  const bool was_out_of_order =
      std::exchange(is_out_of_order_, is_out_of_order_ || (passes_user && first_of_user != first_new));
  const dag::Trace::Origin origin = graph_.trace != nullptr ? graph_.trace->current() : dag::Trace::kNoOrigin;

  deferred_depths_[id] = 0;
  select_node(id);
  first_of_root_ = first_of_user;
  if (passes_user) {
    const std::span<Instr> of_both = std::span(instrs()).subspan(first_of_user);
    std::ranges::rotate(of_both, of_both.begin() + static_cast<ptrdiff_t>(first_new - first_of_user));
    first_of_root_ += instrs().size() - first_new;
  }

  std::tie(root_, root_id_, block_) = std::tuple(user, user_id, user_block);
  is_out_of_order_ = was_out_of_order;
  if (graph_.trace != nullptr) graph_.trace->move_to(origin);
}

void Selector::select_node(NodeId id) {
  begin_root(id);
  if (!select_structure(*root_) && !select(*root_)) {
    status_.Update(absl::InternalError(
        "no rule selects '" + std::string(graph_.info(root_->op).name) + "' of " + std::to_string(root_->width()) +
        " bits" + (graph_.trace != nullptr && graph_.trace->disables_rules() ? "\nnote: a rule is disabled" : "")));
    finish(Operand::immediate(0));  // A user may be waiting for it.
  }
  end_root();
}

void Selector::begin_root(NodeId id) {
  root_id_ = id;
  root_ = &graph_[id];
  block_ = root_->block;
  first_of_root_ = instrs().size();
  if (graph_.trace != nullptr) graph_.trace->move_to_node(id);
}

void Selector::end_root() {
  if (graph_.trace == nullptr) return;
  for (Instr& instr : std::span(instrs()).subspan(first_of_root_)) instr.origin = graph_.trace->current();
}

void Selector::make_blocks() {
  const ir::Cfg& cfg = graph_.function().cfg;
  const ir::Layout& layout = graph_.layout();
  const auto header_of = [&](ir::LoopId loop) {
    return loop == ir::kNoLoop ? machine::kNoBlock : layout.loops[loop].header;
  };
  function_->clear();
  function_->reserve_blocks(kGrowthOfBlocks * cfg.num_blocks());
  for (ir::BlockId id = 0; id < cfg.num_blocks(); ++id) {
    machine::Block& block = function_->block(function_->add_block());
    block.instrs.reserve(cfg.successors(id).size() == 1 ? kUsualInstrs / 2 : kUsualInstrs);
    block.loop = header_of(layout.blocks[id].loop);
    if (block.loop == id) {
      block.parent_loop = header_of(layout.loops[layout.blocks[id].loop].parent);
      block.loop_end = layout.loops[layout.blocks[id].loop].end;
    }
    for (const machine::Edges edges : {machine::kLaneEdges, machine::kWaveEdges}) {
      block.predecessors[edges].assign(cfg.predecessors(id).begin(), cfg.predecessors(id).end());
      block.successors[edges].assign(cfg.successors(id).begin(), cfg.successors(id).end());
      std::ranges::sort(block.successors[edges]);
    }
  }
  branches_.assign(cfg.num_blocks(), dag::kNoNode);
}

// Returns whether a loop's phi has moved to a later bank, so that its users may too.
bool Selector::choose_banks() {
  bool unsettled = false;
  for (NodeId id = 0; id < graph_.size(); ++id) {
    const Node& node = graph_[id];
    if (!is_needed(node) || node.is_constant()) continue;
    if (node.op == Op::PhiInput) {
      PhiState& phi = phis_[node.payload];
      if (banks_[node.operands[0]] <= phi.bank || type_of(node.operands[0]) == dag::Type::I1) continue;
      phi.bank = banks_[node.operands[0]];
      unsettled |= graph_.phis[node.payload].block <= node.block;
    } else if (node.op == Op::Phi) {
      PhiState& phi = phis_[node.payload];
      banks_[id] = phi.bank = std::max(phi.bank, choose_bank(id));
      phi.is_live = true;
    } else {
      banks_[id] = choose_bank(id);
    }
  }
  return unsettled;
}

// Each word of a value gets a phi of its own, so that it lives and dies alone. A boolean stays whole.
void Selector::make_phis() {
  for (size_t index = 0; index < phis_.size(); ++index) {
    const dag::Phi& phi = graph_.phis[index];
    PhiState& state = phis_[index];
    if (!state.is_live) continue;
    machine::Block& block = function_->block(phi.block);
    const size_t inputs = block.predecessors[machine::kLaneEdges].size();
    state.result = register_for(phi, state.bank);
    state.first_in_block = static_cast<uint32_t>(block.phis.size());
    if (phi.type == dag::Type::I1) {
      function_->add_phi(phi.block, state.result, inputs);
    } else {
      for (unsigned i = 0; i < state.result.words; ++i) function_->add_phi(phi.block, state.result.part(i), inputs);
    }
  }
}

// Whether the block is one side of a divergent branch, and does nothing. Its constants are then made before the branch,
// so that it stays empty, and its lanes need no turn of their own.
bool Selector::is_bare_else() {
  const ir::PreparedFunction& prepared = graph_.function();
  const std::span<const ir::BlockId> sources = prepared.cfg.predecessors(block_);
  if (!instrs().empty() || sources.size() != 1 || prepared.cfg.successors(sources[0]).size() != 2) return false;
  return function_->block(sources[0]).loop == function_->block(block_).loop &&
         prepared.uniformity.is_divergent(prepared.function.terminator(sources[0]));
}

void Selector::pass_phi_input(const Node& node) {
  PhiState& state = phis_[node.payload];
  if (!state.is_live) return;
  const size_t predecessor = state.inputs_seen++;
  const NodeId value = node.operands[0];
  if (graph_[value].op == Op::Undefined) return;
  const auto& phis = function_->block(graph_.phis[node.payload].block).phis;
  if (type_of(value) == dag::Type::I1) {
    const Operand input = boolean_for_phi(value, state.result);
    function_->input(phis[state.first_in_block], predecessor) = input;
    return;
  }
  for (unsigned i = 0; i < state.result.words; ++i) {
    Operand input = word_of(value, i);
    if (input.is_immediate() && is_bare_else() && target_.banks[state.result.bank].edges == machine::kLaneEdges) {
      const machine::BlockId bare = std::exchange(block_, graph_.function().cfg.predecessors(block_)[0]);
      input = copy_to(state.result.bank, input, 1);
      block_ = bare;
    }
    if (input.is_register() && input.bank != state.result.bank) input = copy_to(state.result.bank, input, 1);
    function_->input(phis[state.first_in_block + i], predecessor) = input;
  }
}

// The nodes that only name registers.
bool Selector::select_structure(const Node& node) {
  const NodeId first = node.operands[0];
  switch (node.op) {
    case Op::UnknownMemory: return true;
    case Op::Input: return !values_[root_id_].first.is_none();
    case Op::Phi: finish(read_phi(phis_[node.payload].result)); return true;
    case Op::PhiInput: pass_phi_input(node); return true;
    case Op::Branch: branches_[block_] = root_id_; return true;
    case Op::Undefined: return true;
    case Op::Lo: finish(word_of(first, 0)); return true;
    case Op::Hi: finish(word_of(first, 1)); return true;
    case Op::Word: finish(word_of(first, static_cast<unsigned>(node.payload))); return true;
    case Op::Second: finish(values_[first].second); return true;
    case Op::Trunc:
    case Op::Freeze: finish(use(first)); return true;
    case Op::Pair:
    case Op::Join: break;
    default: return false;
  }

  const Node& low = graph_[first];
  const Node& high = graph_[node.operands[1]];
  if (node.op == Op::Pair && low.op == Op::Word && high.op == Op::Word && low.operands[0] == high.operands[0] &&
      low.payload % 2 == 0 && high.payload == low.payload + 1) {
    finish(use(low.operands[0]).part(static_cast<unsigned>(low.payload), 2));
    return true;
  }
  absl::InlinedVector<Operand, 16> words;
  for (const NodeId part : node.inputs()) {
    for (unsigned i = 0; i < graph_[part].num_words(); ++i) words.push_back(word_of(part, i));
  }
  finish(tuple_in(bank_of(root_id_), words));
  return true;
}

void Selector::end_block(machine::BlockId block) {
  block_ = block;
  const machine::BlockList& successors = function_->block(block).successors[machine::kLaneEdges];
  if (successors.empty()) {
    emit_return();
    const ir::Function& source = graph_.function().function;
    if (graph_.trace != nullptr) graph_.trace->move_to_instruction(source[source.terminator(block)].location);
    first_of_root_ = instrs().size() - 1;
    return end_root();
  }
  if (successors.size() == 1)
    return instrs().push_back(machine::make_instr(machine::kJump, {}, {Operand::block(successors[0])}));
  begin_root(branches_[block]);
  const Operand condition = branch_condition(root_->operands[0]);
  instrs().push_back(machine::make_instr(machine::kBranch, {},
                                         {condition, Operand::block(successors[0]), Operand::block(successors[1])}));
  end_root();
}

Operand Selector::constant_operand(const Node& used) {
  const auto low = static_cast<uint32_t>(used.payload);
  const auto high = static_cast<uint32_t>(used.payload >> 32);
  if (used.type != dag::Type::I64 || Operand::immediate(low).wide_bits() == used.payload)
    return Operand::immediate(low);
  return low == 0 ? Operand::high_immediate(high) : wide_constant(used.payload);
}

Operand Selector::word_of(NodeId id, unsigned index) {
  const Node* whole = &graph_[id];
  if (whole->is_constant()) return Operand::immediate(static_cast<uint32_t>(whole->payload >> 32 * index));
  if (whole->op == Op::Pair) return use(whole->operands[index]);
  if (whole->op != Op::Join) return value_of(id).part(index);
  for (const NodeId part : whole->inputs()) {
    if (index < graph_[part].num_words()) return word_of(part, index);
    index -= graph_[part].num_words();
  }
  return {};
}

Operand Selector::tuple_in(Bank bank, std::span<const Operand> words) {
  const Operand whole = function_->new_register(bank, static_cast<unsigned>(words.size()));
  for (unsigned i = 0; i < words.size(); ++i) {
    if (words[i].is_none()) {
      instrs().push_back(machine::make_instr(machine::kUndefined, {whole.part(i)}, {}));
    } else {
      copy_word(whole.part(i), words[i]);
    }
  }
  return whole;
}

Operand Selector::copy_to(Bank bank, Operand source, unsigned words) {
  const Operand whole = function_->new_register(bank, words);
  for (unsigned i = 0; i < words; ++i) copy_word(whole.part(i), words == 1 ? source : source.part(i));
  return whole;
}

Instr Selector::prepare(uint16_t opcode, std::span<const Operand> sources) {
  const machine::InstrInfo& info = target_.instrs[opcode];
  Instr instr{.opcode = opcode,
              .num_results = info.num_results,
              .num_operands = static_cast<uint8_t>(info.num_results + sources.size())};
  Operand* next = instr.operands.data();
  for (const machine::OperandInfo& result : std::span(info.operands).first(info.num_results)) {
    *next++ = function_->new_register(static_cast<Bank>(std::countr_zero(result.banks)), words_of(result));
  }
  for (const Operand& source : sources) *next++ = source;
  return instr;
}

[[gnu::flatten]] Selector::Results Selector::emit(uint16_t opcode, std::initializer_list<Operand> sources,
                                                  uint64_t controls) {
  Instr instr = prepare(opcode, {sources.begin(), sources.size()});
  instr.controls = static_cast<uint32_t>(controls);
  return emit_in_place(instr);
}

Selector::Results Selector::emit_in_place(Instr& instr) {
  constrain(instr);
  instrs().push_back(instr);
  return {instr.num_results > 0 ? instr.result(0) : Operand{}, instr.num_results > 1 ? instr.result(1) : Operand{}};
}

}  // namespace gcnisel::isel
