#include "target/amdgpu/passes/waits/nops.h"

#include <algorithm>

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;

bool is_nop(const Instr& instr) { return instr.opcode == op::s_nop; }

uint64_t states_of(const Instr& nop) { return uint64_t{nop.source(0).value} + 1; }

}  // namespace

void merge_nops(machine::Function& function) {
  for (machine::Block& block : function.blocks()) {
    auto kept = std::ranges::adjacent_find(block.instrs, [](auto& a, auto& b) { return is_nop(a) && is_nop(b); });
    if (kept == block.instrs.end()) continue;
    for (auto next = kept + 1; next != block.instrs.end(); ++next) {
      if (is_nop(*kept) && is_nop(*next) && states_of(*kept) + states_of(*next) <= kMaxNopStates) {
        *kept = make_nop(static_cast<unsigned>(states_of(*kept) + states_of(*next)));
      } else {
        *++kept = *next;
      }
    }
    block.instrs.erase(kept + 1, block.instrs.end());
  }
}

}  // namespace gcnisel::amdgpu
