#include "target/amdgpu/select/atomics.h"

namespace gcnisel::amdgpu {

using ir::AddressSpace;
using ir::AtomicOp;

AtomicKind atomic_kind(AtomicOp op, unsigned bytes, unsigned element_bits) {
  const OperandType bits = bytes == 8 ? OperandType::B64 : OperandType::B32;
  const OperandType with_sign = bytes == 8 ? OperandType::I64 : OperandType::I32;
  const OperandType real = element_bits == 16 ? OperandType::PackedF16
                           : bytes == 8       ? OperandType::F64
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
    case AtomicOp::FAdd: return {Atomic::Add, real};
    case AtomicOp::FMax: return {Atomic::Max, real};
    case AtomicOp::FMin: return {Atomic::Min, real};
    default: return {};
  }
}

ir::NativeAtomics native_atomics(const Gpu& gpu) {
  const Form global_form = gpu.global_access == GlobalAccess::Global ? Form::Global
                           : gpu.global_access == GlobalAccess::Flat ? Form::Flat
                                                                     : Form::Mubuf;
  ir::NativeAtomics native;
  for (unsigned opcode = machine::kFirstTargetOpcode; opcode < op::kNumOpcodes; ++opcode) {
    const Row& facts = row(opcode);
    if (facts.atomic == Atomic::None || info(opcode).num_results == 0 || !gpu.has(opcode)) continue;
    const bool is_real = is_float(facts.atomic_type);
    const ir::Type type = facts.atomic_type == OperandType::PackedF16 ? ir::Type::vector(ir::kF16, 2)
                          : facts.access_bytes == 8                   ? (is_real ? ir::kF64 : ir::kI64)
                                                                      : (is_real ? ir::kF32 : ir::kI32);
    // Outside LDS, float atomics fail on fine-grained memory, and before gfx942 their f32 sums flush denormals.
    ir::AccessFlags needed = is_real && facts.form != Form::Ds ? ir::kCoarseGrained : 0;
    if (needed != 0 && type == ir::kF32 && facts.atomic == Atomic::Add && !gpu.has(op::flat_atomic_add_f32)) {
      needed |= ir::kIgnoreDenormals;
    }
    for (unsigned i = 0; i < ir::kNumAtomicOps; ++i) {
      const auto op = static_cast<AtomicOp>(i);
      const AtomicKind kind = atomic_kind(op, facts.access_bytes, type.element_bits());
      if (kind.operation != facts.atomic || kind.type != facts.atomic_type) continue;
      if (facts.form == Form::Ds) native.allow(op, type, AddressSpace::Local);
      if (facts.form == global_form) native.allow(op, type, AddressSpace::Global, needed);
      if (facts.form == Form::Flat && !is_real) native.allow(op, type, AddressSpace::Generic);
    }
  }
  return native;
}

}  // namespace gcnisel::amdgpu
