#include "target/amdgpu/passes/waits/insert_waits.h"

#include <algorithm>
#include <utility>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

// A wait that follows another within fewer cycles of arithmetic joins it: so little hides no latency.
constexpr unsigned kJoiningCycles = 20;

// No load writes this register, so on the scoreboard it stands for the LDS that loads are filling.
constexpr Operand kLdsContents = kMode;

bool is_arithmetic(const Instr& instr) {
  const Unit unit = row(instr.opcode).unit;
  return (unit == Unit::Valu || unit == Unit::Salu) && !info(instr.opcode).has(machine::kHasSideEffects);
}

// Of the kind that names all its registers.
bool is_vector_arithmetic(const Instr& instr) {
  const machine::InstrInfo& facts = info(instr.opcode);
  return row(instr.opcode).unit == Unit::Valu && !facts.has(machine::kHasSideEffects) &&
         ((facts.implicit_reads | facts.implicit_writes) & (kVccBit | kM0Bit)) == 0;
}

unsigned cycles_of(const Instr& arithmetic) { return std::max<unsigned>(info(arithmetic.opcode).issue_cycles, 4); }

bool is_wait(const Instr& instr) { return row(instr.opcode).has(kWaitsOnCounters); }

bool may_reach_lds_through_flat(const Instr& instr) {
  return row(instr.opcode).form == Form::Flat && (machine::spaces_of(instr.memory) & machine::kLocalMemory) != 0;
}

bool may_write_global_memory(const Instr& instr) {
  return row(instr.opcode).unit == Unit::Vmem && info(instr.opcode).has(machine::kStores) &&
         (machine::spaces_of(instr.memory) & machine::kGlobalMemory) != 0;
}

// Whether nothing may be in flight at the instruction. The indexed moves touch registers that they don't name.
bool needs_all_drained(const Instr& instr, const Subtarget& subtarget) {
  switch (instr.opcode) {
    case op::s_barrier: return subtarget.barrier_needs_drained_counters;
    case op::s_setpc_b64:
    case op::s_swappc_b64:
    case op::s_set_gpr_idx_on:
    case op::s_movrels_b32:
    case op::s_movrels_b64:
    case op::s_movreld_b32:
    case op::s_movreld_b64:
    case op::v_movrels_b32:
    case op::v_movreld_b32: return true;
    default: return false;
  }
}

bool enters_loop(const machine::Function& function, machine::BlockId id) {
  return std::ranges::any_of(function.block(id).successors[machine::kWaveEdges],
                             [&](machine::BlockId next) { return next > id && function.block(next).loop == next; });
}

}  // namespace

void WaitInserter::run(machine::Function& function, bool is_kernel) {
  if (insertions_.size() < function.num_blocks()) insertions_.resize(function.num_blocks());
  has_written_waits_ = false;
  flow_.run(function, [&](machine::BlockId id, const InFlight& at_entry) -> const InFlight& {
    board_.load(at_entry);
    at_exit_.scalar_reads = at_entry.scalar_reads;
    at_exit_.vccz_is_stale = at_entry.vccz_is_stale;
    if (id == 0 && !is_kernel) needed_.counts = {};  // A caller may have left anything in flight.
    walk(function, id);
    board_.store(at_exit_);
    return at_exit_;
  });
  for (const machine::BlockId id : function.forward()) {
    if (has_written_waits_) std::erase_if(function.block(id).instrs, is_wait);
    insertions_[id].apply(function.block(id).instrs);
  }
}

