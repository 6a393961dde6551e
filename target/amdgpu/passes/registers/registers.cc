#include "target/amdgpu/passes/registers/registers.h"

#include <algorithm>

#include "target/amdgpu/abi/calling_convention.h"

namespace gcnisel::amdgpu {
namespace {

using isel::RegisterFile;
using isel::RegisterSet;

// Below these, a limit would not hold a function's arguments or one instruction's operands.
constexpr unsigned kFewestVgprsOfKernel = 12;
constexpr unsigned kFewestVgprsOfFunction = 40;
constexpr unsigned kFewestSgprs = 24;
constexpr unsigned kVgprsOfWidestInstruction = 8;  // Three 64-bit sources and a result.
// What tuples and their alignment tend to waste.
constexpr unsigned kSlack = 2;
// The calling convention's register for a value that no function of ours reads.
constexpr unsigned kSpareSgprOfFunction = 15;

bool uses_accumulators(const machine::Function& function) {
  for (machine::Word word = 0; word < function.num_words(); ++word) {
    if (function.bank_of(word) == kAccumulator) return true;
  }
  return false;
}

// Whether `matches` holds for the amount of any 64-bit vector shift.
template <typename Matches>
bool has_wide_shift(const machine::Function& function, Matches matches) {
  return std::ranges::any_of(function.blocks(), [&](const machine::Block& block) {
    return std::ranges::any_of(block.instrs, [&](const machine::Instr& instr) {
      return (instr.opcode == op::v_lshlrev_b64 || instr.opcode == op::v_lshrrev_b64 ||
              instr.opcode == op::v_ashrrev_i64) &&
             matches(instr.source(0));
    });
  });
}

RegisterSet caller_saved(machine::Bank bank, const RegisterSet& registers) {
  RegisterSet set;
  registers.for_each([&](unsigned number) {
    if (!convention::is_callee_saved(bank, number)) set.insert(number);
  });
  return set;
}

}  // namespace

unsigned RegisterPlanner::least_waves(const ir::Signature& signature) const {
  const ir::FunctionAttributes& attributes = signature.attributes;
  const unsigned for_group =
      subtarget_.min_waves_for_group(std::min(attributes.max_work_group_size, Gpu::kMaxGroupSize));
  return std::min<unsigned>(subtarget_.max_waves, std::max(for_group, subtarget_.limits.min_waves));
}

unsigned RegisterPlanner::vgpr_limit(const ir::Signature& signature) const {
  unsigned limit = subtarget_.max_vgprs_for_waves(least_waves(signature));
  if (subtarget_.limits.max_vgprs != 0) limit = std::min(limit, subtarget_.limits.max_vgprs);
  return std::max(limit, signature.is_kernel ? kFewestVgprsOfKernel : kFewestVgprsOfFunction);
}

unsigned RegisterPlanner::same_occupancy_as(unsigned vgprs) const {
  return subtarget_.max_vgprs_for_waves(subtarget_.waves_with_vgprs(std::min<unsigned>(vgprs, subtarget_.vgpr_file)));
}

void RegisterPlanner::schedule(machine::Function& function, const ir::Signature& signature) {
  liveness_.compute(function, kVector, machine::kLaneEdges);
  const unsigned limit = std::min<unsigned>(vgpr_limit(signature), subtarget_.addressable_vgprs);
  unsigned budget = std::min(limit, subtarget_.max_vgprs_for_waves(subtarget_.max_waves));
  if (liveness_.max_pressure() > budget) order_.start(function, target_info(), liveness_, kVector);
  // Sums are read from a separate accumulator file all at once, on purpose: see Selector::read_phi.
  const bool reads_sums =
      subtarget_.addressable_agprs != 0 && !subtarget_.has_unified_vgpr_file && uses_accumulators(function);
  for (const machine::BlockId block : function.forward()) {
    const unsigned pressure = liveness_.pressure(block);
    if (pressure <= budget || (reads_sums && function.block(block).loop == machine::kNoBlock)) continue;
    // No order helps a block that adds next to nothing to a set that is spilled anyway.
    const size_t incoming = liveness_.live_in(block).size();
    const bool is_hopeless = incoming > limit && pressure <= incoming + kSlack;
    const unsigned lowest = is_hopeless ? pressure : order_.reorder(block, pressure);
    budget = std::max(budget, std::min(limit, same_occupancy_as(lowest)));
  }
  scheduler_.run(function, target_info(), liveness_, kVector, budget - kSlack);
}

RegisterFile RegisterPlanner::scalar_file(const ir::Signature& signature) const {
  const unsigned extras = subtarget_.extra_sgprs(true, true);
  unsigned limit =
      std::min<unsigned>(subtarget_.addressable_sgprs, subtarget_.max_sgprs_for_waves(least_waves(signature)) - extras);
  if (subtarget_.fixed_sgpr_count != 0) limit = std::min(limit, subtarget_.fixed_sgpr_count - extras);
  if (subtarget_.limits.max_sgprs != 0) {
    limit = std::min(limit, std::max(subtarget_.limits.max_sgprs, kFewestSgprs + extras) - extras);
  }
  RegisterSet usable = RegisterSet::range(0, signature.is_kernel ? limit - 1 : convention::kReturnAddress.value);
  if (!signature.is_kernel) usable.erase(kSpareSgprOfFunction);
  if (!subtarget_.uses_scratch_instructions)
    usable = usable - RegisterSet::range(0, convention::kScratchDescriptor.words);
  return {kScalar, target_info().banks[kScalar].max_alignment, usable, usable};
}

absl::Status RegisterPlanner::allocate_bank(machine::Function& function, const RegisterFile& file, RegisterUse& use) {
  const absl::StatusOr<isel::Allocation> allocation = allocator_.run(function, target_info(), liveness_, file);
  if (allocation.ok()) use.banks[file.bank] = *allocation;
  return allocation.status();
}

absl::Status RegisterPlanner::allocate(machine::Function& function, const ir::Signature& signature, RegisterUse& use) {
  use = {};
  liveness_.compute(function, kScalar, machine::kWaveEdges);
  if (absl::Status status = allocate_bank(function, scalar_file(signature), use); !status.ok()) return status;
  use.spare_sgpr = signature.is_kernel ? std::max(use.banks[kScalar].used.end(), 4u) : kSpareSgprOfFunction;
  use.num_lane_vgprs = (use.banks[kScalar].spill_slots + subtarget_.wave_size() - 1) / subtarget_.wave_size();

  // A requested limit gives way to the registers that hold spilled scalars. That of the occupancy can't.
  const unsigned working_vgprs = signature.is_kernel ? kVgprsOfWidestInstruction : convention::kVectorResults;
  const unsigned needed =
      std::min(use.num_lane_vgprs + working_vgprs, subtarget_.max_vgprs_for_waves(least_waves(signature)));
  unsigned limit = std::max(vgpr_limit(signature), needed);
  unsigned set_aside = use.num_lane_vgprs;
  unsigned shared_with_accumulators = 0;
  if (subtarget_.addressable_agprs != 0 && uses_accumulators(function)) {
    liveness_.compute(function, kAccumulator, machine::kLaneEdges);
    const unsigned most =
        std::min<unsigned>(subtarget_.addressable_agprs, subtarget_.has_unified_vgpr_file ? limit - limit / 4 : limit);
    RegisterSet usable = RegisterSet::range(0, most);
    if (!signature.is_kernel) usable = caller_saved(kAccumulator, usable);
    const RegisterFile file{kAccumulator, subtarget_.vgpr_tuple_alignment, usable,
                            usable & RegisterSet::range(0, std::min(most, liveness_.max_pressure()))};
    if (absl::Status status = allocate_bank(function, file, use); !status.ok()) return status;
    if (subtarget_.has_unified_vgpr_file) shared_with_accumulators = (use.banks[kAccumulator].used.end() + 3) / 4 * 4;
    set_aside += 2;
  }
  limit = std::min<unsigned>(limit - shared_with_accumulators, subtarget_.addressable_vgprs);
  if (set_aside + working_vgprs > limit) {
    return absl::ResourceExhaustedError("too many uniform values are live at once to spill them into vector registers");
  }

  // Some GPUs misread a shift's amount from the last register of the allocation, so another must be able to follow it.
  const bool guards_last_vgpr =
      subtarget_.has_shift64_high_register_bug && set_aside == 0 &&
      has_wide_shift(function, [](const machine::Operand& amount) { return amount.is_register(kVector); });
  if (guards_last_vgpr && limit % subtarget_.vgpr_granule == 0) --limit;

  liveness_.compute(function, kVector, machine::kLaneEdges);
  const unsigned besides = set_aside + shared_with_accumulators;
  const unsigned cheap_limit = std::max(same_occupancy_as(liveness_.max_pressure() + besides), besides) - besides;
  RegisterFile file{kVector, subtarget_.vgpr_tuple_alignment, RegisterSet::range(0, limit - set_aside), {}};
  file.cheap = signature.is_kernel ? file.usable & RegisterSet::range(0, std::min(cheap_limit, limit))
                                   : caller_saved(kVector, file.usable);
  if (absl::Status status = allocate_bank(function, file, use); !status.ok()) return status;

  if (const unsigned end = use.banks[kVector].used.end();
      guards_last_vgpr && end % subtarget_.vgpr_granule == 0 &&
      has_wide_shift(function, [&](const machine::Operand& amount) { return amount == vgpr(end - 1); })) {
    use.banks[kVector].used.insert(end);
  }

  use.first_lane_vgpr = std::max(use.banks[kVector].used.end(), signature.is_kernel ? 0 : convention::kVectorResults);
  use.spare_vgpr = use.first_lane_vgpr + use.num_lane_vgprs;
  if (signature.is_kernel && subtarget_.addressable_agprs != 0) {
    const unsigned vgprs = subtarget_.has_unified_vgpr_file ? (use.first_lane_vgpr + set_aside + 3) / 4 * 4 : 0;
    const unsigned room =
        std::min<unsigned>(subtarget_.addressable_agprs, std::max(vgpr_limit(signature), vgprs) - vgprs);
    const unsigned taken = std::min(room, use.banks[kAccumulator].used.end());
    use.accumulator_slots = std::min(use.banks[kVector].spill_slots, room - taken);
  }
  return absl::OkStatus();
}

}  // namespace gcnisel::amdgpu
