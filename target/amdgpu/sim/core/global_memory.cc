#include "target/amdgpu/sim/core/global_memory.h"

namespace gcnisel::amdgpu::sim {

GlobalMemory::GlobalMemory(const CodeObject& object) {
  static_assert((CodeObject::kLoadAddress + kSpacing / 2) / kSpacing == 1, "The code object has the first slot.");
  for (const Segment& segment : object.segments) {
    const uint8_t* first = object.image.data() + segment.address;
    segments_.push_back({segment.writable ? "the code object's data" : "the code object's constants",
                         CodeObject::kLoadAddress + segment.address,
                         Bytes(first, first + segment.size),
                         segment.writable,
                         {}});
  }
}

uint64_t GlobalMemory::add(std::string name, Bytes bytes, bool writable, uint8_t skew) {
  uint64_t address = (buffers_.size() + 2) * kSpacing - bytes.size() / 512 * 256 + skew;
  buffers_.push_back({std::move(name), address, std::move(bytes), writable, {}});
  return address;
}

GlobalMemory::Region* GlobalMemory::nearest_segment(uint64_t address) {
  Region* found = nullptr;
  for (Region& segment : segments_) {
    if (segment.address <= address) found = &segment;
  }
  return found;
}

void GlobalMemory::invalidate_scalar_cache() {
  for (Region& region : segments_) region.scalar_cache.clear();
  for (Region& region : buffers_) region.scalar_cache.clear();
}

}  // namespace gcnisel::amdgpu::sim
