// Loads, stores and atomics, with the waits and cache controls of AMD's memory model.
#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "target/amdgpu/select/atomics.h"
#include "target/amdgpu/select/selector.h"

namespace gcnisel::amdgpu {
namespace {

using dag::Access;
using dag::Node;
using dag::Op;
using ir::AddressSpace;
using ir::Scope;
using machine::Instr;
using machine::Operand;

bool may_be_global(const Access& access) {
  return access.space != AddressSpace::Local && access.space != AddressSpace::Private;
}

void describe_access(Instr& instr, const Node& node, unsigned offset = 0) {
  const Access access = node.access();
  instr.memory = access.space == AddressSpace::Generic   ? machine::kAnyMemory
                 : access.space == AddressSpace::Local   ? machine::kLocalMemory
                 : access.space == AddressSpace::Private ? machine::kPrivateMemory
                                                         : machine::kGlobalMemory;
  if (!access.is_simple()) {
    instr.memory |= machine::kOrderedMemory;
  } else if (node.op == Op::Load &&
             (access.space == AddressSpace::Constant || access.has(ir::kInvariant | ir::kNeverWritten))) {
    instr.memory |= machine::kInvariantMemory;
  }
  instr.object = access.object;
  instr.align_log2 = access.piece(offset, access.bytes).align_log2;
}

}  // namespace

uint16_t Selector::memory_opcode(const Node& root, Form form) const {
  const Access access = root.access();
  const bool is_atomic = root.op == Op::Atomic || root.op == Op::CompareExchange;
  const AtomicKind kind = !is_atomic              ? AtomicKind{}
                          : root.op == Op::Atomic ? atomic_kind(access.atomic_op, access.bytes, access.value_bits)
                                                  : AtomicKind{Atomic::CompareSwap,
                                                               access.bytes == 8 ? OperandType::B64 : OperandType::B32};
  const unsigned pair_element = pair_element_of(access);
  const bool needs_result = root.op == Op::Load || (is_atomic && root.uses != 0);
  uint16_t found = 0;
  for (const uint16_t opcode : memory_opcodes_[size_t(form)]) {
    const Row& facts = row(opcode);
    if (facts.access_bytes != (pair_element != 0 ? pair_element : access.bytes) || facts.atomic != kind.operation ||
        facts.atomic_type != kind.type || facts.has(kTwoAddresses) != (pair_element != 0) ||
        facts.has(kSignExtends) != access.sign_extends) {
      continue;
    }
    if ((info(opcode).num_results != 0) == needs_result) return opcode;
    if (is_atomic && !needs_result) found = opcode;  // Some have no form without a result.
  }
  return found;
}

void Selector::select_scalar_load(const Node& load) {
  const unsigned words = load.num_words();
  const Address address = match_scalar_address(load.operands[1], words == 3 ? 8 : 0);
  const auto emit_load = [&](uint16_t opcode, unsigned offset) {
    Instr instr = prepare(opcode, std::array{address.resource, address.scalar});
    instr.offset = address.offset + static_cast<int32_t>(offset);
    describe_access(instr, load, offset);
    return emit(instr).first;
  };
  const Operand loaded = emit_load(words == 1   ? op::s_load_dword
                                   : words == 4 ? op::s_load_dwordx4
                                                : op::s_load_dwordx2,
                                   0);
  finish(words == 3 ? tuple_in(kScalar, std::array{loaded.part(0), loaded.part(1), emit_load(op::s_load_dword, 8)})
                    : loaded);
}

bool Selector::select_memory_access(const Node& root) {
  const Access access = root.access();
  const bool is_sequential = access.ordering == ir::Ordering::SeqCst;
  if (root.op == Op::Load ? is_sequential : ir::releases(access.ordering)) emit_release(access, root.op != Op::Load);
  if (root.op == Op::Fence) {
    if (ir::acquires(access.ordering)) emit_acquire(access);
    return true;
  }

  const Address address = match_address(root);
  const uint16_t opcode = memory_opcode(root, address.form);
  if (opcode == 0) return false;
  absl::InlinedVector<Operand, 2> data;
  const unsigned words = (access.bytes + 3u) / 4;
  const auto stored = [&](unsigned operand) { return in_bank(kVector, use(root.operands[operand]), words); };
  if (root.op == Op::CompareExchange && address.form != Form::Ds) {
    absl::InlinedVector<Operand, 4> parts;
    for (unsigned i = 0; i < 2 * words; ++i) parts.push_back(word_of(root.operands[i < words ? 3 : 2], i % words));
    data = {tuple_in(kVector, parts)};
  } else if (root.op == Op::CompareExchange) {
    data = {stored(2), stored(3)};
  } else if (root.op != Op::Load) {
    data = {stored(2)};
    if (row(opcode).has(kTwoAddresses)) data = {data[0].part(0, words / 2), data[0].part(words / 2, words / 2)};
  }

  absl::InlinedVector<Operand, 4> sources = {address.vector};
  if (address.form == Form::Mubuf) {
    sources.insert(sources.end(), {address.resource, address.scalar});
    sources.insert(info(opcode).tied_source >= 0 ? sources.end() : sources.begin(), data.begin(), data.end());
  } else {
    sources.insert(sources.end(), data.begin(), data.end());
    if (address.form == Form::Global || address.form == Form::Scratch) sources.push_back(address.scalar);
  }
  Instr instr = prepare(opcode, sources);
  instr.offset = address.offset;
  instr.controls = address.form == Form::Ds ? 0 : cache_controls(root);
  describe_access(instr, root);
  finish(emit(instr).first.part(0, words));

  if (root.op != Op::Store && ir::acquires(access.ordering)) emit_acquire(access);
  if (access.has(ir::kVolatile) && root.op <= Op::Store && may_be_global(access)) emit_wait({.vm = 0});
  return true;
}

uint32_t Selector::cache_controls(const Node& root) const {
  const Access access = root.access();
  const bool has_scope_bits = subtarget_.cache_model == CacheModel::ScopeBits;
  if (root.op > Op::Store) return has_scope_bits && access.scope == Scope::System ? uint32_t{kSc1} : 0;
  const Scope scope = access.has(ir::kVolatile)                    ? Scope::System
                      : access.ordering >= ir::Ordering::Monotonic ? access.scope
                                                                   : Scope::SingleThread;
  if (scope == Scope::SingleThread || !may_be_global(access)) {
    return !access.has(ir::kNonTemporal) ? 0 : has_scope_bits ? kNonTemporal : kGlc | kSlc;
  }
  if (!has_scope_bits) return root.op == Op::Load && scope >= Scope::Agent ? uint32_t{kGlc} : 0;
  return scope == Scope::System      ? kSc0 | kSc1
         : scope == Scope::Agent     ? kSc1
         : scope == Scope::Workgroup ? uint32_t{kSc0}
                                     : 0;
}

// Even a wait for nothing keeps the scheduler from moving accesses across it.
void Selector::emit_wait(Waitcnt counts) {
  emit(op::s_waitcnt, {Operand::immediate(counts.pack(subtarget_))}, kSoftWait);
}

// The waves of a group share one vector cache, which keeps their global accesses in order. LDS is apart from it.
void Selector::emit_completion(const Access& access) {
  Waitcnt counts;
  if (access.scope >= Scope::Workgroup) counts.lgkm = 0;
  if (access.scope >= Scope::Agent) counts.vm = 0;
  emit_wait(counts);
}

void Selector::emit_release(const Access& access, bool writes_back) {
  if (writes_back && subtarget_.cache_model == CacheModel::WriteBackL2 && access.scope == Scope::System)
    emit(op::buffer_wbl2, {});
  if (writes_back && subtarget_.cache_model == CacheModel::ScopeBits && access.scope >= Scope::Agent) {
    emit(op::buffer_wbl2, {}, access.scope == Scope::System ? kSc0 | kSc1 : kSc1);
  }
  emit_completion(access);
}

void Selector::emit_acquire(const Access& access) {
  emit_completion(access);
  if (access.scope < Scope::Agent) return;
  if (subtarget_.cache_model == CacheModel::ScopeBits) {
    emit(op::buffer_inv, {}, access.scope == Scope::System ? kSc0 | kSc1 : kSc1);
    return;
  }
  if (subtarget_.cache_model == CacheModel::WriteBackL2 && access.scope == Scope::System) emit(op::buffer_invl2, {});
  emit(subtarget_.cache_model == CacheModel::InvalidateL1 ? op::buffer_wbinvl1 : op::buffer_wbinvl1_vol, {});
}

}  // namespace gcnisel::amdgpu
