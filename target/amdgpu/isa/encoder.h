// Turns an instruction into its bytes.
//
// Needs: a GPU that has the instruction, and physical operands that find_encoding_fault (legality.h) accepts.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

struct EncodedInstr {
  uint64_t bits = 0;  // The first word is the low one.
  unsigned words = 1;
};

// `reference` stands for a Block or Symbol source. In a branch it is the distance in words from the next instruction to
// the target. Anywhere else it becomes a literal, the second word, whatever its value.
EncodedInstr encode(const machine::Instr& instr, const Gpu& gpu, int32_t reference = 0);

inline void encode(const machine::Instr& instr, const Gpu& gpu, std::vector<uint32_t>& words, int32_t reference = 0) {
  EncodedInstr encoded = encode(instr, gpu, reference);
  words.push_back(static_cast<uint32_t>(encoded.bits));
  if (encoded.words == 2) words.push_back(static_cast<uint32_t>(encoded.bits >> 32));
}

}  // namespace gcnisel::amdgpu
