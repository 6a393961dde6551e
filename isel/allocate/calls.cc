// The registers that a calling convention fixes: arguments and results, at a function's ends and at its calls.
//
// A call is a run of kResult, the kCall, and a run of kArgument. One parallel move before them passes the arguments,
// and takes what lives on out of the registers that the callee may change:
//
//   r0 = result x       x lives on, and the callee preserves only r8:      r8 = copy r2
//   call                                                                   r0 = copy r2
//   y = argument r0                                                        call
//   use x, y                                                               use r8, r0
//
// To save most of those moves, a word that is known to cross a call is put into a preserved register from the start.
#include <algorithm>

#include "isel/allocate/allocator.h"

namespace gcnisel::isel {

using namespace machine;

void Allocator::find_words_across_calls() {
  for (const BlockId id : function_->forward()) {
    const std::vector<Instr>& instrs = function_->block(id).instrs;
    if (std::ranges::count(instrs, kCall, &Instr::opcode) == 0) continue;
    live_.reset(function_->num_words());
    liveness_->for_each_live_out(id, [&](Word word) { live_.insert(word); });
    for (size_t i = instrs.size(); i-- > 0;) {
      Liveness::step_back(live_, instrs[i], liveness_->operands(id)[i]);
      if (instrs[i].opcode == kCall) {
        for (const Word word : live_.members()) words_[word].crosses_call = true;
      } else if (instrs[i].opcode == kCopy && instrs[i].source(0).is_immediate() && is_mine(instrs[i].result())) {
        // Making a constant again is cheaper than any preserved register.
        for_each_word_of(instrs[i].result(), [&](Word word) { words_[word].crosses_call = false; });
      }
    }
  }
}

// Defines the results of the kArgument instructions from `first` on, up to the next call, all at once.
void Allocator::receive_values(uint32_t first) {
  std::vector<Instr>& instrs = function_->block(block_).instrs;
  for (uint32_t index = first; index < instrs.size() && instrs[index].opcode != kCall; ++index) {
    Instr& instr = instrs[index];
    if (instr.opcode != kArgument || !is_mine(instr.result())) continue;
    for (unsigned i = 0; i < instr.result().words; ++i) {
      const Word word = instr.result().value + i;
      define(word, instr.source(0).value + i, first);
      if (words_[word].last_use < now_) release(word);
    }
    instr.result() = instr.source(0);
  }
}

// Carries out the run of kResult from `first` on, which may be empty, and the call after it if there is one. Returns
// the index of the last instruction that it has dealt with.
uint32_t Allocator::pass_values(uint32_t first) {
  std::vector<Instr>& instrs = function_->block(block_).instrs;
  uint32_t end = first;
  for (; instrs[end].opcode == kResult; ++end) {
    Instr& instr = instrs[end];
    if (instr.result().bank != file_.bank) continue;
    moves_.add({Place::kRegister, instr.result().value}, place_of(instr.source(0), 0));
    used_.insert(instr.result().value);
    instr.source(0) = instr.result();
  }
  const bool is_call = instrs[end].opcode == kCall;
  if (is_call) {
    now_ = blocks_[block_].start + end;
    shelter_from_call();
  }
  insert_moves(block_, first, Moment::BeforeInstr);
  if (!is_call) return end - 1;
  receive_values(end + 1);
  return end;
}

// The words that are needed soonest get the preserved registers that are left, and the others are spilled.
void Allocator::shelter_from_call() {
  RegisterSet(occupied_).for_each([&](Register reg) {
    const WordState& state = words_[occupants_[reg]];
    if (state.last_use <= now_) {
      release(occupants_[reg]);
    } else if (state.is_constant && !file_.preserved.contains(reg)) {
      evict(reg);
    }
  });
  const RegisterSet room = file_.preserved - occupied_;
  RegisterSet exposed = occupied_ - file_.preserved;
  for (int excess = static_cast<int>(exposed.size() - room.size()); excess > 0; --excess) {
    const Register reg = room.size() == 0 ? exposed.next() : least_needed(exposed);
    evict(reg);
    exposed.erase(reg);
  }
  Register to = room.next();
  exposed.for_each([&](Register from) {
    const Word word = occupants_[from];
    moves_.add({Place::kRegister, to}, {Place::kRegister, from});
    release(word);
    occupy(word, to);
    to = room.next(to + 1);
  });
}

}  // namespace gcnisel::isel
