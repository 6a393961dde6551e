#include "tests/ir/promises.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/analysis/dominators.h"
#include "ir/verifier.h"

namespace gcnisel::ir {
namespace {

const char* check_block(const PreparedFunction& prepared, const Dominators& dominators, BlockId block) {
  const auto& [function, cfg, layout, uniformity] = prepared;
  const Layout::BlockInfo& info = layout.blocks[block];
  const Op last = function[function.terminator(block)].op;
  if (!cfg.is_reachable(block)) return "is unreachable";
  if (block + 1 == function.num_blocks() ? last != Op::Ret : last != Op::Br && last != Op::CondBr)
    return "ends wrongly";
  if (last == Op::CondBr && is_constant(function[function.operand(function.terminator(block), 0)].op))
    return "has a constant condition";
  if (info.idom != dominators.idom(block)) return "has the wrong idom";
  for (BlockId target : cfg.successors(block)) {
    if (last == Op::CondBr && cfg.predecessors(target).size() != 1) return "has a critical edge";
    if (target <= block && (!layout.is_header(target) || layout.loops[layout.blocks[target].loop].end != block + 1)) {
      return "has a backward edge, but is no latch";
    }
    const LoopId entered = layout.blocks[target].loop;
    if (entered != kNoLoop && !layout.loops[entered].contains(block) && !layout.is_header(target))
      return "jumps into a loop";
  }
  if (layout.is_header(block) && cfg.predecessors(block).size() != 2) return "is a header without two predecessors";
  const BlockId end = info.loop == kNoLoop ? function.num_blocks() : layout.loops[info.loop].end;
  for (BlockId other = 0; other < end; ++other) {
    if (layout.is_usable(block, other) != dominators.dominates(block, other)) return "has the wrong region";
  }
  return info.region_end <= end ? nullptr : "has a region that leaves its loop";
}

const char* check_instruction(const PreparedFunction& prepared, ValueId id, bool is_used) {
  const auto& [function, cfg, layout, uniformity] = prepared;
  const Value& value = function[id];
  if (!is_used && !has_effects(value)) return "is dead";
  if (value.calls_any(kTransfersBlock | kIsMasked)) return "is a call";
  if (value.op == Op::Alloca && value.block != 0) return "is an alloca outside the entry";
  if (is_division(value.op) && value.type.element_bits() > 64) return "is a wide division";
  if (value.op == Op::Phi) {
    const std::span<const BlockId> sources = cfg.predecessors(value.block);
    if (!std::equal(sources.begin(), sources.end(), function.extras(id).begin())) return "has its inputs out of order";
    const BlockId home = function[function.operand(id, 0)].block;
    const LoopId loop = home == kNoBlock ? kNoLoop : layout.blocks[home].loop;
    if (sources.size() == 1 && (loop == kNoLoop || layout.loops[loop].contains(value.block)))
      return "is a needless phi";
  }
  for (uint32_t i = 0; i < value.num_operands; ++i) {
    const BlockId home = function[function.operand(id, i)].block;
    if (home != kNoBlock && !layout.is_usable(home, value.op == Op::Phi ? function.extras(id)[i] : value.block)) {
      return "uses a value from outside its region";
    }
  }
  return nullptr;
}

}  // namespace

std::string find_broken_promise(const Module& module, const PreparedFunction& prepared) {
  const Function& function = prepared.function;
  if (const absl::Status status = verify(module, function); !status.ok()) return status.ToString();
  Dominators dominators;
  dominators.compute(prepared.cfg);
  std::vector<bool> is_used(function.num_values());
  for (ValueId id = 0; id < function.num_values(); ++id) {
    for (ValueId operand : function.operands(id)) is_used[operand] = true;
  }
  ValueId expected = function.num_arguments();
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    if (const char* fault = check_block(prepared, dominators, block)) return absl::StrCat("block ", block, " ", fault);
    for (ValueId id : function.instructions(block)) {
      const char* fault = id != expected++ ? "is out of order" : check_instruction(prepared, id, is_used[id]);
      if (fault != nullptr) return absl::StrCat("value ", id, " in block ", block, " ", fault);
    }
  }
  return "";
}

absl::Status VerifyEach::after_pass(std::string_view name, const Function& function) {
  const absl::Status status = verify(module_, function.resolved());
  return status.ok() ? status : absl::InternalError(absl::StrCat("after ", std::string(name), ": ", status.message()));
}

NativeAtomics common_atomics() {
  NativeAtomics atomics;
  for (AtomicOp op : {AtomicOp::Xchg, AtomicOp::Add, AtomicOp::Sub, AtomicOp::And, AtomicOp::Or, AtomicOp::Xor,
                      AtomicOp::Max, AtomicOp::Min, AtomicOp::UMax, AtomicOp::UMin}) {
    for (AddressSpace space : {AddressSpace::Generic, AddressSpace::Global, AddressSpace::Local}) {
      for (Type type : {kI32, kI64}) atomics.allow(op, type, space, {});
    }
  }
  return atomics;
}

}  // namespace gcnisel::ir
