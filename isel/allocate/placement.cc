// Choosing registers, and moving words to make room or to bring a tuple together.
//
// Words are placed one by one where they are defined, yet a tuple's words must lie side by side when an instruction
// reads it, and a phi costs a move unless it shares its input's register. So the first word of such a group to be
// placed makes a plan for the others, and later words keep out of planned registers while they can:
//
//   a = ...           a flows into the phi p, the low word of the pair (p, q). The allocator finds the free pair r2:r3,
//   b = ...           gives a r2, and plans r2 for p and r3 for q. Then b avoids r3, and q later finds it free.
//   p = phi a, ...
//   load (p, q)
//
// A plan is only a wish. Where it fails, the words are moved together just before the instruction that needs them so.
#include <algorithm>

#include "isel/allocate/allocator.h"

namespace gcnisel::isel {

using namespace machine;

namespace {

// The costs of clearing a window for a result. Each outweighs any number of the ones before it.
constexpr int64_t kMoveCost = 1;
constexpr int64_t kDearRegisterCost = 1 << 10;  // Of touching one that is not cheap.
constexpr int64_t kSpillCost = int64_t{1} << 50;

// The costs of bringing one word to its place in a tuple, where a plain move is 3. A word that is in the way takes a
// second move, and a broken plan may take one later.
constexpr unsigned kIntoVacantCost = 3;
constexpr unsigned kIntoPlannedCost = 4;
constexpr unsigned kIntoOccupiedCost = 7;
constexpr unsigned kIntoAwaitedCost = 20;  // Of a word that a load has yet to bring.
constexpr unsigned kDearWindowCost = 1000;
constexpr unsigned kImpossible = ~0u;

}  // namespace

// The lowest aligned run of open registers. With `spares_plans`, none of them is being kept for another word.
Register Allocator::find_window(unsigned size, const RegisterSet& open, bool spares_plans) const {
  const unsigned misalignment = alignment_of(size) - 1;
  return open.find_outside({}, [&](Register first) {
    if ((first & misalignment) != 0 || (spares_plans && planned_until_[first] > now_)) return false;
    if (size > 1 && !open.contains(first, size)) return false;
    return !spares_plans || std::ranges::all_of(std::span(planned_until_).subspan(first + 1, size - 1),
                                                [&](Position until) { return until <= now_; });
  });
}

// What choose() tries first for a word that belongs to no tuple and flows nowhere.
Register Allocator::choose_lone(const RegisterSet& taken, Register hint) const {
  if (file_.usable.contains(hint) && !taken.contains(hint)) return hint;
  return file_.cheap.find_outside(taken, [&](Register reg) { return planned_until_[reg] <= now_; });
}

// Plans the word's whole tuple, with the word in `reg`.
void Allocator::plan(Word word, Register reg) {
  const unsigned offset = words_[word].tuple_offset;
  for (unsigned i = 0; i < words_[word].tuple_size; ++i) {
    WordState& member = words_[word - offset + i];
    member.planned = static_cast<uint16_t>(reg - offset + i);
    planned_until_[member.planned] = std::max(planned_until_[member.planned], member.wanted_until);
  }
}

// Returns kNowhere if room must be made.
Register Allocator::choose(Word word, unsigned size, const RegisterSet& open, Register hint) {
  if (words_[word].crosses_call) {
    if (const Register reg = choose_among(word, size, open & file_.preserved, hint); reg != kNowhere) return reg;
  }
  return choose_among(word, size, open, hint);
}

// The attempts go from those that save a move to those that only find room.
Register Allocator::choose_among(Word word, unsigned size, const RegisterSet& open, Register hint) {
  Request request{.word = word, .size = size, .open = open};
  Register reg = where_it_is_planned(request);
  if (reg == kNowhere) reg = at_the_hint(request, hint);
  if (reg == kNowhere && request.is_part_of_tuple()) {
    if (const Register beside = beside_its_tuple(request); beside != kNowhere) return beside;
    reg = in_room_for_its_tuple(request);
  }
  if (reg == kNowhere) reg = in_any_room(request);
  if (reg != kNowhere) plan_followers(request, reg);
  return reg;
}

bool Allocator::fits(const Request& request, Register first, unsigned count) const {
  return is_aligned(first, count) && request.open.contains(first, count);
}

// Follows the word, and the phis and copies that it flows into, to the first whose planned register is open. On the
// way it notes those that have no plan, and the widest tuple among them, for the other attempts.
Register Allocator::where_it_is_planned(Request& request) const {
  Word widest = request.word;
  Word next = request.word;
  for (unsigned steps = 0; next != kNoWord && steps < kMaxFlowSteps; next = words_[next].flows_into, ++steps) {
    const WordState& state = words_[next];
    if (state.planned == kNowhere) {
      request.unplanned[request.num_unplanned++] = next;
      if (state.tuple_size > words_[widest].tuple_size) widest = next;
    } else if (fits(request, state.planned, request.size)) {
      return state.planned;
    }
  }
  // A tuple whose plan has failed gets a new one. Its words that are elsewhere will have to move.
  if (words_[request.word].planned != kNowhere && words_[request.word].tuple_size > request.size) {
    request.unplanned[request.num_unplanned++] = request.word;
  }
  const WordState& member = words_[widest];
  const bool lies_within = member.tuple_offset + request.size <= member.tuple_size;
  request.offset = lies_within ? member.tuple_offset : 0;
  request.tuple_size = lies_within ? member.tuple_size : request.size;
  request.tuple = widest - request.offset;
  return kNowhere;
}

Register Allocator::at_the_hint(const Request& request, Register hint) const {
  const bool serves = hint != kNowhere && hint >= request.offset &&
                      fits(request, hint - request.offset, request.tuple_size) && fits(request, hint, request.size);
  return serves ? hint : kNowhere;
}

// Next to a word of the same tuple that has a register already.
Register Allocator::beside_its_tuple(const Request& request) const {
  if (!is_aligned(request.offset, request.size)) return kNowhere;
  for (unsigned i = 0; i < request.tuple_size; ++i) {
    const Register sibling = words_[request.tuple + i].reg;
    if (i == request.offset || sibling == kNowhere || sibling < i) continue;
    const Register first = sibling - i;
    if (is_aligned(first, request.tuple_size) && fits(request, first + request.offset, request.size)) {
      return first + request.offset;
    }
  }
  return kNowhere;
}

Register Allocator::in_room_for_its_tuple(const Request& request) const {
  if (!is_aligned(request.offset, request.size)) return kNowhere;
  const Register first = find_cheap_window(request.tuple_size, request.open);
  return first == kNowhere ? kNowhere : first + request.offset;
}

// If the cheap registers are only too scattered, moving words is better than taking a dear one.
Register Allocator::in_any_room(const Request& request) const {
  const Register reg = find_cheap_window(request.size, request.open);
  if (reg != kNowhere || (request.open & file_.cheap).size() >= request.size) return reg;
  return find_window(request.size, request.open, false);
}

// Lone words fill the file from the bottom, and would leave no room for long tuples among them. So those come from the
// top, on boundaries that let two short ones make room for a long one.
Register Allocator::find_high_window(unsigned size, const RegisterSet& open) const {
  const unsigned step = std::min(std::bit_ceil(size), kLongTuple);
  const auto is_unplanned = [&](Position until) { return until <= now_; };
  for (Register end = open.end() / step * step; end >= std::bit_ceil(size); end -= step) {
    const Register first = end - std::bit_ceil(size);
    if (open.contains(first, size) && std::ranges::all_of(std::span(planned_until_).subspan(first, size), is_unplanned))
      return first;
  }
  return kNowhere;
}

Register Allocator::find_cheap_window(unsigned size, const RegisterSet& open) const {
  const RegisterSet cheap = open & file_.cheap;
  if (const Register high = has_long_tuples_ && size >= kLongTuple / 2 ? find_high_window(size, cheap) : kNowhere;
      high != kNowhere)
    return high;
  const Register first = find_window(size, cheap, true);
  return first != kNowhere ? first : find_window(size, cheap, false);
}

void Allocator::plan_followers(const Request& request, Register reg) {
  for (const Word next : std::span(request.unplanned).first(request.num_unplanned)) {
    const WordState& state = words_[next];
    const Register first = reg - state.tuple_offset;
    if (reg >= state.tuple_offset && is_aligned(first, state.tuple_size) &&
        file_.usable.contains(first, state.tuple_size)) {
      plan(next, reg);
    }
  }
}

// Clears `size` registers for a result. What lives there moves away if it can, and is spilled if not. The words in
// `fixed` can't move before the instruction has read them.
Register Allocator::make_room(unsigned size, const RegisterSet& open, const RegisterSet& fixed,
                              const RegisterSet& forbidden) {
  const Register first = cheapest_window_to_clear(size, open, fixed, forbidden);
  is_stuck_ = first == kNowhere;
  if (is_stuck_) return first;

  const RegisterSet window = RegisterSet::range(first, size);
  (window - open).for_each([&](Register r) {
    const Register aside = cheapest_of(file_.usable - occupied_ - forbidden - window);
    fixed.contains(r) || aside == kNowhere ? spill_once_read(r) : move(occupants_[r], aside);
  });
  return first;
}

Register Allocator::cheapest_window_to_clear(unsigned size, const RegisterSet& open, const RegisterSet& fixed,
                                             const RegisterSet& forbidden) {
  const RegisterSet vacant = file_.usable - occupied_ - forbidden;
  const unsigned num_vacant = vacant.size();
  const unsigned num_cheap = (vacant & file_.cheap).size();
  // Windows overlap, so each register's cost is kept. Among spills, the one that is needed last costs least.
  std::array<int64_t, RegisterSet::kSize> spill_costs{};
  const auto cost_of_spilling = [&](Register r) {
    if (spill_costs[r] == 0)
      spill_costs[r] = kSpillCost - static_cast<int64_t>(distance_to_use(occupants_[r])) * 2 * kDearRegisterCost;
    return spill_costs[r];
  };
  const auto cost_of_clearing = [&](Register first, int64_t to_beat) {
    unsigned vacant_outside = num_vacant;
    unsigned cheap_outside = num_cheap;
    for (Register r = first; num_vacant != 0 && r < first + size; ++r) {
      vacant_outside -= vacant.contains(r);
      cheap_outside -= vacant.contains(r) && file_.cheap.contains(r);
    }
    int64_t cost = file_.cheap.contains(first, size) ? 0 : kDearRegisterCost;
    unsigned moved = 0;
    for (Register r = first; r < first + size && cost < to_beat; ++r) {
      if (open.contains(r)) continue;
      if (fixed.contains(r) || moved == vacant_outside) {
        cost += cost_of_spilling(r);
      } else {
        cost += ++moved > cheap_outside ? kDearRegisterCost : kMoveCost;
      }
    }
    return cost;
  };

  const RegisterSet candidates = file_.usable - forbidden;
  const Register cheap_end = file_.cheap.end();
  const Register end = candidates.end();
  const unsigned step = alignment_of(size);
  Register best = kNowhere;
  int64_t best_cost = INT64_MAX;
  for (Register first = 0; first + size <= end; first += step) {
    if (best_cost < kDearRegisterCost && first >= cheap_end) break;
    if (!candidates.contains(first, size)) continue;
    if (const int64_t cost = cost_of_clearing(first, best_cost); cost < best_cost) {
      best = first;
      best_cost = cost;
    }
  }
  return best;
}

bool Allocator::is_in_place(const Operand& operand) const {
  const Register first = words_[operand.value].reg;
  if (operand.words == 1 || first == kNowhere) return first != kNowhere;
  for (unsigned i = 1; i < operand.words; ++i) {
    if (words_[operand.value + i].reg != first + i) return false;
  }
  return is_aligned(first, operand.words) && first + operand.words <= RegisterSet::kSize;
}

// The widest go first, while there is most choice.
void Allocator::gather_sources(std::span<const Operand> operands, const RegisterSet& kept_clear) {
  absl::InlinedVector<Operand, Instr::kMaxOperands> sources;
  std::ranges::copy_if(operands, std::back_inserter(sources), [&](const Operand& source) { return is_mine(source); });
  std::ranges::sort(sources, {}, [&](const Operand& source) {
    return std::tuple(-source.words, !is_in_place(source), source.value);
  });
  RegisterSet fixed = kept_clear;
  for (const Operand& source : sources) {
    const Register first = is_in_place(source) ? words_[source.value].reg : choose_gathering_place(source, fixed);
    is_stuck_ = first == kNowhere;
    if (is_stuck_) return;
    fixed = fixed | RegisterSet::range(first, source.words);
    for (unsigned i = 0; i < source.words && !is_stuck_; ++i) bring(source.value + i, first + i, fixed);
  }
}

// The last resort for a wide result that must not overlap the sources, when they lie across every window: those that
// are in the first one are spilled, and come back outside it.
void Allocator::move_sources_aside(const Instr& instr) {
  const unsigned size = instr.result().words;
  const Register first = find_window(size, file_.usable, false);
  if (first == kNowhere) return;
  const RegisterSet window = RegisterSet::range(first, size);
  for_each_word(instr.sources(), file_.bank, [&](Word word) {
    if (words_[word].reg != kNowhere && window.contains(words_[word].reg)) evict(words_[word].reg);
  });
  is_stuck_ = false;
  gather_sources(instr.sources(), window);
}

// The window that the fewest moves bring the operand's words to, without touching those in `fixed`.
Register Allocator::choose_gathering_place(const Operand& operand, const RegisterSet& fixed) {
  if (operand.words == 1) {
    const Register reg = choose(operand.value, 1, file_.usable - occupied_ - fixed, kNowhere);
    return reg != kNowhere ? reg : least_needed((occupied_ & file_.usable) - fixed);
  }
  const unsigned alignment = alignment_of(operand.words);
  std::pair<unsigned, Register> best = {kImpossible, kNowhere};  // Of equal costs, the lowest window wins.
  const auto consider = [&](Register first) {
    const unsigned cost = cost_of_gathering(operand, first, fixed, best.first);
    if (cost != kImpossible) best = std::min(best, {cost, first});
  };
  for (Register i = 0, tried = kNowhere; i < operand.words; ++i) {
    const Register reg = words_[operand.value + i].reg;
    if (reg != kNowhere && reg >= i && is_aligned(reg - i, operand.words) && reg - i != tried)
      consider(tried = reg - i);
  }
  // In any other window, every word must move.
  const unsigned least = kIntoVacantCost * operand.words;
  const Register cheap_end = file_.cheap.end(), end = file_.usable.end();
  for (Register first = 0; first + operand.words <= end; first += alignment) {
    if (best < std::pair(first < cheap_end ? least : least + kDearWindowCost, first)) break;
    consider(first);
  }
  return best.second;
}

// It gives up once the cost is above `to_beat`.
unsigned Allocator::cost_of_gathering(const Operand& operand, Register first, const RegisterSet& fixed,
                                      unsigned to_beat) const {
  if (!file_.usable.contains(first, operand.words)) return kImpossible;
  unsigned cost = file_.cheap.contains(first, operand.words) ? 0 : kDearWindowCost;
  for (unsigned i = 0; i < operand.words && cost <= to_beat; ++i) {
    const Register from = words_[operand.value + i].reg, to = first + i;
    if (from == to) continue;
    if (fixed.contains(from) || fixed.contains(to)) return kImpossible;
    if (occupied_.contains(to)) {
      cost += is_in_flight(occupants_[to]) ? kIntoAwaitedCost : kIntoOccupiedCost;
    } else {
      cost += planned_until_[to] > now_ ? kIntoPlannedCost : kIntoVacantCost;
    }
  }
  return cost;
}

// What is in the way moves to a register outside `fixed`, or changes places with the word, or is spilled.
void Allocator::bring(Word word, Register to, const RegisterSet& fixed) {
  const Register from = words_[word].reg;
  if (from == to) return;
  if (occupied_.contains(to)) {
    const Word other = occupants_[to];
    const RegisterSet vacant = file_.usable - occupied_ - fixed;
    Register aside = (vacant & file_.cheap).next();
    if (aside == kNowhere && from != kNowhere) {
      insert(make_instr(kSwap, {Operand::physical(file_.bank, to), Operand::physical(file_.bank, from)}, {}));
      occupy(other, from);
      return occupy(word, to);
    }
    if (aside == kNowhere) aside = vacant.next();
    if (aside == kNowhere) {
      aside = least_needed(((occupied_ & file_.usable) - fixed) | RegisterSet::range(to, 1));
      evict(aside);
    }
    if (aside != to) move(other, aside);
  }
  move(word, to);
}

// kNowhere if there is none.
Register Allocator::cheapest_of(const RegisterSet& vacant) const {
  const Register cheap = (vacant & file_.cheap).next();
  return cheap != kNowhere ? cheap : vacant.next();
}

void Allocator::move(Word word, Register to) {
  insert(make_move(file_.bank, {Place::kRegister, to}, place_of(word)));
  if (words_[word].reg != kNowhere) release(word);
  occupy(word, to);
}

}  // namespace gcnisel::isel
