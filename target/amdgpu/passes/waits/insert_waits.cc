#include "target/amdgpu/passes/waits/insert_waits.h"

#include <algorithm>

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

// A wait that follows another within fewer cycles of arithmetic joins it: so little hides no latency.
constexpr unsigned kNoRecentWait = 20;

bool is_arithmetic(const Instr& instr) {
  const Unit unit = row(instr.opcode).unit;
  return (unit == Unit::Valu || unit == Unit::Salu) && !info(instr.opcode).has(machine::kHasSideEffects);
}

bool is_wait(const Instr& instr) { return instr.opcode == op::s_waitcnt; }

bool may_reach_lds_through_flat(const Instr& instr) {
  const unsigned spaces = instr.memory & machine::kAnyMemory;
  return row(instr.opcode).form == Form::Flat && (spaces == 0 || (spaces & machine::kLocalMemory) != 0);
}

bool may_write_global_memory(const Instr& instr) {
  const unsigned spaces = instr.memory & machine::kAnyMemory;
  return row(instr.opcode).unit == Unit::Vmem && info(instr.opcode).has(machine::kStores) &&
         (spaces == 0 || (spaces & machine::kGlobalMemory) != 0);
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
  flow_.run(function, [&](machine::BlockId id, const InFlight& at_entry) -> const InFlight& {
    board_.load(at_entry, subtarget_);
    at_exit_.scalar_reads = at_entry.scalar_reads;
    at_exit_.vccz_is_stale = at_entry.vccz_is_stale;
    walk(function, id, id == 0 && !is_kernel ? Waitcnt{0, 0, 0} : Waitcnt{});
    board_.store(at_exit_);
    return at_exit_;
  });
  for (const machine::BlockId id : function.forward()) {
    std::erase_if(function.block(id).instrs, is_wait);
    insertions_[id].apply(function.block(id).instrs);
  }
}

// `wait` gathers all that is needed before the next instruction, so that neighbouring waits become one.
void WaitInserter::walk(const machine::Function& function, machine::BlockId id, Waitcnt wait) {
  Insertions& insertions = insertions_[id];
  insertions.clear();
  size_t place = 0;
  Waitcnt last_wait;
  uint64_t cycles_since_wait = kNoRecentWait;
  const auto flush = [&] {
    if (wait == Waitcnt{}) return;
    board_.apply(wait);
    if (!has_scalar_loads()) at_exit_.scalar_reads = 0;
    if (cycles_since_wait >= kNoRecentWait) {
      insertions.add(place, machine::make_instr(op::s_waitcnt, {}, {Operand{}}));
      last_wait = {};
      cycles_since_wait = 0;
    }
    for (const Counter counter : kCounters) {
      count_of(last_wait, counter) = std::min(count_of(last_wait, counter), count_of(wait, counter));
    }
    insertions.last().source(0) = Operand::immediate(last_wait.pack(subtarget_));
    wait = {};
  };
  // Left in flight, a scalar load would cost a wait in every iteration, and make the loop's LDS waits total.
  const auto leave_block = [&] {
    if (has_scalar_loads() && enters_loop(function, id)) wait.lgkm = 0;
  };

  for (const Instr& instr : function.block(id).instrs) {
    if (is_wait(instr)) {
      add_written_wait(instr, wait);
      continue;
    }
    if (board_.has_pending_registers()) protect_registers(instr, wait);
    if ((at_exit_.scalar_reads & objects_of(instr)) != 0 && may_write_global_memory(instr)) wait.lgkm = 0;
    if (needs_all_drained(instr, subtarget_)) {
      for (const Counter counter : kCounters) drain(counter, wait);
    }
    if (info(instr.opcode).has(machine::kTerminator)) leave_block();
    if (at_exit_.vccz_is_stale && (instr.opcode == op::s_cbranch_vccz || instr.opcode == op::s_cbranch_vccnz)) {
      if (subtarget_.has_smem_vccz_bug && has_scalar_loads()) wait.lgkm = 0;
      flush();
      insertions.add(place, machine::make_instr(subtarget_.mask.move, {subtarget_.mask.vcc}, {subtarget_.mask.vcc}));
      at_exit_.vccz_is_stale = false;
      cycles_since_wait = kNoRecentWait;
    }
    flush();
    issue(instr);
    track_vccz(instr);
    cycles_since_wait += is_arithmetic(instr) ? std::max<unsigned>(info(instr.opcode).issue_cycles, 4) : kNoRecentWait;
    ++place;
  }
  leave_block();
  flush();
}

void WaitInserter::add_written_wait(const Instr& instr, Waitcnt& wait) const {
  Waitcnt written = Waitcnt::unpack(instr.source(0).value, subtarget_);
  for (const Counter counter : kCounters) {
    if ((instr.controls & kSoftWait) != 0 && board_.traffic(counter) == 0) continue;
    count_of(wait, counter) = std::min(count_of(wait, counter), count_of(written, counter));
  }
}

void WaitInserter::drain(Counter counter, Waitcnt& wait) const {
  if (board_.traffic(counter) != 0) count_of(wait, counter) = 0;
}

void WaitInserter::protect_registers(const Instr& instr, Waitcnt& wait) const {
  for (const Operand& source : instr.sources()) {
    if (!source.is_physical()) continue;
    board_.require(kVmCounter, source, wait);
    board_.require(kLgkmCounter, source, wait);
  }
  // Two loads into one register need no wait between them if they land in order.
  const Unit unit = row(instr.opcode).unit;
  const auto lands_in_order = [&](Counter counter, Unit on) {
    return unit == on && (board_.traffic(counter) & kFlatTraffic) == 0 && !may_reach_lds_through_flat(instr);
  };
  for (const Operand& result : instr.results()) {
    if (!lands_in_order(kVmCounter, Unit::Vmem)) board_.require(kVmCounter, result, wait);
    if (!lands_in_order(kLgkmCounter, Unit::Ds)) board_.require(kLgkmCounter, result, wait);
    board_.require(kExpCounter, result, wait);
  }
  const unsigned implicit = info(instr.opcode).implicit_reads | info(instr.opcode).implicit_writes;
  if ((implicit & kVccBit) != 0) board_.require(kLgkmCounter, kVcc, wait);
}

void WaitInserter::issue(const Instr& instr) {
  const Row& facts = row(instr.opcode);
  const Operand result = instr.num_results != 0 ? instr.result() : Operand{};
  if (facts.unit == Unit::Smem) {
    const bool may_change = facts.access_bytes != 0 && (instr.memory & machine::kInvariantMemory) == 0;
    if (may_change) at_exit_.scalar_reads |= objects_of(instr);
    return board_.issue(kLgkmCounter, kScalarTraffic, result);
  }
  if (facts.unit == Unit::Ds) return board_.issue(kLgkmCounter, kOrderedTraffic, result);
  if (facts.unit != Unit::Vmem) return;

  if (facts.access_bytes == 0) {  // A cache control.
    board_.issue_uncounted(kVmCounter);
  } else if (may_reach_lds_through_flat(instr)) {
    board_.issue(kVmCounter, kFlatTraffic, result);
    board_.issue(kLgkmCounter, kFlatTraffic, result);
  } else {
    board_.issue(kVmCounter, kOrderedTraffic, result);
  }
  if (subtarget_.store_data_needs_expcnt && info(instr.opcode).has(machine::kStores)) {
    board_.issue(kExpCounter, kOrderedTraffic, vmem_operands(instr).data);
  }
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