void WaitInserter::walk(const machine::Function& function, machine::BlockId id) {
  machine::Insertions& insertions = insertions_[id];
  insertions.clear();
  size_t place = 0;
  for (const Instr& instr : function.block(id).instrs) {
    if (is_wait(instr)) {
      add_written_wait(instr);
      continue;
    }
    if (is_vector_arithmetic(instr)) {
      pass_vector_arithmetic(instr, place++, insertions);
      continue;
    }
    if (board_.busy_counters() != 0) protect_registers(instr);
    protect_memory(instr);
    if (info(instr.opcode).has(machine::kTerminator)) finish_scalar_loads_before_loop(function, id);
    if (at_exit_.vccz_is_stale && (instr.opcode == op::s_cbranch_vccz || instr.opcode == op::s_cbranch_vccnz))
      refresh_vccz(place, insertions);
    if (!needed_.is_empty()) place_needed_wait(place, insertions);
    issue(instr);
    track_vccz(instr);
    open_.cycles_since += is_arithmetic(instr) ? cycles_of(instr) : kJoiningCycles;
    ++place;
  }
  finish_scalar_loads_before_loop(function, id);
  if (!needed_.is_empty()) place_needed_wait(place, insertions);
  close_wait(insertions);
}

// Most instructions are of this kind, and only their registers matter.
void WaitInserter::pass_vector_arithmetic(const Instr& instr, size_t place, machine::Insertions& insertions) {
  if (board_.busy_counters() != 0) {
    const unsigned loads = ~(1u << counter_for(Traffic::StoreData));
    for (unsigned i = 0; i < instr.num_operands; ++i) {
      if (instr.operands[i].is_physical())
        board_.require(i < instr.num_results ? ~0u : loads, instr.operands[i], needed_);
    }
  }
  if (!needed_.is_empty()) place_needed_wait(place, insertions);
  track_vccz(instr);
  open_.cycles_since += cycles_of(instr);
}

void WaitInserter::add_written_wait(const Instr& instr) {
  has_written_waits_ = true;
  const Waitcnt written = Waitcnt::of(instr, subtarget_);
  // A fence that orders LDS also orders the loads to it.
  if ((instr.controls & kSoftWait) != 0 && written.count_for(Traffic::Lds, subtarget_) == 0) {
    board_.require(~0u, kLdsContents, needed_);
  }
  for (unsigned counter = 0; counter < subtarget_.counters.size; ++counter) {
    const bool is_idle = (instr.controls & kSoftWait) != 0 && board_.orderings(counter) == 0;
    if (!is_idle) needed_.tighten(counter, written.counts[counter]);
  }
}

void WaitInserter::protect_registers(const Instr& instr) {
  const unsigned loads = ~(1u << counter_for(Traffic::StoreData));
  // A load of one half does not read the other. What its result needs is all that it needs.
  const bool merges = info(instr.opcode).merged_source() >= 0;
  for (const Operand& source : instr.sources().first(instr.num_sources() - merges)) {
    if (source.is_physical()) board_.require(loads, source, needed_);
  }
  if (row(instr.opcode).unit == Unit::Ds ? row(instr.opcode).access_bytes != 0 : may_reach_lds_through_flat(instr)) {
    board_.require(loads, kLdsContents, needed_);
  }
  const unsigned implicit = info(instr.opcode).implicit_reads | info(instr.opcode).implicit_writes;
  if ((implicit & kVccBit) != 0) board_.require(1u << counter_for(Traffic::ScalarLoad), subtarget_.mask.vcc, needed_);

  // Two loads into one register need no wait between them if they land in order.
  unsigned overtaken = ~0u;
  if (const Unit unit = row(instr.opcode).unit; unit == Unit::Vmem || unit == Unit::Ds) {
    const unsigned own = counter_for(unit == Unit::Ds ? Traffic::Lds : Traffic::VectorLoad);
    const bool is_ordered = unit == Unit::Ds || (subtarget_.loads_land_in_order && !may_reach_lds_through_flat(instr));
    if ((board_.orderings(own) & kFlatInAnyOrder) == 0 && is_ordered) overtaken = ~(1u << own);
  }
  for (const Operand& result : instr.results()) board_.require(overtaken, result, needed_);
}

void WaitInserter::protect_memory(const Instr& instr) {
  // A load to LDS does not queue behind the wave's LDS instructions, which may still have to read the old contents.
  if (row(instr.opcode).has(kLoadsToLds) && board_.orderings(counter_for(Traffic::Lds)) != 0)
    needed_.finish_all(Traffic::Lds, subtarget_);
  if (at_exit_.scalar_reads != 0 && may_write_global_memory(instr) && (at_exit_.scalar_reads & objects_of(instr)) != 0)
    needed_.finish_all(Traffic::ScalarLoad, subtarget_);
  if (!needs_all_drained(instr, subtarget_)) return;
  for (unsigned counter = 0; counter < subtarget_.counters.size; ++counter) {
    if (board_.orderings(counter) != 0) needed_.tighten(counter, 0);
  }
}

