#include "target/amdgpu/sim/checks/register_limits.h"

#include "absl/strings/str_cat.h"

namespace gcnisel::amdgpu::sim {

RegisterLimits::RegisterLimits(const KernelDescriptor& descriptor, const Subtarget& gpu)
    : gpu_(gpu),
      sgprs_(gpu.has_fixed_sgpr_share  ? gpu.max_sgprs_for_waves(1)
             : gpu.has_large_sgpr_file ? (descriptor.sgprs() + 15) / 16 * 16
                                       : descriptor.sgprs()),
      vector_registers_(descriptor.vgpr_granules() * gpu.declared_vgpr_granule()),
      vgprs_(gpu.has_unified_vgpr_file ? std::min(descriptor.first_agpr(), vector_registers_) : vector_registers_),
      agprs_(std::min<unsigned>(vector_registers_ - (gpu.has_unified_vgpr_file ? vgprs_ : 0), gpu.addressable_agprs)) {}

Fault RegisterLimits::admit(const machine::Instr& instr) {
  uses_vcc_ |= (info(instr.opcode).implicit_reads & kVccBit) != 0;
  for (const machine::Operand& operand : instr.operands) {
    if (!operand.is_register()) continue;
    unsigned end = operand.value + operand.words;
    if (operand.bank == kScalar) {
      uses_vcc_ |= operand.overlaps(kVcc);
      uses_flat_scratch_ |= operand.overlaps(kFlatScratch);
      if (operand.value < kFlatScratch.value) used_sgprs_ = std::max(used_sgprs_, end);
    } else if (unsigned declared = operand.bank == kVector ? vgprs_ : agprs_; end > declared) {
      return absl::StrCat(operand.bank == kVector ? "v" : "a", end - 1, " is beyond the ", declared,
                          " that the descriptor declares");
    }
  }
  if (unsigned extras = gpu_.extra_sgprs(uses_vcc_, uses_flat_scratch_); used_sgprs_ + extras > sgprs_) {
    return absl::StrCat(used_sgprs_, " SGPRs and ", extras, " extra ones are beyond the ", sgprs_,
                        " that the descriptor declares");
  }
  if (gpu_.has_shift64_high_register_bug && is_wide_shift(instr.opcode) &&
      instr.source(0) == vgpr(vector_registers_ - 1)) {
    return "this GPU misreads a 64-bit shift's amount from the last VGPR";
  }
  return {};
}

}  // namespace gcnisel::amdgpu::sim
