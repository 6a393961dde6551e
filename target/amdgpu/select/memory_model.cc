#include "target/amdgpu/select/memory_model.h"

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using dag::Op;
using ir::Scope;

// Under CacheModel::ScopeBits.
uint32_t scope_bits(Scope scope) {
  switch (scope) {
    case Scope::System: return kSc0 | kSc1;
    case Scope::Agent: return kSc1;
    case Scope::Workgroup: return kSc0;
    default: return 0;
  }
}

bool is_load_or_store(const dag::Node& node) { return node.op == Op::Load || node.op == Op::Store; }

// With whom a load or a store must be coherent. A volatile one may be of a device's register.
Scope coherence_of(const dag::Access& access) {
  if (access.has(ir::kVolatile)) return Scope::System;
  const bool is_shared = ir::is_coherent(access.ordering) && access.space != ir::AddressSpace::Private;
  return is_shared ? access.scope : Scope::SingleThread;
}

void add_cache_control(Opcode opcode, uint32_t controls, MemoryModel::Instrs& out) {
  out.push_back(machine::make_instr(opcode, {}, {}));
  out.back().controls = controls;
}

}  // namespace

// Each compute unit has a vector cache of its own, which keeps its waves' global accesses in order. From RDNA on, a
// work-group may lie on two of them.
bool MemoryModel::spans_compute_units(Scope scope) const {
  const bool spreads_groups = subtarget_.tg_split || (subtarget_.has_wave32 && !subtarget_.cu_mode);
  return ir::includes(scope, spreads_groups ? Scope::Workgroup : Scope::Agent);
}

uint32_t MemoryModel::scope_field(Scope scope) const {
  if (!spans_compute_units(scope)) return scope_controls(CacheScope::ComputeUnit);
  return scope_controls(scope == Scope::System  ? CacheScope::System
                        : scope == Scope::Agent ? CacheScope::Device
                                                : CacheScope::ShaderEngine);
}

MemoryModel::Instrs MemoryModel::before(const dag::Node& node) const {
  const dag::Access access = node.access();
  Instrs instrs;
  if (node.op == Op::Load ? access.ordering != ir::Ordering::SeqCst : !ir::releases(access.ordering)) return instrs;
  if (node.op != Op::Load) write_back(access.scope, instrs);
  wait_for_earlier_accesses(access, instrs);
  return instrs;
}

uint32_t MemoryModel::cache_controls(const dag::Node& node) const {
  const dag::Access access = node.access();
  if (access.space == ir::AddressSpace::Local) return 0;
  if (!is_load_or_store(node)) return controls_of_update(access.scope);
  const Scope scope = coherence_of(access);
  const bool keeps_hint =
      scope == Scope::SingleThread || (access.has(ir::kVolatile) && subtarget_.cache_model == CacheModel::ScopeField);
  const bool streams = keeps_hint && access.has(ir::kNonTemporal);
  return (streams ? controls_of_stream(node.op == Op::Load) : 0) | controls_for_coherence(node, scope);
}

uint32_t MemoryModel::controls_of_update(Scope scope) const {
  if (subtarget_.cache_model == CacheModel::ScopeField) return scope_field(scope);
  return subtarget_.cache_model == CacheModel::ScopeBits && scope == Scope::System ? uint32_t{kSc1} : 0;
}

// For data that won't be needed again soon.
uint32_t MemoryModel::controls_of_stream(bool is_load) const {
  switch (subtarget_.cache_model) {
    case CacheModel::ScopeBits: return kNonTemporal;
    case CacheModel::ScopeField: return kGlc;  // The first of the temporal hints.
    case CacheModel::Gl0AndGl1: return (is_load ? kSlc : kGlc | kSlc) | (subtarget_.dlc_skips_gl1 ? 0u : kDlc);
    default: return kGlc | kSlc;
  }
}

// Without scopes in the instruction, a store always writes through, and a load is told to miss.
uint32_t MemoryModel::controls_for_coherence(const dag::Node& node, Scope scope) const {
  if (subtarget_.cache_model == CacheModel::ScopeBits) return scope_bits(scope);
  if (subtarget_.cache_model == CacheModel::ScopeField) return scope_field(scope);
  const bool is_load = node.op == Op::Load;
  const uint32_t misses_own_cache = is_load && spans_compute_units(scope) ? uint32_t{kGlc} : 0;
  if (subtarget_.cache_model != CacheModel::Gl0AndGl1) return misses_own_cache;
  const bool needs_dlc =
      subtarget_.dlc_skips_gl1 ? is_load && ir::includes(scope, Scope::Agent) : node.access().has(ir::kVolatile);
  return misses_own_cache | (needs_dlc ? uint32_t{kDlc} : 0);
}

