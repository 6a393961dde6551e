#include "ir/prepare/memory/pointer_facts.h"

#include <utility>

namespace gcnisel::ir {
namespace {

// Real code needs one walk for each level of loops. Past this many, phis give up.
constexpr int kMaxWalks = 8;

Fact meet_of_sources(const Function& function, ValueId id, std::span<const Fact> facts) {
  std::span<const ValueId> sources = function.operands(id);
  if (function[id].op != Op::Phi) sources = function[id].op == Op::Select ? sources.subspan(1) : sources.first(1);
  Fact fact = facts[id];
  for (ValueId source : sources) {
    if (facts[source] != kAnyFact) fact = fact == kAnyFact || fact == facts[source] ? facts[source] : kNoFact;
  }
  return fact;
}

}  // namespace

void propagate_facts(const Function& function, std::span<const ValueId> derived, std::span<Fact> facts) {
  for (int walk = 0, changes = 1; changes != 0; ++walk) {
    changes = 0;
    bool has_phis = false, has_open = false;
    for (ValueId id : derived) {
      const bool is_phi = function[id].op == Op::Phi;
      const Fact fact = is_phi && walk >= kMaxWalks ? kNoFact : meet_of_sources(function, id, facts);
      changes += std::exchange(facts[id], fact) != fact;
      has_phis |= is_phi;
      has_open |= fact == kAnyFact;
    }
    if (!has_phis && !has_open) return;
    if (changes != 0 || !has_open) continue;
    for (ValueId id : derived) {
      if (facts[id] == kAnyFact) facts[id] = kNoFact;
    }
    changes = 1;
  }
}

Scratch<Fact> find_objects(Context& context) {
  const Function& function = context.function;
  const bool is_kernel = function.signature.is_kernel;
  Scratch<Fact> objects = context.table<Fact>(function.num_values(), kNoFact);
  Fact last_object = kOtherMemory;
  const auto new_object = [&] { return last_object + 1 == kAnyFact ? kNoFact : ++last_object; };
  for (ValueId id = 0; id < function.num_arguments(); ++id) {
    if (!function.type_of(id).is_pointer()) continue;
    objects[id] = function.signature.parameters[id].no_alias ? new_object() : kOtherMemory;
  }

  Scratch<ValueId> derived = context.list<ValueId>();
  const auto note_constant = [&](ValueId id) {
    if (function[id].op != Op::GlobalAddress || objects[id] != kNoFact) return;
    // All dynamic group memory starts at one address, and a caller can pass any variable.
    const Global& global = context.module.globals[function[id].global];
    const bool is_apart =
        is_kernel && global.space == AddressSpace::Local && global.size != 0 && !global.is_declaration;
    objects[id] = is_apart ? new_object() : kOtherMemory;
  };
  for (BlockId block : context.cfg().order()) {
    for (ValueId id : function.instructions(block)) {
      const Value& value = function[id];
      if (accesses_memory(value.op)) note_constant(function.operand(id, 0));
      if (!value.type.is_pointer()) continue;
      if (value.op == Op::Gep || value.op == Op::AddrSpaceCast || value.op == Op::Phi || value.op == Op::Select ||
          value.is(Intrinsic::PtrMask)) {
        for (ValueId operand : function.operands(id)) note_constant(operand);
        derived.push_back(id);
        objects[id] = kAnyFact;
      } else if (value.op == Op::Alloca) {
        objects[id] = new_object();
      } else if (value.op == Op::Load && is_kernel &&
                 function.type_of(function.operand(id, 0)).address_space() == AddressSpace::Constant) {
        objects[id] = value.type.bits() == 64 ? kOtherMemory : kNoFact;  // It was there before the kernel began.
      }
    }
  }
  propagate_facts(function, derived, objects);
  return objects;
}

}  // namespace gcnisel::ir
