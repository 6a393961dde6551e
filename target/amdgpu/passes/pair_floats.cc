#include "target/amdgpu/passes/pair_floats.h"

#include <algorithm>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

using machine::Instr;
using machine::make_instr;
using machine::Operand;
using machine::Word;

namespace {

// More would pair operations that lie further apart, and keep more values alive for it.
constexpr size_t kMostSingles = 24;

// How much two sources speak for pairing their operations.
constexpr unsigned kFreeToPair = 0, kShared = 1, kNeighbours = 2;

}  // namespace

void FloatPairer::run(machine::Function& function) {
  const auto is_lane = [](const Instr& instr) { return lane_of(instr, 0).has_value(); };
  if (!subtarget_.has(op::v_pk_fma_f32) || !function.has_any(is_lane)) return;
  function_ = &function;
  words_.assign(function.num_words(), {});
  for (const machine::Block& block : function.blocks()) {
    for (const Instr& instr : block.instrs) note_tuples(instr);
  }
  block_start_ = 1;
  for (const machine::BlockId block : function.forward()) pair_within(block);
}

void FloatPairer::note_tuples(const Instr& instr) {
  for (const Operand& operand : instr.operands) {
    if (operand.words < 2 || !operand.is_virtual()) continue;
    for (unsigned i = 0; i < operand.words; ++i) words_[operand.value + i].is_in_tuple = true;
  }
  if (const Operand& result = instr.result(); instr.num_results != 0 && result.is_virtual()) {
    for (unsigned i = 0; i < result.words / 2u * 2u; ++i) {
      words_[result.value + i].twin = result.value + i;
      words_[result.value + i].is_high = i % 2 != 0;
    }
  }
}

void FloatPairer::pair_within(machine::BlockId block) {
  block_ = block;
  std::vector<Instr>& instrs = function_->block(block).instrs;
  const auto size = static_cast<uint32_t>(instrs.size());
  single_.clear();
  for (uint32_t index = 0; index < size; ++index) {
    const Instr& instr = instrs[index];
    for (const Operand& source : instr.sources()) {
      if (source.is_virtual()) for_each_word_of(source, [&](Word word) { words_[word].is_used = true; });
    }
    for (const Operand& result : instr.results()) {
      if (result.is_virtual())
        for_each_word_of(result, [&](Word word) { words_[word].defined_at = block_start_ + index; });
    }
    // It may change the float mode or the active lanes, or keep what stands before it there.
    if (info(instr.opcode).has(machine::kHasSideEffects)) single_.clear();
    const std::optional<Lane> lane = lane_of(instr, index);
    if (!lane || try_to_pair(*lane)) continue;
    if (single_.size() == kMostSingles) single_.erase(single_.begin());
    single_.push_back(*lane);
  }
  block_start_ += size;
  edits_.apply(instrs);
}

std::optional<FloatPairer::Lane> FloatPairer::lane_of(const Instr& instr, uint32_t index) {
  Lane lane{0, index, instr.result(), {instr.source(0), instr.source(1), {}}};
  switch (instr.opcode) {
    case op::v_sub_f32: lane.sources[1].modifiers ^= kNeg; [[fallthrough]];
    case op::v_add_f32: lane.opcode = op::v_pk_add_f32; break;
    case op::v_mul_f32: lane.opcode = op::v_pk_mul_f32; break;
    case op::v_fma_f32:
      lane.opcode = op::v_pk_fma_f32;
      lane.sources[2] = instr.source(2);
      break;
    default: return std::nullopt;
  }
  const auto suits = [](const Operand& source) { return !source.is_physical() && (source.modifiers & ~kNeg) == 0; };
  const bool is_plain = instr.encoding == kGeneral && instr.controls == 0 && std::ranges::all_of(lane.sources, suits);
  return is_plain ? std::optional(lane) : std::nullopt;
}

bool FloatPairer::has_twin(Word word) const {
  const WordState& state = words_[word];
  return state.twin != kNoWord && (state.twin_block == machine::kNoBlock || state.twin_block == block_);
}

// Nothing if bringing the two together would take a move.
std::optional<unsigned> FloatPairer::affinity(const Operand& low, const Operand& high) const {
  if (!low.is_virtual())
    return low.with_modifiers(0) == high.with_modifiers(0) ? std::optional(kFreeToPair) : std::nullopt;
  if (!high.is_virtual(low.bank)) return std::nullopt;
  const WordState &a = words_[low.value], &b = words_[high.value];
  if (has_twin(low.value) && has_twin(high.value) && a.twin - a.is_high == b.twin - b.is_high)
    return low.value == high.value ? kShared : kNeighbours;
  if (a.is_in_tuple || b.is_in_tuple) return std::nullopt;
  const bool are_phis = a.defined_at == 0 && b.defined_at == 0;  // Sums of a loop, as a rule.
  return low.value == high.value || are_phis ? kShared : kFreeToPair;
}

