// The places of variables, and address spaces.
#include "target/amdgpu/lower/builder.h"

#include <algorithm>
#include <string>
#include <tuple>

#include "target/amdgpu/abi/kernel_entry.h"

namespace gcnisel::amdgpu {
namespace {

using dag::NodeId;
using dag::Op;
using dag::Type;
using ir::AddressSpace;

}  // namespace

absl::Status Builder::build(const ir::Module& module, const ModuleCalls& calls, ir::FunctionId id,
                            const ir::PreparedFunction& function, FunctionInfo& info) {
  calls_ = &calls;
  passed_inputs_ = calls.is_called(id) ? calls.needs(id) : ImplicitInputs{kNeedsEverything};
  shares_lds_ = !function.function.signature.is_kernel && calls.is_called(id);
  info_ = &info;
  module_ = &module;
  prepared_ = &function;
  survey();
  lay_out_lds();
  return dag::Builder::build(module, function);
}

void Builder::survey() {
  entry_values_.clear();
  lds_variables_.clear();
  item_dimensions_ = 1;
  sees_private_memory_ = !is_kernel();
  ImplicitInputs callees_need = 0;
  for (ir::ValueId id = 0; id < function().num_values(); ++id) {
    const ir::Value& value = function()[id];
    if (ir::has_trait(value.op, ir::OpTrait::kPure)) continue;
    if (value.op == ir::Op::GlobalAddress && module_->globals[value.global].space == AddressSpace::Local) {
      lds_variables_.push_back(value.global);
    }
    if (value.op == ir::Op::Call) callees_need |= calls_->needs(value.call.callee);
    info_->has_calls |= value.op == ir::Op::Call;
    info_->frame.grows |= value.is(ir::Intrinsic::StackSave) || value.is(ir::Intrinsic::StackRestore);
    sees_private_memory_ |= value.op == ir::Op::Alloca;
    if (value.is(ir::Intrinsic::WorkItemIdY)) item_dimensions_ = std::max(item_dimensions_, 2u);
    if (value.is(ir::Intrinsic::WorkItemIdZ)) item_dimensions_ = 3;
  }
  sees_private_memory_ |= info_->frame.grows;
  shares_lds_ |= is_kernel() && (callees_need & kNeedsSharedLds) != 0;
  item_dimensions_ =
      std::max<unsigned>(item_dimensions_, std::bit_width((callees_need & kNeedsItemIds) / unsigned{kNeedsItemIdX}));
}

std::optional<uint32_t> Builder::given_lds_address(ir::GlobalId id) const {
  const std::optional<uint32_t> fixed = module_->globals[id].fixed_address;
  return fixed || !shares_lds_ ? fixed : calls_->shared_lds_address(id);
}

// What an earlier tool has placed stays, and so does what callees share. Of the rest, the most aligned come first,
// which wastes least. All dynamic variables share the address after the last.
void Builder::lay_out_lds() {
  const auto& globals = module_->globals;
  std::ranges::sort(lds_variables_, {}, [&](ir::GlobalId id) {
    const ir::Global& variable = globals[id];
    const auto alignment = static_cast<int64_t>(variable.placed_alignment());
    return std::tuple(!given_lds_address(id), variable.size == 0, -alignment, variable.size % alignment != 0, id);
  });
  lds_addresses_.resize(globals.size());
  uint64_t end = function().signature.attributes.reserved_group_bytes;
  if (shares_lds_) end = std::max<uint64_t>(end, calls_->shared_lds_bytes());
  for (const ir::GlobalId id : lds_variables_) {
    const uint64_t address = given_lds_address(id).value_or(ir::align_up(end, globals[id].placed_alignment()));
    lds_addresses_[id] = static_cast<uint32_t>(address);
    end = std::min(std::max(end, address + globals[id].size), kFarTooManyBytes);
    info_->uses_dynamic_lds |= globals[id].size == 0;
  }
  info_->lds_bytes = static_cast<uint32_t>(end);
}

NodeId Builder::global_address(ir::SymbolId id) {
  if (ir::is_function(id) || module_->globals[id].space != AddressSpace::Local) {
    return dag_.make(dag::make_node(node::GlobalAddress, Type::I64, {}, 0, id));
  }
  if (!is_kernel() && !given_lds_address(id)) {
    fail("only a kernel can place the LDS variable '" + module_->globals[id].name +
         "'\nhelp: pass its address as an argument, or make this function internal so that it is only inlined");
  }
  return dag_.i32(lds_addresses_[id]);
}

// A register has one node, with the facts that its first reader states. Two would each be free to give it away.
NodeId Builder::entry_value(Type type, dag::Input input) {
  NodeId& value = entry_values_.try_emplace(input.place, dag::kNoNode).first->second;
  if (value != dag::kNoNode) return value;
  if (!is_kernel()) check_is_passed(input.place);
  dag_.in_entry_block([&] { value = dag_.input(type, input); });
  return value;
}

NodeId Builder::hidden_arguments() {
  info_->uses_hidden_arguments = true;
  if (!is_kernel()) return entry_value(Type::I64, {.place = place_of(Source::HiddenArgumentPointer), .align_log2 = 3});
  return dag_.with_constant(
      Op::Add, entry_value(Type::I64, {.place = place_of(Source::ArgumentPointer), .align_log2 = 4}), hidden_offset_);
}

bool Builder::require_flat() {
  if (!subtarget_.has_flat) {
    fail(std::string(subtarget_.name) + " cannot use a generic pointer\nnote: flat addressing starts with " +
         std::string(first_gpu_with(op::flat_load_dword).name) +
         "\nhelp: give the pointer an address space, such as 'ptr addrspace(1)', or choose a later GPU");
  }
  return subtarget_.has_flat;
}

// The high word of the generic addresses of LDS or private memory.
NodeId Builder::aperture(AddressSpace space) {
  if (!require_flat()) return dag_.i32(0);
  if (subtarget_.has_aperture_registers)
    return dag_.make(dag::make_node(node::Aperture, Type::I32, {}, 0, uint64_t(space)));
  const bool is_local = space == AddressSpace::Local;
  dag::Scalars loaded;
  dag_.in_entry_block([&] {
    const NodeId address =
        subtarget_.code_object_version == 4
            ? dag_.with_constant(Op::Add,
                                 entry_value(Type::I64, {.place = place_of(Source::QueuePointer), .align_log2 = 2}),
                                 is_local ? queue::kSharedBase : queue::kPrivateBase)
            : dag_.with_constant(Op::Add, hidden_arguments(), is_local ? hidden::kSharedBase : hidden::kPrivateBase);
    load(ir::kI32, address, dag::Access{.align_log2 = 2, .space = AddressSpace::Constant}, loaded);
  });
  return loaded[0].low;
}

// Null is 0 as a generic pointer, and all ones in LDS and private memory.
NodeId Builder::cast_address(NodeId address, AddressSpace from, AddressSpace to) {
  const bool from_short = ir::pointer_bits(from) == 32;
  const bool to_short = ir::pointer_bits(to) == 32;
  if (from == to || (!from_short && !to_short)) return address;
  if ((from_short ? to : from) != AddressSpace::Generic) {
    fail("a pointer to LDS or private memory can only be cast to and from a generic one");
    return dag_.constant(to_short ? Type::I32 : Type::I64, 0);
  }
  const NodeId short_null = dag_.i32(~uint64_t{0});
  const NodeId long_null = dag_.constant(Type::I64, 0);
  const NodeId is_null = dag_.compare(Op::Eq, address, from_short ? short_null : long_null);
  if (to_short) return dag_.select(is_null, short_null, dag_.word(address, 0));
  if (dag_.is_constant(is_null, 1)) return long_null;
  return dag_.select(is_null, long_null, dag_.make(Op::Pair, Type::I64, {address, aperture(from)}));
}

NodeId Builder::item_id(unsigned dimension) {
  const ir::FunctionAttributes& attributes = function().signature.attributes;
  const uint32_t required = attributes.required_work_group_size[dimension];
  const uint32_t size = required != 0 ? required : std::min(attributes.max_work_group_size, Gpu::kMaxGroupSize);
  const auto bits = static_cast<uint8_t>(std::bit_width(size - 1));
  if (bits == 0) return dag_.i32(0);
  if (is_kernel() && (!subtarget_.has_packed_item_ids || item_dimensions_ == 1)) {
    return entry_value(Type::I32, {.place = place_of(Source::ItemId, dimension), .value_bits = bits, .divergent = 1});
  }
  const NodeId packed = entry_value(Type::I32, {.place = place_of(Source::ItemId), .divergent = 1});
  if (is_kernel()) info_->inputs.item_id_dimensions = static_cast<uint8_t>(item_dimensions_);
  return dag_.with_constant(Op::And, dag_.with_constant(Op::Lshr, packed, uint64_t{kItemIdBits} * dimension),
                            dag::low_bits(bits));
}

unsigned Builder::widest_access(const dag::Access& access) {
  const AddressSpace space = access.space;
  if (space == AddressSpace::Generic) require_flat();
  const bool local = subtarget_.has_unaligned_ds_access;
  const bool scratch = subtarget_.has_unaligned_scratch_access;
  const bool takes_unaligned = space == AddressSpace::Local     ? local
                               : space == AddressSpace::Private ? scratch
                               : space == AddressSpace::Generic ? local && scratch
                                                                : subtarget_.has_unaligned_global_access;
  const unsigned alignment = access.alignment();
  if (access.bytes < 4 || (alignment < 4 && !takes_unaligned)) {
    return access.bytes >= 2 && (alignment >= 2 || takes_unaligned) ? 2 : 1;
  }

  unsigned widest = 16;
  bool takes_three_words = subtarget_.has(op::buffer_load_dwordx3);
  if (space == AddressSpace::Private) widest = subtarget_.max_private_access_bytes;
  if (space == AddressSpace::Generic && !local) widest = std::min(alignment, 16u);
  // An atomic access can't be split, and no other work-item could see it in private memory anyway.
  if (space == AddressSpace::Generic && subtarget_.flat_reaches_scratch_by_words && sees_private_memory_ &&
      !access.has(ir::kNotPrivate) && access.ordering == ir::Ordering::NotAtomic) {
    widest = 4;
  }
  if (space == AddressSpace::Local) {
    // Two addresses in one instruction halve the alignment that is needed, but they count as offsets.
    widest = subtarget_.ds_offset_needs_nonnegative_base ? std::min(alignment, 8u) : std::clamp(2 * alignment, 4u, 16u);
    takes_three_words = alignment >= 16 && subtarget_.has(op::ds_read_b96);
  }
  const unsigned bytes = std::min<unsigned>(widest, access.bytes & ~3u);
  return bytes == 12 && !takes_three_words ? 8 : bytes;
}

}  // namespace gcnisel::amdgpu
