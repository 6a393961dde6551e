#include "target/amdgpu/intrinsics/buffers.h"

namespace gcnisel::amdgpu {
namespace {

// The argument that is the resource of an access.
std::optional<unsigned> find_resource(const ir::IntrinsicRow& row) {
  for (unsigned i = 0; i < row.num_parameters(); ++i) {
    if (row.parameter(i).must_be_uniform && row.parameter(i).role != kSourceRole) return i;
  }
  return std::nullopt;
}

}  // namespace

std::optional<BufferCall> as_buffer_call(const ir::Value& value) {
  if (!value.calls_any(ir::kOfTarget)) return std::nullopt;
  const ir::IntrinsicRow& row = intrinsics().row(value.call.intrinsic);
  const std::optional<unsigned> resource = find_resource(row);
  if (!resource) return std::nullopt;
  BufferCall call;
  call.kind = BufferKind::of(row.parameter(*resource).role);
  call.resource = *resource;
  call.cache_bits = value.num_operands - 1;
  call.offset = call.cache_bits - 1;
  if (row.parameter(call.offset).must_be_uniform) call.uniform_offset = call.offset--;
  if (call.offset != call.resource + 1) call.index = call.resource + 1;
  return call;
}

Amdgcn raw_buffer_intrinsic(BufferKind kind) {
  for (auto index = static_cast<size_t>(Amdgcn::RawBufferLoad);; ++index) {
    const ir::IntrinsicRow& row = intrinsics().row(intrinsics().of_target(index));
    if (row.parameter(find_resource(row).value_or(0)).role == kind.role()) return static_cast<Amdgcn>(index);
  }
}

}  // namespace gcnisel::amdgpu
