// A launch's global address space: the loaded code object and the buffers, far apart from each other.
#pragma once

#include <string>
#include <vector>

#include "target/amdgpu/sim/code_object.h"

namespace gcnisel::amdgpu::sim {

class GlobalMemory {
 public:
  static constexpr size_t kMaxBuffers = 1024;

  struct Region {
    std::string name;
    uint64_t address = 0;
    Bytes bytes;
    bool writable = false;
    Bytes scalar_cache;  // The bytes before the first vector store, or empty if there was none.
    bool is_remote = false;
  };

  explicit GlobalMemory(const CodeObject& object);

  // Returns its address, which is `skew` bytes past a multiple of 256. A region of 512 bytes or more lies across a
  // multiple of 2^32, so that address arithmetic which drops a carry goes astray.
  uint64_t add(std::string name, Bytes bytes, bool writable, uint8_t skew = 0);
  Bytes take(uint64_t address) { return std::move(nearest(address)->bytes); }

  // The region that the address lies in or near, or null.
  Region* nearest(uint64_t address) {
    uint64_t slot = (address + kSpacing / 2) / kSpacing - 1;
    if (slot == 0) return nearest_segment(address);
    return slot <= buffers_.size() ? &buffers_[slot - 1] : nullptr;
  }

  void invalidate_scalar_cache();

 private:
  static constexpr uint64_t kSpacing = uint64_t{1} << 36;

  Region* nearest_segment(uint64_t address);

  std::vector<Region> segments_;
  std::vector<Region> buffers_;
};

}  // namespace gcnisel::amdgpu::sim
