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
  gpu.encodings = Encodings::Gfx8;
  gpu.smem_offset_unit = 1;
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
  gpu.has_constant_addend_bug = true;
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
  gpu.has_unified_vgpr_file = gpu.has_packed_item_ids = gpu.has_kernarg_preload = true;
  gpu.code_end = {.alignment = 64, .words = 256, .filler = 0xbf800000};  // s_nop 0
  gpu.wait_states.dot_to_other_use = 3;
  gpu.matrix_hazards = MatrixHazards::Cdna2;
  gpu.has_constant_addend_bug = false;
  return gpu;
}

constexpr Gpu cdna3() {
  Gpu gpu = cdna2();
  gpu.instruction_set = InstructionSet::Gfx942;
  gpu.f32_products_use_vector_unit = gpu.blgp_negates_f64_products = true;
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

constexpr Gpu rdna2() {
  Gpu gpu = gfx9(InstructionSet::Gfx1030);
  gpu.encodings = Encodings::Gfx10;
  gpu.has_xnack = false;
  gpu.has_wave32 = gpu.has_long_literals = gpu.has_compare_to_exec = gpu.has_dpp8 = gpu.bpermute_stays_in_half = true;
  gpu.has_open_pipeline = gpu.takes_old_mnemonics = true;
  gpu.has_long_dot_products = false;
  gpu.high_half = HighHalf::Kept;
  gpu.constant_bus_width = 2;
  gpu.calls_sc1_dlc = gpu.group_release_waits_for_vector_memory = true;
  gpu.barriers_per_compute_unit = 32;
  gpu.flat_scratch_setup = FlatScratchSetup::HardwareRegister;
  gpu.cache_model = CacheModel::Gl0AndGl1;
  gpu.buffer_records = BufferRecords::AsResourceSays;
  gpu.has_sc1_bit = gpu.has_scratch_without_address = true;
  gpu.has_negative_scratch_offset_bug = gpu.barrier_needs_drained_counters = false;
  gpu.flat_offsets = {0, 2047};
  gpu.global_offsets = {-2048, 2047};
  gpu.counters = {};
  gpu.counters.add({"vmcnt", op::s_waitcnt, {0, 4}, {14, 2}}, {Traffic::VectorLoad});
  gpu.counters.add({"expcnt", op::s_waitcnt, {4, 3}, {}}, {Traffic::StoreData});
  gpu.counters.add({"lgkmcnt", op::s_waitcnt, {8, 6}, {}}, {Traffic::Lds, Traffic::ScalarLoad});
  gpu.counters.add({"vscnt", op::s_waitcnt_vscnt, {0, 6}, {}}, {Traffic::VectorStore});
  gpu.lds_per_compute_unit = 128 * 1024;
  gpu.addressable_sgprs = 106;
  gpu.vgpr_file = 512;
  gpu.vgpr_granule = 8;
  gpu.max_waves = 16;
  gpu.has_fixed_sgpr_share = gpu.has_null_register = gpu.dlc_skips_gl1 = true;
  gpu.code_end = {.alignment = 64, .words = 48, .filler = 0xbf9f0000};  // s_code_end
  gpu.wait_states = WaitStates::none();
  return gpu;
}

constexpr Gpu rdna3(InstructionSet instruction_set = InstructionSet::Gfx1100) {
  Gpu gpu = rdna2();
  gpu.instruction_set = instruction_set;
  gpu.encodings = Encodings::Gfx11;
  gpu.has_sdwa = gpu.has_scalar_sdwa = false;
  gpu.has_true16 = gpu.has_dual_issue = gpu.has_long_dpp = gpu.wmma_repeats_factors = true;
  gpu.has_permute_and_product_hazards = gpu.has_wave64_forwarding_hazards = true;
  gpu.has_mad64_overlap_bug = gpu.has_transcendental_use_hazard = instruction_set == InstructionSet::Gfx1100;
  gpu.trap_may_be_ignored = instruction_set == InstructionSet::Gfx1100;
  gpu.names_halves = gpu.can_release_vgprs = true;
  gpu.f64_issue_cycles = 128;
  gpu.dlc_skips_gl1 = false;
  gpu.max_wave_scratch_bytes = ((1 << 15) - 1) * 256;
  gpu.max_prefetched_lines = 63;
  gpu.code_end.alignment = 128;
  gpu.code_end.words = 96;
  gpu.flat_scratch_setup = FlatScratchSetup::Architected;
  gpu.uses_scratch_instructions = gpu.has_scratch_with_both_addresses = gpu.cmpst_takes_new_value_first = true;
  gpu.memory_f32_sums_flush_denormals = false;
  gpu.max_private_access_bytes = 16;
  gpu.flat_offsets = {0, 4095};
  gpu.global_offsets = {-4096, 4095};
  gpu.counters.list[0] = {"vmcnt", op::s_waitcnt, {10, 6}, {}};
  gpu.counters.list[1].low_bits = {0, 3};
  gpu.counters.list[2].low_bits = {4, 6};
  gpu.has_packed_item_ids = true;
  return gpu;
}

constexpr Gpu rdna4() {
  Gpu gpu = rdna3(InstructionSet::Gfx1200);
  gpu.encodings = Encodings::Gfx12;
  gpu.pairs_any_moves = gpu.has_ocp_fp8 = gpu.has_architected_group_ids = gpu.has_fine_grained_device_atomics = true;
  gpu.has_ieee_mode = gpu.wmma_repeats_factors = gpu.bpermute_stays_in_half = gpu.loads_land_in_order = false;
  gpu.cache_model = CacheModel::ScopeField;
  gpu.buffer_soffset_takes_constants = gpu.has_wave64_forwarding_hazards = false;
  gpu.has_sgpr_read_hazard = gpu.getpc_needs_sign_extension = gpu.has_wide_cycle_register = true;
  gpu.names_halves = false;
  gpu.max_wave_scratch_bytes = ((1 << 18) - 1) * 256;
  gpu.max_prefetched_lines = 255;
  gpu.smem_offsets = {0, (1 << 23) - 1};
  gpu.buffer_offsets = {0, (1 << 23) - 1};
  gpu.flat_offsets = gpu.global_offsets = {-(1 << 23), (1 << 23) - 1};
  gpu.counters = {};
  gpu.counters.add({"loadcnt", op::s_wait_loadcnt, {0, 6}, {}, op::s_wait_loadcnt_dscnt}, {Traffic::VectorLoad});
  gpu.counters.add({"storecnt", op::s_wait_storecnt, {0, 6}, {}, op::s_wait_storecnt_dscnt}, {Traffic::VectorStore});
  gpu.counters.add({"dscnt", op::s_wait_dscnt, {0, 6}, {}}, {Traffic::Lds});
  gpu.counters.add({"kmcnt", op::s_wait_kmcnt, {0, 5}, {}}, {Traffic::ScalarLoad});
  gpu.counters.add({"expcnt", op::s_wait_expcnt, {0, 3}, {}}, {Traffic::StoreData});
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
enum Variation : unsigned {
  kFastFma = 1,
  kQuarterRateF64 = 2,
  kHalfRateF64 = 4,
  kXnack = 8,
  kSgprInitBug = 16,
  kMoreVgprs = 32,
  kUserSgprBug = 64,
};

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
  if (variations & kUserSgprBug) gpu.has_user_sgpr_bug = true;
  if (variations & kMoreVgprs) {
    gpu.vgpr_file = 768;
    gpu.vgpr_granule = 12;
  }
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
    chip("gfx1030", 0x36, rdna2()),
    chip("gfx1031", 0x37, rdna2()),
    chip("gfx1032", 0x38, rdna2()),
    chip("gfx1033", 0x39, rdna2()),
    chip("gfx1034", 0x3e, rdna2()),
    chip("gfx1035", 0x3d, rdna2()),
    chip("gfx1036", 0x45, rdna2()),
    chip("gfx1100", 0x41, rdna3(), kMoreVgprs | kUserSgprBug),
    chip("gfx1101", 0x46, rdna3(), kMoreVgprs),
    chip("gfx1102", 0x47, rdna3(), kUserSgprBug),
    chip("gfx1103", 0x44, rdna3()),
    chip("gfx1150", 0x43, rdna3(InstructionSet::Gfx1150)),
    chip("gfx1151", 0x4a, rdna3(InstructionSet::Gfx1150), kMoreVgprs),
    chip("gfx1152", 0x55, rdna3(InstructionSet::Gfx1150)),
    chip("gfx1153", 0x58, rdna3(InstructionSet::Gfx1150)),
    chip("gfx1200", 0x48, rdna4(), kMoreVgprs),
    chip("gfx1201", 0x4e, rdna4(), kMoreVgprs),
    chip("gfx10-3-generic", 0x53, generic(InstructionSet::Gfx1030, rdna2(), rdna2())),
    chip("gfx11-generic", 0x54, generic(InstructionSet::Gfx1100, rdna3(), rdna3()), kUserSgprBug),
    chip("gfx12-generic", 0x59, generic(InstructionSet::Gfx1200, rdna4(), rdna4()), kMoreVgprs),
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
  if (name.starts_with("gfx101"))
    return absl::InvalidArgumentError(absl::StrCat("'", name, "' is an RDNA 1 GPU, which is not supported"));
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
