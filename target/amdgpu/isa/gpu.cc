#include "target/amdgpu/isa/gpu.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace gcnisel::amdgpu {
namespace {

// Each generation is the one before it, with its changes.

constexpr Gpu gfx6() {
  Gpu gpu;
  gpu.has_div_scale_condition_bug = gpu.has_fract_f64_bug = gpu.has_smem_vccz_bug = true;
  gpu.has_buffer_addr64 = true;
  gpu.buffer_scratch_offset_needs_nonnegative_base = gpu.ds_offset_needs_nonnegative_base = true;
  gpu.ds_needs_m0 = gpu.gws_needs_retry = gpu.store_data_needs_expcnt = true;
  gpu.smem_offsets = {0, 255 * 4};
  gpu.counters.add({"vmcnt", op::s_waitcnt, {0, 4}, {}}, {Traffic::VectorLoad, Traffic::VectorStore});
  gpu.counters.add({"expcnt", op::s_waitcnt, {4, 3}, {}}, {Traffic::StoreData});
  gpu.counters.add({"lgkmcnt", op::s_waitcnt, {8, 4}, {}}, {Traffic::Lds, Traffic::ScalarLoad});
  gpu.max_lds_bytes = 32768;
  gpu.lds_granule = 256;
  gpu.wait_states.valu_sgpr_to_smem = gpu.wait_states.salu_sgpr_to_buffer_smem = 4;
  return gpu;
}

constexpr Gpu gfx7() {
  Gpu gpu = gfx6();
  gpu.instruction_set = InstructionSet::Gfx7;
  gpu.has_div_scale_condition_bug = gpu.has_fract_f64_bug = false;
  gpu.global_access = GlobalAccess::Flat;
  gpu.flat_scratch_setup = FlatScratchSetup::SizeAndOffset;
  gpu.cache_model = CacheModel::InvalidateVolatileL1;
  gpu.has_flat = gpu.has_unaligned_global_access = gpu.has_smem_literal_offset = true;
  gpu.flat_reaches_scratch_by_words = true;
  gpu.ds_offset_needs_nonnegative_base = gpu.store_data_needs_expcnt = false;
  gpu.max_lds_bytes = 65536;
  gpu.lds_granule = 512;
  gpu.wait_states.valu_sgpr_to_smem = gpu.wait_states.salu_sgpr_to_buffer_smem = 0;
  gpu.wait_states.wide_store_to_data_write = 1;
  return gpu;
}

constexpr Gpu gfx8() {
  Gpu gpu = gfx7();
  gpu.instruction_set = InstructionSet::Gfx8;
  gpu.has_gfx8_encodings = true;
  gpu.has_16_bit_alu = gpu.has_integer_clamp = gpu.has_inverse_two_pi = true;
  gpu.has_sdwa = gpu.has_sdwa_mac = gpu.has_dpp = true;
  gpu.has_smem_vccz_bug = gpu.has_buffer_addr64 = gpu.has_smem_literal_offset = false;
  gpu.smem_offsets = {0, (1 << 20) - 4};
  gpu.addressable_sgprs = 102;
  gpu.flat_scratch_sgprs = 6;
  gpu.has_large_sgpr_file = true;
  gpu.max_nop_states = 16;
  gpu.wait_states.valu_sgpr_to_vmem = 5;
  gpu.wait_states.setreg_to_setreg = 2;
  gpu.buffer_records = BufferRecords::Never;
  gpu.wait_states.salu_m0_to_message = 1;
  return gpu;
}

constexpr Gpu gfx9(InstructionSet instruction_set = InstructionSet::Gfx900) {
  Gpu gpu = gfx8();
  gpu.instruction_set = instruction_set;
  gpu.has_xnack = true;
  gpu.has_fast_fma_f32 = gpu.has_packed_16_bit = gpu.has_op_sel = gpu.has_scalar_sdwa = true;
  gpu.high_half = HighHalf::KeptByMarkedRows;
  gpu.min_max_flush_denormals = true;
  gpu.has_sdwa_mac = gpu.trig_needs_reduced_range = false;
  gpu.global_access = GlobalAccess::Global;
  gpu.flat_scratch_setup = FlatScratchSetup::Pointer;
  gpu.has_aperture_registers = gpu.has_negative_scratch_offset_bug = gpu.has_smem_register_plus_offset = true;
  gpu.has_unaligned_ds_access = gpu.has_unaligned_scratch_access = true;
  gpu.buffer_scratch_offset_needs_nonnegative_base = gpu.ds_needs_m0 = gpu.gws_needs_retry = false;
  gpu.flat_reaches_scratch_by_words = gpu.trap_needs_queue = false;
  gpu.flat_offsets = {0, 4095};
  gpu.global_offsets = {-4096, 4095};
  gpu.counters.list[gpu.counters.index_of(Traffic::VectorLoad)].high_bits = {14, 2};
  gpu.wait_states.salu_m0_to_movrel = 1;
  gpu.buffer_records = BufferRecords::WithStrideAndIndex;
  gpu.buffer_range_counts_soffset = false;
  return gpu;
}

constexpr Gpu vega20() {
  Gpu gpu = gfx9(InstructionSet::Gfx906);
  gpu.has_sramecc = true;
  gpu.f64_issue_cycles = 8;
  return gpu;
}

constexpr Gpu cdna1() {
  Gpu gpu = vega20();
  gpu.instruction_set = InstructionSet::Gfx908;
  gpu.addressable_agprs = 256;
  gpu.matrix_hazards = MatrixHazards::Cdna1;
  return gpu;
}

constexpr Gpu cdna2() {
  Gpu gpu = cdna1();
  gpu.instruction_set = InstructionSet::Gfx90a;
  gpu.f64_issue_cycles = 4;
  gpu.has_packed_f32 = gpu.has_dpp_row_broadcast = gpu.has_shift64_high_register_bug = true;
  gpu.cache_model = CacheModel::WriteBackL2;
  gpu.has_tg_split = true;
  gpu.has_sc1_bit = true;
  gpu.barrier_needs_drained_counters = false;
  gpu.vgpr_file = 512;
  gpu.vgpr_granule = gpu.max_waves = 8;
  gpu.vgpr_tuple_alignment = 2;
  gpu.has_unified_vgpr_file = gpu.has_packed_item_ids = gpu.has_kernarg_preload = gpu.pads_code_end = true;
  gpu.wait_states.dot_to_other_use = 3;
  gpu.matrix_hazards = MatrixHazards::Cdna2;
  return gpu;
}

constexpr Gpu cdna3() {
  Gpu gpu = cdna2();
  gpu.instruction_set = InstructionSet::Gfx942;
  gpu.has_shift64_high_register_bug = gpu.has_negative_scratch_offset_bug = false;
  gpu.flat_scratch_setup = FlatScratchSetup::Architected;
  gpu.cache_model = CacheModel::ScopeBits;
  gpu.has_fine_grained_device_atomics = true;
  gpu.memory_f32_sums_flush_denormals = false;
  gpu.uses_scratch_instructions = gpu.has_scratch_without_address = gpu.has_scratch_with_both_addresses = true;
  gpu.max_private_access_bytes = 16;
  WaitStates& states = gpu.wait_states;
  states.wide_store_to_data_write = states.valu_sgpr_to_valu = 2;
  states.valu_vgpr_to_readlane = states.transcendental_to_valu = states.partial_write_to_valu = 1;
  states.valu_exec_to_lane_access = 4;
  gpu.matrix_hazards = MatrixHazards::Cdna3;
  gpu.has_global_load_lds_opcodes = true;
  return gpu;
}

constexpr Gpu cdna4() {
  Gpu gpu = cdna3();
  gpu.instruction_set = InstructionSet::Gfx950;
  gpu.has_ocp_fp8 = true;
  gpu.max_lds_bytes = gpu.lds_per_compute_unit = 160 * 1024;
  gpu.lds_granule = 1280;
  gpu.wait_states.valu_to_lane_swap = 2;
  gpu.matrix_hazards = MatrixHazards::Cdna4;
  return gpu;
}

// Code for a generic target runs on every chip of its family, from `oldest` to `newest`.
constexpr Gpu generic(InstructionSet instruction_set, Gpu oldest, const Gpu& newest) {
  oldest.instruction_set = instruction_set;
  oldest.generic_version = 1;
  oldest.family_matrix_hazards = newest.matrix_hazards;
  return oldest;
}

// How a chip departs from its generation.
enum Variation : unsigned { kFastFma = 1, kQuarterRateF64 = 2, kHalfRateF64 = 4, kXnack = 8, kSgprInitBug = 16 };

constexpr Gpu chip(std::string_view name, uint8_t elf_machine, Gpu gpu, unsigned variations = 0,
                   std::array<std::string_view, 3> code_names = {"", "", ""}) {
  gpu.name = name;
  gpu.code_names = code_names;
  gpu.elf_machine = elf_machine;
  if (variations & kFastFma) gpu.has_fast_fma_f32 = true;
  if (variations & kQuarterRateF64) gpu.f64_issue_cycles = 16;
  if (variations & kHalfRateF64) gpu.f64_issue_cycles = 8;
  if (variations & kXnack) gpu.has_xnack = true;
  if (variations & kSgprInitBug) gpu.fixed_sgpr_count = 96;
  return gpu;
}

constexpr Gpu kGpus[] = {
    chip("gfx600", 0x20, gfx6(), kFastFma | kQuarterRateF64, {"tahiti"}),
    chip("gfx601", 0x21, gfx6(), 0, {"pitcairn", "verde"}),
    chip("gfx602", 0x3a, gfx6(), 0, {"hainan", "oland"}),
    chip("gfx700", 0x22, gfx7(), 0, {"kaveri"}),
    chip("gfx701", 0x23, gfx7(), kFastFma | kHalfRateF64, {"hawaii"}),
    chip("gfx702", 0x24, gfx7(), kFastFma),
    chip("gfx703", 0x25, gfx7(), 0, {"kabini", "mullins"}),
    chip("gfx704", 0x26, gfx7(), 0, {"bonaire"}),
    chip("gfx705", 0x3b, gfx7()),
    chip("gfx801", 0x28, gfx8(), kFastFma | kHalfRateF64 | kXnack, {"carrizo"}),
    chip("gfx802", 0x29, gfx8(), kSgprInitBug, {"iceland", "tonga"}),
    chip("gfx803", 0x2a, gfx8(), 0, {"fiji", "polaris10", "polaris11"}),
    chip("gfx805", 0x3c, gfx8(), kSgprInitBug, {"tongapro"}),
    chip("gfx810", 0x2b, gfx8(), kXnack, {"stoney"}),
    chip("gfx900", 0x2c, gfx9()),
    chip("gfx902", 0x2d, gfx9()),
    chip("gfx904", 0x2e, gfx9(InstructionSet::Gfx904)),
    chip("gfx906", 0x2f, vega20()),
    chip("gfx908", 0x30, cdna1()),
    chip("gfx909", 0x31, gfx9()),
    chip("gfx90a", 0x3f, cdna2()),
    chip("gfx90c", 0x32, gfx9()),
    chip("gfx942", 0x4c, cdna3()),
    chip("gfx950", 0x4f, cdna4()),
    chip("gfx9-generic", 0x51, generic(InstructionSet::Gfx9Generic, gfx9(), vega20())),
    chip("gfx9-4-generic", 0x5f, generic(InstructionSet::Gfx94Generic, cdna3(), cdna4())),
};

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (char letter : a) {
    size_t diagonal = costs[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      size_t best = std::min({costs[j] + 1, costs[j - 1] + 1, diagonal + (letter != b[j - 1])});
      diagonal = std::exchange(costs[j], best);
    }
  }
  return costs.back();
}

