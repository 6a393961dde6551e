#include "target/amdgpu/passes/registers/registers.h"

#include <algorithm>

#include "ir/function.h"
#include "isel/allocate/spill_timing.h"
#include "target/amdgpu/abi/calling_convention.h"
#include "target/amdgpu/passes/registers/budget.h"

namespace gcnisel::amdgpu {
namespace {

using isel::RegisterFile;
using isel::RegisterSet;

constexpr unsigned kVgprsOfWidestInstruction = 8;  // Three 64-bit sources and a result.
constexpr unsigned kSpareVgprs = 2;
// Where the two share a file, the accumulators start on a multiple of this.
constexpr unsigned kAccumulatorGranule = 4;
// What tuples and their alignment tend to waste.
constexpr unsigned kSlack = 2;
// Where some words are spilled anyway, so many more cost less than loads that are waited for one by one.
constexpr unsigned kMoreSpillsForLoads = 16;
// The calling convention's register for a value that no function of ours reads.
constexpr unsigned kSpareSgprOfFunction = 15;

constexpr RegisterSet registers_of(const machine::Operand& tuple) {
  return RegisterSet::range(tuple.value, tuple.words);
}

constexpr RegisterSet callee_saved(machine::Bank bank) {
  RegisterSet set;
  for (isel::Register number = 0; number < RegisterSet::kSize; ++number) {
    if (convention::is_callee_saved(bank, number)) set.insert(number);
  }
  return set;
}

constexpr RegisterSet kSavedScalars = callee_saved(kScalar);
constexpr RegisterSet kSavedVectors = callee_saved(kVector);
constexpr RegisterSet kSavedAccumulators = callee_saved(kAccumulator);

unsigned in_accumulator_granules(unsigned count) {
  return static_cast<unsigned>(ir::align_up(count, kAccumulatorGranule));
}

// An order that needs the fewest registers has hardly a load in flight. These are for a few more.
unsigned room_for_loads(const machine::Block& block, unsigned pressure) {
  constexpr int kFewLoads = 4;
  constexpr unsigned kLeastRoom = 8, kShare = 8;
  const auto is_load = [](const machine::Instr& instr) { return info(instr.opcode).has(machine::kLoads); };
  return std::ranges::count_if(block.instrs, is_load) < kFewLoads ? 0 : std::max(kLeastRoom, pressure / kShare);
}

bool is_mad64(const machine::Instr& instr) {
  return instr.opcode == op::v_mad_u64_u32 || instr.opcode == op::v_mad_i64_i32;
}

// Whether `matches` holds for the amount of any 64-bit vector shift.
template <typename Matches>
bool has_wide_shift(const machine::Function& function, Matches matches) {
  return function.has_any(
      [&](const machine::Instr& instr) { return is_wide_shift(instr.opcode) && matches(instr.source(0)); });
}

}  // namespace

void RegisterPlanner::schedule(machine::Function& function, const ir::Signature& signature) {
  const RegisterBudget budget(subtarget_, signature, function.needs_stack);
  liveness_.compute(function, kVector, machine::kLaneEdges);
  const unsigned limit = std::min<unsigned>(budget.vgprs(), subtarget_.addressable_vgprs);
  bool spills = false;
  // It starts at what costs no occupancy, and rises with each block that no order keeps within it.
  unsigned allowance = std::min(limit, subtarget_.max_vgprs_for_waves(subtarget_.max_waves));
  if (liveness_.max_pressure() > allowance) order_.start(function, target_info(), liveness_, kVector);
  // Sums are read from a separate accumulator file all at once, on purpose: see Selector::read_phi.
  const bool reads_sums =
      subtarget_.addressable_agprs != 0 && !subtarget_.has_unified_vgpr_file && function.uses_bank(kAccumulator);
  for (const machine::BlockId block : function.forward()) {
    const unsigned pressure = liveness_.pressure(block);
    if (pressure <= allowance || (reads_sums && function.block(block).loop == machine::kNoBlock)) continue;
    // No order helps a block that adds next to nothing to a set that is spilled anyway.
    const size_t incoming = liveness_.live_in(block).size();
    const bool is_hopeless = incoming > limit && pressure <= incoming + kSlack;
    const unsigned lowest = is_hopeless ? pressure : order_.reorder(block, pressure);
    const unsigned wanted = std::min(pressure, lowest + room_for_loads(function.block(block), lowest));
    allowance = std::max(allowance, std::min(limit, budget.same_occupancy_as(wanted)));
    spills |= lowest > limit;
  }
  const unsigned most_live = spills ? limit + kMoreSpillsForLoads : allowance - kSlack;
  scheduler_.run(function, target_info(), liveness_, kVector, most_live);
  if (!timings_.empty()) interleaver_.run(function, target_info(), timings_, liveness_, kVector, most_live);
  if (!ir::is_large(function.num_words())) return;
  order_ = {};
  scheduler_ = {};
  interleaver_ = {};
}

// One function's allocation, as each step hands it to the next.
struct RegisterPlanner::Plan {
  machine::Function& function;
  bool is_kernel;
  RegisterBudget budget;
  RegisterUse& use;

