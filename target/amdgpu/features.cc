#include "target/amdgpu/features.h"

#include <algorithm>
#include <iterator>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace gcnisel::amdgpu {
namespace {

struct UsedFeature {
  std::string_view name;
  std::optional<bool> FeatureChoices::*choice;
};

constexpr UsedFeature kUsedFeatures[] = {
    {"xnack", &FeatureChoices::xnack}, {"sramecc", &FeatureChoices::sramecc}, {"tgsplit", &FeatureChoices::tg_split}};

// Our code follows one setting of each of these, and the other is refused.
struct FixedFeature {
  std::string_view name;
  bool (*is_on)(const Gpu& gpu);
  std::string_view reason;
};

constexpr bool always(const Gpu&) { return true; }
constexpr bool never(const Gpu&) { return false; }
constexpr bool has_architected_scratch(const Gpu& gpu) {
  return gpu.flat_scratch_setup == FlatScratchSetup::Architected;
}

constexpr std::string_view kScratchReason = "private memory is reached as the GPU's calling convention has it";
constexpr std::string_view kEntryReason = "the hardware decides what a kernel finds in its registers";

constexpr FixedFeature kFixedFeatures[] = {
    {"wavefrontsize16", never, "no wave has 16 lanes"},
    {"enable-flat-scratch", [](const Gpu& gpu) { return gpu.uses_scratch_instructions; }, kScratchReason},
    {"max-private-element-size-8", never, kScratchReason},
    {"max-private-element-size-16", never, kScratchReason},
    {"architected-flat-scratch", has_architected_scratch, kEntryReason},
    {"architected-sgprs", [](const Gpu& gpu) { return gpu.has_architected_group_ids; }, kEntryReason},
    {"packed-tid", [](const Gpu& gpu) { return gpu.has_packed_item_ids; }, kEntryReason},
    {"trap-handler", always, "a trap calls the runtime's handler"},
    {"precise-memory", never, "accesses are not waited for one by one"},
};

// Switching one of these on only gives leave. Switching it off is refused where our code takes that leave.
struct Permission {
  std::string_view name;
  bool Gpu::*is_taken;
};

constexpr Permission kPermissions[] = {{"unaligned-access-mode", &Gpu::has_unaligned_global_access},
                                       {"unaligned-buffer-access", &Gpu::has_unaligned_global_access},
                                       {"unaligned-ds-access", &Gpu::has_unaligned_ds_access},
                                       {"unaligned-scratch-access", &Gpu::has_unaligned_scratch_access}};

// The rest of LLVM 22's, each between spaces.
constexpr std::string_view kHarmlessFeatures =
    " "
    "1024-addressable-vgprs 16-bit-insts 45-bit-num-records-buffer-resource 64-bit-literals DumpCode a16 "
    "add-min-max-insts add-no-carry-insts add-sub-u64-insts addressablelocalmemorysize163840 "
    "addressablelocalmemorysize32768 addressablelocalmemorysize327680 addressablelocalmemorysize65536 "
    "agent-scope-fine-grained-remote-memory-atomics allocate1_5xvgprs aperture-regs ashr-pk-insts "
    "assembler-permissive-wavesize atomic-buffer-global-pk-add-f16-insts atomic-buffer-global-pk-add-f16-no-rtn-insts "
    "atomic-buffer-pk-add-bf16-inst atomic-csub-no-rtn-insts atomic-ds-pk-add-16-insts atomic-fadd-no-rtn-insts "
    "atomic-fadd-rtn-insts atomic-flat-pk-add-16-insts atomic-fmin-fmax-flat-f32 atomic-fmin-fmax-flat-f64 "
    "atomic-fmin-fmax-global-f32 atomic-fmin-fmax-global-f64 atomic-global-pk-add-bf16-inst "
    "auto-waitcnt-before-barrier back-off-barrier bf16-cvt-insts bf16-pk-insts bf16-trans-insts bf8-cvt-scale-insts "
    "bitop3-insts block-vgpr-csr bvh-dual-bvh-8-insts ci-insts clusters cube-insts cvt-fp8-vop1-bug "
    "cvt-norm-insts cvt-pk-f16-f32-inst cvt-pknorm-vop2-insts cvt-pknorm-vop3-insts d16-write-vgpr32 "
    "default-component-broadcast default-component-zero dl-insts dot1-insts dot10-insts dot11-insts dot12-insts "
    "dot13-insts dot2-insts dot3-insts dot4-insts dot5-insts dot6-insts dot7-insts dot8-insts dot9-insts dpp "
    "dpp-64bit dpp-src1-sgpr dpp8 ds-src2-insts dumpcode emulated-system-scope-atomics enable-ds128 "
    "enable-prt-strict-null extended-image-insts f16bf16-to-fp6bf6-cvt-scale-insts f32-to-f16bf16-cvt-sr-insts "
    "fast-denormal-f32 fast-fmaf flat-address-space flat-atomic-fadd-f32-inst flat-buffer-global-fadd-f64-inst "
    "flat-for-global flat-global-insts flat-gvs-mode flat-inst-offsets flat-scratch-insts flat-segment-offset-bug "
    "fma-mix-bf16-insts fma-mix-insts fmacf64-inst fmaf fp4-cvt-scale-insts fp64 fp6bf6-cvt-scale-insts "
    "fp8-conversion-insts fp8-cvt-scale-insts fp8-insts fp8e5m3-insts full-rate-64-ops g16 gcn3-encoding gds "
    "get-wave-id-inst gfx10 gfx10-3-insts gfx10-insts gfx10_a-encoding gfx10_b-encoding gfx11 gfx11-insts gfx12 "
    "gfx12-insts gfx1250-insts gfx7-gfx8-gfx9-insts gfx8-insts gfx9 gfx9-insts gfx90a-insts gfx940-insts gfx950-insts "
    "globally-addressable-scratch gws half-rate-64-ops ieee-minimum-maximum-insts image-gather4-d16-bug image-insts "
    "image-store-d16-bug inst-fwd-prefetch-bug int-clamp-insts inv-2pi-inline-imm kernarg-preload "
    "lds-barrier-arrive-atomic lds-branch-vmem-war-hazard lds-misaligned-bug ldsbankcount16 ldsbankcount32 lerp-inst "
    "load-store-opt lshl-add-u64-inst mad-intra-fwd-bug mad-mac-f32-insts mad-mix-insts mad-u32-inst mai-insts "
    "max-hard-clause-length-32 max-hard-clause-length-63 max-private-element-size-4 mcast-load-insts "
    "memory-atomic-fadd-f32-denormal-support mfma-inline-literal-bug mimg-r128 min3-max3-pkf16 minimum3-maximum3-f16 "
    "minimum3-maximum3-f32 minimum3-maximum3-pkf16 movrel msaa-load-dst-sel-bug negative-scratch-offset-bug "
    "negative-unaligned-scratch-offset-bug no-data-dep-hazard no-sdst-cmpx nsa-clause-bug nsa-encoding "
    "nsa-to-vmem-bug offset-3f-bug packed-fp32-ops partial-nsa-encoding permlane16-swap permlane32-swap "
    "pk-add-min-max-insts pk-fmac-f16-inst point-sample-accel priv-enabled-trap2-nop-bug prng-inst promote-alloca "
    "pseudo-scalar-trans qsad-insts r128-a16 real-true16 relaxed-buffer-oob-mode required-export-priority "
    "requires-cov6 restricted-soffset s-memrealtime s-memtime-inst s-wakeup-barrier-inst sad-insts safe-cu-prefetch "
    "safe-smem-prefetch salu-float scalar-atomics scalar-dwordx3-loads scalar-flat-scratch-insts scalar-stores sdwa "
    "sdwa-mav sdwa-omod sdwa-out-mods-vopc sdwa-scalar sdwa-sdst sea-islands setprio-inc-wg-inst "
    "setreg-vgpr-msb-fixup sgpr-init-bug shader-cycles-hi-lo-registers shader-cycles-register si-scheduler "
    "smem-to-vector-write-hazard southern-islands sramecc-support tanh-insts tensor-cvt-lut-insts "
    "transpose-load-f4f6-insts trig-reduced-range true16 unpacked-d16-vmem unsafe-ds-offset-folding "
    "user-sgpr-init16-bug valu-trans-use-hazard vcmpx-exec-war-hazard vcmpx-permlane-hazard vgpr-align2 "
    "vgpr-index-mode vmem-pref-insts vmem-to-lds-load-insts vmem-to-scalar-write-hazard vmem-write-vgpr-in-order "
    "volcanic-islands vop3-literal vop3p vopd vscnt wait-xcnt waits-before-system-scope-stores xf32-insts "
    "xnack-support ";

absl::Status refuse_feature(const std::string& entry, const Gpu& gpu, std::string_view reason) {
  return absl::InvalidArgumentError(absl::StrCat("the target feature '", entry, "' is not supported on ",
                                                 std::string(gpu.name), ": ", std::string(reason)));
}

absl::Status read_feature(const std::string& entry, const Gpu& gpu, FeatureChoices& choices) {
  const bool is_on = !entry.starts_with('-');
  const std::string name = entry.substr(entry.starts_with('+') || !is_on ? 1 : 0);
  if (const auto* used = std::ranges::find(kUsedFeatures, name, &UsedFeature::name); used != std::end(kUsedFeatures)) {
    choices.*used->choice = is_on;
    return absl::OkStatus();
  }
  if (name == "cumode") return absl::OkStatus();  // Before RDNA there is no other mode, whatever is asked.
  if (name == "wavefrontsize32" || name == "wavefrontsize64") {
    const bool wants_32 = is_on == (name == "wavefrontsize32");
    return gpu.has_wave32 || !wants_32 ? absl::OkStatus() : refuse_feature(entry, gpu, "its waves have 64 lanes");
  }
  if (const auto* fixed = std::ranges::find(kFixedFeatures, name, &FixedFeature::name);
      fixed != std::end(kFixedFeatures)) {
    return is_on == fixed->is_on(gpu) ? absl::OkStatus() : refuse_feature(entry, gpu, fixed->reason);
  }
  if (const auto* leave = std::ranges::find(kPermissions, name, &Permission::name); leave != std::end(kPermissions)) {
    return is_on || !(gpu.*leave->is_taken) ? absl::OkStatus()
                                            : refuse_feature(entry, gpu, "the HSA runtime allows unaligned accesses");
  }
  if (name.find(' ') != name.npos || kHarmlessFeatures.find(" " + name + " ") == std::string_view::npos) {
    choices.unknown.push_back(name);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<FeatureChoices> read_features(const std::string& list, const Gpu& gpu) {
  FeatureChoices choices;
  for (const absl::string_view entry : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    absl::Status status = read_feature(std::string(absl::StripAsciiWhitespace(entry)), gpu, choices);
    if (!status.ok()) return status;
  }
  return choices;
}

std::optional<bool> find_feature(std::string_view list, std::string_view name) {
  std::optional<bool> setting;
  for (size_t at = list.find(name); at != list.npos; at = list.find(name, at + 1)) {
    const size_t end = at + name.size();
    const size_t start = at != 0 && (list[at - 1] == '+' || list[at - 1] == '-') ? at - 1 : at;
    const auto separates = [](char c) { return c == ',' || absl::ascii_isspace(c); };
    if ((start == 0 || separates(list[start - 1])) && (end == list.size() || separates(list[end])))
      setting = list[start] != '-';
  }
  return setting;
}

}  // namespace gcnisel::amdgpu
