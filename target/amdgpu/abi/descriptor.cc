#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/abi/kernel.h"

namespace gcnisel::amdgpu {
namespace {

// The descriptor's 32-bit words.
enum Word : uint8_t { kLds, kScratch, kArguments, kResources3 = 11, kResources1, kResources2, kProperties };

uint32_t denormal_mode(ir::DenormalMode mode) { return (mode.flush_inputs ? 0 : 1) | (mode.flush_results ? 0 : 2); }

uint32_t first_agpr(const Kernel& kernel) { return static_cast<uint32_t>(ir::align_up(kernel.info.num_vgprs, 4)); }

uint32_t prefetched_lines(const Kernel& kernel) {
  constexpr uint32_t kLineBytes = 128;
  return std::min<uint32_t>((kernel.info.code_bytes + kLineBytes - 1) / kLineBytes,
                            kernel.subtarget.max_prefetched_lines);
}

// Calls visit(directive, value, word, shift) for each field that holds its directive's value as it is.
template <typename Visit>
void for_each_plain_field(const Kernel& kernel, Visit visit) {
  const EntryRegisters& registers = kernel.registers;
  const FunctionInfo& info = kernel.info;
  const bool architected = kernel.subtarget.flat_scratch_setup == FlatScratchSetup::Architected;
  visit("group_segment_fixed_size", info.lds_bytes, kLds, 0);
  visit("private_segment_fixed_size", info.scratch_bytes, kScratch, 0);
  visit("kernarg_size", kernel.argument_bytes(), kArguments, 0);
  visit("user_sgpr_count", registers.num_user_sgprs, kResources2, 1);
  if (!architected) visit("user_sgpr_private_segment_buffer", !registers.scratch_descriptor.is_none(), kProperties, 0);
  visit("user_sgpr_dispatch_ptr", info.inputs.dispatch_pointer, kProperties, 1);
  visit("user_sgpr_queue_ptr", info.inputs.queue_pointer, kProperties, 2);
  visit("user_sgpr_kernarg_segment_ptr", info.inputs.argument_pointer, kProperties, 3);
  visit("user_sgpr_dispatch_id", info.inputs.dispatch_id, kProperties, 4);
  if (!architected) visit("user_sgpr_flat_scratch_init", !registers.flat_scratch_init.is_none(), kProperties, 5);
  if (info.uses_dynamic_stack) visit("uses_dynamic_stack", 1, kProperties, 11);
  if (kernel.subtarget.has_kernarg_preload)
    visit("user_sgpr_kernarg_preload_length", info.inputs.preloaded_words, kProperties, 16);
  visit(architected ? "enable_private_segment" : "system_sgpr_private_segment_wavefront_offset", info.inputs.scratch,
        kResources2, 0);
  visit("system_sgpr_workgroup_id_x", info.inputs.group_id[0], kResources2, 7);
  visit("system_sgpr_workgroup_id_y", info.inputs.group_id[1], kResources2, 8);
  visit("system_sgpr_workgroup_id_z", info.inputs.group_id[2], kResources2, 9);
  visit("system_vgpr_workitem_id", info.inputs.item_id_dimensions - 1, kResources2, 11);
  visit("float_denorm_mode_32", denormal_mode(kernel.subtarget.denormals_f32), kResources1, 16);
  visit("float_denorm_mode_16_64", denormal_mode(kernel.subtarget.denormals), kResources1, 18);
  if (kernel.subtarget.has_ieee_mode) {
    visit("dx10_clamp", kernel.signature.attributes.clamps_nan_to_zero, kResources1, 21);
    visit("ieee_mode", kernel.signature.attributes.heeds_signaling_nans, kResources1, 23);
  }
  if (kernel.subtarget.has_wave32) {
    visit("wavefront_size32", kernel.subtarget.wave_size() == 32, kProperties, 10);
    visit("workgroup_processor_mode", !kernel.subtarget.cu_mode, kResources1, 29);
    visit("memory_ordered", 1, kResources1, 30);
    visit("forward_progress", 1, kResources1, 31);
  }
  if (kernel.subtarget.max_prefetched_lines != 0) visit("inst_pref_size", prefetched_lines(kernel), kResources3, 4);
  if (kernel.subtarget.has_tg_split) visit("tg_split", kernel.subtarget.tg_split, kResources3, 16);
}

}  // namespace

void append_descriptor(const Kernel& kernel, std::string& out) {
  const Subtarget& subtarget = kernel.subtarget;
  std::array<uint32_t, kDescriptorBytes / 4> words{};
  for_each_plain_field(kernel,
                       [&](const char*, uint32_t value, Word word, int shift) { words[word] |= value << shift; });

  // With no flat instructions there is no directive to turn flat_scratch off, so the assembler always counts it.
  const unsigned sgprs =
      subtarget.has_flat ? kernel.total_sgprs() : kernel.info.num_sgprs + subtarget.flat_scratch_sgprs;
  const auto blocks = [](unsigned count, unsigned granule) { return (std::max(count, 1u) - 1) / granule; };
  words[kResources1] |= blocks(kernel.total_vgprs(), subtarget.declared_vgpr_granule());
  if (!subtarget.has_fixed_sgpr_share) words[kResources1] |= blocks(sgprs, 8) << 6;
  if (subtarget.has_unified_vgpr_file) words[kResources3] |= blocks(first_agpr(kernel), 4);
  out.append(reinterpret_cast<const char*>(words.data()), sizeof words);
}

void append_descriptor_directives(const Kernel& kernel, std::string& out) {
  const Subtarget& subtarget = kernel.subtarget;
  const auto directive = [&](const char* name, uint32_t value, auto... /*place*/) {
    absl::StrAppend(&out, "\t\t.amdhsa_", name, " ", value, "\n");
  };
  for_each_plain_field(kernel, directive);
  directive("next_free_vgpr", kernel.total_vgprs());
  directive("next_free_sgpr", kernel.info.num_sgprs);
  if (subtarget.has_unified_vgpr_file) directive("accum_offset", first_agpr(kernel));
  directive("reserve_vcc", kernel.info.uses_vcc);
  if (subtarget.has_flat && subtarget.flat_scratch_setup != FlatScratchSetup::Architected) {
    directive("reserve_flat_scratch", kernel.info.uses_flat_scratch);
  }
  if (subtarget.xnack != FeatureMode::Unsupported) directive("reserve_xnack_mask", may_be_on(subtarget.xnack));
}

}  // namespace gcnisel::amdgpu
