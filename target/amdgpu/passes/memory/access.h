// A memory instruction as the merging pass sees it.
#pragma once

#include <array>
#include <cstdint>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

struct Access {
  enum class Kind : uint8_t {
    Load,
    Store,
    Fence,    // Only invariant loads may pass it.
    Barrier,  // It changes a physical register that accesses read, so none may pass it.
    Gone,     // Merged into another.
  };

  Kind kind = Kind::Gone;
  Form form = Form::Absent;
  bool can_merge = false;
  uint8_t memory = 0;
  uint8_t object = 0;
  uint8_t align_log2 = 0;
  uint32_t position = 0;  // In the block.
  uint32_t controls = 0;
  int64_t begin = 0;  // The bytes that it may touch, from its address operands.
  int64_t end = 0;
  std::array<machine::Operand, 3> address{};
  machine::Operand value;  // What it loads or stores.

  bool moves_data() const { return kind == Kind::Load || kind == Kind::Store; }
  bool has_base_of(const Access& other) const { return form == other.form && address == other.address; }
  bool is_invariant() const { return (memory & machine::kInvariantMemory) != 0; }
  bool may_alias(const Access& other) const;
};

// Gone if the instruction has no bearing on memory.
Access::Kind kind_of(const machine::Instr& instr);
Access access_of(const machine::Instr& instr, Access::Kind kind, uint32_t position, const Subtarget& subtarget);

// The plain load or store of this many words, or 0 if the GPU has none.
unsigned access_opcode(Form form, Access::Kind kind, unsigned words, const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
