// Loads, stores and atomics.
#include <algorithm>
#include <array>
#include <bit>

#include "absl/container/inlined_vector.h"
#include "target/amdgpu/select/atomics.h"
#include "target/amdgpu/select/memory_model.h"
#include "target/amdgpu/select/selector.h"

namespace gcnisel::amdgpu {
namespace {

using dag::Access;
using dag::Node;
using dag::Op;
using ir::AddressSpace;
using machine::Instr;
using machine::Operand;

uint8_t memory_of(AddressSpace space) {
  switch (space) {
    case AddressSpace::Generic: return machine::kAnyMemory;
    case AddressSpace::Local: return machine::kLocalMemory;
    case AddressSpace::Private: return machine::kPrivateMemory;
    default: return machine::kGlobalMemory;
  }
}

}  // namespace

// Tells the later passes what the access may touch, and how freely it may move.
void Selector::describe_access(Instr& instr, const Node& node, unsigned offset) const {
  const Access access = node.access();
  instr.memory = memory_of(access.space);
  const bool lacks_private_memory = is_kernel() && info_->frame.is_empty();
  if (access.space == AddressSpace::Generic && (lacks_private_memory || access.has(ir::kNotPrivate))) {
    instr.memory &= ~machine::kPrivateMemory;
  }
  if (!access.is_simple()) {
    instr.memory |= machine::kOrderedMemory;
  } else if (node.op == Op::Load &&
             (access.space == AddressSpace::Constant || access.has(ir::kInvariant | ir::kNeverWritten))) {
    instr.memory |= machine::kInvariantMemory;
  }
  if (row(instr.opcode).unit == Unit::Smem && may_be_on(subtarget_.xnack)) instr.memory |= machine::kRestartedMemory;
  instr.object = access.object;
  instr.align_log2 = access.piece(offset, access.bytes).align_log2;
}

uint16_t Selector::memory_opcode(const Node& root, Form form, bool is_high_half) const {
  const Access access = root.access();
  const bool is_atomic = root.op == Op::Atomic || root.op == Op::CompareExchange;
  const AtomicKind kind =
      !is_atomic ? AtomicKind{}
      : root.op == Op::Atomic
          ? atomic_kind(access.atomic_op, access.bytes, access.value_bits, access.is_bfloat)
          : AtomicKind{Atomic::CompareSwap, access.bytes == 8 ? OperandType::B64 : OperandType::B32};
  const unsigned pair_element = pair_element_of(access);
  const bool needs_result = root.op == Op::Load || (is_atomic && root.uses != 0);
  uint16_t found = 0;
  for (const uint16_t opcode : memory_opcodes_[size_t(form)]) {
    const Row& facts = row(opcode);
    if (facts.access_bytes != (pair_element != 0 ? pair_element : access.bytes) || facts.atomic != kind.operation ||
        facts.atomic_type != kind.type || facts.has(kTwoAddresses) != (pair_element != 0) ||
        facts.has(kSignExtends) != access.sign_extends || facts.has(kHighHalf) != is_high_half) {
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

void Selector::select_load_instruction(const Node& load) {
  const uint16_t opcode = std::bit_cast<InstructionPayload>(load.payload).opcode;
  const bool reads_lds = row(opcode).unit == Unit::Ds;
  const Address address = reads_lds ? match_lds_address(load.operands[0], 0) : match_global_address(load.operands[0]);
  const std::array sources = {address.vector, address.scalar};
  Instr instr = prepare(opcode, std::span(sources).first(info(opcode).num_sources));
  if (instr.result().words != load.num_words()) instr.result() = function_->new_register(kVector, load.num_words());
  instr.offset = address.offset;
  instr.memory = reads_lds ? machine::kLocalMemory : machine::kGlobalMemory;
  finish(emit(instr).first);
}

// The word whose high half lies in the low half of `id`, if there is one.
Selector::NodeId Selector::high_half_in(NodeId id) const {
  if (node(id).op == Op::And && is_constant(node(id).operands[1], 0xffff)) id = node(id).operands[0];
  const bool is_shifted = (node(id).op == Op::Lshr || node(id).op == Op::Ashr) && node(id).type == dag::Type::I32 &&
                          is_constant(node(id).operands[1], 16);
  return is_shifted ? node(id).operands[0] : dag::kNoNode;
}

bool Selector::select_memory_access(const Node& root) {
  const Access access = root.access();
  const MemoryModel model(subtarget_);
  const auto emit_all = [&](const MemoryModel::Instrs& sequence) {
    for (const Instr& instr : sequence) emit(instr);
  };
  emit_all(model.before(root));
  if (root.op == Op::Fence) {
    emit_all(model.after(root));
    return true;
  }

  const Address address = match_address(root);
  const bool stores_high_half = root.op == Op::Store && access.bytes <= 2 && subtarget_.has(op::ds_write_b16_d16_hi) &&
                                high_half_in(root.operands[2]) != dag::kNoNode;
  const uint16_t opcode = memory_opcode(root, address.form, stores_high_half);
  if (opcode == 0) return false;
  absl::InlinedVector<Operand, 2> data;
  const unsigned words = (access.bytes + 3u) / 4;
  const auto stored = [&](unsigned operand) {
    const Node& value = node(root.operands[operand]);
    const bool is_cut_again = value.op == Op::Zext && access.bytes <= 2 && type_of(value.operands[0]) == dag::Type::I16;
    return in_bank(kVector, use(is_cut_again ? value.operands[0] : root.operands[operand]), words);
  };
  if (root.op == Op::CompareExchange && address.form != Form::Ds) {
    absl::InlinedVector<Operand, 4> parts;
    for (unsigned i = 0; i < 2 * words; ++i) parts.push_back(word_of(root.operands[i < words ? 3 : 2], i % words));
    data = {tuple_in(kVector, parts)};
  } else if (root.op == Op::CompareExchange) {
    data = {stored(2), stored(3)};
  } else if (stores_high_half) {
    data = {in_bank(kVector, use(high_half_in(root.operands[2])), 1)};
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
  instr.controls = model.cache_controls(root) | address.controls;
  describe_access(instr, root);
  emit_all(model.before_issue(root, instr.controls));
  finish(emit(instr).first.part(0, words));
  emit_all(model.after(root));
  return true;
}

}  // namespace gcnisel::amdgpu
