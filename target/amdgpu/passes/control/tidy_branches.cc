#include "target/amdgpu/passes/control/tidy_branches.h"

#include <algorithm>
#include <array>
#include <utility>

#include "target/amdgpu/abi/calling_convention.h"

namespace gcnisel::amdgpu {

using machine::Block;
using machine::BlockId;
using machine::Instr;
using machine::kNoBlock;
using machine::Operand;

namespace {

constexpr unsigned kMaxUnskippedCycles = 24;
constexpr uint32_t kStays = ~uint32_t{0};

// Scalar instructions run whatever exec is, so only arithmetic and plain stores to LDS are harmless without lanes.
// Where a result outlives the skipped code, Block::needs_lanes says so.
bool is_harmless_without_lanes(const Instr& instr) {
  const Unit unit = row(instr.opcode).unit;
  const bool is_lds_store = unit == Unit::Ds && instr.memory == machine::kLocalMemory && instr.num_results == 0;
  return (unit == Unit::Valu || unit == Unit::Salu || is_lds_store) &&
         !info(instr.opcode).has(machine::kConvergent | machine::kHasSideEffects);
}

// A bit for each scalar register. The null register holds nothing, so scc has its bit.
constexpr unsigned __int128 bits_of(const Operand& operand) {
  if (!operand.is_register(kScalar) || operand.value == kNull.value) return 0;
  if (operand.value >= 128) return static_cast<unsigned __int128>(operand == kScc) << kNull.value;
  return static_cast<unsigned __int128>((uint64_t{1} << operand.words) - 1) << operand.value;
}

// By InstrInfo's bits for the special registers.
constexpr auto kSpecialBits = [] {
  std::array<unsigned __int128, size_t{2} * kModeBit> table{};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    for (const auto& [bit, named] : {std::pair{kSccBit, kScc}, {kVccBit, kVcc}, {kM0Bit, kM0}, {kExecBit, kExec}}) {
      if ((bits & bit) != 0) table[bits] |= bits_of(named);
    }
  }
  return table;
}();

constexpr auto kReadByCaller = bits_of(kExec) | bits_of(convention::kStackPointer) | bits_of(convention::kFrameSize);
constexpr auto kReadByCallee = kReadByCaller | bits_of(sgpr(0, convention::kReturnAddress.value));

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
    measure(id);
  }
}

void BranchTidier::measure(BlockId id) {
  constexpr unsigned kTooMany = kMaxUnskippedCycles + 1;
  const Block& block = function_->block(id);
  unsigned cycles = block.needs_lanes ? kTooMany : 0;
  for (auto instr = block.instrs.begin(); instr != block.instrs.end() && cycles < kTooMany; ++instr) {
    cycles += is_harmless_without_lanes(*instr) ? std::max<unsigned>(4, info(instr->opcode).issue_cycles) : kTooMany;
  }
  exits_[id].idle_cycles = static_cast<uint8_t>(std::min(cycles, kTooMany));
  exits_[id].may_go = cycles == 0 && block.loop != id;
}

void BranchTidier::bypass_empty_blocks() {
  for (BlockId id = function_->num_blocks(); id-- > 0;) {
    Exit& exit = exits_[id];
    for (BlockId* target : {&exit.taken, &exit.otherwise}) {
      if (*target != kNoBlock && *target > id) *target = exits_[*target].forward;
    }
    if (exit.taken == exit.otherwise) {
      exit.condition = 0;
      exit.taken = kNoBlock;
    }
    exit.forward = exit.may_go && exit.condition == 0 ? exit.otherwise : id;
    exit.is_reachable = id == 0;
  }
  for (const Exit& exit : exits_) {
    for (const BlockId target : {exit.taken, exit.otherwise}) {
      if (exit.is_reachable && target != kNoBlock) exits_[target].is_reachable = true;
    }
  }
}

void BranchTidier::drop_short_skips() {
  for (BlockId id = function_->num_blocks(); id-- > 0;) {
    Exit& exit = exits_[id];
    if (exit.condition != op::s_cbranch_execz) continue;
    unsigned cycles = 0;
    BlockId at = exit.otherwise;
    for (BlockId before = id;
         before < at && at < exit.taken && exits_[at].condition == 0 && cycles <= kMaxUnskippedCycles;
         before = std::exchange(at, exits_[at].otherwise)) {
      cycles += exits_[at].idle_cycles;
    }
    if (at != exit.taken || cycles > kMaxUnskippedCycles) continue;
    exit.condition = 0;
    exit.taken = kNoBlock;
  }
}

