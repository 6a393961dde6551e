// Keys are added in alphabetical order, which is how LLVM's assembler writes them.

#include <algorithm>
#include <array>

#include "target/amdgpu/abi/document.h"
#include "target/amdgpu/abi/kernel.h"

namespace gcnisel::amdgpu {
namespace {

// The runtime fills in only the hidden arguments that are listed. Some make it start a service, so they are listed only
// where the kernel may read them.
enum class Listed : uint8_t { Always, IfRead, WithDynamicLds, WithoutApertureRegisters };

struct HiddenArgument {
  std::string_view kind;
  uint32_t offset;
  uint32_t size;
  Listed listed = Listed::Always;
};

constexpr auto kHiddenArguments = std::to_array<HiddenArgument>({
    {"hidden_block_count_x", hidden::kBlockCounts, 4},
    {"hidden_block_count_y", hidden::kBlockCounts + 4, 4},
    {"hidden_block_count_z", hidden::kBlockCounts + 8, 4},
    {"hidden_group_size_x", hidden::kGroupSizes, 2},
    {"hidden_group_size_y", hidden::kGroupSizes + 2, 2},
    {"hidden_group_size_z", hidden::kGroupSizes + 4, 2},
    {"hidden_remainder_x", hidden::kRemainders, 2},
    {"hidden_remainder_y", hidden::kRemainders + 2, 2},
    {"hidden_remainder_z", hidden::kRemainders + 4, 2},
    {"hidden_global_offset_x", hidden::kGlobalOffsets, 8},
    {"hidden_global_offset_y", hidden::kGlobalOffsets + 8, 8},
    {"hidden_global_offset_z", hidden::kGlobalOffsets + 16, 8},
    {"hidden_grid_dims", hidden::kGridDimensions, 2},
    {"hidden_hostcall_buffer", 80, 8, Listed::IfRead},
    {"hidden_multigrid_sync_arg", 88, 8, Listed::IfRead},
    {"hidden_heap_v1", 96, 8, Listed::IfRead},
    {"hidden_default_queue", 104, 8, Listed::IfRead},
    {"hidden_completion_action", 112, 8, Listed::IfRead},
    {"hidden_dynamic_lds_size", hidden::kDynamicLdsSize, 4, Listed::WithDynamicLds},
    {"hidden_private_base", hidden::kPrivateBase, 4, Listed::WithoutApertureRegisters},
    {"hidden_shared_base", hidden::kSharedBase, 4, Listed::WithoutApertureRegisters},
    {"hidden_queue_ptr", hidden::kQueuePointer, 8, Listed::IfRead},
});

bool is_listed(const HiddenArgument& argument, const Kernel& kernel) {
  const bool is_read = (kernel.info.hidden_slots_read >> argument.offset / 8 & 1) != 0;
  switch (argument.listed) {
    case Listed::IfRead: return is_read;
    case Listed::WithDynamicLds: return is_read || kernel.info.uses_dynamic_lds;
    case Listed::WithoutApertureRegisters: return !kernel.subtarget.has_aperture_registers;
    default: return true;
  }
}

std::string_view space_name(ir::AddressSpace space) {
  constexpr std::array<std::string_view, 6> kNames = {"generic", "global", "region", "local", "constant", "private"};
  return kNames[static_cast<size_t>(space)];
}

void add_argument(const ir::Parameter& parameter, ArgumentLayout::Slot slot, Document& document) {
  const bool is_pointer =
      parameter.passing != ir::Passing::ByRef && parameter.type.is_pointer() && parameter.type.is_scalar();
  const bool is_local = is_pointer && parameter.type.address_space() == ir::AddressSpace::Local;
  document.open_map();
  if (is_pointer && parameter.no_alias && (parameter.read_only || parameter.write_only)) {
    document.add_text(".actual_access", parameter.read_only ? "read_only" : "write_only");
  }
  if (is_pointer) document.add_text(".address_space", space_name(parameter.type.address_space()));
  if (!parameter.name.empty()) document.add_text(".name", parameter.name);
  document.add_number(".offset", slot.offset);
  if (is_local) document.add_number(".pointee_align", std::max(parameter.alignment, 1u));
  document.add_number(".size", slot.size);
  document.add_text(".value_kind", is_local ? "dynamic_shared_pointer" : is_pointer ? "global_buffer" : "by_value");
  document.close();
}

void add_arguments(const Kernel& kernel, Document& document) {
  document.open_array(".args");
  for (size_t i = 0; i < kernel.arguments.slots.size(); ++i) {
    add_argument(kernel.signature.parameters[i], kernel.arguments.slots[i], document);
  }
  for (const HiddenArgument& argument : kHiddenArguments) {
    if (!kernel.info.uses_hidden_arguments || !is_listed(argument, kernel)) continue;
    document.open_map();
    document.add_number(".offset", kernel.arguments.hidden_offset() + argument.offset);
    document.add_number(".size", argument.size);
    document.add_text(".value_kind", argument.kind);
    document.close();
  }
  document.close();
}

void add_kernel(const Kernel& kernel, Document& document) {
  const FunctionInfo& info = kernel.info;
  const ir::FunctionAttributes& attributes = kernel.signature.attributes;
  document.open_map();
  if (kernel.subtarget.addressable_agprs != 0) document.add_number(".agpr_count", info.num_agprs);
  add_arguments(kernel, document);
  document.add_number(".group_segment_fixed_size", info.lds_bytes);
  document.add_number(".kernarg_segment_align",
                      std::max(kernel.arguments.alignment, info.uses_hidden_arguments ? 8u : 4u));
  document.add_number(".kernarg_segment_size", kernel.arguments.segment_bytes(info.uses_hidden_arguments));
  document.add_number(".max_flat_workgroup_size", attributes.max_work_group_size);
  document.add_text(".name", kernel.signature.name);
  document.add_number(".private_segment_fixed_size", info.scratch_bytes);
  if (attributes.required_work_group_size[0] != 0) {
    document.open_array(".reqd_workgroup_size");
    for (const uint32_t size : attributes.required_work_group_size) document.add_number({}, size);
    document.close();
  }
  document.add_number(".sgpr_count", kernel.total_sgprs());
  document.add_number(".sgpr_spill_count", info.spilled_sgprs);
  document.add_text(".symbol", kernel.signature.name + ".kd");
  if (attributes.uniform_work_group_size) document.add_number(".uniform_work_group_size", 1);
  document.add_bool(".uses_dynamic_stack", false);
  document.add_number(".vgpr_count", kernel.total_vgprs());
  document.add_number(".vgpr_spill_count", info.spilled_vgprs);
  document.add_number(".wavefront_size", kernel.subtarget.wave_size());
  document.close();
}

void append_metadata(std::span<const Kernel> kernels, const Subtarget& subtarget, Document document) {
  document.open_map();
  document.open_array("amdhsa.kernels");
  for (const Kernel& kernel : kernels) add_kernel(kernel, document);
  document.close();
  document.add_text("amdhsa.target", target_name(subtarget));
  document.open_array("amdhsa.version");
  document.add_number({}, 1);
  document.add_number({}, 2);
  document.close();
  document.close();
}

}  // namespace

void append_metadata_msgpack(std::span<const Kernel> kernels, const Subtarget& subtarget, std::string& out) {
  append_metadata(kernels, subtarget, {Document::Format::MessagePack, out});
}

void append_metadata_yaml(std::span<const Kernel> kernels, const Subtarget& subtarget, std::string& out) {
  append_metadata(kernels, subtarget, {Document::Format::Yaml, out});
}

}  // namespace gcnisel::amdgpu
