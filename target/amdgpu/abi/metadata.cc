// Keys are added in alphabetical order, which is how LLVM's assembler writes them.

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "target/amdgpu/abi/document.h"
#include "target/amdgpu/abi/kernel.h"

namespace gcnisel::amdgpu {
namespace {

// The runtime fills in only the hidden arguments that are listed. Some make it start a service, so they are listed only
// where the kernel may read them.
enum class Listed : uint8_t { Always, IfRead, WithPrintf, WithDynamicLds, WithoutApertureRegisters };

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
    {"hidden_printf_buffer", 72, 8, Listed::WithPrintf},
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

// Where two share a place, the first that is listed gets it. A place that none gets is listed as "hidden_none".
constexpr auto kVersion4Arguments = std::to_array<HiddenArgument>({
    {"hidden_global_offset_x", 0, 8},
    {"hidden_global_offset_y", 8, 8},
    {"hidden_global_offset_z", 16, 8},
    {"hidden_printf_buffer", 24, 8, Listed::WithPrintf},
    {"hidden_hostcall_buffer", 24, 8, Listed::IfRead},
    {"hidden_none", 24, 8},
    {"hidden_default_queue", 32, 8, Listed::IfRead},
    {"hidden_none", 32, 8},
    {"hidden_completion_action", 40, 8, Listed::IfRead},
    {"hidden_none", 40, 8},
    {"hidden_multigrid_sync_arg", 48, 8, Listed::IfRead},
    {"hidden_none", 48, 8},
});

std::string_view space_name(ir::AddressSpace space) {
  constexpr std::array<std::string_view, 6> kNames = {"generic", "global", "region", "local", "constant", "private"};
  return static_cast<size_t>(space) < kNames.size() ? kNames[static_cast<size_t>(space)] : "";
}

// OpenCL's opaque types are pointers in the IR, and only their names tell the runtime what to pass. Empty for others.
std::string_view opaque_kind(const ir::SourceArgument& source) {
  const std::string& type = source.base_type;
  if (source.qualifiers.find("pipe") != std::string::npos) return "pipe";
  if (type == "sampler_t") return "sampler";
  if (type == "queue_t") return "queue";
  const bool has_dimensions =
      type.starts_with("image1d_") || type.starts_with("image2d_") || type.starts_with("image3d_");
  return has_dimensions && type.ends_with("_t") ? "image" : "";
}

// Such as "uchar4".
std::string opencl_name(ir::VectorTypeHint hint) {
  const ir::Type element = hint.type.element();
  const std::pair<ir::Type, const char*> names[] = {{ir::kI8, "char"},   {ir::kI16, "short"}, {ir::kI32, "int"},
                                                    {ir::kI64, "long"},  {ir::kF16, "half"},  {ir::kF32, "float"},
                                                    {ir::kF64, "double"}};
  std::string name = element.is_integer() ? absl::StrCat("i", element.bits()) : "unknown";
  for (const auto& [type, known] : names) {
    if (type == element) name = known;
  }
  return absl::StrCat(element.is_integer() && !hint.is_signed ? "u" : "", name,
                      hint.type.is_vector() ? absl::StrCat(hint.type.lanes()) : "");
}

class MetadataWriter {
 public:
  MetadataWriter(const ir::Module& module, const Subtarget& subtarget, Document document)
      : module_(module), subtarget_(subtarget), document_(std::move(document)) {}

  void write(std::span<const Kernel> kernels) {
    document_.open_map();
    document_.open_array("amdhsa.kernels");
    for (const Kernel& kernel : kernels) add_kernel(kernel);
    document_.close();
    if (!module_.printf_formats.empty()) {
      document_.open_array("amdhsa.printf");
      for (const std::string& format : module_.printf_formats) document_.add_text({}, format);
      document_.close();
    }
    document_.add_text("amdhsa.target", target_name(subtarget_));
    add_numbers("amdhsa.version", std::array{1u, is_version_4() ? 1u : 2u});
    document_.close();
  }

