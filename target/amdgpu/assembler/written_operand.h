// An operand as it is written, before the instruction says what a number means.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <variant>

#include "isel/machine/instr.h"
#include "target/amdgpu/assembler/scanner.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

struct WrittenOperand {
  std::variant<machine::Operand, int64_t, double> value;  // `off` is an Operand of no kind.
  uint8_t modifiers = 0;
};

// Such as v3, s[4:5] or vcc_lo. Nothing, with nothing read, if no register follows.
std::optional<machine::Operand> accept_register(Scanner& text);

// `$N` stands for placeholders[N]. Fields such as hwreg(...) and vmcnt(0) become their numbers.
WrittenOperand read_operand(Scanner& text, const Gpu& gpu, std::span<const machine::Operand> placeholders);

// The pattern of ds_swizzle_b32, after "swizzle(".
uint16_t read_swizzle(Scanner& text);

// The immediate that a number is in an operand of this type; nothing if it doesn't fit.
std::optional<machine::Operand> immediate_of(int64_t number, OperandType type);
std::optional<machine::Operand> immediate_of(double number, OperandType type);

}  // namespace gcnisel::amdgpu