absl::Status unknown_gpu(const std::string& name) {
  if (name.starts_with("gfx1") && name.size() >= 7) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", name, "' is an RDNA GPU; only GCN and CDNA GPUs, gfx600 to gfx950, are supported"));
  }
  std::vector<std::string> nearest;
  size_t least = SIZE_MAX;
  auto consider = [&](std::string_view candidate) {
    size_t distance = edit_distance(name, candidate);
    if (candidate.empty() || distance > least) return;
    if (std::exchange(least, distance) != distance) nearest.clear();
    nearest.emplace_back(candidate);
  };
  for (const Gpu& gpu : kGpus) {
    consider(gpu.name);
    for (std::string_view code_name : gpu.code_names) consider(code_name);
  }
  nearest.resize(std::min<size_t>(nearest.size(), 4));
  return absl::InvalidArgumentError(absl::StrCat("unknown GPU '", name, "'; nearest: ", absl::StrJoin(nearest, ", ")));
}

}  // namespace

std::span<const Gpu> all_gpus() { return kGpus; }

absl::StatusOr<Gpu> find_gpu(const std::string& name) {
  const Gpu* found = std::ranges::find_if(kGpus, [&](const Gpu& gpu) {
    return gpu.name == name || (!name.empty() && std::ranges::count(gpu.code_names, name) != 0);
  });
  if (found == std::end(kGpus)) return unknown_gpu(name);
  return *found;
}

const Gpu& first_gpu_with(Opcode opcode) {
  return *std::find_if(std::begin(kGpus), std::end(kGpus) - 1, [&](const Gpu& gpu) { return gpu.has(opcode); });
}

}  // namespace gcnisel::amdgpu
