#include "ir/prepare/edit.h"

#include <algorithm>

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

std::vector<uint8_t> find_used_values(const Function& function) {
  std::vector<uint8_t> is_used(function.num_values());
  for (ValueId id = 0; id < function.num_values(); ++id) {
    if (function[id].block == kNoBlock) continue;
    for (ValueId operand : function.operands(id)) is_used[operand] = true;
  }
  return is_used;
}

ValueId apply_atomic(Inserter& at, AtomicOp op, ValueId old, ValueId value) {
  const auto call = [&](Intrinsic intrinsic) {
    return at.intrinsic(intrinsic, at.function().type_of(old), {old, value});
  };
  switch (op) {
    case AtomicOp::Xchg: return value;
    case AtomicOp::Add: return at.binary(Op::Add, old, value);
    case AtomicOp::Sub: return at.binary(Op::Sub, old, value);
    case AtomicOp::And: return at.binary(Op::And, old, value);
    case AtomicOp::Nand: return at.with_constant(Op::Xor, at.binary(Op::And, old, value), ~Uint128{0});
    case AtomicOp::Or: return at.binary(Op::Or, old, value);
    case AtomicOp::Xor: return at.binary(Op::Xor, old, value);
    case AtomicOp::Max: return call(Intrinsic::SMax);
    case AtomicOp::Min: return call(Intrinsic::SMin);
    case AtomicOp::UMax: return call(Intrinsic::UMax);
    case AtomicOp::UMin: return call(Intrinsic::UMin);
    case AtomicOp::UIncWrap: {
      const ValueId wraps = at.compare(Predicate::Uge, old, value);
      return at.select(wraps, at.constant_like(old, 0), at.with_constant(Op::Add, old, 1));
    }
    case AtomicOp::UDecWrap: {
      // Zero wraps round to the largest value, so one comparison covers it and all above the limit.
      const ValueId less = at.with_constant(Op::Sub, old, 1);
      return at.intrinsic(Intrinsic::UMin, at.function().type_of(old), {less, value});
    }
    case AtomicOp::USubCond: {
      const ValueId fits = at.compare(Predicate::Uge, old, value);
      return at.select(fits, at.binary(Op::Sub, old, value), old);
    }
    case AtomicOp::USubSat: return call(Intrinsic::USubSat);
    case AtomicOp::FAdd: return at.binary(Op::FAdd, old, value);
    case AtomicOp::FSub: return at.binary(Op::FSub, old, value);
    case AtomicOp::FMax: return call(Intrinsic::MaxNum);
    case AtomicOp::FMin: return call(Intrinsic::MinNum);
    case AtomicOp::FMaximum: return call(Intrinsic::Maximum);
    case AtomicOp::FMinimum: return call(Intrinsic::Minimum);
  }
  return kNoValue;
}

}  // namespace gcnisel::ir
