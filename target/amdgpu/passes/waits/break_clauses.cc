#include "target/amdgpu/passes/waits/break_clauses.h"

#include <bitset>

#include "isel/machine/insertions.h"
#include "target/amdgpu/passes/waits/nops.h"
#include "target/amdgpu/passes/waits/register_index.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

class Clause {
 public:
  // Returns whether the run can still be replayed.
  bool add(const Instr& instr) {
    const bool follows_load = has_load_;
    has_load_ |= instr.num_results != 0;
    mark(instr.results(), written_, read_);
    mark(instr.sources(), read_, written_);
    return size_++ == 0 || !(overwrites_input_ || (follows_load && info(instr.opcode).has(machine::kStores)));
  }

 private:
  using Registers = std::bitset<kNumRegisterIndices>;

  void mark(std::span<const Operand> operands, Registers& set, const Registers& other) {
    for (const Operand& operand : operands) {
      if (!operand.is_physical()) continue;
      for (unsigned i = register_index(operand); i < register_index(operand) + operand.words; ++i) {
        set[i] = true;
        overwrites_input_ |= other[i];
      }
    }
  }

  Registers read_;
  Registers written_;
  unsigned size_ = 0;
  bool has_load_ = false;
  bool overwrites_input_ = false;
};

}  // namespace

void break_clauses(machine::Function& function, const Subtarget& subtarget) {
  if (!may_be_on(subtarget.xnack)) return;
  machine::Insertions insertions;
  Clause clause;
  Unit previous = Unit::None;  // A label doesn't end a run.
  for (machine::Block& block : function.blocks()) {
    for (size_t i = 0; i < block.instrs.size(); ++i) {
      const Instr& instr = block.instrs[i];
      const Unit unit = row(instr.opcode).unit;
      if (unit == Unit::Smem || unit == Unit::Vmem) {
        if (unit != previous) clause = {};
        if (!clause.add(instr)) {
          insertions.add(i, make_nop(1));
          clause = {};
          clause.add(instr);
        }
      }
      previous = unit;
    }
    insertions.apply(block.instrs);
  }
}

}  // namespace gcnisel::amdgpu
