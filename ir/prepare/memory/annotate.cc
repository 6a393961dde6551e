// Finds the loads that may go through the scalar cache, which sees no vector store. A write counts from its place in
// the layout, or from the start of the outermost loop around it, because the wave runs both sides of a divergent
// branch.
#include <algorithm>
#include <array>

#include "ir/prepare/memory/pointer_facts.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

constexpr uint32_t kNever = ~uint32_t{0};

// When each hazard first arises, counted in instructions.
struct Hazards {
  Hazards() { write.fill(kNever); }

  uint32_t write_to(Fact object) const {
    return object == kNoFact ? any_write : std::min(write[object], write[kNoFact]);
  }

  std::array<uint32_t, kAnyFact> write;
  uint32_t any_write = kNever;
  uint32_t acquire = kNever;
  bool acquires_from_other_kernels = false;
};

void note_hazard(const Function& function, ValueId id, uint32_t time, Hazards& hazards) {
  const Value& value = function[id];
  if (value.is(Intrinsic::GroupBarrier)) hazards.acquire = std::min(hazards.acquire, time);
  if (value.op == Op::Call || value.calls_any(kWritesMemory)) {
    for (uint32_t* first : {&hazards.write[kNoFact], &hazards.any_write}) *first = std::min(*first, time);
  }
  if (value.op == Op::Call ||
      (value.calls_any(kIsAssembly) && value.calls_any(kWritesMemory))) {  // It may synchronize too.
    hazards.acquire = std::min(hazards.acquire, time);
    hazards.acquires_from_other_kernels = true;
  }
  if (!accesses_memory(value.op) && value.op != Op::Fence) return;
  if (acquires(value.access.ordering) || acquires(value.access.failure_ordering)) {
    hazards.acquire = std::min(hazards.acquire, time);
    hazards.acquires_from_other_kernels |= includes(value.access.scope, Scope::Agent);
  }
  if (value.op == Op::Load || value.op == Op::Fence || function.type_of(function.operand(id, 0)).bits() == 32) return;
  hazards.write[value.access.object] = std::min(hazards.write[value.access.object], time);
  hazards.any_write = std::min(hazards.any_write, time);
}

}  // namespace

bool annotate_accesses(Context& context) {
  Function& function = context.function;
  const LoopNest& loops = context.loops();
  const Scratch<Fact> objects = find_objects(context);
  Hazards hazards;
  Scratch<std::pair<ValueId, uint32_t>> loads = context.list<std::pair<ValueId, uint32_t>>();
  uint32_t now = 0, loop_start = 0;
  for (BlockId block : loops.order()) {
    const LoopId loop = loops.loop_of(block);
    if (loops.is_header(block) && loops.parent(loop) == kNoLoop) loop_start = now;
    for (ValueId id : function.instructions(block)) {
      Value& value = function[id];
      ++now;
      if (has_trait(value.op, OpTrait::kPure)) continue;
      if (accesses_memory(value.op)) value.access.object = objects[function.operand(id, 0)];
      if (value.op == Op::Load) loads.emplace_back(id, now);
      note_hazard(function, id, loop == kNoLoop ? now : loop_start, hazards);
    }
  }

  std::array<bool, kAnyFact> is_read_only{};
  for (ValueId id = 0; id < function.num_arguments(); ++id) {
    if (objects[id] > kOtherMemory) is_read_only[objects[id]] = function.signature.parameters[id].read_only;
  }
  for (const auto& [id, time] : loads) {
    Access& access = function[id].access;
    const AddressSpace space = function.type_of(function.operand(id, 0)).address_space();
    if (!access.is_simple() || (space != AddressSpace::Global && space != AddressSpace::Constant)) {
      access.flags &= ~(kNoClobber | kNeverWritten);
      continue;
    }
    bool is_fixed = space == AddressSpace::Constant || access.has(kInvariant);
    if (function.signature.is_kernel && !is_fixed) {
      // Other waves of this kernel write only what this one can, and nothing else may write a noalias object.
      const uint32_t first_write = is_read_only[access.object] ? kNever : hazards.write_to(access.object);
      is_fixed = first_write == kNever && (access.object > kOtherMemory || !hazards.acquires_from_other_kernels);
      if (std::min(first_write, hazards.acquire) > time) access.flags |= kNoClobber;
    }
    if (is_fixed) access.flags |= kNoClobber | kNeverWritten;
  }
  return true;
}

}  // namespace gcnisel::ir