// Left in flight, a scalar load would cost a wait in every iteration, and make the loop's LDS waits total.
void WaitInserter::finish_scalar_loads_before_loop(const machine::Function& function, machine::BlockId id) {
  if (has_scalar_loads() && enters_loop(function, id)) needed_.finish_all(Traffic::ScalarLoad, subtarget_);
}

void WaitInserter::refresh_vccz(size_t place, machine::Insertions& insertions) {
  if (subtarget_.has_smem_vccz_bug && has_scalar_loads()) needed_.finish_all(Traffic::ScalarLoad, subtarget_);
  if (!needed_.is_empty()) place_needed_wait(place, insertions);
  close_wait(insertions);
  insertions.add(place, machine::make_instr(subtarget_.mask.move, {subtarget_.mask.vcc}, {subtarget_.mask.vcc}));
  at_exit_.vccz_is_stale = false;
}

void WaitInserter::place_needed_wait(size_t place, machine::Insertions& insertions) {
  board_.apply(needed_);
  if (!has_scalar_loads()) at_exit_.scalar_reads = 0;
  if (open_.counts.is_empty() || open_.cycles_since >= kJoiningCycles) {
    close_wait(insertions);
    open_ = {{}, place, 0};
  }
  open_.counts.tighten(std::exchange(needed_, {}));
}

void WaitInserter::close_wait(machine::Insertions& insertions) {
  if (open_.counts.is_empty()) return;
  for_each_wait_instr(open_.counts, subtarget_, [&](const Instr& wait) { insertions.add(open_.place, wait); });
  open_.counts = {};
}

void WaitInserter::issue(const Instr& instr) {
  const Row& facts = row(instr.opcode);
  const Operand result = instr.num_results != 0 ? instr.result() : Operand{};
  if (facts.unit == Unit::Smem) {
    const bool may_change = facts.access_bytes != 0 && (instr.memory & machine::kInvariantMemory) == 0;
    if (may_change) at_exit_.scalar_reads |= objects_of(instr);
    return board_.issue(counter_for(Traffic::ScalarLoad), kScalarInAnyOrder, result);
  }
  if (facts.unit == Unit::Ds) return board_.issue(counter_for(Traffic::Lds), kInOrder, result);
  if (facts.unit != Unit::Vmem) return;

  const bool stores = info(instr.opcode).has(machine::kStores);
  const unsigned counter = counter_for(stores && result.is_none() ? Traffic::VectorStore : Traffic::VectorLoad);
  if (facts.access_bytes == 0) {  // A cache control.
    board_.issue_uncounted(counter);
  } else if (may_reach_lds_through_flat(instr)) {
    board_.issue(counter, kFlatInAnyOrder, result);
    board_.issue(counter_for(Traffic::Lds), kFlatInAnyOrder, result);
  } else {
    board_.issue(counter, kInOrder, facts.has(kLoadsToLds) ? kLdsContents : result);
  }
  if (subtarget_.store_data_needs_expcnt && stores)
    board_.issue(counter_for(Traffic::StoreData), kInOrder, vmem_operands(instr).data);
}

// Only a write of the whole of vcc by an ALU updates vccz.
void WaitInserter::track_vccz(const Instr& instr) {
  const bool is_scalar_load = row(instr.opcode).unit == Unit::Smem;
  if (is_scalar_load && subtarget_.has_smem_vccz_bug) at_exit_.vccz_is_stale = true;
  for (const Operand& result : instr.results()) {
    if (!result.overlaps(kVcc)) continue;
    at_exit_.vccz_is_stale =
        result != subtarget_.mask.vcc || is_scalar_load || (subtarget_.has_smem_vccz_bug && has_scalar_loads());
  }
}

}  // namespace gcnisel::amdgpu
