// Gives each alloca its place in the frame or on the growing stack, and lets those share that are never live together.
#include <algorithm>
#include <functional>
#include <map>
#include <queue>
#include <ranges>

#include "ir/prepare/edit.h"
#include "ir/prepare/memory/slots.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

// The operands from this one on are values to the instruction, and not only the places that it reads or writes.
size_t first_value_operand(const Value& value) {
  if (value.op == Op::Gep || value.op == Op::AddrSpaceCast || accesses_memory(value.op)) return 1;
  return value.calls_any(kTransfersBlock) ? 2 : 0;
}

// By slot: whether its address may reach an instruction that doesn't name it.
Scratch<uint8_t> find_kept_addresses(Context& context, const Slots& slots) {
  const Function& function = context.function;
  Scratch<uint8_t> is_kept = context.table<uint8_t>(slots.slots.size(), false);
  for (ValueId id = 0; id < function.num_values(); ++id) {
    if (function[id].block == kNoBlock) continue;
    for (ValueId operand : function.operands(id).subspan(first_value_operand(function[id]))) {
      if (slots.pointer(operand).slot != Slots::kNone) is_kept[slots.pointer(operand).slot] = true;
    }
  }
  return is_kept;
}

// Each iteration of a loop gets new memory, and one slot will do only if none can reach that of an earlier one.
void hoist_or_grow(Context& context, std::span<const ValueId> strays) {
  Function& function = context.function;
  const Slots slots(context);
  const Scratch<uint8_t> is_kept = find_kept_addresses(context, slots);
  Inserter at(function);
  for (ValueId id : strays) {
    if (!is_kept[slots.pointer(id).slot] || context.loops().loop_of(function[id].block) == kNoLoop) {
      function.remove(id);
      function.insert(id, 0, function.block(0).first);
      continue;
    }
    const StackSlot slot = function[id].slot;
    at.move_before(id);
    function.replace(id, at.intrinsic(Intrinsic::GrowStack, function.type_of(id),
                                      {function.constant(kI32, slot.size), function.constant(kI32, slot.alignment)}));
    context.contents.wave_operations = true;
  }
  function.resolve_forwards();
}

// Where the stack never grows, there is nothing to give back.
bool drop_idle_stack_marks(Function& function) {
  const auto ids = std::views::iota(ValueId{0}, function.num_values());
  const auto is = [&](ValueId id, Intrinsic which) { return function[id].block != kNoBlock && function[id].is(which); };
  if (std::ranges::any_of(ids, [&](ValueId id) { return is(id, Intrinsic::GrowStack); })) return false;
  for (const ValueId id : ids) {
    if (is(id, Intrinsic::StackRestore)) function.remove(id);
    if (is(id, Intrinsic::StackSave)) function.replace(id, function.constant(function.type_of(id), 0));
  }
  function.resolve_forwards();
  return true;
}

// From a slot's first access to its last, as places in the layout.
struct Life {
  uint32_t first = ~uint32_t{0};
  uint32_t last = 0;
  ValueId alloca = kNoValue;
};

// What one iteration writes the next may read, so all of an outermost loop counts as one place.
Scratch<Life> find_lives(Context& context, const Slots& slots) {
  const Function& function = context.function;
  const LoopNest& loops = context.loops();
  Scratch<Life> lives = context.table<Life>(slots.slots.size());
  uint32_t now = 0;
  for (const BlockId block : loops.order()) {
    const LoopId loop = loops.loop_of(block);
    now += loops.is_header(block) && loops.parent(loop) == kNoLoop;
    for (const ValueId id : function.instructions(block)) {
      now += loop == kNoLoop;
      if (function[id].op == Op::Gep || function[id].op == Op::AddrSpaceCast) continue;
      for (const ValueId operand : function.operands(id)) {
        const uint32_t slot = slots.pointer(operand).slot;
        if (slot != Slots::kNone) lives[slot] = {std::min(lives[slot].first, now), now, slots.slots[slot].alloca};
      }
    }
  }
  const Scratch<uint8_t> is_kept = find_kept_addresses(context, slots);
  for (size_t slot = 0; slot < lives.size(); ++slot) {
    if (is_kept[slot]) lives[slot].alloca = kNoValue;
  }
  std::erase_if(lives, [](const Life& life) { return life.alloca == kNoValue; });
  return lives;
}

}  // namespace

bool hoist_allocas(Context& context) {
  Function& function = context.function;
  Scratch<ValueId> strays = context.list<ValueId>();
  for (ValueId id = 0; context.contents.allocas && id < function.num_values(); ++id) {
    const Value& value = function[id];
    if (value.op == Op::Alloca && value.block != 0 && value.block != kNoBlock) strays.push_back(id);
  }
  if (!strays.empty()) hoist_or_grow(context, strays);
  return (context.contents.stack_marks && drop_idle_stack_marks(function)) || !strays.empty();
}

// In the order of their first accesses, each takes the smallest free slot that is large enough, or else enlarges the
// largest.
bool share_allocas(Context& context) {
  Function& function = context.function;
  const auto is_alloca = [&](ValueId id) { return function[id].op == Op::Alloca; };
  unsigned count = 0;
  for (const ValueId id : function.instructions(0)) count += is_alloca(id);
  if (count < 2) return false;

  Scratch<Life> lives = find_lives(context, Slots(context));
  std::ranges::stable_sort(lives, {}, &Life::first);
  using Tenancy = std::pair<uint32_t, ValueId>;  // When it ends, and the slot.
  std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>> occupied;
  std::multimap<uint32_t, ValueId> vacant;  // By size.
  bool changed = false;
  for (const Life& life : lives) {
    for (; !occupied.empty() && occupied.top().first < life.first; occupied.pop()) {
      vacant.emplace(function[occupied.top().second].slot.size, occupied.top().second);
    }
    ValueId host = life.alloca;
    if (!vacant.empty()) {
      const StackSlot own = function[life.alloca].slot;
      const auto fitting = vacant.lower_bound(own.size);
      host = vacant.extract(fitting != vacant.end() ? fitting : std::prev(fitting)).mapped();
      StackSlot& shared = function[host].slot;
      shared = {std::max(shared.size, own.size), std::max(shared.alignment, own.alignment)};
      function.remove(host);
      function.insert(host, 0, function.block(0).first);
      function.replace(life.alloca, host);
      changed = true;
    }
    occupied.emplace(life.last, host);
  }
  function.resolve_forwards();
  return changed;
}

}  // namespace gcnisel::ir
