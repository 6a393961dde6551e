// Calls, by LLVM's convention. arguments.cc has the callee's side.
#include <algorithm>

#include "target/amdgpu/abi/calling_convention.h"
#include "target/amdgpu/lower/builder.h"

namespace gcnisel::amdgpu {

using dag::NodeId;
using dag::Op;
using dag::Type;
using machine::Operand;

namespace {

ImplicitInputs input_at(uint32_t place) {
  switch (source_of(place)) {
    case Source::DispatchPointer: return kNeedsDispatchPointer;
    case Source::QueuePointer: return kNeedsQueuePointer;
    case Source::HiddenArgumentPointer: return kNeedsHiddenArguments;
    case Source::DispatchId: return kNeedsDispatchId;
    case Source::ItemId: return kNeedsItemIds;
    case Source::GroupId: return kNeedsGroupIdX << index_in_source(place);
    default: return 0;
  }
}

dag::Access stack_access(uint32_t alignment) {
  const auto align_log2 = static_cast<uint8_t>(std::countr_zero(std::min(alignment, Frame::kAlignment)));
  return dag::Access{.align_log2 = align_log2, .space = ir::AddressSpace::Private};
}

}  // namespace

// The words of one call's arguments on their way to their places.
class Builder::OutgoingArguments {
 public:
  explicit OutgoingArguments(Builder& builder) : builder_(builder), places_(builder.subtarget_, stack_) {}

  void pass_word(NodeId word, bool is_uniform) {
    const auto [reg, offset] = places_.next_word(is_uniform);
    if (reg.is_register()) return pass_in(reg, word);
    builder_.store(ir::kI32, address_at(offset), stack_access(Frame::kSlotBytes),
                   std::array{dag::Scalar{word, dag::kNoNode, 32}});
  }

  void pass_in(Operand reg, NodeId value) {
    for (unsigned i = 0; i < reg.words; ++i) in_registers_.emplace_back(reg.part(i), builder_.dag_.word(value, i));
  }

  void pass_copy(NodeId source, uint64_t size, uint32_t alignment) {
    const uint32_t offset = places_.next_object(size, alignment);
    builder_.copy_argument(address_at(offset), source, size, alignment);
  }

  // These come last, so that nothing else stands between them and the call.
  void fill_registers() {
    for (const auto& [reg, word] : in_registers_) {
      const uint32_t place = place_of(reg.bank == kScalar ? Source::ScalarArgument : Source::VectorArgument, reg.value);
      builder_.dag_.make(dag::make_node(node::CallArgument, Type::Chain, {word}, 0, place));
    }
  }

 private:
  NodeId address_at(uint64_t offset) {
    if (top_ == dag::kNoNode) top_ = builder_.stack_top();
    return builder_.dag_.with_constant(Op::Add, top_, offset, dag::kPoisonFlags);
  }