  unsigned vgpr_limit = 0;
  unsigned num_lane_vgprs = 0;
  RegisterSet preserved_lanes = {};  // Those registers, in a function that calls.
  unsigned set_aside = 0;            // The vector registers that follow the allocator's.
  unsigned shared_with_accumulators = 0;

  unsigned working_vgprs() const {
    return is_kernel && !function.needs_stack ? kVgprsOfWidestInstruction : convention::kVectorResults;
  }
  unsigned fewest_vgprs() const { return std::max(set_aside + working_vgprs(), preserved_lanes.end()) + kSpareVgprs; }
};

absl::Status RegisterPlanner::allocate(machine::Function& function, const ir::Signature& signature, const Frame& frame,
                                       RegisterUse& use) {
  use = {};
  Plan plan{function, signature.is_kernel, {subtarget_, signature, function.needs_stack}, use};
  if (absl::Status status = allocate_scalars(plan); !status.ok()) return status;
  reserve_lanes(plan, frame);
  if (absl::Status status = allocate_accumulators(plan); !status.ok()) return status;
  if (absl::Status status = allocate_vectors(plan); !status.ok()) return status;
  place_spare_registers(plan);
  return absl::OkStatus();
}

absl::Status RegisterPlanner::allocate_bank(Plan& plan, const RegisterFile& file) {
  const absl::StatusOr<isel::Allocation> allocation = allocator_.run(plan.function, target_info(), liveness_, file);
  if (allocation.ok()) plan.use.banks[file.bank] = *allocation;
  return allocation.status();
}

// A function that is no kernel stays below the registers that it would have to save: spilling costs it no more.
absl::Status RegisterPlanner::allocate_scalars(Plan& plan) {
  const bool needs_stack = plan.function.needs_stack;
  RegisterSet usable =
      RegisterSet::range(0, plan.is_kernel ? plan.budget.sgprs() - 1 : convention::kReturnAddress.value);
  if (!plan.is_kernel) usable.erase(kSpareSgprOfFunction);
  if (!subtarget_.uses_scratch_instructions) usable = usable - registers_of(convention::kScratchDescriptor);
  if (needs_stack) usable = usable - registers_of(convention::kReturnAddress) - registers_of(convention::kStackPointer);

  liveness_.compute(plan.function, kScalar, machine::kWaveEdges);
  absl::Status status = allocate_bank(
      plan, {kScalar, target_info().banks[kScalar].max_alignment, usable, usable, usable & kSavedScalars});
  const unsigned fixed_end = needs_stack ? convention::kStackPointer.value + 1 : convention::kScratchDescriptor.words;
  plan.use.spare_sgpr = plan.is_kernel ? std::max(plan.use.banks[kScalar].used.end(), fixed_end) : kSpareSgprOfFunction;
  return status;
}

// Where a function calls, they must be registers that a callee preserves.
unsigned RegisterPlanner::most_lane_vgprs(const Plan& plan) const {
  const unsigned file =
      std::min<unsigned>(std::max(plan.budget.vgprs(), plan.budget.most_vgprs()), subtarget_.addressable_vgprs);
  if (!plan.function.needs_stack) return std::min(file / 2, file - plan.working_vgprs() - kSpareVgprs);
  constexpr unsigned kEndOfFirstSaved = 48;
  return (kSavedVectors & RegisterSet::range(0, std::max(file / 2, kEndOfFirstSaved) - kSpareVgprs)).size();
}

void RegisterPlanner::reserve_lanes(Plan& plan, const Frame& frame) const {
  // The caller's value of the register for a growing frame's size is kept in a last slot.
  const unsigned slots = plan.use.banks[kScalar].spill_slots + (frame.grows && !plan.is_kernel);
  const unsigned lanes = subtarget_.wave_size(), room = most_lane_vgprs(plan) - plan.function.numbers_waiting_lanes;
  plan.use.scalar_slots_in_lanes = slots <= room * lanes ? slots : (room - 1) * lanes;
  plan.use.scalar_slots_in_memory = slots - plan.use.scalar_slots_in_lanes;
  plan.num_lane_vgprs = std::min((slots + lanes - 1) / lanes, room) + plan.function.numbers_waiting_lanes;
  if (plan.function.needs_stack) {
    for (isel::Register reg = 0; plan.preserved_lanes.size() < plan.num_lane_vgprs && reg < RegisterSet::kSize; ++reg) {
      if (kSavedVectors.contains(reg)) plan.preserved_lanes.insert(reg);
    }
  } else {
    plan.set_aside = plan.num_lane_vgprs;
  }
  // A limit that was asked for gives way to them. That of the occupancy can't.
  plan.vgpr_limit = std::max(plan.budget.vgprs(), std::min(plan.fewest_vgprs(), plan.budget.most_vgprs()));
}

// In a shared file they leave a quarter to the vector bank, or what it needs at least. No callee is trusted to preserve
// one, as gfx908's don't.
absl::Status RegisterPlanner::allocate_accumulators(Plan& plan) {
  if (subtarget_.addressable_agprs == 0 || !plan.function.uses_bank(kAccumulator)) return absl::OkStatus();
  const bool shares_file = subtarget_.has_unified_vgpr_file;
  const unsigned left = std::max(plan.vgpr_limit / 4, in_accumulator_granules(plan.fewest_vgprs()));
  const unsigned most = std::min<unsigned>(subtarget_.usable_agprs(),
                                           plan.vgpr_limit - (shares_file ? std::min(left, plan.vgpr_limit) : 0));
  RegisterSet usable = RegisterSet::range(0, most);
  if (!plan.is_kernel) usable = usable - kSavedAccumulators;

  liveness_.compute(plan.function, kAccumulator, machine::kLaneEdges);
  const RegisterSet cheap = usable & RegisterSet::range(0, std::min(most, liveness_.max_pressure()));
  absl::Status status = allocate_bank(plan, {kAccumulator, subtarget_.vgpr_tuple_alignment, usable, cheap});
  if (shares_file) plan.shared_with_accumulators = in_accumulator_granules(plan.use.banks[kAccumulator].used.end());
  plan.set_aside += kSpareVgprs;
  return status;
}

// A kernel's cheap registers cost no occupancy, and another function's need no saving.
RegisterFile RegisterPlanner::vector_file(const Plan& plan, unsigned limit) const {
  const RegisterSet usable = RegisterSet::range(0, limit - plan.set_aside) - plan.preserved_lanes;
  const unsigned besides = plan.set_aside + plan.shared_with_accumulators;
  const unsigned free_of_cost = std::max(plan.budget.same_occupancy_as(liveness_.max_pressure() + besides), besides);
  const RegisterSet cheap =
      plan.is_kernel ? usable & RegisterSet::range(0, std::min(free_of_cost - besides, limit)) : usable - kSavedVectors;
  return {kVector, subtarget_.vgpr_tuple_alignment, usable,
          cheap,   usable & kSavedVectors,          subtarget_.has_mad64_overlap_bug ? is_mad64 : nullptr};
}

absl::Status RegisterPlanner::allocate_vectors(Plan& plan) {
  unsigned limit = std::min<unsigned>(plan.vgpr_limit - plan.shared_with_accumulators, subtarget_.addressable_vgprs);

  // Some GPUs misread a shift's amount from the last register of the allocation, so another must be able to follow it.
  const bool guards_last_vgpr =
      subtarget_.has_shift64_high_register_bug && plan.set_aside == 0 &&
      has_wide_shift(plan.function, [](const machine::Operand& amount) { return amount.is_register(kVector); });
  if (guards_last_vgpr && limit % subtarget_.vgpr_granule == 0) --limit;

  liveness_.compute(plan.function, kVector, machine::kLaneEdges);
  if (absl::Status status = allocate_bank(plan, vector_file(plan, limit)); !status.ok()) return status;

  if (const uint32_t slots = plan.use.banks[kVector].spill_slots; slots != 0)
    isel::spread_spills(plan.function, target_info(), kVector, slots);

  RegisterSet& used = plan.use.banks[kVector].used;
  if (guards_last_vgpr && used.end() % subtarget_.vgpr_granule == 0 &&
      has_wide_shift(plan.function, [&](const machine::Operand& amount) { return amount == vgpr(used.end() - 1); })) {
    used.insert(used.end());
  }
  return absl::OkStatus();
}

void RegisterPlanner::place_spare_registers(Plan& plan) const {
  RegisterUse& use = plan.use;
  const unsigned end = std::max(
      {use.banks[kVector].used.end(), plan.preserved_lanes.end(), plan.is_kernel ? 0 : convention::kVectorResults});
  const RegisterSet lanes =
      plan.function.needs_stack ? plan.preserved_lanes : RegisterSet::range(end, plan.num_lane_vgprs);
  lanes.for_each([&](isel::Register reg) { use.lane_vgprs.push_back(reg); });
  use.spare_vgpr = std::max(end, lanes.end());

  // The accumulators that the budget has left over are faster spill slots than memory.
  if (!plan.is_kernel || plan.function.needs_stack || subtarget_.addressable_agprs == 0) return;
  const unsigned vgprs = subtarget_.has_unified_vgpr_file ? in_accumulator_granules(end + plan.set_aside) : 0;
  const unsigned room = std::min<unsigned>(subtarget_.usable_agprs(), std::max(plan.budget.vgprs(), vgprs) - vgprs);
  const unsigned taken = std::min(room, use.banks[kAccumulator].used.end());
  use.accumulator_slots = std::min(use.banks[kVector].spill_slots, room - taken);
}

}  // namespace gcnisel::amdgpu