 private:
  bool is_version_4() const { return subtarget_.code_object_version == 4; }

  void add_numbers(std::string_view key, std::span<const uint32_t> numbers) {
    document_.open_array(key);
    for (const uint32_t number : numbers) document_.add_number({}, number);
    document_.close();
  }

  void add_unless_empty(std::string_view key, std::string_view text) {
    if (!text.empty()) document_.add_text(key, text);
  }

  void add_qualifiers(const std::string& qualifiers) {
    if (qualifiers.empty()) return;
    const std::vector<absl::string_view> words = absl::StrSplit(qualifiers, ' ');
    for (const char* word : {"const", "pipe", "restrict", "volatile"}) {
      if (std::ranges::count(words, word) != 0) document_.add_bool(absl::StrCat(".is_", word), true);
    }
  }

  void add_argument(const ir::Parameter& parameter, const ir::SourceArgument& source, ArgumentLayout::Slot slot) {
    const ir::Type type = parameter.passing == ir::Passing::ByRef ? parameter.pointee : parameter.type;
    const bool is_pointer = type.is_pointer() && type.is_scalar();
    const bool is_local = is_pointer && type.address_space() == ir::AddressSpace::Local;
    const std::string_view opaque = opaque_kind(source);
    document_.open_map();
    if (source.access == "read_only" || source.access == "write_only" || source.access == "read_write") {
      document_.add_text(".access", source.access);
    }
    if (parameter.no_alias && (parameter.read_only || parameter.write_only)) {
      document_.add_text(".actual_access", parameter.read_only ? "read_only" : "write_only");
    }
    if (is_pointer && opaque.empty()) add_unless_empty(".address_space", space_name(type.address_space()));
    add_qualifiers(source.qualifiers);
    add_unless_empty(".name", source.name.empty() ? parameter.name : source.name);
    document_.add_number(".offset", slot.offset);
    if (is_local) document_.add_number(".pointee_align", std::max(parameter.alignment, 1u));
    document_.add_number(".size", slot.size);
    add_unless_empty(".type_name", source.type);
    const std::string_view plain = is_local ? "dynamic_shared_pointer" : is_pointer ? "global_buffer" : "by_value";
    document_.add_text(".value_kind", opaque.empty() ? plain : opaque);
    document_.close();
  }

  bool is_listed(const HiddenArgument& argument, const Kernel& kernel) const {
    const bool is_read = (kernel.info.hidden_slots_read >> argument.offset / 8 & 1) != 0;
    switch (argument.listed) {
      case Listed::IfRead: return is_read;
      case Listed::WithPrintf: return !module_.printf_formats.empty();
      case Listed::WithDynamicLds: return is_read || kernel.info.uses_dynamic_lds;
      case Listed::WithoutApertureRegisters: return !subtarget_.has_aperture_registers;
      default: return true;
    }
  }

  void add_hidden_arguments(const Kernel& kernel) {
    uint32_t end = 0;
    for (const HiddenArgument& argument :
         is_version_4() ? std::span<const HiddenArgument>(kVersion4Arguments) : kHiddenArguments) {
      if (argument.offset + argument.size > kernel.hidden_bytes()) return;
      if (argument.offset < end || !is_listed(argument, kernel)) continue;
      end = argument.offset + argument.size;
      document_.open_map();
      document_.add_number(".offset", kernel.arguments.hidden_offset() + argument.offset);
      document_.add_number(".size", argument.size);
      document_.add_text(".value_kind", argument.kind);
      document_.close();
    }
  }

  void add_arguments(const Kernel& kernel) {
    const std::vector<ir::SourceArgument>& sources = kernel.signature.attributes.source_arguments;
    const ir::SourceArgument unknown;
    document_.open_array(".args");
    for (size_t i = 0; i < kernel.arguments.slots.size(); ++i) {
      add_argument(kernel.signature.parameters[i], i < sources.size() ? sources[i] : unknown,
                   kernel.arguments.slots[i]);
    }
    add_hidden_arguments(kernel);
    document_.close();
  }

