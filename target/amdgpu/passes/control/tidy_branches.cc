#include "target/amdgpu/passes/control/tidy_branches.h"

#include <algorithm>
#include <array>
#include <utility>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

using machine::Block;
using machine::BlockId;
using machine::Instr;
using machine::kNoBlock;
using machine::Operand;

namespace {

constexpr unsigned kSccIndex = 125;  // No register has this number.
constexpr unsigned kMaxUnskippedCycles = 24;

// Scalar instructions run whatever exec is, so only arithmetic is harmless without lanes. Where its result outlives the
// skipped code, Block::needs_lanes says so.
bool is_harmless_without_lanes(const Instr& instr) {
  const Unit unit = row(instr.opcode).unit;
  return (unit == Unit::Valu || unit == Unit::Salu) &&
         !info(instr.opcode).has(machine::kConvergent | machine::kHasSideEffects);
}

constexpr unsigned __int128 bits_of(const Operand& operand) {
  if (!operand.is_register(kScalar) || operand.value >= 128) return 0;
  return static_cast<unsigned __int128>((uint64_t{1} << operand.words) - 1) << operand.value;
}

// By InstrInfo's bits for the special registers.
constexpr auto kSpecialBits = [] {
  std::array<unsigned __int128, size_t{2} * kModeBit> table{};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    for (const auto& [bit, named] :
         {std::pair{kSccBit, sgpr(kSccIndex)}, {kVccBit, kVcc}, {kM0Bit, kM0}, {kExecBit, kExec}}) {
      if ((bits & bit) != 0) table[bits] |= bits_of(named);
    }
  }
  return table;
}();

uint16_t inverse(uint16_t branch) { return branch == op::s_cbranch_execz ? op::s_cbranch_execnz : op::s_cbranch_scc1; }

}  // namespace

void BranchTidier::run(machine::Function& function) {
  function_ = &function;
  take_branches();
  if (std::ranges::any_of(exits_, [](const Exit& exit) { return exit.condition == op::s_cbranch_execz; })) {
    bypass_empty_blocks();
    drop_short_skips();
    remove_dead_masks();
    bypass_empty_blocks();
    drop_short_skips();
  }
  bypass_empty_blocks();
  lay_out();
}

void BranchTidier::take_branches() {
  exits_.assign(function_->num_blocks(), {});
  for (const BlockId id : function_->forward()) {
    std::vector<Instr>& instrs = function_->block(id).instrs;
    for (; !instrs.empty() && instrs.back().operands[0].kind == Operand::Kind::Block; instrs.pop_back()) {
      const Instr& branch = instrs.back();
      (branch.opcode == op::s_branch ? exits_[id].otherwise : exits_[id].taken) = branch.source(0).value;
      if (branch.opcode != op::s_branch) exits_[id].condition = branch.opcode;
    }
  }
}

void BranchTidier::bypass_empty_blocks() {
  for (const BlockId id : function_->backward()) {
    Exit& exit = exits_[id];
    for (BlockId* target : {&exit.taken, &exit.otherwise}) {
      if (*target != kNoBlock && *target > id) *target = exits_[*target].forward;
    }
    if (exit.taken == exit.otherwise) {
      exit.condition = 0;
      exit.taken = kNoBlock;
    }
    const Block& block = function_->block(id);
    const bool is_empty = block.instrs.empty() && exit.condition == 0 && block.loop != id && !block.needs_lanes;
    exit.forward = is_empty ? exit.otherwise : id;
    exit.is_reachable = id == 0;
  }
  for (const Exit& exit : exits_) {
    for (const BlockId target : {exit.taken, exit.otherwise}) {
      if (exit.is_reachable && target != kNoBlock) exits_[target].is_reachable = true;
    }
  }
}

void BranchTidier::drop_short_skips() {
  for (const BlockId id : function_->backward()) {
    Exit& exit = exits_[id];
    if (exit.condition != op::s_cbranch_execz) continue;
    unsigned cycles = 0;
    BlockId at = exit.otherwise;
    for (BlockId before = id;
         before < at && at < exit.taken && exits_[at].condition == 0 && cycles <= kMaxUnskippedCycles;
         before = std::exchange(at, exits_[at].otherwise)) {
      if (function_->block(at).needs_lanes) cycles += kMaxUnskippedCycles + 1;
      for (const Instr& instr : function_->block(at).instrs) {
        cycles += is_harmless_without_lanes(instr) ? std::max<unsigned>(4, info(instr.opcode).issue_cycles)
                                                   : kMaxUnskippedCycles + 1;
        if (cycles > kMaxUnskippedCycles) break;
      }
    }
    if (at != exit.taken || cycles > kMaxUnskippedCycles) continue;
    exit.condition = 0;
    exit.taken = kNoBlock;
  }
}

