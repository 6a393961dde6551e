#include "ir/prepare/edit.h"

#include <algorithm>
#include <utility>

namespace gcnisel::ir {

void EdgeMoves::add(BlockId target, BlockId from, BlockId to) {
  const ValueId first = context_.function.block(target).first;
  if (first != kNoValue && context_.function[first].op == Op::Phi) moves_.push_back({target, from, to});
}

void EdgeMoves::apply() {
  Function& function = context_.function;
  std::sort(moves_.begin(), moves_.end());
  Scratch<ValueId> inputs = context_.list<ValueId>();
  Scratch<BlockId> blocks = context_.list<BlockId>();
  for (auto begin = moves_.begin(), end = begin; begin != moves_.end(); begin = end) {
    end = std::find_if(begin, moves_.end(), [&](const Move& move) { return move.target != begin->target; });
    for_each_phi(function, begin->target, [&](ValueId phi) {
      inputs.clear();
      blocks.clear();
      for (uint32_t i = 0; i < function[phi].num_operands; ++i) {
        const BlockId from = function.extras(phi)[i];
        auto move = std::partition_point(begin, end, [&](const Move& other) { return other.from < from; });
        if (move == end || move->from != from) {
          blocks.push_back(from);
        } else if (std::exchange(move->last_phi, phi) != phi) {
          for (; move != end && move->from == from; ++move) blocks.push_back(move->to);
        }
        inputs.resize(blocks.size(), function.operand(phi, i));
      }
      function.set_operands(phi, inputs, blocks);
    });
  }
  moves_.clear();
}

void retarget(Function& function, BlockId from, BlockId old_target, BlockId new_target) {
  const std::span<BlockId> targets = function.extras(function.terminator(from));
  std::replace(targets.begin(), targets.end(), old_target, new_target);
}

void branch_instead(Function& function, BlockId block, BlockId target) {
  const ValueId terminator = function.terminator(block);
  function[terminator].op = Op::Br;
  function.set_operands(terminator, {}, Inserter::Operands{target});
}

}  // namespace gcnisel::ir
