// RV32IM as the generic passes see it: one bank of registers, and a table of instructions.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "isel/machine/target_info.h"

namespace gcnisel::riscv {

inline constexpr machine::Bank kIntegers = 0;

inline constexpr std::array<std::string_view, 32> kRegisterNames = {
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
    "a6",   "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};

constexpr machine::Operand x(unsigned number) { return machine::Operand::physical(kIntegers, number); }

inline constexpr machine::Operand kZero = x(0);
inline constexpr machine::Operand kStackPointer = x(2);
inline constexpr machine::Operand kScratch = x(31);  // Never allocated, so that a large frame can be reached.

// The ILP32 calling convention. Results come back in the first two argument registers.
inline constexpr unsigned kFirstArgument = 10;
inline constexpr unsigned kNumArguments = 8;
inline constexpr unsigned kStackAlignment = 16;

constexpr bool fits_immediate(int64_t value) { return value >= -2048 && value < 2048; }

namespace form {

using machine::InstrInfo;
inline constexpr machine::OperandInfo kRegister{.banks = 1 << kIntegers, .words = 1};
inline constexpr machine::OperandInfo kImmediate{.takes_immediate = true};
inline constexpr machine::OperandInfo kLabel{};

// The numbers of results and of sources, all the operands, and the traits. An access keeps its offset in Instr::offset.
inline constexpr InstrInfo kRegisters{"", 1, 2, {kRegister, kRegister, kRegister}};
inline constexpr InstrInfo kWithImmediate{"", 1, 2, {kRegister, kRegister, kImmediate}};
inline constexpr InstrInfo kLoad{"", 1, 1, {kRegister, kRegister}, machine::kLoads};
inline constexpr InstrInfo kStore{"", 0, 2, {kRegister, kRegister}, machine::kStores};
inline constexpr InstrInfo kCompareAndBranch{"", 0, 3, {kRegister, kRegister, kLabel}, machine::kTerminator};
inline constexpr InstrInfo kAddress{"", 1, 1, {kRegister, kLabel}};
inline constexpr InstrInfo kReturn{"", 0, 0, {}, machine::kTerminator};

}  // namespace form

// The generated selector looks for the opcodes in a namespace of this name.
namespace op {
enum Opcode : uint16_t {
  kLastGeneric = machine::kFirstTargetOpcode - 1,
#define INSTRUCTION(mnemonic, shape) rv_##mnemonic,
#include "examples/riscv/instructions.def"
#undef INSTRUCTION
  kCount,
};
}  // namespace op

inline constexpr std::string_view kOpcodePrefix = "rv_";

inline constexpr auto kInstrs = [] {
  std::array<machine::InstrInfo, op::kCount> rows{};
  for (size_t i = 0; i < machine::kGenericInstrs.size(); ++i) rows[i] = machine::kGenericInstrs[i];
#define INSTRUCTION(mnemonic, shape)     \
  rows[op::rv_##mnemonic] = form::shape; \
  rows[op::rv_##mnemonic].name = "rv_" #mnemonic;
#include "examples/riscv/instructions.def"
#undef INSTRUCTION
  return rows;
}();

inline constexpr machine::BankInfo kBanks[] = {{.prefix = "x"}};
inline constexpr machine::TargetInfo kTarget{.banks = kBanks, .special_registers = {}, .instrs = kInstrs};

}  // namespace gcnisel::riscv