// Returns what is live at the block's start. A dead instruction keeps nothing alive, so dead cycles go too.
BranchTidier::Registers BranchTidier::walk_back(BlockId id, bool removes) {
  const Exit& exit = exits_[id];
  Registers live = 0;
  for (const BlockId target : {exit.taken, exit.otherwise}) {
    if (target != kNoBlock) live |= live_in_[target];
  }
  if (exit.condition != 0) live |= kSpecialBits[info(exit.condition).implicit_reads];

  std::vector<Instr>& instrs = function_->block(id).instrs;
  auto kept = instrs.rbegin();
  for (auto instr = instrs.rbegin(); instr != instrs.rend(); ++instr) {
    const machine::InstrInfo& facts = info(instr->opcode);
    Registers written = kSpecialBits[facts.implicit_writes];
    for (const Operand& result : instr->results()) written |= bits_of(result);
    const bool is_removable = row(instr->opcode).unit == Unit::Salu && !facts.has(machine::kHasSideEffects) &&
                              !instr->result().overlaps(kFlatScratch) && !instr->result().overlaps(kM0);
    if (is_removable && (written & live) == 0) continue;
    live = (live & ~written) | kSpecialBits[facts.implicit_reads];
    for (const Operand& source : instr->sources()) live |= bits_of(source);
    if (instr->opcode == op::s_setpc_b64) live |= bits_of(kExec);
    if (removes && kept != instr) *kept = *instr;
    ++kept;
  }
  if (removes) instrs.erase(instrs.begin(), kept.base());
  return live;
}

void BranchTidier::remove_dead_masks() {
  live_in_.assign(function_->num_blocks(), {});
  // Outside loops, one walk both finds and removes. An outermost loop is first walked until its headers settle.
  for (const BlockId id : function_->backward()) {
    BlockId outermost = function_->block(id).loop;
    while (outermost != kNoBlock && function_->block(outermost).parent_loop != kNoBlock) {
      outermost = function_->block(outermost).parent_loop;
    }
    for (bool changed = outermost != kNoBlock && function_->block(outermost).loop_end == id + 1; changed;) {
      changed = false;
      for (BlockId inner = id + 1; inner-- > outermost;) {
        if (!exits_[inner].is_reachable) continue;
        const Registers live = walk_back(inner, false);
        changed |= function_->block(inner).loop == inner && live != live_in_[inner];
        live_in_[inner] = live;
      }
    }
    if (exits_[id].is_reachable) live_in_[id] = walk_back(id, true);
  }
}

void BranchTidier::lay_out() {
  order_.clear();
  for (const BlockId id : function_->forward()) {
    Block& block = function_->block(id);
    block.predecessors = block.successors = {};
    if (exits_[id].is_reachable) order_.push_back(id);
  }
  for (size_t i = 0; i < order_.size(); ++i) {
    Exit& exit = exits_[order_[i]];
    const BlockId next = i + 1 < order_.size() ? order_[i + 1] : kNoBlock;
    // A loop's back edge is the one to take in a single step.
    if (exit.condition != 0 && exit.otherwise != next && (exit.taken == next || exit.otherwise <= order_[i])) {
      exit.condition = inverse(exit.condition);
      std::swap(exit.taken, exit.otherwise);
    }
    const auto branch = [&](uint16_t opcode, BlockId target) {
      if (target == kNoBlock) return;
      function_->add_edge(machine::kWaveEdges, order_[i], target);
      if (opcode == op::s_branch && target == next) return;
      function_->block(order_[i]).instrs.push_back(machine::make_instr(opcode, {}, {Operand::block(target)}));
    };
    branch(exit.condition, exit.taken);
    branch(op::s_branch, exit.otherwise);
  }
  function_->reorder_blocks(order_);
}

}  // namespace gcnisel::amdgpu