std::optional<unsigned> FloatPairer::affinity(const Lane& first, const Lane& second) const {
  unsigned sum = 0, num_scalars = 0;
  for (size_t i = 0; i < first.sources.size(); ++i) {
    const std::optional<unsigned> part = affinity(first.sources[i], second.sources[i]);
    if (!part) return std::nullopt;
    sum += *part;
    num_scalars += first.sources[i].is_register(kScalar);
  }
  return num_scalars <= 1 ? std::optional(sum) : std::nullopt;
}

bool FloatPairer::may_rise_to(const Lane& lane, uint32_t index) const {
  return std::ranges::all_of(lane.sources, [&](const Operand& source) {
    return !source.is_virtual() || words_[source.value].defined_at < block_start_ + index;
  });
}

bool FloatPairer::try_to_pair(Lane lane) {
  auto best = single_.end();
  Lane best_order = lane;
  unsigned best_affinity = kFreeToPair;
  for (auto other = single_.begin(); other != single_.end(); ++other) {
    if (other->opcode != lane.opcode || (words_[other->result.value].is_used && !may_rise_to(lane, other->index)))
      continue;
    for (int order = 0; order < 2; ++order, std::swap(lane.sources[0], lane.sources[1])) {
      const unsigned found = affinity(*other, lane).value_or(0);
      if (found <= best_affinity) continue;
      best = other;
      best_order = lane;
      best_affinity = found;
    }
  }
  if (best == single_.end()) return false;
  join(*best, best_order, words_[best->result.value].is_used ? best->index : lane.index);
  single_.erase(best);
  return true;
}

// A source of the packed instruction at `index`.
Operand FloatPairer::gather(const Operand& low, const Operand& high, uint32_t index) {
  const uint8_t signs = (low.modifiers & kNeg) | ((high.modifiers & kNeg) != 0 ? kNegHi : 0);
  if (!low.is_virtual()) return low.with_modifiers(signs | kOpSelHi);
  WordState &a = words_[low.value], &b = words_[high.value];
  // A pair that was gathered further down can't serve yet.
  const auto is_at_hand = [&](const Operand& word) {
    return has_twin(word.value) && words_[words_[word.value].twin].defined_at <= block_start_ + index;
  };
  if (is_at_hand(low) && is_at_hand(high) && a.twin - a.is_high == b.twin - b.is_high) {
    return Operand::virtual_reg(low.bank, a.twin - a.is_high, 2)
        .with_modifiers(signs | (a.is_high ? kOpSel : 0) | (b.is_high ? 0 : kOpSelHi));
  }

  const Operand pair = function_->new_register(low.bank, 2);
  const bool is_shared = low.value == high.value;
  edits_.add(index, make_instr(machine::kCopy, {pair.part(0)}, {low.with_modifiers(0)}));
  edits_.add(index, is_shared ? make_instr(machine::kUndefined, {pair.part(1)}, {})
                              : make_instr(machine::kCopy, {pair.part(1)}, {high.with_modifiers(0)}));
  b = {pair.value + 1, block_, true, true, b.defined_at, b.is_used};
  a = {pair.value, block_, false, true, a.defined_at, a.is_used};
  words_.resize(function_->num_words(), {.defined_at = block_start_ + index});
  return pair.with_modifiers(signs | (is_shared ? kOpSelHi : 0));
}

void FloatPairer::join(const Lane& first, const Lane& second, uint32_t index) {
  const Operand results = function_->new_register(kVector, 2);
  words_.resize(function_->num_words(), {.defined_at = block_start_ + index});
  Instr packed = make_instr(first.opcode, {results}, {});
  packed.origin = function_->block(block_).instrs[index].origin;
  for (size_t i = 0; i < first.sources.size() && !first.sources[i].is_none(); ++i)
    packed.operands[packed.num_operands++] = gather(first.sources[i], second.sources[i], index);
  edits_.add(index, packed);
  for (unsigned half = 0; const Lane* lane : {&first, &second}) {
    edits_.add(index, make_instr(machine::kCopy, {lane->result}, {results.part(half)}));
    WordState& state = words_[lane->result.value];
    state = {results.value + half, machine::kNoBlock, half != 0, true, block_start_ + index, state.is_used};
    edits_.remove(lane->index);
    ++half;
  }
}

}  // namespace gcnisel::amdgpu
