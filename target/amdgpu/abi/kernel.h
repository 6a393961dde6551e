// A compiled kernel as the runtime sees it: its descriptor and its metadata, each as bytes and as assembly.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "ir/module.h"
#include "target/amdgpu/abi/kernel_entry.h"

namespace gcnisel::amdgpu {

inline constexpr uint32_t kDescriptorBytes = 64;  // Also its alignment.
inline constexpr uint32_t kDescriptorEntryOffset = 16;
inline constexpr uint32_t kKernelAlignment = 256;

struct Kernel {
  Kernel(const ir::Module& module, const ir::Signature& signature, const FunctionInfo& info,
         const Subtarget& subtarget);

  uint32_t hidden_bytes() const;  // 0 unless it reads hidden arguments.
  uint64_t argument_bytes() const;
  unsigned total_sgprs() const;
  unsigned total_vgprs() const { return subtarget.total_vgprs(info.num_vgprs, info.num_agprs); }
  unsigned occupancy() const;

  // Whether the GPU can launch it. The error points at the kernel.
  absl::Status check_limits(const ir::Module& module) const;

  const ir::Signature& signature;
  const Subtarget& subtarget;
  FunctionInfo info;  // Its register counts include those that the hardware fills.
  ArgumentLayout arguments;
  EntryRegisters registers;
};

// The field at kDescriptorEntryOffset is left zero.
void append_descriptor(const Kernel& kernel, std::string& out);
// The lines between .amdhsa_kernel and .end_amdhsa_kernel.
void append_descriptor_directives(const Kernel& kernel, std::string& out);

void append_metadata_msgpack(const ir::Module& module, std::span<const Kernel> kernels, const Subtarget& subtarget,
                             std::string& out);
void append_metadata_yaml(const ir::Module& module, std::span<const Kernel> kernels, const Subtarget& subtarget,
                          std::string& out);

// Such as "amdgcn-amd-amdhsa--gfx90a:xnack-".
std::string target_name(const Subtarget& subtarget);

}  // namespace gcnisel::amdgpu
