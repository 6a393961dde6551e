#include "ir/verifier.h"

#include <string>
#include <utility>

#include "ir/type_rules.h"

namespace gcnisel::ir {
namespace {

bool is_always_defined(Op op) { return is_constant(op) || op == Op::Argument; }

}  // namespace

absl::Status StructureVerifier::verify(const Module& module, const Function& function) {
  module_ = &module;
  function_ = &function;
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    const ValueId last = function.terminator(block);
    if (last == kNoValue && block == 0) return module.error_at(function.signature, "the entry block is empty");
    if (last == kNoValue) continue;  // A pass has deleted it, or a frontend had no use for it.
    if (!is_terminator(function[last].op)) {
      return module.error_at(function[last], "the block does not end with a terminator, such as 'br' or 'ret'");
    }
    for (BlockId successor : function.successors(block)) {
      if (successor == 0) return module.error_at(function[last], "nothing may branch to the entry block");
      if (function.terminator(successor) == kNoValue) return module.error_at(function[last], "a target block is empty");
    }
  }
  cfg_.compute(function);
  dominators_.compute(cfg_);
  is_defined_.assign(function.num_values(), false);
  edges_left_.assign(function.num_blocks(), 0);
  input_from_.assign(function.num_blocks(), kNoValue);
  for (BlockId block : cfg_.order()) {
    if (absl::Status status = verify_block(block); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status StructureVerifier::verify_block(BlockId block) {
  const Function& function = *function_;
  for (ValueId id : function.instructions(block)) {
    const Value& value = function[id];
    if (is_terminator(value.op) && value.next != kNoValue) {
      return module_->error_at(function[value.next], "an instruction follows its block's terminator");
    }
    if (value.op == Op::Phi) {
      if (absl::Status status = verify_phi(id); !status.ok()) return status;
    } else {
      for (ValueId operand : function.operands(id)) {
        if (is_always_defined(function[operand].op) || (function[operand].block == block && is_defined_[operand]))
          continue;
        if (absl::Status status = verify_use(id, operand, block); !status.ok()) return status;
      }
    }
    is_defined_[id] = true;
  }
  return absl::OkStatus();
}

absl::Status StructureVerifier::verify_use(ValueId user, ValueId value, BlockId where) const {
  const Function& function = *function_;
  const Value& definition = function[value];
  if (is_always_defined(definition.op)) return absl::OkStatus();
  if (definition.block == kNoBlock) return module_->error_at(function[user], "an operand is never defined");
  const bool is_in_time = definition.block != where || function[user].op == Op::Phi;
  if (is_in_time && cfg_.is_reachable(definition.block) && dominators_.dominates(definition.block, where)) {
    return absl::OkStatus();
  }
  std::string message = "an operand is not defined on every path to this use";
  if (const uint32_t line = module_->source.line_of(definition.location)) {
    message += "\nnote: its definition on line " + std::to_string(line) + " does not dominate the use";
  }
  return module_->error_at(function[user], message);
}

absl::Status StructureVerifier::verify_phi(ValueId phi) {
  const Function& function = *function_;
  const Value& value = function[phi];
  if (value.previous != kNoValue && function[value.previous].op != Op::Phi) {
    return module_->error_at(value, "a phi must come before its block's other instructions");
  }
  const auto about = [&](std::string message, BlockId block) {
    if (const uint32_t line = module_->source.line_of(function.block(block).location)) {
      message += "\nnote: that block starts on line " + std::to_string(line);
    }
    return module_->error_at(value, message);
  };

  const std::span<const BlockId> predecessors = cfg_.predecessors(value.block);
  if (predecessors.empty()) return module_->error_at(value, "the entry block cannot have a phi");
  for (BlockId from : predecessors) ++edges_left_[from];
  for (uint32_t i = 0; i < value.num_operands; ++i) {
    const BlockId from = function.extras(phi)[i];
    const ValueId input = function.operand(phi, i);
    if (!cfg_.is_reachable(from)) continue;
    const ValueId earlier = std::exchange(input_from_[from], input);
    if (edges_left_[from] == 0) {
      return about(earlier == kNoValue ? "the phi has an input from a block that is no predecessor"
                                       : "the phi has more inputs than edges from a block",
                   from);
    }
    // Equal vector and struct constants need not be one value.
    if (earlier != kNoValue && earlier != input && function[input].op != Op::Aggregate) {
      return about("the phi has different inputs from the same block", from);
    }
    --edges_left_[from];
    if (absl::Status status = verify_use(phi, input, from); !status.ok()) return status;
  }
  for (BlockId from : predecessors) {
    if (edges_left_[from] != 0) return about("the phi lacks an input from a predecessor", from);
    input_from_[from] = kNoValue;
  }
  return absl::OkStatus();
}

absl::Status verify(const Module& module, const Function& function) {
  if (function.is_declaration()) return absl::OkStatus();
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    for (ValueId id : function.instructions(block)) {
      if (const auto fault = find_type_error(module, function, id)) return module.error_at(function[id], *fault);
    }
  }
  return StructureVerifier().verify(module, function);
}

absl::Status verify(const Module& module) {
  for (const Function& function : module.functions) {
    if (absl::Status status = verify(module, function); !status.ok()) return status;
  }
  return absl::OkStatus();
}

}  // namespace gcnisel::ir
