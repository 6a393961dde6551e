// Turns an instruction into its bytes.
//
// Needs: a GPU that has the instruction, and physical operands that find_encoding_fault (legality.h) accepts.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

struct EncodedInstr {
  static constexpr unsigned kMaxWords = 4;

  std::array<uint32_t, kMaxWords> words{};
  unsigned size = 0;

  void append(uint32_t word) { words[size++] = word; }
  std::span<const uint32_t> span() const { return {words.data(), size}; }
};

// `reference` stands for a Block or Symbol source. In a branch it is the distance in words from the next instruction to
// the target. Anywhere else it becomes a literal, the last word, whatever its value.
EncodedInstr encode(const machine::Instr& instr, const Gpu& gpu, int32_t reference = 0);

}  // namespace gcnisel::amdgpu