  void add_group_limits(const ir::FunctionAttributes& attributes) {
    constexpr std::array kKeys = {".max_num_workgroups_x", ".max_num_workgroups_y", ".max_num_workgroups_z"};
    document_.add_number(".max_flat_workgroup_size", attributes.max_work_group_size);
    for (size_t axis = 0; axis < kKeys.size(); ++axis) {
      const uint32_t most = attributes.max_work_groups[axis];
      if (most != 0 && most != ir::kAnyNumberOfGroups) document_.add_number(kKeys[axis], most);
    }
  }

  void add_kernel(const Kernel& kernel) {
    const FunctionInfo& info = kernel.info;
    const ir::FunctionAttributes& attributes = kernel.signature.attributes;
    document_.open_map();
    if (subtarget_.addressable_agprs != 0) document_.add_number(".agpr_count", info.num_agprs);
    add_arguments(kernel);
    document_.add_number(".group_segment_fixed_size", info.lds_bytes);
    document_.add_number(".kernarg_segment_align",
                         std::max(kernel.arguments.alignment, kernel.hidden_bytes() != 0 ? 8u : 4u));
    document_.add_number(".kernarg_segment_size", kernel.argument_bytes());
    if (attributes.role != ir::KernelRole::Ordinary) {
      document_.add_text(".kind", attributes.role == ir::KernelRole::Initializer ? "init" : "fini");
    }
    if (module_.opencl_version) {
      document_.add_text(".language", "OpenCL C");
      add_numbers(".language_version", *module_.opencl_version);
    }
    add_group_limits(attributes);
    document_.add_text(".name", kernel.signature.name);
    document_.add_number(".private_segment_fixed_size", info.scratch_bytes);
    if (attributes.required_work_group_size[0] != 0)
      add_numbers(".reqd_workgroup_size", attributes.required_work_group_size);
    document_.add_number(".sgpr_count", kernel.total_sgprs());
    document_.add_number(".sgpr_spill_count", info.spilled_sgprs);
    document_.add_text(".symbol", kernel.signature.name + ".kd");
    if (!is_version_4()) {
      if (attributes.uniform_work_group_size) document_.add_number(".uniform_work_group_size", 1);
      document_.add_bool(".uses_dynamic_stack", info.uses_dynamic_stack);
    }
    if (!attributes.vector_type_hint.type.is_void())
      document_.add_text(".vec_type_hint", opencl_name(attributes.vector_type_hint));
    document_.add_number(".vgpr_count", kernel.total_vgprs());
    document_.add_number(".vgpr_spill_count", info.spilled_vgprs);
    document_.add_number(".wavefront_size", kernel.subtarget.wave_size());
    if (kernel.subtarget.has_wave32 && subtarget_.code_object_version >= 5)
      document_.add_number(".workgroup_processor_mode", !kernel.subtarget.cu_mode);
    if (attributes.work_group_size_hint[0] != 0) add_numbers(".workgroup_size_hint", attributes.work_group_size_hint);
    document_.close();
  }

  const ir::Module& module_;
  const Subtarget& subtarget_;
  Document document_;
};

}  // namespace

void append_metadata_msgpack(const ir::Module& module, std::span<const Kernel> kernels, const Subtarget& subtarget,
                             std::string& out) {
  MetadataWriter(module, subtarget, {Document::Format::MessagePack, out}).write(kernels);
}

void append_metadata_yaml(const ir::Module& module, std::span<const Kernel> kernels, const Subtarget& subtarget,
                          std::string& out) {
  MetadataWriter(module, subtarget, {Document::Format::Yaml, out}).write(kernels);
}

}  // namespace gcnisel::amdgpu
