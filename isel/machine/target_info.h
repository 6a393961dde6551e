// A target as the machine passes see it: its register banks and its instruction table.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isel/machine/function.h"
#include "isel/machine/instr_info.h"

namespace gcnisel::machine {

struct BankInfo {
  std::string_view prefix;    // Of its registers' names.
  Edges edges = kWaveEdges;   // Its values live along these.
  uint8_t max_alignment = 1;  // A tuple starts on a multiple of its size rounded up to a power of two, or of this.
};

// A register that is never allocated, and that instructions may use without naming it.
struct SpecialRegister {
  std::string_view name;
  Operand operand;
};

struct TargetInfo {
  std::span<const BankInfo> banks;
  std::span<const SpecialRegister> special_registers;
  std::span<const InstrInfo> instrs;  // By opcode.
  uint8_t flag_registers = 0;         // The special registers that one instruction sets for a next, such as a carry.
  uint8_t ambient_registers = 0;      // Those that change only at the ends of blocks, or by a side effect.

  // Its bit in InstrInfo::implicit_reads, or 0 if it is no special register.
  unsigned special_bit(const Operand& operand) const {
    for (size_t i = 0; i < special_registers.size(); ++i) {
      if (special_registers[i].operand.overlaps(operand)) return 1u << i;
    }
    return 0;
  }
  bool changes_lanes(const Instr& instr) const {
    const unsigned named = instr.num_results != 0 && instr.result().is_physical() ? special_bit(instr.result()) : 0;
    return ((named | info(instr).implicit_writes) & ambient_registers) != 0;
  }
  const InstrInfo& info(const Instr& instr) const { return instrs[instr.opcode]; }
};

}  // namespace gcnisel::machine
