#include "target/amdgpu/sim/checks/counters.h"

#include "absl/strings/str_cat.h"
#include "target/amdgpu/isa/printer.h"

namespace gcnisel::amdgpu::sim {
namespace {

// The cycle model's latencies.
constexpr unsigned kVectorMemoryCycles = 400;
constexpr unsigned kLdsCycles = 64;
constexpr unsigned kScalarMemoryCycles = 64;
constexpr unsigned kStoreDataCycles = 16;

}  // namespace

uint32_t CounterCheck::Queue::push(uint64_t finish_cycle) {
  finish_cycles_[++issued_ % finish_cycles_.size()] = finish_cycle;
  return issued_;
}

uint64_t CounterCheck::Queue::drain_to(unsigned outstanding) {
  if (outstanding == Waitcnt::kNoWait || issued_ - finished_ <= outstanding) return 0;
  finished_ = issued_ - outstanding;
  return finish_cycles_[finished_ % finish_cycles_.size()];
}

std::string CounterCheck::too_early(const Touch& touch, const char* verb) const {
  return absl::StrCat(touch.name(), " is ", verb, " before its ",
                      std::string(mnemonic(registers_[touch.reg].opcode, *gpu_)), " has been waited for");
}

// vccz is a copy that only a write of all of vcc renews.
Fault CounterCheck::check_vccz(const Step& step) {
  if (step.instr.opcode == op::s_cbranch_vccz || step.instr.opcode == op::s_cbranch_vccnz) {
    return vccz_spoiler_ == nullptr ? Fault{} : absl::StrCat("vccz is unreliable after ", vccz_spoiler_);
  }
  for (const machine::Operand& result : step.instr.results()) {
    if (result.overlaps(kVcc)) vccz_spoiler_ = result.words < gpu_->mask.words ? "a write of half of vcc" : nullptr;
  }
  if (gpu_->has_smem_vccz_bug && (step.is(Unit::Smem) || !scalar_.is_empty()))
    vccz_spoiler_ = "a scalar load on this GPU";
  return {};
}

// The wave's scratch memory goes with its vector registers.
Fault CounterCheck::check_release(const Step& step) {
  if (has_released_vgprs_ && step.instr.opcode != op::s_endpgm) return "the wave goes on after releasing its VGPRs";
  has_released_vgprs_ = step.instr.opcode == op::s_sendmsg && step.constant(0) == kReleaseVgprs;
  if (has_released_vgprs_ && queue_of(Traffic::VectorStore).is_pending(last_scratch_write_))
    return "the VGPRs are released before a store to scratch has been waited for";
  return {};
}

Fault CounterCheck::check(const Step& step) {
  if (Fault fault = gpu_->can_release_vgprs ? check_release(step) : Fault{}) return fault;
  if (loads().is_empty() && lds().is_empty() && scalar_.is_empty() && store_data().is_empty()) return check_vccz(step);
  // A load may follow another into the same register, or into its other half; issue() checks that they land in order.
  bool may_queue = step.is(Unit::Vmem) || step.is(Unit::Ds);
  int merged_source = may_queue && !step.stores() ? info(step.instr.opcode).tied_source : -1;
  for (const Touch& read : step.reads) {
    if (is_loading(registers_[read.reg]) && (merged_source < 0 || read.index != merged_source))
      return too_early(read, "read");
  }
  for (const Touch& write : step.writes) {
    const Tickets& tickets = registers_[write.reg];
    if (!may_queue && is_loading(tickets)) return too_early(write, "overwritten");
    if (store_data().is_pending(tickets.store))
      return absl::StrCat(write.name(), " is overwritten before expcnt shows that its store has read it");
  }
  if (step.instr.opcode == op::s_barrier && gpu_->barrier_needs_drained_counters && lds().is_pending(last_lds_write_)) {
    return "the barrier is reached before the wave's LDS writes have been waited for";
  }
  return check_vccz(step);
}

Fault CounterCheck::issue(const Step& step, Reached reached, uint64_t cycle) {
  Tickets issued{.opcode = step.instr.opcode};
  if (step.is(Unit::Smem)) {
    issued.scalar = scalar_.push(cycle + kScalarMemoryCycles);
  } else {
    if (reached.lds) issued.lds = lds().push(cycle + kLdsCycles);
    Queue& queue = queue_of(step.stores() && step.writes.empty() ? Traffic::VectorStore : Traffic::VectorLoad);
    if (reached.vector_memory) issued.vector = queue.push(cycle + kVectorMemoryCycles);
  }
  if (step.facts->has(kLoadsToLds)) fills_.push_back({reached.fill.begin, reached.fill.end, issued.vector});
  if (reached.lds && step.stores()) last_lds_write_ = issued.lds;
  if (reached.scratch && step.stores() && step.writes.empty()) last_scratch_write_ = issued.vector;
  for (const Touch& write : step.writes) {
    const Tickets& before = registers_[write.reg];
    if (((reached.lds || !gpu_->loads_land_in_order) && loads().is_pending(before.vector)) ||
        (reached.vector_memory && lds().is_pending(before.lds))) {
      return too_early(write, "overwritten");
    }
    registers_[write.reg] = issued;
  }
  if (gpu_->store_data_needs_expcnt && step.is(Unit::Vmem) && step.stores()) {
    machine::Operand data = vmem_operands(step.instr).data;
    uint32_t ticket = store_data().push(cycle + kStoreDataCycles);
    // The wave stalls rather than let the counter overflow.
    store_data().drain_to(gpu_->counters.list[gpu_->counters.index_of(Traffic::StoreData)].max());
    for (const Touch& read : step.reads) {
      if (read.is_in(data) && step.instr.num_results == 0) registers_[read.reg].store = ticket;
    }
  }
  return {};
}

uint64_t CounterCheck::wait(const Waitcnt& wait) {
  const unsigned scalar_counter = gpu_->counters.index_of(Traffic::ScalarLoad);
  uint64_t cycle = wait.counts[scalar_counter] == 0 ? scalar_.drain_to(0) : 0;
  for (unsigned counter = 0; counter < gpu_->counters.size; ++counter) {
    // While a scalar load is pending, no count but zero proves anything about what shares its counter.
    if (counter != scalar_counter || scalar_.is_empty())
      cycle = std::max(cycle, ordered_[counter].drain_to(wait.counts[counter]));
  }
  std::erase_if(fills_, [&](const LdsFill& fill) { return !loads().is_pending(fill.ticket); });
  // A store that has finished has read its data.
  return wait.count_for(Traffic::VectorStore, *gpu_) == 0 ? std::max(cycle, store_data().drain_to(0)) : cycle;
}

}  // namespace gcnisel::amdgpu::sim
