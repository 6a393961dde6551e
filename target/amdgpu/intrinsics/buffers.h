// What the rows of buffers.def say about a call, and the constants that its arguments hold.
#pragma once

#include <cstdint>
#include <optional>

#include "target/amdgpu/intrinsics/intrinsics.h"
#include "target/amdgpu/isa/gpu.h"

namespace gcnisel::amdgpu {

// The last word of a descriptor for untyped accesses with a range check in bytes.
inline constexpr uint32_t kPlainBufferFormat = 0x27000;
inline constexpr uint32_t kPlainBufferFormatThatSaysItsCheck = 0x31027000;

constexpr uint32_t plain_buffer_format(const Gpu& gpu) {
  return gpu.buffer_records == BufferRecords::AsResourceSays ? kPlainBufferFormatThatSaysItsCheck : kPlainBufferFormat;
}

// The last argument of an access.
enum CacheBit : uint32_t {
  kCacheGlc = 1 << 0,       // sc0 from gfx942.
  kCacheSlc = 1 << 1,       // nt from gfx942.
  kCacheDlc = 1 << 2,       // From gfx1200, these three are a temporal hint, and the next two a scope.
  kCacheSwizzled = 1 << 3,  // The descriptor interleaves its records, so neighbouring accesses must stay apart.
  kCacheSc1 = 1 << 4,
  kCacheSwizzledAfterScope = 1 << 6,
  kCacheVolatile = 1u << 31,
};

// The instruction of the IR that an access is like. A row keeps it as the role of its resource.
struct BufferKind {
  ir::Op op = ir::Op::Load;
  ir::AtomicOp atomic_op = ir::AtomicOp::Xchg;

  static constexpr BufferKind atomic(ir::AtomicOp op) { return {ir::Op::AtomicRmw, op}; }
  constexpr uint32_t role() const { return static_cast<uint32_t>(op) << 8 | static_cast<uint32_t>(atomic_op); }
  static constexpr BufferKind of(uint32_t role) {
    return {static_cast<ir::Op>(role >> 8), static_cast<ir::AtomicOp>(role & 0xff)};
  }
};

// The places of a call's arguments. Any data comes before the resource.
struct BufferCall {
  BufferKind kind;
  unsigned resource = 0;
  std::optional<unsigned> index;
  unsigned offset = 0;
  std::optional<unsigned> uniform_offset;
  unsigned cache_bits = 0;
};

// Nothing unless it is a load, a store or an atomic on a buffer.
std::optional<BufferCall> as_buffer_call(const ir::Value& value);

// The first row of the kind, which must have one. It has no index, and its resource is a pointer.
Amdgcn raw_buffer_intrinsic(BufferKind kind);

}  // namespace gcnisel::amdgpu
