#include "target/amdgpu/passes/waits/insert_alu_waits.h"

#include <algorithm>
#include <span>

#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/pairs.h"

namespace gcnisel::amdgpu {
namespace {

// How many instructions may lie between a result and a reader that gets it wrong.
constexpr unsigned kValusAfterTranscendental = 5;
constexpr unsigned kTranscendentalsAfterTranscendental = 1;
constexpr unsigned kValusAfterLaterResult = 4;
constexpr unsigned kValusAfterEarlierResult = 8;
// Results with this many later writes of exec are taken to have one between them. Counting on would never end in a
// loop.
constexpr uint8_t kMostExecWrites = 3;

std::bitset<128> sgprs_of(const machine::Operand& operand) {
  if (!operand.is_register(kScalar) || operand.value >= kM0.value) return {};
  return std::bitset<128>((uint64_t{1} << operand.words) - 1) << operand.value;
}

std::bitset<128> sgprs_of(std::span<const machine::Operand> operands, unsigned implicit) {
  std::bitset<128> sgprs = (implicit & kVccBit) != 0 ? sgprs_of(kVcc) : 0;
  for (const machine::Operand& operand : operands) sgprs |= sgprs_of(operand);
  return sgprs;
}

std::bitset<128> sgprs_read_by(const machine::Instr& instr) {
  return sgprs_of(instr.sources(), info(instr.opcode).implicit_reads);
}

std::bitset<128> masks_read_by(const machine::Instr& instr) {
  std::bitset<128> masks = sgprs_of({}, info(instr.opcode).implicit_reads);
  for (unsigned i = 0; i < instr.num_sources(); ++i) {
    if (source_type(instr.opcode, i) == OperandType::Mask) masks |= sgprs_of(instr.source(i));
  }
  return masks;
}

std::bitset<128> whole_pairs(const std::bitset<128>& sgprs) {
  constexpr uint64_t kEvenBits = 0x5555'5555'5555'5555;
  const std::bitset<128> even = std::bitset<128>(kEvenBits) << 64 | std::bitset<128>(kEvenBits);
  const std::bitset<128> firsts = (sgprs | sgprs >> 1) & even;
  return firsts | firsts << 1;
}

bool sets_exec(const machine::Instr& instr) {
  return (info(instr.opcode).implicit_writes & kExecBit) != 0 || any_overlaps(instr.results(), kExec);
}

bool permutes_lanes(const machine::Instr& instr) {
  return row(instr.opcode).has(kPermutesRow) || instr.opcode == op::v_permlane64_b32;
}

// The sequencer drops a v_nop before a permute.
machine::Instr separator_before(const machine::Instr& instr) {
  if (!permutes_lanes(instr)) return machine::make_instr(op::v_nop, {}, {});
  return machine::make_instr(op::v_mov_b32, {instr.source(0)}, {instr.source(0)});
}

uint32_t counters_awaited_by(const machine::Instr& wait) {
  uint32_t counters = 0;
  for (const uint32_t counter : {kSaluSgprs, kValuVcc, kValuSgprs, kValuVgprs}) {
    if ((wait.source(0).value & counter) == 0) counters |= counter;
  }
  return counters;
}

}  // namespace

bool AluWaitInserter::Result::differs_only_in_age(const Result& other) const {
  return operand == other.operand && is_transcendental == other.is_transcendental && is_product == other.is_product &&
         is_awaited == other.is_awaited && later_exec_writes == other.later_exec_writes;
}

void AluWaitInserter::State::clear() {
  results.clear();
  exposed = written_by_salu = written_by_valu = {};
}

bool AluWaitInserter::State::join(const State& other) {
  bool grew = false;
  for (const Result& result : other.results) {
    const auto own =
        std::ranges::find_if(results, [&](const Result& each) { return each.differs_only_in_age(result); });
    if (own == results.end()) {
      results.push_back(result);
      grew = true;
      continue;
    }
    grew |= result.later_valus < own->later_valus || result.later_transcendentals < own->later_transcendentals;
    own->later_valus = std::min(own->later_valus, result.later_valus);
    own->later_transcendentals = std::min(own->later_transcendentals, result.later_transcendentals);
  }
  for (const auto set : {&State::exposed, &State::written_by_salu, &State::written_by_valu}) {
    grew |= (other.*set & ~(this->*set)).any();
    this->*set |= other.*set;
  }
  return grew;
}

void AluWaitInserter::run(machine::Function& function, bool is_kernel) {
  if (!subtarget_.has_permute_and_product_hazards) return;
  if (insertions_.size() < function.num_blocks()) insertions_.resize(function.num_blocks());
  flow_.run(function, [&](machine::BlockId id, const State& at_entry) -> const State& {
    state_ = at_entry;
    if (id == 0 && !is_kernel && subtarget_.has_sgpr_read_hazard) state_.exposed.set();
    walk(function.block(id), insertions_[id]);
    return state_;
  });
  for (const machine::BlockId id : function.forward()) insertions_[id].apply(function.block(id).instrs);
}

void AluWaitInserter::walk(machine::Block& block, machine::Insertions& insertions) {
  insertions.clear();
  for (size_t i = 0; i < block.instrs.size(); ++i) {
    const machine::Instr& instr = block.instrs[i];
    if (needs_separator(instr)) {
      const machine::Instr separator = separator_before(instr);
      issue(separator, i, insertions);
      insertions.add(i, separator);
    }
    issue(instr, i, insertions);
  }
}

void AluWaitInserter::issue(const machine::Instr& instr, size_t place, machine::Insertions& insertions) {
  const uint32_t counters = waits_for_scalars(instr) | (needs_vector_results(instr) ? uint32_t{kValuVgprs} : 0);
  if (counters != 0) insertions.add(place, make_alu_wait(counters));
  finish(instr.opcode == op::s_waitcnt_depctr ? counters_awaited_by(instr) : counters);
  track_scalars(instr);
  track_results(instr);
}

bool AluWaitInserter::needs_separator(const machine::Instr& instr) const {
  const bool is_product = row(instr.opcode).form == Form::Wmma;
  if (!is_product && !permutes_lanes(instr)) return false;
  const std::span<const machine::Operand> all_but_addend = instr.sources().first(instr.num_sources() - 1);
  return std::ranges::any_of(state_.results, [&](const Result& result) {
    if (result.later_valus != 0) return false;
    return is_product ? result.is_product && any_overlaps(all_but_addend, result.operand)
                      : result.operand.overlaps(kExec);
  });
}

bool AluWaitInserter::needs_vector_results(const machine::Instr& instr) const {
  if (row(instr.opcode).unit != Unit::Valu) return false;
  const std::span<const machine::Operand> read = operands_read_by(instr);
  const Result *earliest = nullptr, *latest = nullptr;
  for (const Result& result : state_.results) {
    if (result.is_awaited || result.operand.bank != kVector || !any_overlaps(read, result.operand)) continue;
    if (subtarget_.has_transcendental_use_hazard && result.is_transcendental &&
        result.later_valus <= kValusAfterTranscendental &&
        result.later_transcendentals <= kTranscendentalsAfterTranscendental)
      return true;
    if (earliest == nullptr || result.later_exec_writes > earliest->later_exec_writes) earliest = &result;
    if (result.later_valus > kValusAfterLaterResult) continue;
    if (latest == nullptr || result.later_exec_writes < latest->later_exec_writes) latest = &result;
  }
  return latest != nullptr &&
         (earliest->later_exec_writes > latest->later_exec_writes || latest->later_exec_writes == kMostExecWrites);
}

// Another function knows nothing of our writes, so none may be outstanding when it starts.
uint32_t AluWaitInserter::waits_for_scalars(const machine::Instr& instr) const {
  if (state_.written_by_salu.none() && state_.written_by_valu.none()) return 0;
  const Unit unit = row(instr.opcode).unit;
  const bool is_memory = unit == Unit::Smem || unit == Unit::Vmem;
  if (is_memory && !has_wave64_hazards()) return 0;
  const Sgprs read = leaves_function(instr) ? ~Sgprs() : sgprs_read_by(instr), vcc = sgprs_of(kVcc);
  // The scalar unit always waits for what the vector unit writes.
  const bool may_miss_valu = unit == Unit::Valu || leaves_function(instr) || has_wave64_hazards();
  const Sgprs from_valu = may_miss_valu ? read & state_.written_by_valu : Sgprs();
  return ((read & state_.written_by_salu).any() ? uint32_t{kSaluSgprs} : 0) |
         ((from_valu & vcc).any() ? uint32_t{kValuVcc} : 0) | ((from_valu & ~vcc).any() ? uint32_t{kValuSgprs} : 0);
}

void AluWaitInserter::finish(uint32_t counters) {
  if (counters & kSaluSgprs) state_.written_by_salu.reset();
  if (counters & kValuVcc) state_.written_by_valu &= ~sgprs_of(kVcc);
  if (counters & kValuSgprs) state_.written_by_valu &= sgprs_of(kVcc);
  for (Result& result : state_.results) result.is_awaited |= (counters & kValuVgprs) != 0;
}

void AluWaitInserter::track_scalars(const machine::Instr& instr) {
  if (!subtarget_.has_sgpr_read_hazard && !has_wave64_hazards()) return;
  const Row& facts = row(instr.opcode);
  if (subtarget_.has_sgpr_read_hazard) {
    if (facts.form == Form::Smem || facts.form == Form::Mubuf) finish(kSaluSgprs | kValuVcc | kValuSgprs);
    if (facts.unit == Unit::Valu) state_.exposed |= whole_pairs(sgprs_read_by(instr));
    if (instr.opcode == op::s_swappc_b64) state_.exposed.set();
  } else if (facts.unit == Unit::Valu) {
    state_.exposed |= masks_read_by(instr);
  }
  const Sgprs written = sgprs_of(instr.results(), info(instr.opcode).implicit_writes) & state_.exposed;
  if (facts.unit == Unit::Salu) state_.written_by_salu |= written;
  if (facts.unit == Unit::Valu) state_.written_by_valu |= written;
}

void AluWaitInserter::track_results(const machine::Instr& instr) {
  const Row& facts = row(instr.opcode);
  if (facts.unit == Unit::Vmem || facts.unit == Unit::Ds) finish(kValuVgprs);
  // Writes of exec with no result between them count as one.
  if (facts.unit == Unit::Salu && has_wave64_hazards() && sets_exec(instr) &&
      std::ranges::count(state_.results, 0, &Result::later_exec_writes) != 0) {
    for (Result& result : state_.results) result.later_exec_writes += result.later_exec_writes < kMostExecWrites;
  }
  if (facts.unit != Unit::Valu) return;
  for (Result& result : state_.results) {
    // A pair is one instruction to the hardware, so its first half puts no distance before its second.
    result.later_valus +=
        !has_pair_mark(instr, kLeadsPair) && (instr.opcode != op::v_nop || !result.operand.overlaps(kExec));
    result.later_transcendentals += facts.has(kTranscendental);
  }
  std::erase_if(state_.results, [](const Result& result) { return result.later_valus > kValusAfterEarlierResult; });
  const bool is_transcendental = facts.has(kTranscendental), is_product = facts.form == Form::Wmma;
  if (!has_wave64_hazards() && !is_transcendental && !is_product && !sets_exec(instr)) return;
  for (const machine::Operand& result : instr.results())
    state_.results.push_back({result, is_transcendental, is_product});
}

}  // namespace gcnisel::amdgpu
