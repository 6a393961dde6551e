// What code generation learns about a function, and the descriptor and the metadata must state.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "target/amdgpu/abi/frame.h"
#include "target/amdgpu/assembler/statement.h"

namespace gcnisel::amdgpu {

// The values that a kernel asks to find in registers at entry, in the order in which they are packed from s0.
struct KernelInputs {
  bool scratch_descriptor = false;
  bool dispatch_pointer = false;
  bool queue_pointer = false;
  bool argument_pointer = false;
  bool dispatch_id = false;
  bool flat_scratch_init = false;
  uint8_t preloaded_words = 0;  // Of the arguments, from the first on.
  std::array<bool, 3> group_id = {true, false, false};
  bool scratch = false;  // Also brings the wave's offset, where the hardware doesn't set scratch up itself.
  uint8_t item_id_dimensions = 1;
};

struct FunctionInfo {
  KernelInputs inputs;
  Frame frame;
  bool has_calls = false;
  bool uses_dynamic_stack = false;          // The runtime adds room beyond scratch_bytes.
  std::vector<AssemblyStatement> assembly;  // From lowering until it has become a part of the code.
  bool uses_hidden_arguments = false;
  // A bit for each 8 bytes of them that the IR may read. A kernel's comes to include those of its callees.
  uint32_t hidden_slots_read = ~0u;
  bool uses_dynamic_lds = false;
  bool has_whole_lane_moves = false;  // DPP moves that write every lane.
  bool has_group_wishes = false;      // See order_groups.h.
  bool uses_vcc = false;
  bool uses_flat_scratch = false;
  uint32_t num_sgprs = 0;  // One past the highest that is used; vcc and the other extras don't count.
  uint32_t num_vgprs = 0;
  uint32_t num_agprs = 0;
  uint32_t spilled_sgprs = 0;
  uint32_t spilled_vgprs = 0;
  uint32_t lds_bytes = 0;
  uint32_t code_bytes = 0;     // Assembly text has it only where the descriptor needs it.
  uint32_t scratch_bytes = 0;  // For each work-item. A kernel's registers and scratch come to include its callees'.
};

}  // namespace gcnisel::amdgpu
