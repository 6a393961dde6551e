#include "target/amdgpu/passes/relax_branches.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "target/amdgpu/isa/encoder.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/waitcnt.h"
#include "target/amdgpu/passes/waits/insert_alu_waits.h"

namespace gcnisel::amdgpu {
namespace {

using machine::BlockId;
using machine::Instr;
using machine::kWaveEdges;
using machine::make_instr;
using machine::Operand;

constexpr int64_t kReachWords = 32767 - 64;  // Distances are taken from a block's end, a little past its branches.
constexpr int64_t kGrowthWords = 7;          // For each far branch: a long jump, and an s_branch around it.
constexpr int64_t kAluWaitWords = 5;         // What a long jump has more where the scalar unit may miss its own writes.

bool needs_alu_waits(const Subtarget& subtarget) {
  return subtarget.has_sgpr_read_hazard || subtarget.has_wave64_forwarding_hazards;
}

bool is_branch(const Instr& instr) { return row(instr.opcode).types[0] == OperandType::Label; }

bool falls_through(const machine::Block& block) {
  const unsigned last = block.instrs.back().opcode;
  return last != op::s_branch && last != op::s_endpgm && last != op::s_setpc_b64;
}

// Each block's place in words if every branch were far, which saves iterating. The last entry is the function's end.
std::vector<int64_t> pessimistic_starts(const machine::Function& function, const Subtarget& subtarget) {
  const int64_t growth = kGrowthWords + (needs_alu_waits(subtarget) ? kAluWaitWords : 0);
  std::vector<int64_t> starts = {0};
  for (const machine::Block& block : function.blocks()) {
    int64_t end = starts.back();
    for (const Instr& instr : block.instrs) end += is_branch(instr) ? 1 + growth : encode(instr, subtarget).size;
    starts.push_back(end);
  }
  return starts;
}

// Adds a block that holds only a branch to `to`, on the wave's edge from `from`. Thousands of far branches may have one
// target, so its predecessors are left for update_predecessors, which reads them once.
BlockId add_detour(machine::Function& function, BlockId from, BlockId to) {
  const BlockId middle = function.add_block();
  machine::Block &source = function.block(from), &block = function.block(middle);
  block.predecessors[kWaveEdges] = {from};
  block.successors[kWaveEdges] = {to};
  block.instrs.push_back(make_instr(op::s_branch, {}, {Operand::block(to)}));
  block.loop = source.loop;
  std::ranges::replace(source.successors[kWaveEdges], to, middle);
  for (Instr& instr : source.instrs) std::ranges::replace(instr.sources(), Operand::block(to), Operand::block(middle));
  return middle;
}

void update_predecessors(machine::Function& function, BlockId first_detour) {
  for (BlockId id = 0; id < first_detour; ++id) {
    for (BlockId& predecessor : function.block(id).predecessors[kWaveEdges]) {
      for (const BlockId next : function.block(predecessor).successors[kWaveEdges]) {
        if (next >= first_detour && function.block(next).successors[kWaveEdges][0] == id) predecessor = next;
      }
    }
  }
}

void make_long_jump(machine::Block& block, BlockId id, Operand pair, const Subtarget& subtarget) {
  const Operand target = block.instrs[0].source(0);
  const Operand sign = Operand::immediate(target.value > id ? 0 : ~0u);
  const auto add = [&](Operand low, Operand high) {
    block.instrs.push_back(make_instr(op::s_add_u32, {pair.part(0)}, {pair.part(0), low}));
    block.instrs.push_back(make_instr(op::s_addc_u32, {pair.part(1)}, {pair.part(1), high}));
  };
  // A load whose result is never used could still be on its way to the pair.
  block.instrs = {make_wait(Traffic::ScalarLoad, subtarget), make_instr(op::s_getpc_b64, {pair}, {})};
  if (needs_alu_waits(subtarget)) {
    // The distance counts from the instruction that adds it, so the pair first steps over these four words.
    block.instrs.push_back(make_alu_wait(kSaluSgprs | kValuVcc));
    add(Operand::immediate(16), Operand::immediate(0));
    block.instrs.push_back(make_alu_wait(kSaluSgprs));
    add(target, sign);
    block.instrs.push_back(make_alu_wait(kSaluSgprs));
  } else {
    add(target, sign);
  }
  block.instrs.push_back(make_instr(op::s_setpc_b64, {}, {pair}));
}

}  // namespace

void relax_branches(machine::Function& function, FunctionInfo& function_info, const Subtarget& subtarget) {
  size_t most_words = 0;
  for (const machine::Block& block : function.blocks()) most_words += EncodedInstr().words.size() * block.instrs.size();
  if (most_words <= kReachWords) return;

  const std::vector<int64_t> starts = pessimistic_starts(function, subtarget);
  const BlockId old_count = function.num_blocks();
  std::vector<BlockId> order;
  for (BlockId id = 0; id < old_count; ++id) {
    order.push_back(id);
    const machine::BlockList successors = function.block(id).successors[kWaveEdges];
    for (const BlockId target : successors) {
      if (std::abs(starts[target] - starts[id + 1]) <= kReachWords) continue;
      order.push_back(add_detour(function, id, target));
    }
    machine::Block& block = function.block(id);
    if (order.back() != id && falls_through(block)) {
      block.instrs.push_back(make_instr(op::s_branch, {}, {Operand::block(id + 1)}));
    }
  }
  if (order.size() == old_count) return;

  update_predecessors(function, old_count);
  function.reorder_blocks(order);
  for (BlockId id = 0; id < order.size(); ++id) {
    if (order[id] >= old_count) make_long_jump(function.block(id), id, kVcc, subtarget);
  }
  function_info.uses_vcc = true;
}

}  // namespace gcnisel::amdgpu
