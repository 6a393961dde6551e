// For passes that replace an instruction by several, and perhaps by branches and loops.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "ir/builder/inserter.h"
#include "ir/prepare/context.h"
#include "ir/prepare/edit.h"

namespace gcnisel::ir {

// Replaces each instruction for which wants(id) holds, those in the blocks that this adds too, by what
// expand(inserter, id) makes. That may add blocks, leaves the inserter where the rest of the old block belongs, and
// returns the result or kNoValue.
template <typename Wants, typename Expand>
bool expand_instructions(Context& context, Wants wants, Expand expand) {
  Function& function = context.function;
  const BlockId old_num_blocks = function.num_blocks();
  EdgeMoves moves(context);
  Scratch<ValueId> rest = context.list<ValueId>();
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    ValueId first = function.block(block).first;
    while (first != kNoValue && !wants(first)) first = function[first].next;
    if (first == kNoValue) continue;

    rest.clear();
    for (ValueId id : Function::InstructionRange(function, first)) {
      rest.push_back(id);
      function.remove(id);
    }
    Inserter at(function);
    at.move_to(block);
    for (ValueId id : rest) {
      if (!wants(id)) {
        at.place(id);
        continue;
      }
      at.set_location(function[id].location);
      if (const ValueId result = expand(at, id); result != kNoValue) function.replace(id, result);
    }
    if (at.block() == block) continue;
    function.block(at.block()).unroll_count = std::exchange(function.block(block).unroll_count, 0);
    for (BlockId target : function.successors(at.block())) moves.add(target, block, at.block());
  }
  moves.apply();
  function.resolve_forwards();
  if (function.num_blocks() != old_num_blocks) context.edges_changed();
  return !rest.empty();
}

// What expand(first operand, last operand) makes of each lane of an instruction.
template <typename Expand>
ValueId lane_by_lane(Inserter& at, ValueId id, Expand expand) {
  const Type type = at.function().type_of(id);
  const ValueId first = at.function().operands(id).front();
  const ValueId last = at.function().operands(id).back();
  if (!type.is_vector()) return expand(first, last);
  ValueId result = at.function().poison(type);
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    const ValueId first_lane = at.extract_lane(first, lane);
    const ValueId last_lane = last == first ? first_lane : at.extract_lane(last, lane);
    result = at.insert_lane(result, expand(first_lane, last_lane), lane);
  }
  return result;
}

// By value: whether an instruction has it as an operand.
std::vector<uint8_t> find_used_values(const Function& function);

// What an atomicrmw stores in place of `old`.
ValueId apply_atomic(Inserter& at, AtomicOp op, ValueId old, ValueId value);

// Builds `condition ? first() : second()` with branches, and moves the inserter behind it. Each side may add blocks.
// Gives kNoValue unless both sides give a value.
template <typename First, typename Second>
ValueId if_else(Inserter& at, ValueId condition, First first, Second second) {
  BlockId sides[] = {at.add_block(), at.add_block()};
  const BlockId done = at.add_block();
  at.branch(condition, sides[0], sides[1]);
  ValueId values[2];
  for (const int side : {0, 1}) {
    at.move_to(sides[side]);
    values[side] = side == 0 ? first() : second();
    sides[side] = at.block();
    at.branch(done);
  }
  at.move_to(done);
  if (values[0] == kNoValue || values[1] == kNoValue) return kNoValue;
  return at.phi(done, at.function().type_of(values[0]), values, sides);
}

template <typename Work>
ValueId only_if(Inserter& at, ValueId condition, ValueId otherwise, Work work) {
  return if_else(at, condition, work, [&] { return otherwise; });
}

// Builds a loop that tests at its bottom. The constructor moves the inserter into it, and repeat_while() behind it.
class BottomTestedLoop {
 public:
  explicit BottomTestedLoop(Inserter& at) : at_(at), preheader_(at.block()), header_(at.add_block()) {
    at.branch(header_);
    at.move_to(header_);
  }

  ValueId variable(ValueId initial) {
    return at_.phi(header_, at_.function().type_of(initial), Inserter::Operands{initial},
                   Inserter::Operands{preheader_});
  }
  void set_next(ValueId variable, ValueId next) {
    at_.function().add_phi_inputs(variable, Inserter::Operands{next}, Inserter::Operands{at_.block()});
  }
  void repeat_while(ValueId condition) {
    const BlockId exit = at_.add_block();
    at_.branch(condition, header_, exit);
    at_.move_to(exit);
  }

 private:
  Inserter& at_;
  BlockId preheader_;
  BlockId header_;
};

}  // namespace gcnisel::ir