  Builder& builder_;
  Frame stack_;  // The start of the callee's frame.
  convention::ArgumentPlaces places_;
  NodeId top_ = dag::kNoNode;
  std::vector<std::pair<Operand, NodeId>> in_registers_;
};

void Builder::copy_argument(NodeId to, NodeId from, uint64_t size, uint32_t alignment) {
  constexpr uint64_t kMaxCopiedBytes = 64 << 10;  // The copy is straight-line code.
  if (size > kMaxCopiedBytes) return fail("a byval argument may have at most 64 KiB\nhelp: pass a pointer");
  for (uint64_t done = 0; done < size;) {
    const auto bytes = static_cast<uint32_t>(std::bit_floor(std::min<uint64_t>(size - done, 16)));
    const ir::Type piece = bytes <= 4 ? ir::Type::integer(8 * bytes) : ir::Type::vector(ir::kI32, bytes / 4);
    dag::Scalars value;
    load(piece, dag_.with_constant(Op::Add, from, done, dag::kPoisonFlags), stack_access(std::min(alignment, bytes)),
         value);
    store(piece, dag_.with_constant(Op::Add, to, done, dag::kPoisonFlags),
          stack_access(std::min(bytes, Frame::kSlotBytes)), value);
    done += bytes;
  }
}

void Builder::pass_implicit_inputs(ImplicitInputs needs, OutgoingArguments& outgoing) {
  const auto pass = [&](ImplicitInputs input, Operand reg, uint32_t place) {
    if ((needs & input) != 0) outgoing.pass_in(reg, entry_value(dag::type_of_words(reg.words), {.place = place}));
  };
  pass(kNeedsDispatchPointer, convention::kDispatchPointer, place_of(Source::DispatchPointer));
  pass(kNeedsQueuePointer, convention::kQueuePointer, place_of(Source::QueuePointer));
  pass(kNeedsDispatchId, convention::kDispatchId, place_of(Source::DispatchId));
  for (unsigned axis = 0; axis < 3; ++axis) {
    pass(kNeedsGroupIdX << axis, sgpr(convention::kFirstGroupId + axis), place_of(Source::GroupId, axis));
  }
  if ((needs & kNeedsHiddenArguments) != 0) outgoing.pass_in(convention::kHiddenArguments, hidden_arguments());
  if ((needs & kNeedsItemIds) != 0) outgoing.pass_in(convention::kItemIds, packed_item_ids(needs));
}

// ModuleCalls foresees from the IR what lowering will read. If it ever misses something, the register holds rubbish.
void Builder::check_is_passed(uint32_t place) {
  const ImplicitInputs needed = input_at(place);
  if (needed != 0 && (passed_inputs_ & needed) == 0) fail("internal error: callers don't pass what this reads");
}

NodeId Builder::packed_item_ids(ImplicitInputs needs) {
  if (!is_kernel()) return entry_value(Type::I32, {.place = place_of(Source::ItemId), .divergent = 1});
  NodeId packed = dag_.i32(0);
  dag_.in_entry_block([&] {
    for (unsigned axis = 0; axis < 3; ++axis) {
      if ((needs & kNeedsItemIdX << axis) == 0) continue;
      packed = dag_.binary(Op::Or, packed, dag_.with_constant(Op::Shl, item_id(axis), uint64_t{kItemIdBits} * axis));
    }
  });
  return packed;
}

void Builder::pass_argument(const ir::Parameter& parameter, ir::ValueId argument, OutgoingArguments& outgoing) {
  const dag::BlockId block = dag_.current_block();
  const dag::Scalars value = scalars(argument);
  if (parameter.passing == ir::Passing::ByVal) {
    if (parameter.type.bits() != 32) return fail("a byval argument must point to private memory");
    return outgoing.pass_copy(value[0].low, types().size(parameter.pointee), alignment_of_copy(parameter));
  }
  for (const NodeId word : to_registers(parameter, value)) {
    dag_.move_to(block);
    outgoing.pass_word(word, parameter.in_register);
  }
}

void Builder::lower_call(ir::ValueId call) {
  const ir::FunctionId callee = function()[call].call.callee;
  const ir::Signature& signature = module_->functions[callee].signature;
  if (signature.is_kernel) return fail("a kernel can be called only where it is inlined, so not recursively");
  if (const std::optional<std::string>& reason = signature.attributes.ban_on_calls) {
    return fail("'" + signature.name + "' must not be called" + (reason->empty() ? "" : "\nnote: " + *reason));
  }
  const ir::Type result = signature.result.type;
  const unsigned result_words = count_registers(result);

  OutgoingArguments outgoing(*this);
  NodeId result_address = dag::kNoNode;
  if (result_words > convention::kVectorResults) {
    result_address = stack_address({static_cast<uint32_t>(types().size(result)), types().alignment(result)});
    outgoing.pass_word(result_address, false);
  }
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    pass_argument(signature.parameters[i], function().operand(call, i), outgoing);
  }
  if (signature.is_prototype) {
    outgoing.pass_in(convention::kReturnAddress, operand(call, signature.parameters.size()).low);
  }
  pass_implicit_inputs(calls_->needs(callee), outgoing);
  outgoing.fill_registers();

  const unsigned words = result_address != dag::kNoNode ? 0 : result_words;
  dag::Node node = dag::make_node(node::Call, words == 0 ? Type::Chain : dag::type_of_words(words), {}, 0,
                                  signature.is_prototype ? kCallsThroughPointer : ir::function_symbol(callee));
  if (node.type == Type::Wide) node.words = static_cast<uint8_t>(words);
  const NodeId returned = dag_.make(node);
  forget_memory();
  if (result.is_void()) return;

  dag::Scalars value;
  if (result_address != dag::kNoNode) {
    load(result, result_address, stack_access(types().alignment(result)), value);
    return define(call, value);
  }
  unsigned next_word = 0;
  for_each_leaf(result, 0, [&](ir::Type leaf, uint64_t) {
    dag::Words registers(registers_for(leaf));
    std::ranges::generate(registers, [&] { return dag_.word(returned, next_word++); });
    append_from_registers(leaf, registers, value);
  });
  define(call, value);
}

}  // namespace gcnisel::amdgpu
