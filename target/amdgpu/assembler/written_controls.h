// What follows an instruction's operands, such as `offset:16`, `clamp` or `row_shr:1`.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "target/amdgpu/assembler/scanner.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

class WrittenControls {
 public:
  // Returns false, with nothing read, if the next word is none.
  bool accept(Scanner& text, const Gpu& gpu);

  std::optional<EncodingChoice> encoding() const;  // If they call for one.

  // For an instruction that has its encoding and its operands. Returns what doesn't suit it, if anything.
  std::string_view apply(machine::Instr& instr) const;

 private:
  // The instructions that a control suits.
  enum Family : uint16_t {
    kOfValu = 1 << 0,
    kOfPacked = 1 << 1,
    kOfSdwa = 1 << 2,
    kOfDpp = 1 << 3,
    kOfMatrix = 1 << 4,
    kOfOneAddress = 1 << 5,
    kOfTwoAddresses = 1 << 6,
    kOfCache = 1 << 7,
    kOfBuffer = 1 << 8,
    kOfBothHalves = 1 << 9,
    kOfCrossLane = 1 << 10,
    kOfTruthTable = 1 << 11,
    kOfGds = 1 << 12,
  };
  static unsigned families_of(const machine::Instr& instr);
  bool has(Family family) const { return (families_ & family) != 0; }

  // Each gives the family of what it has read, or 0.
  unsigned accept_memory_control(Scanner& text);
  unsigned accept_cache_control(Scanner& text, const Gpu& gpu);
  unsigned accept_valu_control(Scanner& text);
  unsigned accept_sdwa_control(Scanner& text);
  unsigned accept_dpp_control(Scanner& text);
  std::optional<uint16_t> accept_dpp_pattern(Scanner& text);

  void apply_modifier_lists(machine::Instr& instr) const;
  uint32_t matrix_controls() const;
  uint32_t op_sel_controls(unsigned opcode) const;
  std::string_view apply_memory_controls(machine::Instr& instr) const;

  unsigned families_ = 0;
  uint32_t bits_ = 0;  // Control
  int32_t offset_ = 0;
  unsigned address_words_ = 0;  // Of a buffer access.
  bool is_to_lds_ = false;
  // A bit for each source.
  unsigned op_sel_ = 0, neg_lo_ = 0, neg_hi_ = 0;
  std::optional<unsigned> op_sel_hi_;
  Sdwa sdwa_{.unused = UnusedBits::Preserve};
  Dpp dpp_;
  std::optional<uint16_t> pattern_;
  std::optional<uint32_t> dpp8_lanes_;
  std::optional<unsigned> byte_;  // Of a conversion's 8-bit source or result.
  uint32_t truth_table_ = 0;
  MatrixControls matrix_;
};

}  // namespace gcnisel::amdgpu
