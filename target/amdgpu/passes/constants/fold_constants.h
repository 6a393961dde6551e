// The peepholes that move constants from registers into the instructions that use them.
//
// Needs:    SSA form. A constant is a kCopy of an immediate.
// Promises: the constants' own instructions stay, for dead-code removal to take.
// Cost:     one walk each.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isel/machine/function.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

class ConstantFolder {
 public:
  explicit ConstantFolder(const Subtarget& subtarget) : subtarget_(subtarget) {}

  // A copy of a constant becomes a constant in the copy's own bank. A constant addend or
  // factor of a multiply-add without modifiers goes into the form that has a field for it.
  void fold_immediates(machine::Function& function);

  // A literal goes into every use that can encode it, however many there are.
  void fold_literals(machine::Function& function);

  // The parts of that, for a pass that has just made more instructions able to take one.
  void start(const machine::Function& function) { constants_.assign(function.num_words(), std::nullopt); }
  void note(const machine::Instr& instr);
  // Returns the register that the literal has replaced, or None.
  machine::Operand fold_into_vector_instr(machine::Instr& instr) const;

 private:
  std::optional<uint32_t> constant_in(const machine::Operand& operand) const {
    return operand.is_virtual() && operand.words == 1 && operand.modifiers == 0 ? constants_[operand.value]
                                                                                : std::nullopt;
  }
  void fold_into_multiply_add(machine::Instr& instr) const;
  void fold_into_scalar_instr(machine::Instr& instr) const;
  void fold_into_long_encoding(machine::Instr& instr) const;

  const Subtarget& subtarget_;
  std::vector<std::optional<uint32_t>> constants_;  // By word.
};

}  // namespace gcnisel::amdgpu
