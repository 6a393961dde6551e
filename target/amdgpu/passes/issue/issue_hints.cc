#include "target/amdgpu/passes/issue/issue_hints.h"

#include <algorithm>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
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
  // How an s_delay_alu names the latest result that `issued` needs, or 0. Earlier ones of its unit are then ready too.
  unsigned await_sources(std::span<const Instr> issued) {
    for (auto result = results_.rbegin(); result != results_.rend(); ++result) {
      const auto reads_it = [&](const Instr& instr) {
        return std::ranges::any_of(instr.sources(),
                                   [&](const Operand& source) { return source.overlaps(result->operand); });
      };
      if (!std::ranges::any_of(issued, reads_it)) continue;
      const Result awaited = *result;
      forget([&](const Result& other) {
        return other.is_transcendental == awaited.is_transcendental && other.age >= awaited.age;
      });
      return awaited.age + (awaited.is_transcendental ? kPlainDepth : 0);
    }
    return 0;
  }

  // One instruction, or a pair.
  void issue(std::span<const Instr> issued) {
    const Row& facts = row(issued[0].opcode);
    const bool is_transcendental = facts.has(kTranscendental);
    if (facts.unit == Unit::Vmem || facts.unit == Unit::Ds) results_.clear();  // These wait for all by themselves.
    for (Result& result : results_) {
      result.age += facts.unit == Unit::Valu && result.is_transcendental == is_transcendental;
      --result.cycles_left;
    }
    forget([](const Result& result) {
      return result.cycles_left == 0 || result.age > (result.is_transcendental ? kTranscendentalDepth : kPlainDepth);
    });
    if (facts.unit != Unit::Valu) return;
    for (const Instr& instr : issued) {
      for (const Operand& result : instr.results()) {
        if (result != kNull)
          results_.push_back({result, is_transcendental, 1, is_transcendental ? kTranscendentalCycles : kPlainCycles});
      }
    }
  }

 private:
  // How far back a hint can count in each unit, and how many further instructions hide a result's latency.
  static constexpr unsigned kPlainDepth = 4, kTranscendentalDepth = 3;
  static constexpr unsigned kPlainCycles = 4, kTranscendentalCycles = 9;

  struct Result {
    Operand operand;
    bool is_transcendental;
    unsigned age;  // 1 for the last instruction of its unit.
    unsigned cycles_left;
  };

  template <typename Matches>
  void forget(Matches matches) {
    results_.erase(std::remove_if(results_.begin(), results_.end(), matches), results_.end());
  }

  absl::InlinedVector<Result, 16> results_;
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
  std::vector<Instr> hinted;
  for (machine::Block& block : function.blocks()) {
    ResultsInFlight results;
    size_t open_hint = 0;  // The last one, while it serves only one reader and is near enough for another.
    size_t since_hint = kFarthestSecond + 1;
    hinted.clear();
    for (std::span<const Instr> rest = block.instrs; !rest.empty(); ++since_hint) {
      const std::span<const Instr> issued = rest.first(starts_with_pair(rest) ? 2 : 1);
      rest = rest.subspan(issued.size());
      const unsigned awaited = row(issued[0].opcode).unit == Unit::Valu ? results.await_sources(issued) : 0;
      if (awaited != 0 && since_hint <= kFarthestSecond) {
        hinted[open_hint].source(0).value |= static_cast<uint32_t>(kSkipped(since_hint) | kSecondResult(awaited));
        since_hint = kFarthestSecond;
      } else if (awaited != 0) {
        open_hint = hinted.size();
        since_hint = 0;
        hinted.push_back(machine::make_instr(op::s_delay_alu, {}, {Operand::immediate(awaited)}));
      }
      results.issue(issued);
      hinted.insert(hinted.end(), issued.begin(), issued.end());
    }
    block.take_instrs(hinted);
  }
}

}  // namespace gcnisel::amdgpu
