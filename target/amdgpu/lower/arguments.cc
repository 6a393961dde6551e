// Arguments and results: a kernel's argument segment, and LLVM's calling convention for other functions.
#include <algorithm>

#include "target/amdgpu/abi/calling_convention.h"
#include "target/amdgpu/abi/kernel_entry.h"
#include "target/amdgpu/abi/preload.h"
#include "target/amdgpu/lower/builder.h"

namespace gcnisel::amdgpu {
namespace {

using dag::NodeId;
using dag::Op;
using dag::Type;
using ir::AddressSpace;

uint8_t alignment_log2(uint64_t offset, unsigned most) {
  return static_cast<uint8_t>(std::min<unsigned>(most, std::countr_zero(offset)));
}

}  // namespace

void Builder::lower_arguments() {
  result_address_ = dag::kNoNode;
  is_kernel() ? lower_kernel_arguments() : lower_function_arguments();
}

// Selection finds which inputs are needed, but by then the arguments have been lowered.
KernelInputs Builder::possible_user_inputs() const {
  KernelInputs inputs{.scratch_descriptor = !subtarget_.uses_scratch_instructions, .argument_pointer = true};
  for (ir::ValueId id = 0; id < function().num_values(); ++id) {
    const ir::Value& value = function()[id];
    const bool is_call = value.op == ir::Op::Call;
    inputs.dispatch_pointer |= is_call || calls(value, Amdgcn::DispatchPtr);
    inputs.queue_pointer |= is_call || calls(value, Amdgcn::QueuePtr);
    inputs.dispatch_id |= is_call || calls(value, Amdgcn::DispatchId);
  }
  inputs.flat_scratch_init = info_->has_calls || sees_private_memory_;
  return inputs;
}

dag::Scalars Builder::preloaded_argument(ir::Type type, ArgumentLayout::Slot slot, uint8_t value_bits) {
  const auto first = static_cast<uint32_t>(slot.offset / 4);
  if (type.is_scalar() && (type.bits() == 32 || type.bits() == 64)) {
    return {
        {entry_value(dag::part_type(type), {.place = place_of(Source::PreloadedWord, first), .value_bits = value_bits}),
         dag::kNoNode, type.bits()}};
  }
  dag::Words words;
  for (uint32_t i = 0; 32 * i < type.bits(); ++i)
    words.push_back(entry_value(Type::I32, {.place = place_of(Source::PreloadedWord, first + i)}));
  if (slot.offset % 4 != 0) words[0] = dag_.with_constant(Op::Lshr, words[0], slot.offset % 4 * 8);
  dag::Scalars value;
  integers_.from_words(words, type, value);
  return value;
}

void Builder::lower_kernel_arguments() {
  const ir::Signature& signature = function().signature;
  const ArgumentLayout layout = lay_out_arguments(signature, types());
  hidden_offset_ = layout.hidden_offset();
  if (!signature.parameters.empty() && signature.parameters[0].in_register) {
    info_->inputs.preloaded_words =
        static_cast<uint8_t>(count_preloaded_words(signature, layout, possible_user_inputs(), subtarget_));
  }
  const NodeId segment = entry_value(Type::I64, {.place = place_of(Source::ArgumentPointer), .align_log2 = 4});
  for (ir::ValueId id = 0; id < function().num_arguments(); ++id) {
    dag_.move_to(0);
    const ir::Parameter& parameter = signature.parameters[id];
    const NodeId address = dag_.with_constant(Op::Add, segment, layout.slots[id].offset);
    if (parameter.passing == ir::Passing::ByRef) {
      if (parameter.type.bits() != 64) fail("a kernel's byref argument must point to constant memory");
      define(id, address);
      continue;
    }
    if (parameter.passing == ir::Passing::ByVal) fail("a kernel can't take a byval argument\nhelp: use byref");
    dag::Access access{.align_log2 = alignment_log2(layout.slots[id].offset, 4), .space = AddressSpace::Constant};
    if (parameter.type.is_scalar() && parameter.type.bits() % 8 == 0) {
      access.value_bits = dag::value_bits_of(function().range_of(id), parameter.type.bits());
    }
    if (parameter.type == ir::Type::pointer(AddressSpace::Local))
      access.value_bits = static_cast<uint8_t>(std::bit_width(subtarget_.max_lds_bytes));
    const ArgumentLayout::Slot slot = layout.slots[id];
    if (!parameter.type.is_aggregate() && slot.offset + slot.size <= uint64_t{4} * info_->inputs.preloaded_words) {
      define(id, preloaded_argument(parameter.type, slot, access.value_bits));
      continue;
    }
    dag::Scalars loaded;
    load(parameter.type, address, access, loaded);
    define(id, loaded);
  }
}

// Each element has registers of its own, but that 16-bit ones share where the GPU computes with them.
unsigned Builder::registers_for(ir::Type leaf) const {
  if (leaf.is_vector() && leaf.element_bits() == 16 && subtarget_.has_16_bit_alu) return (leaf.lanes() + 1) / 2;
  return leaf.lanes() * ((leaf.element_bits() + 31) / 32);
}

unsigned Builder::count_registers(ir::Type type) const {
  unsigned count = 0;
  if (!type.is_void()) for_each_leaf(type, 0, [&](ir::Type leaf, uint64_t) { count += registers_for(leaf); });
  return count;
}

void Builder::append_from_registers(ir::Type leaf, std::span<const NodeId> registers, dag::Scalars& out) {
  if (registers.size() < leaf.lanes()) return integers_.from_words(registers, leaf, out);
  const size_t step = registers.size() / leaf.lanes();
  for (size_t first = 0; first < registers.size(); first += step) {
    NodeId word = registers[first];
    if (leaf.element() == ir::kF16 && !subtarget_.has_16_bit_alu) {
      out.push_back({dag_.make(Op::F32ToF16, Type::I16, {word}), dag::kNoNode, 16});
    } else if (leaf.element() == ir::kBF16 && !subtarget_.has_16_bit_alu) {
      word = dag_.with_constant(Op::Lshr, word, 16);
      integers_.from_words({&word, 1}, leaf.element(), out);
    } else {
      integers_.from_words(registers.subspan(first, step), leaf.element(), out);
    }
  }
}

void Builder::append_registers(ir::Type leaf, std::span<const dag::Scalar> lanes, ir::Extension extension,
                               dag::Words& out) {
  const auto append = [&](const dag::Words& words) { out.insert(out.end(), words.begin(), words.end()); };
  if (registers_for(leaf) < leaf.lanes()) return append(integers_.to_words(lanes));
  for (dag::Scalar lane : lanes) {
    if (leaf.element() == ir::kF16 && !subtarget_.has_16_bit_alu) {
      out.push_back(dag_.make(Op::F16ToF32, Type::I32, {lane.low}));
      continue;
    }
    if (leaf.is_integer() && extension != ir::Extension::None) {
      lane =
          integers_.resize(lane, static_cast<unsigned>(ir::align_up(lane.bits, 32)), extension == ir::Extension::Sign);
    }
    append(integers_.to_words({&lane, 1}));
    if (leaf.element() == ir::kBF16 && !subtarget_.has_16_bit_alu)
      out.back() = dag_.with_constant(Op::Shl, out.back(), 16);
  }
}

dag::Words Builder::to_registers(const ir::Parameter& parameter, std::span<const dag::Scalar> value) {
  dag::Words registers;
  for_each_leaf(parameter.type, 0, [&](ir::Type leaf, uint64_t) {
    append_registers(leaf, value.first(leaf.lanes()), parameter.extension, registers);
    value = value.subspan(leaf.lanes());
  });
  return registers;
}

uint32_t Builder::alignment_of_copy(const ir::Parameter& parameter) const {
  return parameter.alignment != 0 ? parameter.alignment : types().alignment(parameter.pointee);
}

void Builder::lower_function_arguments() {
  const ir::Signature& signature = function().signature;
  convention::ArgumentPlaces places(subtarget_, info_->frame);
  const auto next_register = [&](bool is_uniform, unsigned bytes_on_stack) {
    const auto [reg, offset] = places.next_word(is_uniform);
    if (reg.is_register(kScalar)) return entry_value(Type::I32, {.place = place_of(Source::ScalarArgument, reg.value)});
    NodeId word = dag::kNoNode;
    if (reg.is_register()) {
      word = entry_value(Type::I32, {.place = place_of(Source::VectorArgument, reg.value), .divergent = 1});
    } else {
      dag::Scalars loaded;
      load(ir::Type::integer(8 * bytes_on_stack), frame_address(offset),
           dag::Access{.align_log2 = 2, .flags = ir::kInvariant, .space = AddressSpace::Private}, loaded);
      word = loaded[0].low;
    }
    return is_uniform ? dag_.unary(node::ToScalar, word) : word;
  };

  if (count_registers(signature.result.type) > convention::kVectorResults) result_address_ = next_register(false, 4);
  std::vector<std::pair<ir::ValueId, NodeId>> misaligned;
  for (ir::ValueId id = 0; id < function().num_arguments(); ++id) {
    const ir::Parameter& parameter = signature.parameters[id];
    if (parameter.passing == ir::Passing::ByVal) {
      if (parameter.type.bits() != 32) fail("a byval argument must point to private memory");
      const NodeId copy =
          frame_address(places.next_object(types().size(parameter.pointee), alignment_of_copy(parameter)));
      if (alignment_of_copy(parameter) <= Frame::kAlignment) {
        define(id, copy);
      } else {
        misaligned.emplace_back(id, copy);
      }
      continue;
    }
    dag::Scalars value;
    for_each_leaf(parameter.type, 0, [&](ir::Type leaf, uint64_t) {
      dag_.move_to(0);
      dag::Words registers(registers_for(leaf));
      // A caller stores no more than it must.
      const bool is_short = registers.size() == leaf.lanes() && leaf.element_bits() <= 16 && subtarget_.has_16_bit_alu;
      const unsigned bytes = leaf.element_bits() == 1 ? 1 : is_short ? 2 : 4;
      std::ranges::generate(registers, [&] { return next_register(parameter.in_register, bytes); });
      append_from_registers(leaf, registers, value);
    });
    define(id, value);
  }
  // Their new slots must lie above all that the caller has put into the frame.
  for (const auto& [id, copy] : misaligned) define(id, aligned_copy(signature.parameters[id], copy));
}

// A frame has only Frame::kAlignment, so an argument that needs more is copied once again.
NodeId Builder::aligned_copy(const ir::Parameter& parameter, NodeId copy) {
  const ir::StackSlot slot{static_cast<uint32_t>(types().size(parameter.pointee)), alignment_of_copy(parameter)};
  dag_.move_to(0);
  const NodeId aligned = stack_address(slot);
  copy_argument(aligned, copy, slot.size, slot.alignment);
  return aligned;
}

void Builder::lower_return(ir::ValueId ret) {
  if (function()[ret].num_operands == 0) return;
  const ir::Parameter& result = function().signature.result;
  const dag::Scalars value = scalars(function().operand(ret, 0));
  if (result_address_ != dag::kNoNode) {
    const uint8_t align_log2 = alignment_log2(types().alignment(result.type), 4);
    return store(result.type, result_address_, dag::Access{.align_log2 = align_log2, .space = AddressSpace::Private},
                 value);
  }
  const dag::Words registers = to_registers(result, value);
  for (unsigned i = 0; i < registers.size(); ++i)
    dag_.make(dag::make_node(Op::Result, Type::Chain, {registers[i]}, 0, i));
}

}  // namespace gcnisel::amdgpu
