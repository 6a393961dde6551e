// Where words are at the ends of blocks, and the moves between.
//
// A block starts with the registers as one predecessor left them. Once all blocks are done, each other edge into it
// gets the parallel move that turns its own predecessor's end into that start, and that feeds the phis.
#include <algorithm>

#include "isel/allocate/allocator.h"

namespace gcnisel::isel {

using namespace machine;

namespace {

bool is_move(const Instr& instr) {
  return instr.opcode == kCopy || instr.opcode == kSwap || instr.opcode == kSpill || instr.opcode == kReload;
}

}  // namespace

Allocator::Snapshot Allocator::save_state() {
  if (loaded_) return *loaded_;
  const auto first = static_cast<uint32_t>(residents_.size());
  occupied_.for_each([&](Register reg) { residents_.push_back({occupants_[reg], reg}); });
  return loaded_.emplace(Snapshot{first, static_cast<uint32_t>(residents_.size()) - first});
}

void Allocator::load_exit_state(BlockId block) {
  if (loaded_ == blocks_[block].at_exit) return;
  loaded_ = blocks_[block].at_exit;
  occupied_.for_each([&](Register reg) { words_[occupants_[reg]].reg = kNowhere; });
  RegisterSet occupied;
  for (const auto [word, reg] : residents(blocks_[block].at_exit)) {
    words_[word].reg = static_cast<uint16_t>(reg);
    occupants_[reg] = word;
    occupied.insert(reg);
  }
  occupied_ = occupied;
}

bool Allocator::needs_edge_moves(BlockId id) const {
  const Block& block = function_->block(id);
  return block.predecessors[edges_].size() > 1 ||
         std::ranges::any_of(block.phis, [&](const Phi& phi) { return phi.result.bank == file_.bank; });
}

// A block goes on from the state of its shortest predecessor, or of a critical edge, which then needs no moves.
void Allocator::enter_block(BlockId id) {
  const Block& block = function_->block(id);
  const BlockList& predecessors = block.predecessors[edges_];
  const auto chosen = std::ranges::min_element(predecessors, {}, [&](BlockId from) {
    const Block& source = function_->block(from);
    return from >= id ? SIZE_MAX : source.successors[edges_].size() > 1 ? 1 : source.instrs.size();
  });
  load_exit_state(*chosen);

  phi_inputs_.clear();
  for (const Phi& phi : block.phis) {
    if (phi.result.bank != file_.bank) continue;
    const Operand& input = function_->input(phi, static_cast<size_t>(chosen - predecessors.begin()));
    for (unsigned i = 0; i < phi.result.words; ++i)
      phi_inputs_.push_back(is_mine(input) ? words_[input.value + i].reg : other_inputs_home(block, phi, i));
  }
  // Until something is spilled, all that lives has a register, so equal counts mean that nothing has died.
  if (has_evicted_ || liveness_->live_in(id).size() != blocks_[*chosen].at_exit.count) {
    RegisterSet dead = occupied_;
    for (const Word word : liveness_->live_in(id)) {
      if (words_[word].reg != kNowhere) dead.erase(words_[word].reg);
    }
    dead.for_each([&](Register reg) { release(occupants_[reg]); });
  }

  if (block.loop == id) make_room_for_loop(id);
  if (!needs_edge_moves(id)) return;
  place_phis(block);
  blocks_[id].at_entry = save_state();
}

// For a phi whose chosen input is in no register.
Register Allocator::other_inputs_home(const Block& block, const Phi& phi, unsigned part) const {
  constexpr size_t kMostInputs = 4;
  for (size_t i = 0; i < std::min(block.predecessors[edges_].size(), kMostInputs); ++i) {
    const Operand& input = function_->input(phi, i);
    if (is_mine(input) && words_[input.value + part].home != kNowhere) return words_[input.value + part].home;
  }
  return kNowhere;
}

// First those that can stay where their input is, so that no other takes that register.
void Allocator::place_phis(const Block& block) {
  for (const bool only_in_place : {true, false}) {
    const Register* input = phi_inputs_.data();
    for (const Phi& phi : block.phis) {
      for_each_word({&phi.result, 1}, file_.bank, [&](Word word) {
        WordState& state = words_[word];
        const Register hint = *input++;
        if (state.reg != kNowhere || state.last_use < now_) return;
        const RegisterSet open = file_.usable - occupied_;
        // A loop is worth a move before it, if that puts a tuple together.
        const bool stays =
            open.contains(hint) && (hint == state.planned || block.loop != block_ || state.tuple_size == 1);
        if (only_in_place && !stays) return;
        const Register reg = stays ? hint : choose(word, 1, open, hint);
        if (reg == kNowhere) {
          state.is_spilled = has_spills_ = has_evicted_ = true;
          return;
        }
        define(word, reg, 0);
        planned_until_[reg] = std::max(planned_until_[reg], state.wanted_until);
      });
    }
  }
}

void Allocator::reconcile_edge(BlockId to, size_t predecessor) {
  const Block& block = function_->block(to);
  const BlockId from = block.predecessors[edges_][predecessor];
  const auto is_my_phi = [&](const Phi& phi) { return phi.result.bank == file_.bank; };
  if (blocks_[from].at_exit == blocks_[to].at_entry && std::ranges::none_of(block.phis, is_my_phi)) return;
  load_exit_state(from);
  for (const Resident& resident : residents(blocks_[to].at_entry)) {
    const WordState& state = words_[resident.word];
    if (state.reg != resident.reg && state.defining_block != to)
      moves_.add({Place::kRegister, resident.reg}, place_of(resident.word));
  }
  for (const Phi& phi : block.phis) {
    if (phi.result.bank != file_.bank) continue;
    const Operand& input = function_->input(phi, predecessor);
    for (unsigned i = 0; i < phi.result.words; ++i) {
      const WordState& state = words_[phi.result.value + i];
      if (state.home == kNowhere && !state.is_spilled) continue;  // Nothing uses it.
      const Place place =
          state.home != kNowhere ? Place{Place::kRegister, state.home} : Place{Place::kSlot, phi.result.value + i};
      if (!input.is_none()) {
        moves_.add(place, place_of(input, i));
      } else if (state.home == kNowhere && block.loop == to) {
        // A slot is kept from its first store on, and this one must be all round the loop.
        moves_.add(place, {Place::kConstant, 0});
      }
    }
  }
  if (block.predecessors[edges_].size() == 1) return insert_moves(to, 0, Moment::EnteringBlock);
  if (moves_.empty()) return;
  const BlockId host = host_for_moves(from, to);
  if (host >= function_->num_blocks()) return insert_moves(host, 0, Moment::LeavingBlock);
  const std::vector<Instr>& instrs = function_->block(host).instrs;
  auto end = static_cast<uint32_t>(instrs.size());
  while (end > 0 && target_->info(instrs[end - 1]).has(kTerminator)) --end;
  // The moves are for the lanes that the branch turns off too. Those of other banks may already stand behind that.
  uint32_t before_moves = end;
  while (before_moves > 0 && is_move(instrs[before_moves - 1])) --before_moves;
  if (edges_ == kLaneEdges && before_moves > 0 && target_->changes_lanes(instrs[before_moves - 1]) && host != from) {
    end = before_moves - 1;
  }
  insert_moves(host, end, Moment::LeavingBlock);
}

// Returns the id that a block on the edge will get, if the moves need one.
BlockId Allocator::host_for_moves(BlockId from, BlockId to) {
  const Block& block = function_->block(from);
  if (block.successors[edges_].size() > 1) {
    if (hoists_moves(from, function_->block(to).loop)) return from;
    splits_.emplace_back(from, to);
    return function_->num_blocks() + static_cast<BlockId>(splits_.size() - 1);
  }
  const bool may_vanish =
      block.instrs.size() <= 1 && block.predecessors[edges_].size() == 1 && blocks_[from].at_entry.count == 0;
  return may_vanish && hoists_moves(block.predecessors[edges_][0], block.loop) ? block.predecessors[edges_][0] : from;
}

// A few moves that the other side of a branch can't notice go before it, so that their edge needs no block.
bool Allocator::hoists_moves(BlockId fork, BlockId loop) {
  constexpr size_t kMostSpeculated = 8;
  if (moves_.size() > kMostSpeculated || function_->block(fork).loop != loop || blocks_[fork].hosts_moves) return false;
  RegisterSet live;
  for (const Resident& resident : residents(blocks_[fork].at_exit)) {
    live.insert(resident.reg);
  }
  // The moves go before the branch, so what that reads must survive them too.
  const std::vector<Instr>& instrs = function_->block(fork).instrs;
  for (auto instr = instrs.rbegin(); instr != instrs.rend() && target_->info(*instr).has(kTerminator); ++instr) {
    for (const Operand& source : instr->sources()) {
      if (source.is_register(file_.bank)) live = live | RegisterSet::range(source.value, source.words);
    }
  }
  blocks_[fork].hosts_moves = function_->block(fork).successors[edges_].size() == 2 && moves_.is_harmless_to(live);
  return blocks_[fork].hosts_moves;
}

void Allocator::split_edges() {
  for (const auto& [from, to] : splits_) {
    const BlockId middle = function_->split_edge(edges_, from, to);
    function_->block(middle).loop = function_->block(to).loop;
    function_->block(middle).instrs.push_back(make_instr(kJump, {}, {Operand::block(to)}));
  }
}

// Each goes just before its target.
void Allocator::place_split_edges() {
  if (splits_.empty()) return;
  const auto first_new = static_cast<BlockId>(function_->num_blocks() - splits_.size());
  std::vector<BlockId> order;
  order.reserve(function_->num_blocks());
  for (BlockId id = 0, split = 0; id < first_new; ++id) {
    while (split < splits_.size() && splits_[split].second == id) order.push_back(first_new + split++);
    order.push_back(id);
  }
  function_->reorder_blocks(order);
}

void Allocator::insert_moves(BlockId block, uint32_t index, Moment moment) {
  if (moves_.empty()) return;
  const Register vacant = (used_ & (file_.usable - occupied_)).next();
  scratch_.clear();
  moves_.sequence(file_.bank, vacant != kNowhere ? vacant : (used_ & file_.usable).next(), vacant == kNowhere,
                  next_slot_, scratch_);
  for (const Instr& instr : scratch_) insertions_.push_back({block, index, moment, instr});
}

}  // namespace gcnisel::isel