void BranchTidier::find_steps(BlockId id) {
  const std::vector<Instr>& instrs = function_->block(id).instrs;
  flows_[id].first_step = static_cast<uint32_t>(steps_.size());
  Step run{0, exits_[id].condition != 0 ? kSpecialBits[info(exits_[id].condition).implicit_reads] : 0, kStays};
  for (auto index = static_cast<uint32_t>(instrs.size()); index-- > 0;) {
    const Instr& instr = instrs[index];
    const machine::InstrInfo& facts = info(instr.opcode);
    Registers written = kSpecialBits[facts.implicit_writes];
    for (const Operand& result : instr.results()) written |= bits_of(result);
    Registers read = kSpecialBits[facts.implicit_reads];
    for (const Operand& source : instr.sources()) read |= bits_of(source);
    if (instr.opcode == op::s_setpc_b64) read |= kReadByCaller;
    if (instr.opcode == op::s_swappc_b64) read |= kReadByCallee;
    if (instr.opcode == op::p_assembly) read = ~Registers{0};
    if (row(instr.opcode).unit == Unit::Salu && !facts.has(machine::kHasSideEffects) &&
        !instr.result().is_register(kVector) && !instr.result().overlaps(kFlatScratch) &&
        !instr.result().overlaps(kM0)) {
      if ((run.written | run.read) != 0) steps_.push_back(std::exchange(run, {0, 0, kStays}));
      steps_.push_back({written, read, index});
    } else {
      run = {run.written | written, (run.read & ~written) | read, kStays};
    }
  }
  steps_.push_back(run);
  flows_[id].end_step = static_cast<uint32_t>(steps_.size());
}

// Returns what is live at the block's start. A dead instruction keeps nothing alive, so dead cycles go too.
BranchTidier::Registers BranchTidier::walk_back(BlockId id) {
  Registers live = 0;
  for (const BlockId target : {exits_[id].taken, exits_[id].otherwise}) {
    if (target != kNoBlock) live |= flows_[target].live_in;
  }
  dead_.clear();
  for (uint32_t i = flows_[id].first_step; i < flows_[id].end_step; ++i) {
    const Step& step = steps_[i];
    if (step.removable != kStays && (step.written & live) == 0) {
      dead_.push_back(step.removable);
    } else {
      live = (live & ~step.written) | step.read;
    }
  }
  return live;
}

void BranchTidier::remove_dead_masks() {
  flows_.assign(function_->num_blocks(), {});
  BlockId first = function_->num_blocks();  // Of the blocks whose steps are known.
  for (const BlockId id : function_->backward()) {
    if (id < first) {
      first = function_->outermost_loop(id);
      steps_.clear();
      for (const BlockId inner : function_->forward(first, id + 1)) {
        if (exits_[inner].is_reachable) find_steps(inner);
      }
      if (function_->block(id).loop != kNoBlock) settle_loop(first);
    }
    if (!exits_[id].is_reachable) continue;
    flows_[id].live_in = walk_back(id);
    if (dead_.empty()) continue;
    function_->block(id).erase_instrs(dead_);
    measure(id);
  }
}

void BranchTidier::settle_loop(BlockId header) {
  for (bool changed = true; changed;) {
    changed = false;
    for (BlockId id = function_->block(header).loop_end; id-- > header;) {
      if (!exits_[id].is_reachable) continue;
      const Registers live = walk_back(id);
      changed |= std::exchange(flows_[id].live_in, live) != live && function_->block(id).loop == id;
    }
  }
}

void BranchTidier::lay_out() {
  order_.clear();
  for (BlockId id = 0; id < function_->num_blocks(); ++id) {
    for (const machine::Edges edges : {machine::kLaneEdges, machine::kWaveEdges}) {
      function_->block(id).predecessors[edges].clear();
      function_->block(id).successors[edges].clear();
    }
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
