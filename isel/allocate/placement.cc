// Choosing registers, and moving words to make room or to bring a tuple together.
#include <algorithm>

#include "isel/allocate/allocator.h"

namespace gcnisel::isel {

using namespace machine;

namespace {

constexpr unsigned kMaxFlowSteps = 6;

}  // namespace

Register Allocator::find_window(unsigned size, const RegisterSet& open, bool spares_plans) const {
  const unsigned alignment = alignment_of(size);
  for (Register first = open.next(); first < RegisterSet::kSize; first = open.next(first + 1)) {
    if (first % alignment != 0) continue;
    unsigned count = 0;
    while (count < size && open.contains(first + count) && (!spares_plans || planned_until_[first + count] <= now_))
      ++count;
    if (count == size) return first;
  }
  return kNowhere;
}

// What choose() tries first for a word that belongs to no tuple and flows nowhere.
Register Allocator::choose_lone(const RegisterSet& taken, Register hint) const {
  if (file_.usable.contains(hint) && !taken.contains(hint)) return hint;
  const RegisterSet open = (file_.usable & file_.cheap) - taken;
  Register reg = open.next();
  while (reg != kNowhere && planned_until_[reg] > now_) reg = open.next(reg + 1);
  return reg;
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

// Follows the phis and copies that the word flows into. If one of them has a place, the word goes there. Else it goes
// where the widest tuple among them fits, and that becomes the plan for all. Returns kNowhere if room must be made.
Register Allocator::choose(Word word, unsigned size, const RegisterSet& open, Register hint) {
  const auto fits = [&](Register first, unsigned count) {
    return first % alignment_of(count) == 0 && open.contains(first, count);
  };
  std::array<Word, kMaxFlowSteps + 1> unplanned{};
  size_t num_unplanned = 0;
  Word widest = word;
  Register reg = kNowhere;
  unsigned steps = 0;
  for (Word next = word; next != kNoWord && steps < kMaxFlowSteps && reg == kNowhere;
       next = words_[next].flows_into, ++steps) {
    const WordState& state = words_[next];
    if (state.planned == kNowhere) {
      unplanned[num_unplanned++] = next;
      if (state.tuple_size > words_[widest].tuple_size) widest = next;
    } else if (fits(state.planned, size)) {
      reg = state.planned;
    }
  }
  // A tuple whose plan has failed gets a new one. Its words that are elsewhere will have to move.
  if (reg == kNowhere && words_[word].planned != kNowhere && words_[word].tuple_size > size) {
    unplanned[num_unplanned++] = word;
  }

  const bool has_tuple = words_[widest].tuple_offset + size <= words_[widest].tuple_size;
  const unsigned offset = has_tuple ? words_[widest].tuple_offset : 0;
  const unsigned whole = has_tuple ? words_[widest].tuple_size : size;
  const RegisterSet cheap = open & file_.cheap;
  if (reg == kNowhere && hint != kNowhere && hint >= offset && fits(hint - offset, whole) && fits(hint, size))
    reg = hint;
  if (reg == kNowhere && whole > size && offset % alignment_of(size) == 0) {
    for (unsigned i = 0; i < whole; ++i) {
      const Register sibling = words_[widest - offset + i].reg;
      if (i != offset && sibling != kNowhere && sibling >= i && fits(sibling - i + offset, size) &&
          (sibling - i) % alignment_of(whole) == 0) {
        return sibling - i + offset;
      }
    }
    const Register first = find_window(whole, cheap, true);
    reg = first != kNowhere ? first : find_window(whole, cheap, false);
    if (reg != kNowhere) reg += offset;
  }
  if (reg == kNowhere) reg = find_window(size, cheap, true);
  if (reg == kNowhere) reg = find_window(size, cheap, false);
  if (reg == kNowhere && cheap.size() < size) reg = find_window(size, open, false);
  if (reg == kNowhere) return kNowhere;

  for (const Word next : std::span(unplanned).first(num_unplanned)) {
    const WordState& state = words_[next];
    const Register first = reg - state.tuple_offset;
    if (reg >= state.tuple_offset && first % alignment_of(state.tuple_size) == 0 &&
        file_.usable.contains(first, state.tuple_size)) {
      plan(next, reg);
    }
  }
  return reg;
}

// Clears `size` registers for a result. What lives there moves away if it can, and is spilled if not. The words in
// `fixed` can't move before the instruction has read them.
Register Allocator::make_room(unsigned size, const RegisterSet& open, const RegisterSet& fixed,
                              const RegisterSet& forbidden) {
  const RegisterSet vacant = file_.usable - occupied_ - forbidden;
  const RegisterSet candidates = file_.usable - forbidden;
  const unsigned num_vacant = vacant.size();
  const unsigned num_cheap = (vacant & file_.cheap).size();
  constexpr int64_t kCostly = 1 << 10;
  constexpr int64_t kSpill = int64_t{1} << 50;
  Register best = kNowhere;
  const Register cheap_end = file_.cheap.end();
  int64_t best_cost = INT64_MAX;
  const Register end = candidates.end();
  for (Register first = 0; first + size <= end; first += alignment_of(size)) {
    if (best_cost < kCostly && first >= cheap_end) break;
    if (!candidates.contains(first, size)) continue;
    unsigned vacant_outside = num_vacant;
    unsigned cheap_outside = num_cheap;
    for (Register r = first; r < first + size; ++r) {
      vacant_outside -= vacant.contains(r);
      cheap_outside -= vacant.contains(r) && file_.cheap.contains(r);
    }
    int64_t cost = file_.cheap.contains(first, size) ? 0 : kCostly;
    unsigned moved = 0;
    for (Register r = first; r < first + size; ++r) {
      if (open.contains(r)) continue;
      if (fixed.contains(r) || moved == vacant_outside) {
        cost += kSpill - static_cast<int64_t>(distance_to_use(occupants_[r])) * 2 * kCostly;
      } else {
        cost += ++moved > cheap_outside ? kCostly : 1;
      }
    }
    if (cost < best_cost) {
      best = first;
      best_cost = cost;
    }
  }
  is_stuck_ = best == kNowhere;
  if (is_stuck_) return best;

  const RegisterSet window = RegisterSet::range(best, size);
  (window - open).for_each([&](Register r) {
    const RegisterSet outside = file_.usable - occupied_ - forbidden - window;
    const Register to = std::min((outside & file_.cheap).next(), kNowhere);
    if (fixed.contains(r) || outside.next() == kNowhere) {
      spill_once_read(r);
    } else {
      move(occupants_[r], to != kNowhere ? to : outside.next());
    }
  });
  return best;
}

bool Allocator::is_in_place(const Operand& operand) const {
  const Register first = words_[operand.value].reg;
  if (operand.words == 1 || first == kNowhere) return first != kNowhere;
  for (unsigned i = 1; i < operand.words; ++i) {
    if (words_[operand.value + i].reg != first + i) return false;
  }
  return first % alignment_of(operand.words) == 0 && first + operand.words <= RegisterSet::kSize;
}

// The widest go first, while there is most choice.
void Allocator::gather_sources(const Instr& instr) {
  absl::InlinedVector<Operand, Instr::kMaxOperands> sources;
  std::ranges::copy_if(instr.sources(), std::back_inserter(sources),
                       [&](const Operand& source) { return is_mine(source); });
  std::ranges::sort(sources, {}, [&](const Operand& source) {
    return std::tuple(-source.words, !is_in_place(source), source.value);
  });
  RegisterSet fixed;
  for (const Operand& source : sources) {
    const Register first = is_in_place(source) ? words_[source.value].reg : choose_gathering_place(source, fixed);
    is_stuck_ = first == kNowhere;
    if (is_stuck_) return;
    fixed = fixed | RegisterSet::range(first, source.words);
    for (unsigned i = 0; i < source.words && !is_stuck_; ++i) bring(source.value + i, first + i, fixed);
  }
}

Register Allocator::choose_gathering_place(const Operand& operand, const RegisterSet& fixed) {
  const RegisterSet vacant = file_.usable - occupied_;
  if (operand.words == 1) {
    const Register reg = choose(operand.value, 1, vacant, kNowhere);
    return reg != kNowhere ? reg : least_needed((occupied_ & file_.usable) - fixed);
  }
  Register best = kNowhere;
  constexpr unsigned kCostlyWindow = 1000;
  const Register cheap_end = file_.cheap.end();
  unsigned best_cost = ~0u;
  const Register end = file_.usable.end();
  for (Register first = 0; first + operand.words <= end; first += alignment_of(operand.words)) {
    if (best_cost < kCostlyWindow && first >= cheap_end) break;
    if (!file_.usable.contains(first, operand.words)) continue;
    unsigned cost = file_.cheap.contains(first, operand.words) ? 0 : kCostlyWindow;
    for (unsigned i = 0; i < operand.words && cost < best_cost; ++i) {
      const Register from = words_[operand.value + i].reg;
      if (from == first + i) continue;
      const unsigned step = !vacant.contains(first + i) ? 7 : planned_until_[first + i] > now_ ? 4 : 3;
      cost = fixed.contains(from) || fixed.contains(first + i) ? ~0u : cost + step;
    }
    if (cost < best_cost) {
      best = first;
      best_cost = cost;
    }
  }
  return best;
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

void Allocator::move(Word word, Register to) {
  insert(make_move(file_.bank, {Place::kRegister, to}, place_of(word)));
  if (words_[word].reg != kNowhere) release(word);
  occupy(word, to);
}

}  // namespace gcnisel::isel
