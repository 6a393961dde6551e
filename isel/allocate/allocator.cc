// The walk over blocks and instructions.
#include "isel/allocate/allocator.h"

#include <algorithm>
#include <tuple>

#include "isel/allocate/spill_slots.h"
#include "isel/machine/insertions.h"

namespace gcnisel::isel {

using namespace machine;

absl::StatusOr<Allocation> Allocator::run(Function& function, const TargetInfo& target, const Liveness& liveness,
                                          const RegisterFile& file) {
  function_ = &function;
  target_ = &target;
  liveness_ = &liveness;
  file_ = file;
  edges_ = target.banks[file.bank].edges;
  is_stuck_ = has_spills_ = has_evicted_ = has_long_tuples_ = false;
  occupied_ = used_ = {};
  loaded_.reset();
  planned_until_ = {};
  residents_.clear();
  insertions_.clear();
  splits_.clear();
  next_slot_ = function.num_words();
  survey();
  if (function.needs_stack) find_words_across_calls();
  index_uses();

  for (const BlockId id : function.forward()) {
    if (is_stuck_) break;
    if (id == 0 || !function.block(id).predecessors[edges_].empty()) allocate_block(id);
  }
  if (is_stuck_) return absl::ResourceExhaustedError("one instruction needs more registers than the function may use");
  for (const BlockId id : joins_) {
    for (size_t i = 0; i < function.block(id).predecessors[edges_].size(); ++i) reconcile_edge(id, i);
    std::erase_if(function.block(id).phis, [&](const Phi& phi) { return phi.result.bank == file.bank; });
  }
  split_edges();
  apply_insertions();
  place_split_edges();
  return Allocation{used_, has_spills_ ? assign_spill_slots(function, file.bank, next_slot_) : 0};
}

void Allocator::note_tuple(const Operand& operand, Position position) {
  if (operand.words <= words_[operand.value].tuple_size) return;
  has_long_tuples_ |= operand.words >= kLongTuple && edges_ == kLaneEdges;
  for (uint8_t i = 0; i < operand.words; ++i) {
    WordState& state = words_[operand.value + i];
    state.tuple_size = operand.words;
    state.tuple_offset = i;
    state.wanted_until = position;
  }
}

// A copy, and an instruction that overwrites a source, need no move if the source is in the result's register.
void Allocator::note_sharing(const Instr& instr) {
  const int shared = instr.opcode == kCopy || instr.opcode == kResult ? 0 : target_->info(instr).tied_source;
  if (shared < 0 || !is_mine(instr.source(shared))) return;
  for (unsigned i = 0; i < instr.result().words; ++i) {
    WordState& source = words_[instr.source(shared).value + i];
    if (instr.result().is_virtual()) source.flows_into = instr.result().value + i;
    if (instr.opcode == kResult) source.planned = static_cast<uint16_t>(instr.result().value);
  }
}

// Finds which words belong side by side, and which would like to share a register.
void Allocator::survey() {
  words_.assign(function_->num_words(), {});
  blocks_.assign(function_->num_blocks() + 1, {});
  joins_.clear();
  Position position = 1;
  for (const BlockId id : function_->forward()) {
    blocks_[id].start = position;
    if (needs_edge_moves(id)) joins_.push_back(id);
    for (const OperandSet* next = liveness_->operands(id); const Instr& instr : function_->block(id).instrs) {
      const OperandSet mine = *next++;
      for (unsigned rest = mine.results | mine.sources; rest != 0; rest &= rest - 1) {
        const Operand& operand = instr.operands[std::countr_zero(rest)];
        if (operand.words > 1) note_tuple(operand, position);
      }
      ++position;
      if (mine.sources != 0 && instr.num_results != 0 && instr.result().bank == file_.bank) note_sharing(instr);
    }
    ++position;
  }
  blocks_.back().start = position;
  for (const BlockId id : joins_) survey_phis(id);
}

// Whether the phis from `first` on take the words of one tuple, in their order, along this edge.
bool Allocator::phis_form_tuple(const Block& block, size_t first, size_t edge) const {
  const Operand& result = block.phis[first].result;
  const Operand& input = function_->input(block.phis[first], edge);
  const unsigned size = words_[input.value].tuple_size;
  if (words_[input.value].tuple_offset != 0 || first + size > block.phis.size()) return false;
  for (unsigned i = 0; i < size; ++i) {
    const Phi& phi = block.phis[first + i];
    const bool follows = phi.result == result.part(i) && function_->input(phi, edge) == input.part(i);
    if (!follows || words_[result.value + i].tuple_size != 1) return false;
  }
  return true;
}

void Allocator::survey_phis(BlockId id) {
  const Block& block = function_->block(id);
  const Position until = blocks_[block.loop == id ? block.loop_end : id].start;
  for (size_t p = 0; p < block.phis.size(); ++p) {
    const Operand& result = block.phis[p].result;
    if (result.bank != file_.bank) continue;
    note_tuple(result, until);
    for (unsigned i = 0; i < result.words; ++i) {
      words_[result.value + i].wanted_until = std::max(words_[result.value + i].wanted_until, until);
    }
    for (size_t edge = 0; edge < block.predecessors[edges_].size(); ++edge) {
      const Operand& input = function_->input(block.phis[p], edge);
      if (!is_mine(input)) continue;
      for (unsigned i = 0; i < result.words; ++i) {
        // Within a loop, the way round matters more than the way out.
        Word& into = words_[input.value + i].flows_into;
        if (into == kNoWord || words_[into].wanted_until <= blocks_[block.predecessors[edges_][edge]].start ||
            block.predecessors[edges_][edge] >= id) {
          into = result.value + i;
        }
      }
      if (phis_form_tuple(block, p, edge)) note_tuple(result.part(0, words_[input.value].tuple_size), until);
    }
  }
}

void Allocator::allocate_block(BlockId id) {
  std::vector<Instr>& instrs = function_->block(id).instrs;
  const BlockList& predecessors = function_->block(id).predecessors[edges_];
  if (predecessors.size() == 1 && is_idle(function_->block(id))) {
    // Words that die on the way in are dropped by the next block that does something.
    blocks_[id].at_exit = blocks_[predecessors[0]].at_exit;
    return;
  }
  now_ = blocks_[id].start;
  const OperandSet* const mine = liveness_->operands(id);
  for (size_t i = 0; i < instrs.size(); ++i, ++now_) {
    for_each_word(instrs[i], mine[i].sources, [&](Word word) { words_[word].last_use = now_; });
  }
  liveness_->for_each_live_out(id, [&](Word word) { words_[word].last_use = now_; });

  now_ = blocks_[id].start;
  index_ = 0;
  block_ = id;
  id == 0 ? receive_values(0) : enter_block(id);
  for (; index_ < instrs.size() && !is_stuck_; ++index_) {
    now_ = blocks_[id].start + index_;
    Instr& instr = instrs[index_];
    if (instr.opcode == kResult || instr.opcode == kCall) {
      index_ = pass_values(index_);
    } else if (is_extra_operand(instr.opcode)) {
      index_ = allocate_extra_operands(index_);
    } else if (!mine[index_].empty() && instr.opcode != kArgument && !allocate_plain_instr(instr, mine[index_])) {
      allocate_instr(instr);
    }
  }
  if (!function_->block(id).successors[edges_].empty()) blocks_[id].at_exit = save_state();
}

// The short way to what allocate_instr would do, for most instructions: their sources are in place, and only the first
// result may be ours, a lone word with no wishes. Returns false, with nothing changed, for any other.
bool Allocator::allocate_plain_instr(Instr& instr, OperandSet mine) {
  const unsigned sources = mine.sources;
  const auto for_each_source = [&](const auto& visit) {
    for (unsigned rest = sources; rest != 0; rest &= rest - 1) visit(instr.operands[std::countr_zero(rest)]);
  };

  const InstrInfo& info = target_->info(instr);
  bool is_plain = (mine.results & ~1u) == 0 && !info.has(kLoads | kEarlyClobber) && info.tied_source < 0;
  for_each_source([&](const Operand& source) { is_plain &= is_in_place(source); });
  if (!is_plain) return false;

  Register reg = kNowhere;
  if (mine.results != 0) {
    const WordState& state = words_[instr.result().value];
    if (instr.result().words != 1 || state.tuple_size != 1 || state.planned != kNowhere ||
        state.flows_into != kNoWord || state.crosses_call) {
      return false;
    }
    RegisterSet taken = occupied_;
    for_each_source([&](const Operand& source) {
      for_each_word_of(source, [&](Word word) {
        if (words_[word].last_use == now_) taken.erase(words_[word].reg);
      });
    });
    const int shared = instr.opcode == kCopy ? 0 : info.favoured_source;
    reg = choose_lone(taken,
                      shared >= 0 && is_mine(instr.source(shared)) ? words_[instr.source(shared).value].reg : kNowhere);
    if (reg == kNowhere) return false;
  }

  std::array<Operand, Instr::kMaxOperands> named = instr.operands;
  for_each_source([&](Operand& source) {
    source.value = words_[source.value].reg;
    source.kind = Operand::Kind::Physical;
  });
  for (unsigned rest = sources; rest != 0; rest &= rest - 1) {
    for_each_word_of(named[std::countr_zero(rest)], [&](Word word) {
      if (words_[word].last_use == now_ && words_[word].reg != kNowhere) release(word);
    });
  }
  if (reg != kNowhere) {
    planned_until_[reg] = std::max(planned_until_[reg], words_[named[0].value].wanted_until);
    instr.result().value = reg;
    instr.result().kind = Operand::Kind::Physical;
    define_result(instr, named[0].value, 0, reg);
  }
  return true;
}

void Allocator::allocate_instr(Instr& instr) {
  if (!std::ranges::all_of(instr.sources(),
                           [&](const Operand& source) { return !is_mine(source) || is_in_place(source); })) {
    gather_sources(instr.sources());
    if (is_stuck_) return;
  }
  const Instr original = instr;
  place_results(instr);
  if (is_stuck_ && instr.result() == original.result() && is_mine(instr.result())) {
    move_sources_aside(instr);
    if (!is_stuck_) place_results(instr);
  }
  if (is_stuck_) return;

  for (Operand& source : instr.sources()) {
    if (is_mine(source))
      source = Operand::physical(file_.bank, words_[source.value].reg, source.words).with_modifiers(source.modifiers);
  }
  for (const Word word : leaving_) release(word);
  for (unsigned i = 0; i < instr.num_results; ++i) {
    const Operand& result = original.result(i);
    if (!is_mine(result)) continue;
    for (unsigned part = 0; part < result.words; ++part) {
      define_result(instr, result.value + part, part, instr.result(i).value + part);
      words_[result.value + part].is_loaded = target_->info(instr).has(kLoads);
    }
  }
}

void Allocator::define_result(const Instr& instr, Word word, unsigned part, Register reg) {
  define(word, reg, index_ + 1);
  if (instr.opcode == kCopy && instr.source(0).is_immediate()) {
    words_[word].is_constant = true;
    words_[word].definition = instr.source(0).part(part).value;
  }
  if (words_[word].last_use <= now_) release(word);
}

// A run of loads can be replayed only if none of them overwrites an address of the run.
void Allocator::spare_during_clause(const RegisterSet& sources) {
  constexpr uint32_t kLongestClause = 16;
  const std::vector<Instr>& instrs = function_->block(block_).instrs;
  const auto is_load = [&](uint32_t index) { return target_->info(instrs[index]).has(kLoads); };
  uint32_t length = 1;
  while (length < kLongestClause && is_load(index_ + length)) ++length;
  if (length == 1 && (index_ == 0 || !is_load(index_ - 1))) return;
  sources.for_each([&](Register reg) { planned_until_[reg] = std::max(planned_until_[reg], now_ + length); });
}

// Makes the results physical, and notes the sources that leave. The results' registers are not occupied yet.
void Allocator::place_results(Instr& instr) {
  leaving_.clear();
  RegisterSet sources;
  for_each_word(instr.sources(), file_.bank, [&](Word word) {
    if (words_[word].last_use == now_ && !sources.contains(words_[word].reg)) leaving_.push_back(word);
    sources.insert(words_[word].reg);
  });
  if (target_->info(instr).has(kLoads)) spare_during_clause(sources);

  RegisterSet taken;
  for (unsigned i = 0; i < instr.num_results; ++i) {
    Operand& result = instr.result(i);
    if (!is_mine(result)) continue;
    const Register reg = place_result(instr, i, sources, taken);
    if (is_stuck_) return;
    if (i + 1 < instr.num_results) taken = taken | RegisterSet::range(reg, result.words);
    result = Operand::physical(file_.bank, reg, result.words).with_modifiers(result.modifiers);
  }
}

// `taken` are the registers of the instruction's earlier results.
Register Allocator::place_result(Instr& instr, unsigned index, const RegisterSet& sources, const RegisterSet& taken) {
  const InstrInfo& info = target_->info(instr);
  const Operand& result = instr.result(index);
  RegisterSet freed;
  for (const Word word : leaving_) freed.insert(words_[word].reg);
  const int shared = index != 0 ? -1 : instr.opcode == kCopy ? 0 : std::max(info.tied_source, info.favoured_source);
  const Register hint =
      shared >= 0 && is_mine(instr.source(shared)) ? words_[instr.source(shared).value].reg : kNowhere;
  const bool is_tied = index == 0 && info.tied_source >= 0;
  const bool may_stay = is_tied && !(info.has(kEarlyClobber) && repeats_tied_source(instr, info.tied_source));
  if (may_stay && freed.contains(hint, result.words)) return hint;

  const bool spares_sources = is_tied || info.has(kEarlyClobber) || instr.may_fault_half_way() ||
                              (file_.spares_sources != nullptr && file_.spares_sources(instr));
  const RegisterSet forbidden = spares_sources ? taken | sources : taken;
  const RegisterSet open = ((file_.usable - occupied_) | (freed & file_.usable)) - forbidden;
  Register reg = choose(result.value, result.words, open, hint);
  if (reg == kNowhere) reg = make_room(result.words, open, registers_of_tuples(instr), forbidden);
  if (!is_tied || (info.has(kMayUntie) && !is_stuck_)) return reg;
  return place_tied_result(instr, reg, may_stay ? hint : kNowhere, freed);
}

// Whether another source lies in its registers too.
bool Allocator::repeats_tied_source(const Instr& instr, unsigned tied) const {
  const auto place = [&](const Operand& source) {
    return is_mine(source) ? Operand::physical(file_.bank, words_[source.value].reg, source.words) : Operand{};
  };
  const Operand own = place(instr.source(tied));
  return std::ranges::count_if(instr.sources(), [&](const Operand& source) { return place(source).overlaps(own); }) > 1;
}

// The tied source lives on, at `hint`. So the instruction works on a copy of it in `reg`; or, if there was no room for
// one, on the source itself, which is spilled.
Register Allocator::place_tied_result(Instr& instr, Register reg, Register hint, const RegisterSet& freed) {
  const unsigned words = instr.result().words;
  if (is_stuck_) {
    if (hint == kNowhere) return kNowhere;
    is_stuck_ = false;
    (RegisterSet::range(hint, words) - freed).for_each([&](Register r) { spill_once_read(r); });
    return hint;
  }
  Operand& tied = instr.source(target_->info(instr).tied_source);
  for (unsigned part = 0; part < words; ++part) {
    insert(make_move(file_.bank, {Place::kRegister, reg + part}, place_of(tied, part)));
  }
  tied = Operand::physical(file_.bank, reg, words);
  return reg;
}

// Of the sources. A lone word may still move before the instruction, but a tuple's would leave the others behind.
RegisterSet Allocator::registers_of_tuples(const Instr& instr) const {
  RegisterSet registers;
  for (const Operand& source : instr.sources()) {
    if (!is_mine(source) || source.words == 1) continue;
    registers = registers | RegisterSet::range(words_[source.value].reg, source.words);
  }
  return registers;
}

void Allocator::define(Word word, Register reg, uint32_t index) {
  WordState& state = words_[word];
  state.home = state.planned = static_cast<uint16_t>(reg);
  state.defining_block = block_;
  state.definition = index;
  occupy(word, reg);
}

void Allocator::occupy(Word word, Register reg) {
  words_[word].reg = static_cast<uint16_t>(reg);
  occupants_[reg] = word;
  occupied_.insert(reg);
  used_.insert(reg);
  loaded_.reset();
}

void Allocator::release(Word word) {
  occupied_.erase(words_[word].reg);
  words_[word].reg = kNowhere;
  loaded_.reset();
}

Place Allocator::place_of(Word word) const {
  const WordState& state = words_[word];
  if (state.reg != kNowhere) return {Place::kRegister, state.reg};
  return state.is_constant ? Place{Place::kConstant, state.definition} : Place{Place::kSlot, word};
}

Place Allocator::place_of(const Operand& operand, unsigned part) const {
  return operand.is_immediate() ? Place{Place::kConstant, operand.part(part).value} : place_of(operand.value + part);
}

void Allocator::apply_insertions() {
  // They are large, so it is their places that are sorted.
  std::vector<std::tuple<BlockId, uint32_t, Moment, uint32_t>> places;
  places.reserve(insertions_.size());
  for (const Insertion& each : insertions_) places.emplace_back(each.block, each.index, each.moment, places.size());
  std::ranges::stable_sort(places);
  Insertions in_block;
  for (auto place = places.begin(); place != places.end();) {
    const BlockId block = std::get<0>(*place);
    for (; place != places.end() && std::get<0>(*place) == block; ++place)
      in_block.add(std::get<1>(*place), insertions_[std::get<3>(*place)].instr);
    in_block.apply(function_->block(block).instrs);
  }
}

}  // namespace gcnisel::isel
