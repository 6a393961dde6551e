// A linked code object, read and checked. It shares no code with the compiler's emitters, whose output it judges.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/sim/launch.h"
#include "target/amdgpu/sim/line_table.h"

namespace gcnisel::amdgpu::sim {

// The 64 bytes as they lie in memory.
struct KernelDescriptor {
  enum UserSgprs : uint16_t {
    kScratchDescriptor = 1 << 0,
    kDispatchPointer = 1 << 1,
    kQueuePointer = 1 << 2,
    kArgumentPointer = 1 << 3,
    kDispatchId = 1 << 4,
    kFlatScratchInit = 1 << 5,
    kScratchSize = 1 << 6,
  };

  uint32_t lds_bytes;
  uint32_t scratch_bytes;
  uint32_t argument_bytes;
  uint32_t reserved0;
  int64_t entry_offset;
  uint32_t reserved1[5];
  uint32_t rsrc3;
  uint32_t rsrc1;
  uint32_t rsrc2;
  uint16_t properties;
  uint16_t preload;
  uint32_t reserved2;

  unsigned vgpr_granules() const { return (rsrc1 & 63) + 1; }
  unsigned sgprs() const { return ((rsrc1 >> 6 & 15) + 1) * 8; }
  unsigned first_agpr() const { return ((rsrc3 & 63) + 1) * 4; }
  bool splits_groups() const { return rsrc3 >> 16 & 1; }
  uint32_t mode() const {
    return (rsrc1 >> 12 & 255) | (rsrc1 >> 21 & 1) << 8 | (rsrc1 >> 23 & 1) << 9 | (rsrc1 >> 26 & 1) << 23;
  }
  unsigned wave_size() const { return properties >> 10 & 1 ? 32 : 64; }
  bool uses_dynamic_stack() const { return properties >> 11 & 1; }
  bool enables_scratch() const { return rsrc2 & 1; }
  unsigned user_sgprs() const { return rsrc2 >> 1 & 31; }
  bool enables_group_id(unsigned dimension) const { return rsrc2 >> (7 + dimension) & 1; }
  bool enables_group_info() const { return rsrc2 >> 10 & 1; }
  unsigned item_id_dimensions() const { return (rsrc2 >> 11 & 3) + 1; }
  unsigned preloaded_words() const { return preload & 127; }
  unsigned first_preloaded_word() const { return preload >> 7; }
};
static_assert(sizeof(KernelDescriptor) == 64);

struct Parameter {
  std::string kind;  // The metadata's .value_kind
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t pointee_alignment = 1;

  bool is_hidden() const { return kind.starts_with("hidden_"); }
};

struct Kernel {
  std::string name;
  KernelDescriptor descriptor{};
  uint64_t descriptor_address = 0;
  std::vector<Parameter> parameters;
  uint32_t argument_bytes = 0;
  uint32_t max_group_size = 0;
  std::vector<uint32_t> required_group_size;  // Empty if any will do.

  Subtarget gpu;  // The code object's, with this kernel's wave size.

  uint64_t entry() const { return descriptor_address + descriptor.entry_offset; }
};

struct Segment {
  uint64_t address = 0;
  uint64_t size = 0;
  bool writable = false;
  bool executable = false;

  bool contains(uint64_t first, uint64_t bytes) const {
    return first >= address && bytes <= size && first - address <= size - bytes;
  }
};

struct FunctionSymbol {
  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;
};

// Its addresses are offsets into `image`, which is relocated to lie at kLoadAddress.
struct CodeObject {
  static constexpr uint64_t kLoadAddress = (uint64_t{1} << 36) - 0x1000;
  static constexpr uint64_t kMaxImageBytes = uint64_t{1} << 28;

  Subtarget gpu;
  Bytes image;
  std::vector<Segment> segments;
  std::vector<Kernel> kernels;
  std::vector<FunctionSymbol> functions;
  LineTable lines;
  std::vector<std::string> printf_formats;
};

absl::StatusOr<CodeObject> load_code_object(std::span<const uint8_t> file);

}  // namespace gcnisel::amdgpu::sim
