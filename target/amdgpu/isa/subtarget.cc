#include "target/amdgpu/isa/subtarget.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "target/amdgpu/isa/matrix.h"

namespace gcnisel::amdgpu {
namespace {

// The most SGPRs with which 10, 9, 8, ... waves fit on a SIMD.
std::span<const uint8_t> sgpr_steps(const Gpu& gpu) {
  static constexpr uint8_t kSmallFile[] = {48, 56, 64, 72, 80};
  static constexpr uint8_t kLargeFile[] = {80, 88, 100};
  return gpu.has_large_sgpr_file ? std::span<const uint8_t>(kLargeFile) : kSmallFile;
}
constexpr unsigned kWavesAtFirstStep = 10;

constexpr unsigned divide_up(unsigned value, unsigned by) { return (value + by - 1) / by; }

absl::Status set_feature(Subtarget& subtarget, const std::string& setting) {
  std::string feature = setting.substr(0, setting.size() - 1);
  FeatureMode* mode = feature == "xnack" ? &subtarget.xnack : feature == "sramecc" ? &subtarget.sramecc : nullptr;
  if (mode == nullptr || (setting.back() != '+' && setting.back() != '-')) {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown target feature '", setting, "'; expected xnack+, xnack-, sramecc+ or sramecc-"));
  }
  if (*mode == FeatureMode::Unsupported) {
    return absl::InvalidArgumentError(absl::StrCat(std::string(subtarget.name), " has no ", feature, " setting"));
  }
  if (*mode != FeatureMode::Any) return absl::InvalidArgumentError(absl::StrCat(feature, " is set twice"));
  *mode = setting.back() == '+' ? FeatureMode::On : FeatureMode::Off;
  return absl::OkStatus();
}

}  // namespace

Subtarget::Subtarget(const Gpu& gpu)
    : Gpu(gpu),
      xnack(has_xnack ? FeatureMode::Any : FeatureMode::Unsupported),
      sramecc(has_sramecc ? FeatureMode::Any : FeatureMode::Unsupported) {
  if (has_wave32) set_wave_size(32);
}

void Subtarget::set_wave_size(unsigned lanes) {
  vgpr_file = static_cast<uint16_t>(vgpr_file * wave_size() / lanes);
  vgpr_granule = static_cast<uint8_t>(vgpr_granule * wave_size() / lanes);
  mask = lanes == 32 ? kWave32 : kWave64;
}

unsigned Subtarget::operand_words(unsigned opcode, unsigned operand) const {
  const Row& facts = row(opcode);
  if (facts.types[operand] == OperandType::Mask) return mask.words;
  if (facts.form == Form::Wmma) return wmma_words(opcode, operand, *this, wave_size());
  if (facts.form == Form::Global && facts.has(kTransposes) && operand == 0) return facts.access_bytes / 4 / mask.words;
  return info(opcode).operands[operand].words;
}

std::string Subtarget::target_id() const {
  std::string id(name);
  for (auto [feature, mode] : {std::pair{":sramecc", sramecc}, {":xnack", xnack}}) {
    if (mode == FeatureMode::Off || mode == FeatureMode::On)
      absl::StrAppend(&id, feature, mode == FeatureMode::On ? "+" : "-");
  }
  return id;
}

unsigned Subtarget::extra_sgprs(bool uses_vcc, bool uses_flat_scratch) const {
  if (has_fixed_sgpr_share) return uses_vcc ? 2 : 0;
  if (uses_flat_scratch || flat_scratch_setup == FlatScratchSetup::Architected) return flat_scratch_sgprs;
  if (may_be_on(xnack)) return 4;
  return uses_vcc ? 2 : 0;
}

unsigned Subtarget::total_vgprs(unsigned vgprs, unsigned agprs) const {
  return has_unified_vgpr_file && agprs != 0 ? (vgprs + 3) / 4 * 4 + agprs : std::max(vgprs, agprs);
}

unsigned Subtarget::waves_with_sgprs(unsigned sgprs) const {
  if (has_fixed_sgpr_share) return max_waves;
  unsigned waves = kWavesAtFirstStep;
  for (unsigned step : sgpr_steps(*this)) waves -= sgprs > step;
  return std::min<unsigned>(waves, max_waves);
}

unsigned Subtarget::waves_with_vgprs(unsigned vgprs) const {
  unsigned granted = divide_up(std::max(vgprs, 1u), vgpr_granule) * vgpr_granule;
  return std::clamp<unsigned>(vgpr_file / granted, 1, max_waves);
}

unsigned Subtarget::waves_with_groups(unsigned group_size, unsigned lds_bytes) const {
  unsigned group_waves = divide_up(std::max(group_size, 1u), wave_size());
  unsigned groups = max_waves * kSimdsPerComputeUnit / group_waves;
  if (group_waves > 1) groups = std::min<unsigned>(groups, barriers_per_compute_unit);
  if (lds_bytes != 0) groups = std::min(groups, lds_per_compute_unit / lds_granule / divide_up(lds_bytes, lds_granule));
  return std::clamp<unsigned>(divide_up(groups * group_waves, kSimdsPerComputeUnit), 1, max_waves);
}

unsigned Subtarget::max_sgprs_for_waves(unsigned waves) const {
  if (fixed_sgpr_count != 0) return fixed_sgpr_count;
  if (has_fixed_sgpr_share) return addressable_sgprs + extra_sgprs(true, false);
  std::span<const uint8_t> steps = sgpr_steps(*this);
  unsigned step = kWavesAtFirstStep - std::min<unsigned>(waves, max_waves);
  if (step < steps.size()) return steps[step];
  // With the large file the extras lie beyond the addressable registers; with the small one they come out of them.
  return addressable_sgprs + (has_large_sgpr_file ? flat_scratch_sgprs : 0);
}

unsigned Subtarget::max_vgprs_for_waves(unsigned waves) const {
  return vgpr_file / std::clamp<unsigned>(waves, 1, max_waves) / vgpr_granule * vgpr_granule;
}

unsigned Subtarget::min_waves_for_group(unsigned group_size) const {
  return divide_up(divide_up(std::max(group_size, 1u), wave_size()), kSimdsPerComputeUnit);
}

absl::StatusOr<Subtarget> find_subtarget(std::string_view target_id) {
  const std::vector<std::string> parts = absl::StrSplit(std::string(target_id), ':');
  const absl::StatusOr<Gpu> gpu = find_gpu(parts.front());
  if (!gpu.ok()) return gpu.status();
  Subtarget subtarget(*gpu);
  for (const std::string& setting : std::span(parts).subspan(1)) {
    if (absl::Status status = set_feature(subtarget, setting); !status.ok()) return status;
  }
  return subtarget;
}

absl::StatusOr<Subtarget> find_subtarget_by_elf_flags(uint32_t flags) {
  const auto found = std::ranges::find(all_gpus(), flags & 0xff, &Gpu::elf_machine);
  if (found == all_gpus().end()) {
    return absl::InvalidArgumentError(absl::StrCat("the ELF flags 0x", absl::Hex(flags), " name no supported GPU"));
  }
  Subtarget subtarget(*found);
  subtarget.xnack = static_cast<FeatureMode>(flags >> 8 & 3);
  subtarget.sramecc = static_cast<FeatureMode>(flags >> 10 & 3);
  return subtarget;
}

}  // namespace gcnisel::amdgpu
