// Deciding which words give up their registers.
//
// It spills by next use, after Belady: the word that is read furthest ahead leaves. Distances follow the layout, and go
// round a loop for a word that the loop reads again. A use beyond the current loop counts as very far, so that loops
// keep their own values.
#include <algorithm>
#include <numeric>

#include "isel/allocate/allocator.h"

namespace gcnisel::isel {

using namespace machine;

namespace {

// With this many registers to spare, a spill is too rare to be worth choosing well.
constexpr unsigned kComfortableMargin = 8;
// Added for each loop that must be left before the use, up to so many. It outweighs any distance within one.
constexpr uint64_t kAfterLoop = uint64_t{1} << 28;
constexpr uint64_t kMostLoopsLeft = 4;
// What needs no store is cheaper to give up, so its use counts as so many times further. A constant needs no load
// either.
constexpr uint64_t kStoredFactor = 2;
constexpr uint64_t kConstantFactor = 16;

}  // namespace

void Allocator::index_uses() {
  uses_.clear();
  if (liveness_->max_pressure() + kComfortableMargin <= file_.usable.size()) return;
  const auto for_each_use = [&](const auto& visit) {
    for (const BlockId id : function_->forward()) {
      Position position = blocks_[id].start;
      const auto visit_here = [&](Word word) { visit(word, position); };
      for (const OperandSet* mine = liveness_->operands(id); const Instr& instr : function_->block(id).instrs) {
        for_each_word(instr, mine++->sources, visit_here);
        ++position;
      }
      for (const BlockId successor : function_->block(id).successors[edges_]) {
        liveness_->for_each_phi_input(id, successor, visit_here);
      }
    }
  };
  first_use_.assign(function_->num_words() + 1, 0);
  for_each_use([&](Word word, Position) { ++first_use_[word + 1]; });
  std::partial_sum(first_use_.begin(), first_use_.end(), first_use_.begin());
  uses_.resize(first_use_.back());
  next_use_ = first_use_;
  for_each_use([&](Word word, Position position) { uses_[next_use_[word]++] = position; });
  next_use_ = first_use_;
}

// In instructions, in layout order and round the loops. Each loop that must be left first counts as very long.
uint64_t Allocator::distance_to_use(Word word) {
  const WordState& state = words_[word];
  if (uses_.empty()) return state.last_use - now_;
  uint32_t& next = next_use_[word];
  while (next < first_use_[word + 1] && uses_[next] < now_) ++next;
  const Position ahead = next < first_use_[word + 1] ? uses_[next] : blocks_.back().start;
  const Position behind = next > first_use_[word] ? uses_[next - 1] : 0;

  uint64_t distance = ahead - now_;
  uint64_t loops_left = 0;
  for (BlockId loop = function_->block(block_).loop; loop != kNoBlock; loop = function_->block(loop).parent_loop) {
    const Position start = blocks_[loop].start;
    const Position end = blocks_[function_->block(loop).loop_end].start;
    if (ahead < end) break;
    if (behind >= start && state.defining_block < loop) {
      distance = end - now_ + behind - start;
      break;
    }
    loops_left = std::min<uint64_t>(loops_left + 1, kMostLoopsLeft);
  }
  // A fresh word's spill waits for its value, and the reload that takes its register can't start before that. So it
  // counts as up to twice as near.
  if (const uint32_t age = age_of(word); age < kFreshFor && !state.is_constant)
    distance = distance * (kFreshFor + age) / (uint64_t{2} * kFreshFor);
  const uint64_t factor = state.is_constant ? kConstantFactor : state.is_spilled ? kStoredFactor : 1;
  return std::min(distance * factor, kAfterLoop - 1) + loops_left * kAfterLoop;
}

Register Allocator::least_needed(const RegisterSet& among) {
  Register best = kNowhere;
  uint64_t furthest = 0;
  among.for_each([&](Register reg) {
    const uint64_t distance = distance_to_use(occupants_[reg]);
    if (best == kNowhere || distance > furthest) {
      best = reg;
      furthest = distance;
    }
  });
  return best;
}

void Allocator::mark_spilled(Word word) {
  WordState& state = words_[word];
  has_evicted_ = true;
  if (state.is_constant || state.is_spilled) return;
  state.is_spilled = has_spills_ = true;
  insertions_.push_back({state.defining_block, state.definition, Moment::AfterDefinition,
                         make_move(file_.bank, {Place::kSlot, word}, {Place::kRegister, state.home})});
}

void Allocator::evict(Register reg) {
  mark_spilled(occupants_[reg]);
  release(occupants_[reg]);
}

void Allocator::spill_once_read(Register reg) {
  mark_spilled(occupants_[reg]);
  leaving_.push_back(occupants_[reg]);
}

// A word that only passes through a crowded loop leaves before it, or the back edge would reload it each time round.
// The room that remains goes to spilled words that the loop does use.
void Allocator::make_room_for_loop(BlockId header) {
  if (uses_.empty()) return;
  unsigned pressure = 0;
  for (BlockId id = header; id < function_->block(header).loop_end; ++id)
    pressure = std::max(pressure, liveness_->pressure(id));
  int excess = static_cast<int>(pressure) - static_cast<int>(file_.usable.size());
  for (const Word word : liveness_->live_in(header))
    excess -= words_[word].reg == kNowhere && distance_to_use(word) >= kAfterLoop;

  for (; excess > 0; --excess) {
    const Register reg = least_needed(occupied_);
    if (reg == kNowhere || distance_to_use(occupants_[reg]) < kAfterLoop) break;
    evict(reg);
  }
  if (excess > 0) return;
  for (const Word word : liveness_->live_in(header)) {
    if (words_[word].reg != kNowhere || distance_to_use(word) >= kAfterLoop) continue;
    const Register reg = choose(word, 1, file_.usable - occupied_, kNowhere);
    if (reg != kNowhere) occupy(word, reg);
  }
}

}  // namespace gcnisel::isel
