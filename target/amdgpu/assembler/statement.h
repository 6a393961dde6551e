// A statement of inline assembly as ordinary machine instructions, and the registers that it needs from the allocator.
//
// Each such need is a *slot*. An operand has one, and so has each run of registers that the statement names itself:
//
//   "v_not_b32 v7, $1; v_xor_b32 $0, v7, $2", "=v,v,s,~{v7}"
//
//   slot 0   a vector word, written          output 0             v_not_b32 slot3, slot1
//   slot 1   a vector word, read             input 0              v_xor_b32 slot0, slot3, slot2
//   slot 2   a scalar word, read             input 1
//   slot 3   a vector word, written early, and in v7 unless the compiler has reserved that
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

struct AssemblyStatement {
  // The instructions name a slot's words as virtual registers, from its index times this on.
  static constexpr unsigned kWordsPerSlot = 256;
  static size_t slot_of(const machine::Operand& words) { return words.value / kWordsPerSlot; }
  static unsigned offset_of(const machine::Operand& words) { return words.value % kWordsPerSlot; }

  struct Slot {
    machine::Bank bank = 0;
    uint8_t words = 0;
    bool is_written = false;
    bool is_early = false;
    std::optional<unsigned> wish = {};  // Its first register.
  };

  std::vector<Slot> slots;
  std::vector<machine::Operand> outputs;  // As words of slots.
  std::vector<machine::Operand> inputs;   // Likewise. None for a constant, which has gone into the text.
  std::vector<bool> lies_in_vcc;          // By operand, outputs first: whether it is all of the wave's vcc.
  std::vector<machine::Instr> body;  // A branch names as its block the index of an instruction, or the body's size.
  std::array<uint32_t, 3> clobbered_counts{};  // By bank: one past the last register that it claims to change.

  bool has(Unit unit) const;
};

struct AssemblyInput {
  unsigned words = 0;
  bool is_divergent = false;
  std::optional<int64_t> constant = {};  // Sign-extended. For a vector of equal elements, one of them.
  unsigned constant_bits = 0;
};

absl::StatusOr<AssemblyStatement> assemble_statement(std::string_view text, std::string_view constraints,
                                                     std::span<const unsigned> output_words,
                                                     std::span<const AssemblyInput> inputs, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
