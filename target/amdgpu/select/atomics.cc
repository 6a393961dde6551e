#include "target/amdgpu/select/atomics.h"

namespace gcnisel::amdgpu {

using ir::AddressSpace;
using ir::AtomicOp;

AtomicKind atomic_kind(AtomicOp op, unsigned bytes, unsigned element_bits, bool is_bfloat) {
  const OperandType bits = bytes == 8 ? OperandType::B64 : OperandType::B32;
  const OperandType with_sign = bytes == 8 ? OperandType::I64 : OperandType::I32;
  const OperandType real = is_bfloat            ? OperandType::PackedBF16
                           : element_bits == 16 ? OperandType::PackedF16
                           : bytes == 8         ? OperandType::F64
                                                : OperandType::F32;
  switch (op) {
    case AtomicOp::Xchg: return {Atomic::Swap, bits};
    case AtomicOp::Add: return {Atomic::Add, bits};
    case AtomicOp::Sub: return {Atomic::Sub, bits};
    case AtomicOp::And: return {Atomic::And, bits};
    case AtomicOp::Or: return {Atomic::Or, bits};
    case AtomicOp::Xor: return {Atomic::Xor, bits};
    case AtomicOp::Max: return {Atomic::Max, with_sign};
    case AtomicOp::Min: return {Atomic::Min, with_sign};
    case AtomicOp::UMax: return {Atomic::Max, bits};
    case AtomicOp::UMin: return {Atomic::Min, bits};
    case AtomicOp::UIncWrap: return {Atomic::Inc, bits};
    case AtomicOp::UDecWrap: return {Atomic::Dec, bits};
    case AtomicOp::USubCond: return {Atomic::SubIfFits, bits};
    case AtomicOp::USubSat: return {Atomic::SubToZero, bits};
    case AtomicOp::FAdd: return {Atomic::Add, real};
    case AtomicOp::FMax: return {Atomic::Max, real};
    case AtomicOp::FMin: return {Atomic::Min, real};
    default: return {};
  }
}

namespace {

// PCIe carries only swap, add and compare-and-swap, and the others fail in silence on memory that is shared across it.
// Float atomics also fail on the device's own memory if it is fine-grained, unless the GPU is coherent within the
// device.
ir::NativeAtomics::Terms terms_outside_lds(const Row& facts, const Gpu& gpu) {
  const bool is_real = is_float(facts.atomic_type);
  if (!is_real && (facts.atomic == Atomic::Swap || facts.atomic == Atomic::Add)) return {};
  const bool takes_own_memory = !is_real || gpu.has_fine_grained_device_atomics;
  const bool is_f32_sum = facts.atomic == Atomic::Add && facts.atomic_type == OperandType::F32;
  return {.needs_one_of = static_cast<ir::AccessFlags>(ir::kCoarseGrained | (takes_own_memory ? ir::kNotRemote : 0)),
          .or_stays_in_device = gpu.has_fine_grained_device_atomics,
          .flushes_denormals = is_f32_sum && gpu.memory_f32_sums_flush_denormals};
}

}  // namespace

ir::NativeAtomics native_atomics(const Gpu& gpu) {
  const Form global_form = gpu.global_access == GlobalAccess::Global ? Form::Global
                           : gpu.global_access == GlobalAccess::Flat ? Form::Flat
                                                                     : Form::Mubuf;
  ir::NativeAtomics native;
  native.widest_on_generic_private = 32;
  for (unsigned opcode = machine::kFirstTargetOpcode; opcode < op::kNumOpcodes; ++opcode) {
    const Row& facts = row(opcode);
    if (facts.atomic == Atomic::None || !gpu.has(opcode)) continue;
    const bool is_real = is_float(facts.atomic_type);
    const ir::Type type = facts.atomic_type == OperandType::PackedF16    ? ir::Type::vector(ir::kF16, 2)
                          : facts.atomic_type == OperandType::PackedBF16 ? ir::Type::vector(ir::kBF16, 2)
                          : facts.access_bytes == 8                      ? (is_real ? ir::kF64 : ir::kI64)
                                                                         : (is_real ? ir::kF32 : ir::kI32);
    ir::NativeAtomics::Terms terms =
        facts.form == Form::Ds ? ir::NativeAtomics::Terms{} : terms_outside_lds(facts, gpu);
    terms.gives_no_result = info(opcode).num_results == 0;
    for (unsigned i = 0; i < ir::kNumAtomicOps; ++i) {
      const auto op = static_cast<AtomicOp>(i);
      const AtomicKind kind = atomic_kind(op, facts.access_bytes, type.element_bits(), type.element() == ir::kBF16);
      if (kind.operation != facts.atomic || kind.type != facts.atomic_type) continue;
      const auto allow = [&](AddressSpace space) {
        if (!terms.gives_no_result || !native.find(op, type, space)) native.allow(op, type, space, terms);
      };
      if (facts.form == Form::Ds) allow(AddressSpace::Local);
      if (facts.form == global_form) allow(AddressSpace::Global);
      if (facts.form == Form::Mubuf) allow(AddressSpace::BufferPointer);
      if (facts.form == Form::Flat) allow(AddressSpace::Generic);
    }
  }
  return native;
}

}  // namespace gcnisel::amdgpu
