#include "target/amdgpu/abi/kernel.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"

namespace gcnisel::amdgpu {

Kernel::Kernel(const ir::Module& module, const ir::Signature& signature, const FunctionInfo& function_info,
               const Subtarget& subtarget)
    : signature(signature),
      subtarget(subtarget),
      info(function_info),
      arguments(lay_out_arguments(signature, module.types)),
      registers(entry_registers(info.inputs, subtarget)) {
  info.num_sgprs = std::max(info.num_sgprs, registers.num_sgprs);
  info.num_vgprs =
      std::max<uint32_t>(info.num_vgprs, subtarget.has_packed_item_ids ? 1 : info.inputs.item_id_dimensions);
}

// Version 4 has as many of its arguments as fit. Later ones list theirs whatever the size, so that must cover them.
uint32_t Kernel::hidden_bytes() const {
  constexpr uint32_t kVersion4Bytes = 56;
  if (!info.uses_hidden_arguments) return 0;
  const std::optional<uint32_t> stated = signature.attributes.implicit_argument_bytes;
  return subtarget.code_object_version == 4 ? stated.value_or(kVersion4Bytes)
                                            : std::max(stated.value_or(0), hidden::kSize);
}

uint64_t Kernel::argument_bytes() const {
  return ir::align_up(hidden_bytes() == 0 ? arguments.explicit_bytes : arguments.hidden_offset() + hidden_bytes(), 4);
}

unsigned Kernel::total_sgprs() const {
  return std::max<unsigned>(subtarget.fixed_sgpr_count,
                            info.num_sgprs + subtarget.extra_sgprs(info.uses_vcc, info.uses_flat_scratch));
}

unsigned Kernel::occupancy() const {
  return std::min({subtarget.waves_with_sgprs(total_sgprs()), subtarget.waves_with_vgprs(total_vgprs()),
                   subtarget.waves_with_groups(signature.attributes.max_work_group_size, info.lds_bytes)});
}

absl::Status Kernel::check_limits(const ir::Module& module) const {
  const struct {
    uint64_t used;
    uint64_t limit;
    const char* what;
  } resources[] = {
      {arguments.explicit_bytes, kMaxArgumentBytes, "bytes of arguments"},
      {hidden_bytes(), kMaxArgumentBytes, "bytes of hidden arguments"},
      {registers.num_user_sgprs, kMaxUserSgprs, "user SGPRs"},
      {info.lds_bytes, subtarget.max_lds_bytes, "bytes of LDS"},
      {info.scratch_bytes, subtarget.max_wave_scratch_bytes / subtarget.wave_size(),
       "bytes of private memory for each work-item"},
      {info.num_sgprs, subtarget.addressable_sgprs, "SGPRs"},
      {subtarget.fixed_sgpr_count != 0 ? total_sgprs() : 0, subtarget.fixed_sgpr_count, "SGPRs"},
      {info.num_vgprs, subtarget.addressable_vgprs, "VGPRs"},
      {info.num_agprs, subtarget.addressable_agprs, "AGPRs"},
  };
  for (const auto& [used, limit, what] : resources) {
    if (used <= limit) continue;
    return module.error_at(signature, absl::StrCat("kernel '", signature.name, "' needs ", used, " ", what,
                                                   ", but the limit on ", subtarget.target_id(), " is ", limit));
  }
  return absl::OkStatus();
}

std::string target_name(const Subtarget& subtarget) { return "amdgcn-amd-amdhsa--" + subtarget.target_id(); }

}  // namespace gcnisel::amdgpu
