#include "target/amdgpu/passes/issue/issue_hints.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "isel/machine/insertions.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/pairs.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

enum class ClauseKind : uint8_t { None, Scalar, Flat, Vector };

ClauseKind clause_kind(const Instr& instr) {
  const Row& facts = row(instr.opcode);
  if (facts.access_bytes == 0 || instr.num_results == 0 || facts.atomic != Atomic::None) return ClauseKind::None;
  if (facts.unit == Unit::Smem) return ClauseKind::Scalar;
  return facts.unit != Unit::Vmem ? ClauseKind::None : facts.form == Form::Flat ? ClauseKind::Flat : ClauseKind::Vector;
}

// The vector results that are still in the pipeline, as a block's instructions go by.
class ResultsInFlight {
 public:
  void forget_all() {
    for (Pipe& pipe : pipes_) pipe.num_ready = pipe.num_issued;
  }

  // How an s_delay_alu names the latest result that `issued` needs, or 0. Earlier ones of its pipe are then ready too.
  unsigned await_sources(std::span<const Instr> issued) {
    Result latest;
    for (const Instr& instr : issued) {
      for (const Operand& source : instr.sources()) {
        for (const Result& result : last_results(source)) {
          if (result.cycle > latest.cycle && is_in_flight(result)) latest = result;
        }
      }
    }
    if (latest.cycle == 0) return 0;
    pipes_[latest.is_transcendental].num_ready = latest.number;
    return age_of(latest) + (latest.is_transcendental ? pipes_[0].depth : 0);
  }

  // One instruction, or a pair.
  void issue(std::span<const Instr> issued) {
    const Row& facts = row(issued[0].opcode);
    ++cycle_;
    if (facts.unit == Unit::Vmem || facts.unit == Unit::Ds) forget_all();  // These wait for all by themselves.
    if (facts.unit != Unit::Valu) return;
    const bool is_transcendental = facts.has(kTranscendental);
    const Result made = {cycle_, ++pipes_[is_transcendental].num_issued, is_transcendental};
    for (const Instr& instr : issued) {
      for (const Operand& result : instr.results()) {
        if (result != kNull) std::ranges::fill(last_results(result), made);
      }
    }
  }

 private:
  static constexpr size_t kRegistersInBank = 256;

  struct Pipe {
    uint32_t depth;   // How far back a hint can count.
    uint32_t cycles;  // So many further instructions hide a result's latency.
    uint32_t num_issued = 0;
    uint32_t num_ready = 0;
  };

  struct Result {
    uint32_t cycle = 0;
    uint32_t number = 0;  // In its pipe, from 1.
    bool is_transcendental = false;
  };

  std::span<Result> last_results(const Operand& operand) {
    if (!operand.is_physical()) return {};
    return std::span(by_register_)
        .subspan((operand.bank == kScalar ? 0 : kRegistersInBank) + operand.value, operand.words);
  }

  uint32_t age_of(const Result& result) const {
    return pipes_[result.is_transcendental].num_issued - result.number + 1;
  }

  bool is_in_flight(const Result& result) const {
    const Pipe& pipe = pipes_[result.is_transcendental];
    return cycle_ - result.cycle < pipe.cycles && result.number > pipe.num_ready && age_of(result) <= pipe.depth;
  }

  std::array<Pipe, 2> pipes_ = {{{.depth = 4, .cycles = 4}, {.depth = 3, .cycles = 9}}};  // Plain and transcendental.
  uint32_t cycle_ = 0;
  std::array<Result, 2 * kRegistersInBank> by_register_{};
};

}  // namespace

void mark_clauses(machine::Function& function, const Subtarget& subtarget) {
  constexpr size_t kLongest = 32;  // Some chips fail on more.
  if (!subtarget.has(op::s_clause)) return;
  machine::Insertions insertions;
  for (machine::Block& block : function.blocks()) {
    const std::vector<Instr>& instrs = block.instrs;
    if (std::ranges::count(instrs, op::s_clause, &Instr::opcode) != 0) continue;  // Inline assembly has its own.
    for (size_t first = 0, length = 0; first < instrs.size(); first += length) {
      const ClauseKind kind = clause_kind(instrs[first]);
      length = 1;
      if (kind == ClauseKind::None) continue;
      while (length < kLongest && first + length < instrs.size() && clause_kind(instrs[first + length]) == kind)
        ++length;
      if (length > 1)
        insertions.add(first,
                       machine::make_instr(op::s_clause, {}, {Operand::immediate(static_cast<uint32_t>(length - 1))}));
    }
    insertions.apply(block.instrs);
  }
}

void insert_delays(machine::Function& function, const Subtarget& subtarget) {
  constexpr Field kSkipped{4, 3}, kSecondResult{7, 4};
  constexpr size_t kFarthestSecond = 5;
  if (!subtarget.has(op::s_delay_alu)) return;
  machine::Insertions hints;
  ResultsInFlight results;
  for (machine::Block& block : function.blocks()) {
    results.forget_all();
    size_t since_hint = kFarthestSecond + 1;  // The last one, while it serves only one reader.
    for (std::span<const Instr> rest = block.instrs; !rest.empty(); ++since_hint) {
      const std::span<const Instr> issued = rest.first(starts_with_pair(rest) ? 2 : 1);
      const unsigned awaited = row(issued[0].opcode).unit == Unit::Valu ? results.await_sources(issued) : 0;
      if (awaited != 0 && since_hint <= kFarthestSecond) {
        hints.last().source(0).value |= static_cast<uint32_t>(kSkipped(since_hint) | kSecondResult(awaited));
        since_hint = kFarthestSecond;
      } else if (awaited != 0) {
        since_hint = 0;
        hints.add(block.instrs.size() - rest.size(),
                  machine::make_instr(op::s_delay_alu, {}, {Operand::immediate(awaited)}));
      }
      results.issue(issued);
      rest = rest.subspan(issued.size());
    }
    hints.apply(block.instrs);
  }
}

}  // namespace gcnisel::amdgpu
