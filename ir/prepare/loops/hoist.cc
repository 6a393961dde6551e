#include <algorithm>
#include <bitset>
#include <optional>

#include "ir/prepare/memory/pointer_facts.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

class Hoister {
 public:
  explicit Hoister(Context& context)
      : context_(context), function_(context.function), loops_(context.loops()), summaries_(context.list<Summary>()) {}

  bool run() {
    bool changed = false;
    for (BlockId block : loops_.order()) {
      if (loops_.loop_of(block) == kNoLoop) continue;
      for (ValueId id : function_.instructions(block)) {
        BlockId home = block;
        while (loops_.loop_of(home) != kNoLoop && can_leave(id, home)) home = loops_.preheader(loops_.loop_of(home));
        if (home == block) continue;
        function_.remove(id);
        function_.insert(id, home, function_.terminator(home));
        changed = true;
      }
    }
    return changed;
  }

 private:
  // What a loop does, with all its inner loops.
  struct Summary {
    std::bitset<kAnyFact> written_objects;
    unsigned written_spaces = 0;
    bool synchronizes = false;
    bool may_stop = false;           // In a call, where no edge shows it.
    uint32_t first_exit = kNoBlock;  // The position of the first block with an edge out.
  };

  // A bit for each kind of memory that the pointer may reach.
  unsigned spaces_of(ValueId pointer) const {
    const AddressSpace space = function_.type_of(pointer).address_space();
    return space == AddressSpace::Generic ? ~0u : 1u << static_cast<unsigned>(space);
  }

  // Whether the instruction, if it stood in `block`, could go in front of that block's loop.
  bool can_leave(ValueId id, BlockId block) {
    const Value& value = function_[id];
    const LoopId loop = loops_.loop_of(block);
    const bool is_plain_load = value.op == Op::Load && value.access.is_simple();
    if (!is_plain_load && !is_pure(value)) return false;
    for (ValueId operand : function_.operands(id)) {
      if (loops_.contains(loop, function_[operand].block)) return false;
    }
    if (!is_plain_load) return true;

    // A load may fault, so the first iteration must be sure to reach it.
    if (!objects_) summarize();
    const Summary& summary = summaries_[loop];
    if (summary.may_stop || !loops_.dominates_latch(block) || loops_.position(block) > summary.first_exit) return false;
    const ValueId address = function_.operand(id, 0);
    if (value.access.has(kInvariant) || function_.type_of(address).address_space() == AddressSpace::Constant)
      return true;
    const Fact object = (*objects_)[address];
    const bool may_alias = object == kNoFact || summary.written_objects[object] || summary.written_objects[kNoFact];
    return !summary.synchronizes && !(may_alias && (summary.written_spaces & spaces_of(address)) != 0);
  }

  void summarize() {
    objects_.emplace(find_objects(context_));
    summaries_.resize(loops_.num_loops());
    for (BlockId block : loops_.order()) {
      const LoopId innermost = loops_.loop_of(block);
      if (innermost == kNoLoop) continue;
      for (ValueId id : function_.instructions(block)) note_effect(id, summaries_[innermost]);
      for (BlockId target : function_.successors(block)) {
        for (LoopId loop = innermost; loop != kNoLoop && !loops_.contains(loop, target); loop = loops_.parent(loop)) {
          summaries_[loop].first_exit = std::min(summaries_[loop].first_exit, loops_.position(block));
        }
      }
    }
    for (LoopId loop = loops_.num_loops(); loop-- > 0;) {
      if (loops_.parent(loop) == kNoLoop) continue;
      Summary& outer = summaries_[loops_.parent(loop)];
      outer.written_objects |= summaries_[loop].written_objects;
      outer.written_spaces |= summaries_[loop].written_spaces;
      outer.synchronizes |= summaries_[loop].synchronizes;
      outer.may_stop |= summaries_[loop].may_stop;
    }
  }

  void note_effect(ValueId id, Summary& summary) const {
    const Value& value = function_[id];
    if (value.op == Op::Store && value.access.is_simple()) {
      summary.written_objects.set((*objects_)[function_.operand(id, 0)]);
      summary.written_spaces |= spaces_of(function_.operand(id, 0));
    } else if (!is_terminator(value.op) && has_effects(value)) {
      summary.synchronizes = true;
      summary.may_stop |= value.op == Op::Call
                              ? !context_.module.functions[value.call.callee].signature.attributes.always_returns
                              : value.calls_any(kMayStop);
    }
  }

  Context& context_;
  Function& function_;
  const LoopNest& loops_;
  std::optional<Scratch<Fact>> objects_;  // These two wait for the first load that might move.
  Scratch<Summary> summaries_;
};

}  // namespace

bool hoist_invariants(Context& context) { return Hoister(context).run(); }

}  // namespace gcnisel::ir
