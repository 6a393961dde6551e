// The instructions that one work-item runs alone.
#include <algorithm>
#include <array>
#include <optional>

#include "ir/interpret/machine.h"

namespace gcnisel::ir::interpret {
namespace {

// bfloat is computed as float, so a denormal is flushed before the rounding to bfloat can make it normal.
Scalar flushed_as_float(Value operation, Type from, std::array<Scalar, 3> inputs, const Scalar& rounded) {
  if (from == kBF16) {
    from = kF32;
    inputs[0].bits <<= 16;
    if (!operation.is(Intrinsic::Ldexp)) inputs[1].bits <<= 16;
    inputs[2].bits <<= 16;
  }
  operation.type = kF32;
  const Scalar exact = compute(operation, from, inputs[0], inputs[1], inputs[2]).value;
  const Uint128 bits = flushed(kF32, exact).bits;
  return bits == exact.bits ? rounded : Scalar{bits >> 16, rounded.state};
}

}  // namespace

void Machine::execute(ValueId id) {
  const Value& value = function()[id];
  const Scalars result = scalars(id);
  switch (value.op) {
    case Op::Bitcast:
      if (!value.type.is_pointer()) {
        const Scalars from = operand(id, 0);
        return regroup(
            from.size(), operand_type(id, 0).element_bits(), [&](size_t i) { return from[i]; }, result.size(),
            value.type.element_bits(), [&](size_t i, Scalar x) { result[i] = x; });
      }
      std::ranges::copy(operand(id, 0), result.begin());
      return;
    case Op::AddrSpaceCast: return cast_pointer(id);
    case Op::PtrToInt: return pointer_as_integer(id);
    case Op::ICmp: return operand_type(id, 0).is_pointer() ? compare_pointers(id) : execute_lanewise(id);
    case Op::Freeze:
      for (size_t i = 0; i < result.size(); ++i) {
        result[i] = operand(id, 0)[i];
        if (result[i].is_poison()) result[i] = accept(id, {Scalar::of(0), Answer::Problem::ManyResults});
      }
      return;
    case Op::Select:
      for (size_t i = 0; i < result.size(); ++i) {
        const Scalar& condition = operand(id, 0)[operand_type(id, 0).is_vector() ? i : 0];
        result[i] = condition.is_poison() ? Scalar{} : operand(id, condition.bits != 0 ? 1 : 2)[i];
      }
      return;
    case Op::Gep: return offset_pointer(id);
    case Op::ExtractElement:
    case Op::InsertElement:
    case Op::Shuffle:
    case Op::ExtractValue:
    case Op::InsertValue: return move_members(id);
    case Op::Alloca:
      result[0] = Scalar::of(item_->stack.back().allocations.emplace_back(memory_.allocate(value.slot.size)));
      return;
    case Op::Load: return load(access(id, value.type, AccessKind::Read), value.type, result);
    case Op::Store:
      return store(id, operand(id, 1), operand_type(id, 1), access(id, operand_type(id, 1), AccessKind::Exclusive));
    case Op::AtomicRmw:
    case Op::CmpXchg: return execute_atomic(id);
    case Op::Fence: return;
    case Op::Intrinsic: return execute_intrinsic(id);
    default: return execute_lanewise(id);
  }
}

// The stack's top is the number of the function's allocations.
void Machine::move_stack(ValueId id) {
  constexpr uint64_t kMaxGrowth = 1 << 17;  // No GPU has more for a work-item.
  auto& allocations = item_->stack.back().allocations;
  if (function()[id].is(Intrinsic::StackSave)) {
    scalars(id)[0] = Scalar::of(allocations.size());
    return;
  }
  const Uint128 argument = operand(id, 0)[0].bits;
  if (function()[id].is(Intrinsic::GrowStack)) {
    if (argument > kMaxGrowth) return void(fail(id, "the stack overflows"));
    scalars(id)[0] = Scalar::of(allocations.emplace_back(memory_.allocate(static_cast<uint64_t>(argument))));
    return;
  }
  for (; allocations.size() > argument; allocations.pop_back()) memory_.release(allocations.back());
}

void Machine::execute_intrinsic(ValueId id) {
  const Intrinsic intrinsic = function()[id].call.intrinsic;
  const Scalars result = scalars(id);
  if (has_trait(intrinsic, kTransfersBlock)) return execute_block_transfer(id);
  if (has_trait(intrinsic, kIsMasked)) return execute_masked(id);
  if (intrinsic == Intrinsic::GrowStack || intrinsic == Intrinsic::StackSave || intrinsic == Intrinsic::StackRestore) {
    return move_stack(id);
  }
  if (has_trait(intrinsic, kOfTarget) && execute_for_target(id, {item_, 1})) return;
  if (const std::optional<unsigned> of_item = dimension_of(intrinsic, kWorkItemIds)) {
    result[0] = Scalar::of(item_->id[*of_item]);
  } else if (const std::optional<unsigned> of_group = dimension_of(intrinsic, kWorkGroupIds)) {
    result[0] = Scalar::of(group_id_[*of_group]);
  } else if (has_trait(intrinsic, kReducesVector) && function()[id].type.is_integer()) {
    result[0] = operand(id, 0)[0];
    for (const Scalar& next : operand(id, 0).subspan(1)) {
      result[0] = accept(id, compute_reduction(intrinsic, function().type_of(id), result[0], next));
    }
  } else if (has_trait(intrinsic, kPure) && function()[id].num_operands != 0) {
    execute_lanewise(id);
  } else {
    accept(id, {.problem = Answer::Problem::Unsupported});
  }
}

void Machine::execute_lanewise(ValueId id) {
  static constexpr Scalar kAbsent = {0, Scalar::State::Defined};
  const Value& value = function()[id];
  const Type from = operand_type(id, 0);
  const Scalar* inputs[] = {&kAbsent, &kAbsent, &kAbsent};
  bool is_vector[std::size(inputs)] = {};
  for (size_t i = 0; i < std::min<size_t>(value.num_operands, std::size(inputs)); ++i) {
    const Scalars all = operand(id, i);
    inputs[i] = all.data();
    is_vector[i] = all.size() > 1;
  }
  const FunctionAttributes& attributes = function().signature.attributes;
  const bool may_flush = attributes.denormals_f32 != DenormalMode{} || attributes.denormals != DenormalMode{};
  const Type second_type = (value.num_operands > 1 ? operand_type(id, 1) : from).element();
  const Scalars result = scalars(id);
  for (unsigned lane = 0; lane < from.lanes(); ++lane) {
    Scalar second = *inputs[1];
    if (value.is(Intrinsic::Ldexp))
      second.bits = exponent_as_word(second.bits, function().type_of(function().operand(id, 1)));
    const Answer answer = may_flush
                              ? compute_flushing(value, from.element(), second_type, *inputs[0], second, *inputs[2])
                              : compute_lane(value, from.element(), *inputs[0], second, *inputs[2]);
    result[lane] = accept(id, answer);
    if (!status_.ok()) return;
    if (value.type.is_aggregate()) {
      const Uint128 mask = low_mask(module_.types.member(value.type, 1).element_bits());
      result[from.lanes() + lane] = {static_cast<Uint128>(answer.second) & mask, answer.value.state};
    }
    for (size_t i = 0; i < std::size(inputs); ++i) inputs[i] += is_vector[i];
  }
}

Answer Machine::compute_lane(const Value& operation, Type from, const Scalar& a, const Scalar& b,
                             const Scalar& c) const {
  if (!operation.calls_any(kOfTarget)) return compute(operation, from, a, b, c);
  return a.is_poison() || b.is_poison() || c.is_poison() ? Answer{} : target_.compute(operation, from, a, b, c);
}

// The mode allows flushing, but an operation that is folded away or fused need not do it.
Answer Machine::compute_flushing(const Value& operation, Type from, Type second, const Scalar& a, const Scalar& b,
                                 const Scalar& c) {
  const Answer kept = compute_lane(operation, from, a, b, c);
  if (operation.op == Op::FNeg || operation.is(Intrinsic::FAbs) || operation.is(Intrinsic::CopySign) ||
      operation.is(Intrinsic::IsFpClass)) {
    return kept;
  }
  const FunctionAttributes& attributes = function().signature.attributes;
  const auto flush = [&](Type type, const Scalar& x) {
    const DenormalMode mode = type == kF32 || type == kBF16 ? attributes.denormals_f32 : attributes.denormals;
    return type.is_float() && mode != DenormalMode{} ? flushed(type, x) : x;
  };
  const std::array inputs = {flush(from, a), flush(second, b), flush(from, c)};
  Answer answer = compute_lane(operation, from, inputs[0], inputs[1], inputs[2]);
  if (!operation.type.is_aggregate()) {
    answer.value = flush(operation.type.element(), answer.value);
    if (operation.type.element() == kBF16 && attributes.denormals_f32 != DenormalMode{}) {
      answer.value = flushed_as_float(operation, from, inputs, answer.value);
    }
  }
  if (answer.value.bits == kept.value.bits && answer.second == kept.second) return kept;
  if (options_.forgives_flags) {
    depends_on_flushing_ = true;
    return kept;
  }
  answer.problem = Answer::Problem::ManyResults;
  return answer;
}

void Machine::move_members(ValueId id) {
  const Op op = function()[id].op;
  const Scalars result = scalars(id), whole = operand(id, 0);
  if (op == Op::Shuffle) {
    std::ranges::transform(function().extras(id), result.begin(), [&](uint32_t lane) {
      return lane == kUndefLane ? Scalar{} : operand(id, lane / whole.size())[lane % whole.size()];
    });
    return;
  }

  size_t start = 0;
  if (op == Op::ExtractElement || op == Op::InsertElement) {
    const Scalar& index = scalars(function().operands(id).back())[0];
    if (index.is_poison() || index.bits >= whole.size()) return std::fill(result.begin(), result.end(), Scalar{});
    start = index.bits;
  } else {
    Type type = operand_type(id, 0);
    for (uint32_t index : function().extras(id)) {
      for (uint32_t i = 0; i < index; ++i) start += module_.types.num_scalars(module_.types.member(type, i));
      type = module_.types.member(type, index);
    }
  }
  if (op == Op::ExtractElement || op == Op::ExtractValue) {
    std::ranges::copy(whole.subspan(start, result.size()), result.begin());
  } else {
    std::ranges::copy(whole, result.begin());
    std::ranges::copy(operand(id, 1), &result[start]);
  }
}

Scalar Machine::accept(ValueId id, const Answer& answer) {
  switch (answer.problem) {
    case Answer::Problem::None: break;
    case Answer::Problem::BreaksFlags:
      if (!options_.forgives_flags) return {};
      code_->is_forgiven[id] = true;
      break;
    case Answer::Problem::ManyResults:
      if (!options_.picks_a_result) fail(id, "this has more than one possible result");
      break;
    case Answer::Problem::UndefinedDivision: fail(id, "the division is by zero, or overflows"); break;
    case Answer::Problem::Unsupported: fail(id, "the interpreter doesn't support this operation"); break;
  }
  return options_.picks_a_result && !answer.value.is_poison() ? Scalar::of(answer.value.bits) : answer.value;
}

}  // namespace gcnisel::ir::interpret
