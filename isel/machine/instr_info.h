// What the target-independent passes know about an opcode. A target's instruction table fills these in.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "isel/machine/instr.h"

namespace gcnisel::machine {

struct OperandInfo {
  uint8_t banks = 0;  // One bit for each bank that it may lie in. A result is made in the lowest.
  uint8_t words = 0;  // 0 where the size varies.
  bool takes_immediate = false;
  bool optional = false;
  bool is_lane_mask = false;  // It has `words` in the widest wave, and fewer in a narrower one.

  constexpr bool takes(Bank bank) const { return (banks >> bank & 1) != 0; }
};

enum InstrTrait : uint16_t {
  kLoads = 1 << 0,
  kStores = 1 << 1,
  kHasSideEffects = 1 << 2,      // Never removed, and keeps its order among such instructions and memory accesses.
  kTerminator = 1 << 3,          // A branch or a return. Only terminators follow it in its block.
  kConvergent = 1 << 4,          // Its result depends on other lanes, or on which are active.
  kCommutative = 1 << 5,         // In its first two sources.
  kEarlyClobber = 1 << 6,        // Its results must not overlap its sources.
  kSchedulingBoundary = 1 << 7,  // Not even arithmetic is moved across it.
  kMayUntie = 1 << 8,            // Its tied source may also be a constant, or in registers that the result spares.
};

struct InstrInfo {
  std::string_view name;
  uint8_t num_results = 0;
  uint8_t num_sources = 0;
  std::array<OperandInfo, Instr::kMaxOperands> operands{};
  uint16_t traits = 0;
  int8_t tied_source = -1;      // This source must be in the first result's register.
  int8_t favoured_source = -1;  // There is a shorter encoding when this one is.
  uint8_t implicit_reads = 0;   // One bit for each of TargetInfo::special_registers.
  uint8_t implicit_writes = 0;
  uint16_t issue_cycles = 1;
  uint16_t latency = 0;  // Typical cycles from issue until the result can be used; 0 when the next instruction can.

  constexpr bool has(unsigned any_of) const { return (traits & any_of) != 0; }
  // The source that a load fills a part of, or -1. The load can start before that has arrived.
  constexpr int merged_source() const { return has(kLoads) && !has(kStores) ? tied_source : -1; }
  constexpr const OperandInfo& source(unsigned i) const { return operands[num_results + i]; }
};

// The first rows of every target's table.
inline constexpr std::array<InstrInfo, kFirstTargetOpcode> kGenericInstrs = [] {
  constexpr OperandInfo kRegister{.banks = 0xff};
  constexpr OperandInfo kValue{.banks = 0xff, .takes_immediate = true};
  return std::array<InstrInfo, kFirstTargetOpcode>{{
      {"copy", 1, 1, {kRegister, kValue}},
      {"undefined", 1, 0, {kRegister}},
      {"argument", 1, 1, {kRegister, kRegister}},
      {"result", 1, 1, {kRegister, kValue}, kHasSideEffects},
      {"call", 0, 1, {OperandInfo{.optional = true}}, kHasSideEffects},
      {"take", 0, 1, {kRegister}, kHasSideEffects},
      {"give", 1, 0, {kRegister}, kHasSideEffects},
      {"update", 1, 1, {kRegister, kRegister}, kHasSideEffects, 0},
      {"swap", 2, 0, {kRegister, kRegister}, kHasSideEffects},
      {"spill", 0, 1, {kRegister}, kHasSideEffects},
      {"reload", 1, 0, {kRegister}},
      {"jump", 0, 1, {}, kTerminator},
      {"branch", 0, 3, {kValue}, kTerminator},
  }};
}();

}  // namespace gcnisel::machine