// A plain store that goes all the way to the system could overtake the wave's earlier accesses.
MemoryModel::Instrs MemoryModel::before_issue(const dag::Node& node, uint32_t controls) const {
  Instrs instrs;
  if (subtarget_.cache_model == CacheModel::ScopeField && node.op == Op::Store &&
      scope_of(controls) == CacheScope::System && !ir::is_coherent(node.access().ordering)) {
    Waitcnt wait;
    for (const Traffic traffic : {Traffic::VectorLoad, Traffic::VectorStore, Traffic::ScalarLoad})
      wait.finish_all(traffic, subtarget_);
    add_wait(wait, instrs);
  }
  return instrs;
}

MemoryModel::Instrs MemoryModel::after(const dag::Node& node) const {
  const dag::Access access = node.access();
  Instrs instrs;
  if (node.op != Op::Store && ir::acquires(access.ordering)) {
    wait_for_earlier_accesses(access, instrs);
    invalidate(access.scope, instrs);
  }
  if (access.has(ir::kVolatile) && is_load_or_store(node) && access.space != ir::AddressSpace::Local) {
    Waitcnt wait;
    wait.finish_all(node.op == Op::Load ? Traffic::VectorLoad : Traffic::VectorStore, subtarget_);
    add_wait(wait, instrs);
  }
  return instrs;
}

void MemoryModel::write_back(Scope scope, Instrs& out) const {
  if (subtarget_.cache_model == CacheModel::WriteBackL2 && scope == Scope::System) {
    add_cache_control(op::buffer_wbl2, 0, out);
  } else if (subtarget_.cache_model == CacheModel::ScopeBits && ir::includes(scope, Scope::Agent)) {
    add_cache_control(op::buffer_wbl2, scope_bits(scope), out);
  } else if (subtarget_.cache_model == CacheModel::ScopeField && scope == Scope::System) {
    add_cache_control(op::global_wb, scope_field(scope), out);
  }
}

// LDS lies apart from the vector cache, so even the waves of one compute unit must wait for it. On RDNA they also wait
// for that cache around a release.
void MemoryModel::wait_for_earlier_accesses(const dag::Access& access, Instrs& out) const {
  const Scope scope = access.scope;
  const bool is_waiting_release = subtarget_.group_release_waits_for_vector_memory && ir::releases(access.ordering) &&
                                  ir::includes(scope, Scope::Workgroup);
  Waitcnt wait;
  if (spans_compute_units(scope) || is_waiting_release) {
    wait.finish_all(Traffic::VectorLoad, subtarget_);
    wait.finish_all(Traffic::VectorStore, subtarget_);
  }
  if (ir::includes(scope, Scope::Workgroup)) {
    wait.finish_all(Traffic::Lds, subtarget_);
    wait.finish_all(Traffic::ScalarLoad, subtarget_);
  }
  add_wait(wait, out);
}

void MemoryModel::invalidate(Scope scope, Instrs& out) const {
  if (!spans_compute_units(scope)) return;
  switch (subtarget_.cache_model) {
    case CacheModel::InvalidateL1: return add_cache_control(op::buffer_wbinvl1, 0, out);
    case CacheModel::WriteBackL2:
      if (scope == Scope::System) add_cache_control(op::buffer_invl2, 0, out);
      [[fallthrough]];
    case CacheModel::InvalidateVolatileL1: return add_cache_control(op::buffer_wbinvl1_vol, 0, out);
    case CacheModel::ScopeBits: return add_cache_control(op::buffer_inv, scope_bits(scope), out);
    case CacheModel::Gl0AndGl1:  // The outer cache goes first, or the inner one could fill from it again.
      if (ir::includes(scope, Scope::Agent)) add_cache_control(op::buffer_gl1_inv, 0, out);
      return add_cache_control(op::buffer_gl0_inv, 0, out);
    case CacheModel::ScopeField: return add_cache_control(op::global_inv, scope_field(scope), out);
  }
}

// Even a wait for nothing keeps the scheduler from moving accesses across it.
void MemoryModel::add_wait(const Waitcnt& wait, Instrs& out) const {
  for_each_wait_instr(wait, subtarget_, [&](machine::Instr instr) {
    instr.controls = kSoftWait;
    out.push_back(instr);
  });
}

}  // namespace gcnisel::amdgpu
