// Instructions with more operands than an Instr holds, as inline assembly has.
//
// The operands stand in a run just before their instruction, and get their registers all at once. Every move goes
// before the run:
//
//   take a              a stays where it is. b lives on, so the instruction          r2 = copy r1
//   c = update b        changes a copy of it. d may share a's register if            take r0
//   d = give            this is a's last use, unless d is early.                     r2 = update r2
//   p_assembly                                                                       r0 = give
//   use b, c, d                                                                      p_assembly
#include <algorithm>

#include "isel/allocate/allocator.h"

namespace gcnisel::isel {

using namespace machine;

struct Allocator::Run {
  absl::InlinedVector<Operand, 8> sources;
  absl::InlinedVector<Instr*, 8> definitions;  // Those that have least choice come first.
  RegisterSet read;
  RegisterSet written;
};

namespace {

bool is_early(const Instr& definition) { return (definition.controls & kEarlyResult) != 0; }

}  // namespace

// Grants the wishes for registers that the function may use. What lives there moves out, and nothing else may move in.
void Allocator::reserve_wished_registers(const Run& run) {
  RegisterSet wished;
  for (Instr* definition : run.definitions) {
    const auto first = static_cast<Register>(definition->offset - 1);
    const unsigned words = definition->result().words;
    if (definition->offset == 0 || !file_.usable.contains(first, words)) {
      definition->offset = 0;
      continue;
    }
    wished = wished | RegisterSet::range(first, words);
    file_.usable = file_.usable - wished;
  }
  (occupied_ & wished).for_each([&](Register reg) {
    const Register aside = cheapest_of(file_.usable - occupied_);
    aside == kNowhere ? evict(reg) : move(occupants_[reg], aside);
  });
}

Register Allocator::place_extra_result(const Instr& definition, const Run& run) {
  if (definition.offset != 0) return static_cast<Register>(definition.offset - 1);
  const Operand& result = definition.result();
  RegisterSet freed;
  for (const Word word : leaving_) freed.insert(words_[word].reg);
  if (definition.opcode == kUpdate) {
    const Operand& source = definition.source(0);
    const bool is_only_reader =
        std::ranges::count_if(run.sources, [&](const Operand& other) { return other.overlaps(source); }) == 1;
    const Register reg = words_[source.value].reg;
    if (is_only_reader && (freed - run.written).contains(reg, result.words)) return reg;
  }
  const bool spares_sources = definition.opcode == kUpdate || is_early(definition);
  const RegisterSet forbidden = spares_sources ? run.written | run.read : run.written;
  const RegisterSet open = ((file_.usable - occupied_) | (freed & file_.usable)) - forbidden;
  const Register reg = choose(result.value, result.words, open, kNowhere);
  return reg != kNowhere ? reg : make_room(result.words, open, run.read, forbidden);
}

// Returns the index of the instruction that the run from `first` on belongs to.
uint32_t Allocator::allocate_extra_operands(uint32_t first) {
  std::vector<Instr>& instrs = function_->block(block_).instrs;
  Run run;
  uint32_t owner = first;
  for (; is_extra_operand(instrs[owner].opcode); ++owner) {
    Instr& instr = instrs[owner];
    if (!is_mine(instr.operands[0])) continue;
    if (instr.opcode != kGive) run.sources.push_back(instr.source(0));
    if (instr.opcode != kTake) run.definitions.push_back(&instr);
  }
  std::ranges::stable_sort(run.definitions, {},
                           [](const Instr* instr) { return std::pair(instr->opcode != kUpdate, !is_early(*instr)); });

  const RegisterSet usable = file_.usable;
  reserve_wished_registers(run);
  gather_sources(run.sources);
  const Position end = blocks_[block_].start + owner;
  leaving_.clear();
  for_each_word(run.sources, file_.bank, [&](Word word) {
    if (is_stuck_ || run.read.contains(words_[word].reg)) return;
    if (words_[word].last_use <= end) leaving_.push_back(word);
    run.read.insert(words_[word].reg);
  });
  absl::InlinedVector<Register, 8> places;
  for (const Instr* definition : run.definitions) {
    if (!is_stuck_) places.push_back(place_extra_result(*definition, run));
    if (!is_stuck_) run.written = run.written | RegisterSet::range(places.back(), definition->result().words);
  }
  file_.usable = usable;
  if (!is_stuck_) finish_run(run, places, first, owner);
  return owner;
}

// Copies what is updated to its place, and makes all operands physical.
void Allocator::finish_run(const Run& run, std::span<const Register> places, uint32_t first, uint32_t owner) {
  for (Instr& instr : std::span(function_->block(block_).instrs).subspan(first, owner - first)) {
    if (instr.opcode != kTake || !is_mine(instr.source(0))) continue;
    instr.source(0) = Operand::physical(file_.bank, words_[instr.source(0).value].reg, instr.source(0).words);
  }
  for (size_t i = 0; i < places.size(); ++i) {
    const Instr& definition = *run.definitions[i];
    if (definition.opcode != kUpdate || words_[definition.source(0).value].reg == places[i]) continue;
    for (unsigned part = 0; part < definition.result().words; ++part) {
      insert(make_move(file_.bank, {Place::kRegister, places[i] + part}, place_of(definition.source(0), part)));
    }
  }
  for (const Word word : leaving_) {
    if (words_[word].reg != kNowhere) release(word);
  }
  index_ = owner;
  now_ = blocks_[block_].start + owner;
  for (size_t i = 0; i < places.size(); ++i) {
    Instr& definition = *run.definitions[i];
    const Operand result = definition.result();
    for (unsigned part = 0; part < result.words; ++part)
      define_result(definition, result.value + part, part, places[i] + part);
    definition.result() = Operand::physical(file_.bank, places[i], result.words);
    if (definition.opcode == kUpdate) definition.source(0) = definition.result();
  }
}

}  // namespace gcnisel::isel
