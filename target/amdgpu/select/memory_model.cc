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

// Under CacheModel::ScopeField, for a scope that spans compute units.
uint32_t scope_field(Scope scope) {
  return scope_controls(scope == Scope::System  ? CacheScope::System
                        : scope == Scope::Agent ? CacheScope::Device
                                                : CacheScope::ShaderEngine);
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

// Each compute unit has a vector cache of its own, which keeps its waves' global accesses in order.
bool MemoryModel::spans_compute_units(Scope scope) const {
  return ir::includes(scope, subtarget_.tg_split ? Scope::Workgroup : Scope::Agent);
}

MemoryModel::Instrs MemoryModel::before(const dag::Node& node) const {
  const dag::Access access = node.access();
  Instrs instrs;
  if (node.op == Op::Load ? access.ordering != ir::Ordering::SeqCst : !ir::releases(access.ordering)) return instrs;
  if (node.op != Op::Load) write_back(access.scope, instrs);
  wait_for_earlier_accesses(access.scope, instrs);
  return instrs;
}

uint32_t MemoryModel::cache_controls(const dag::Node& node) const {
  const dag::Access access = node.access();
  if (access.space == ir::AddressSpace::Local) return 0;
  const bool has_scope_bits = subtarget_.cache_model == CacheModel::ScopeBits;
  if (!is_load_or_store(node)) return has_scope_bits && access.scope == Scope::System ? uint32_t{kSc1} : 0;

  const Scope scope = coherence_of(access);
  if (scope == Scope::SingleThread && access.has(ir::kNonTemporal)) return has_scope_bits ? kNonTemporal : kGlc | kSlc;
  if (has_scope_bits) return scope_bits(scope);
  return node.op == Op::Load && spans_compute_units(scope) ? uint32_t{kGlc} : 0;  // A store always writes through.
}

MemoryModel::Instrs MemoryModel::after(const dag::Node& node) const {
  const dag::Access access = node.access();
  Instrs instrs;
  if (node.op != Op::Store && ir::acquires(access.ordering)) {
    wait_for_earlier_accesses(access.scope, instrs);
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
  }
}

// LDS lies apart from the vector cache, so even the waves of one compute unit must wait for it.
void MemoryModel::wait_for_earlier_accesses(Scope scope, Instrs& out) const {
  Waitcnt wait;
  if (spans_compute_units(scope)) {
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
    case CacheModel::Gl0AndGl1:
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
