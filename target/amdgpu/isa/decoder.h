// Turns bytes back into instructions.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

struct DecodedInstr {
  machine::Instr instr;  // A branch's Block source holds its distance in words from the next instruction.
  std::array<uint64_t, machine::Instr::kMaxOperands>
      constants{};  // By operand: an Operand can't hold every 64-bit one.
  unsigned words = 1;
  bool is_first_of_pair = false;
};

class Decoder {
 public:
  explicit Decoder(const Subtarget& gpu);

  // Nothing if the words start with an instruction that the table lacks, or with operands or controls that its row
  // doesn't take.
  std::optional<DecodedInstr> decode(std::span<const uint32_t> words) const;

  // The instruction that issues together with the first of a pair. Both have all the words.
  std::optional<DecodedInstr> decode_second(std::span<const uint32_t> words) const;

 private:
  class Reader;

  Subtarget gpu_;
  std::vector<uint16_t> opcodes_;  // By form and code; 0 where there is none.
};

}  // namespace gcnisel::amdgpu
