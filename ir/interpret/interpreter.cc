#include "ir/interpret/interpreter.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "ir/interpret/arithmetic.h"
#include "ir/interpret/memory.h"

namespace gcnisel::ir::interpret {
namespace {

using Scalars = std::span<Scalar>;
using MemoryBytes = std::span<Memory::Byte>;

// Reads one sequence of bits in units of another size. Bits past its end are zero.
template <typename Get, typename Set>
void regroup(size_t from_count, unsigned from_bits, Get get, size_t to_count, unsigned to_bits, Set set) {
  for (size_t i = 0; i < to_count; ++i) {
    Scalar result = Scalar::of(0);
    for (unsigned done = 0; done < to_bits;) {
      const size_t position = i * to_bits + done;
      if (position / from_bits >= from_count) break;
      const Scalar part = get(position / from_bits);
      if (!part.is_defined()) result.state = Scalar::State::Poison;
      result.bits |= part.bits >> position % from_bits << done;
      done += from_bits - position % from_bits;
    }
    result.bits &= low_mask(to_bits);
    set(i, result);
  }
}

void read_bytes(MemoryBytes bytes, Type type, Scalars result) {
  regroup(
      bytes.size(), 8, [&](size_t i) { return bytes[i].is_defined ? Scalar::of(bytes[i].bits) : Scalar{}; },
      result.size(), type.element_bits(), [&](size_t i, Scalar x) { result[i] = x; });
}

bool commutes(AtomicOp op) { return op >= AtomicOp::Add && op <= AtomicOp::UMin && op != AtomicOp::Nand; }

class Interpreter {
 public:
  Interpreter(const Module& module, const Function& kernel, const Options& options)
      : module_(module), function_(kernel), options_(options) {}

  absl::StatusOr<Outcome> run(const Launch& launch);

 private:
  void lay_out_frame();
  void set_arguments(const Launch& launch);
  void set_constant(ValueId id, Scalars result);
  void run_group(uint32_t size);
  ValueId run_to_barrier(ValueId id);
  ValueId take_edge(BlockId from, BlockId to);
  BlockId choose_successor(ValueId id);
  void execute(ValueId id);
  void execute_intrinsic(ValueId id);
  void execute_lanewise(ValueId id);
  void execute_atomic(ValueId id);
  void execute_block_transfer(ValueId id);
  void move_members(ValueId id);
  void offset_pointer(ValueId id);
  MemoryBytes access(ValueId id, const Scalar& pointer, uint64_t size, uint64_t alignment, AccessKind kind);
  MemoryBytes access(ValueId id, Type type, AccessKind kind);
  void write_bytes(ValueId id, std::span<const Scalar> value, Type type, MemoryBytes bytes);
  Scalar accept(ValueId id, const Answer& answer);
  Uint128 need(ValueId id, const Scalar& x);

  Scalars scalars(ValueId id) { return {frame_ + starts_[id], frame_ + starts_[id + 1]}; }
  Scalars operand(ValueId id, size_t index) { return scalars(function_.operand(id, index)); }
  Type operand_type(ValueId id, size_t index) const { return function_.type_of(function_.operand(id, index)); }
  void fail(ValueId id, std::string_view message) {
    if (status_.ok()) status_ = module_.error_at(function_[id], message);
  }

  const Module& module_;
  const Function& function_;
  const Options& options_;
  absl::Status status_;
  Memory memory_;
  std::vector<Uint128> globals_;
  std::vector<size_t> starts_;  // Of each value in a frame.
  std::vector<bool> is_used_, is_forgiven_;
  std::vector<Scalar> first_frame_, phi_inputs_;
  Scalar* frame_ = nullptr;
  Accessor who_;
  uint64_t instructions_ = 0;
};

absl::StatusOr<Outcome> Interpreter::run(const Launch& launch) {
  if (launch.arguments.size() != function_.num_arguments()) {
    return module_.error_at(function_.signature, "the launch has another number of arguments");
  }
  lay_out_frame();
  set_arguments(launch);
  for (const Global& global : module_.globals) globals_.push_back(memory_.allocate(global.bytes, global.size));
  for (who_.group = 0; who_.group < launch.groups && status_.ok(); ++who_.group) run_group(launch.group_size);
  if (!status_.ok()) return status_;

  Outcome outcome{launch.arguments, {}};
  frame_ = first_frame_.data();
  for (ValueId id = 0; id < function_.num_arguments(); ++id) {
    if (!function_.type_of(id).is_pointer()) continue;
    Bytes& bytes = outcome.arguments[id];
    std::ranges::transform(memory_.at(scalars(id)[0].bits, bytes.size()), bytes.begin(), &Memory::Byte::bits);
  }
  for (ValueId id = 0; id < function_.num_values(); ++id) {
    if (is_forgiven_[id]) outcome.broken_flags.push_back(id);
  }
  return outcome;
}

void Interpreter::lay_out_frame() {
  is_used_.resize(function_.num_values());
  is_forgiven_.resize(function_.num_values());
  starts_ = {0};
  for (ValueId id = 0; id < function_.num_values(); ++id) {
    const Type type = function_.type_of(id);
    starts_.push_back(starts_.back() + (type.is_void() ? 0 : module_.types.num_scalars(type)));
    if (function_[id].block == kNoBlock) continue;
    for (ValueId used : function_.operands(id)) is_used_[used] = true;
  }
  first_frame_.resize(starts_.back());
  frame_ = first_frame_.data();
}

void Interpreter::set_arguments(const Launch& launch) {
  for (ValueId id = 0; id < function_.num_arguments(); ++id) {
    const Bytes& bytes = launch.arguments[id];
    const Type type = function_.type_of(id);
    const Uint128 pointer = memory_.allocate(bytes, bytes.size());
    if (type.is_aggregate()) {
      fail(id, "the interpreter takes no struct or array as an argument");
    } else if (type.is_pointer()) {
      scalars(id)[0] = Scalar::of(pointer);
    } else {
      read_bytes(memory_.at(pointer, bytes.size()), type, scalars(id));
    }
  }
}

void Interpreter::set_constant(ValueId id, Scalars result) {
  switch (function_[id].op) {
    case Op::Constant: result[0] = Scalar::of(function_.constant_bits(id)); break;
    case Op::Zero: std::ranges::fill(result, Scalar::of(0)); break;
    case Op::GlobalAddress: result[0] = Scalar::of(globals_[function_[id].global]); break;
    case Op::Aggregate:
      for (ValueId member : function_.operands(id)) {
        set_constant(member, result.first(scalars(member).size()));
        result = result.subspan(scalars(member).size());
      }
      break;
    default: break;
  }
}

void Interpreter::run_group(uint32_t size) {
  for (GlobalId id = 0; id < globals_.size(); ++id) {
    if (module_.globals[id].space == AddressSpace::Local) globals_[id] = memory_.allocate(module_.globals[id].size);
  }
  frame_ = first_frame_.data();
  for (ValueId id = 0; id < function_.num_values(); ++id) set_constant(id, scalars(id));

  // Where there is no barrier, one frame serves all work-items in turn.
  std::vector<std::vector<Scalar>> frames(size);
  std::vector<Scalar> spare;
  for (ValueId start = function_.block(0).first; start != kNoValue && status_.ok();) {
    ++who_.phase;
    ValueId barrier = kNoValue;
    for (who_.item = 0; who_.item < size && status_.ok(); ++who_.item) {
      std::vector<Scalar>& frame = frames[who_.item];
      if (frame.empty()) frame.swap(spare);
      if (frame.empty()) frame = first_frame_;
      frame_ = frame.data();
      const ValueId stop = run_to_barrier(start);
      if (stop == kNoValue) frame.swap(spare);
      if (who_.item != 0 && stop != barrier) fail(std::min(stop, barrier), "only some work-items reach this barrier");
      barrier = stop;
    }
    start = barrier == kNoValue ? kNoValue : function_[barrier].next;
  }
}

// Gives the barrier, or kNoValue at the kernel's end.
ValueId Interpreter::run_to_barrier(ValueId id) {
  while (status_.ok() && function_[id].op != Op::Ret) {
    const Value& value = function_[id];
    if (value.is(Intrinsic::SBarrier)) return id;
    if (++instructions_ > options_.max_instructions) fail(id, "the kernel runs for too long");
    if (value.op == Op::Unreachable) {
      fail(id, "'unreachable' is reached");
    } else if (is_terminator(value.op)) {
      id = take_edge(value.block, choose_successor(id));
    } else {
      execute(id);
      id = value.next;
    }
  }
  return kNoValue;
}

BlockId Interpreter::choose_successor(ValueId id) {
  const std::span<const BlockId> targets = function_.extras(id);
  if (function_[id].op == Op::Br) return targets[0];
  const Uint128 selector = need(id, operand(id, 0)[0]);
  if (function_[id].op == Op::CondBr) return targets[selector != 0 ? 0 : 1];
  for (size_t i = 1; i < targets.size(); ++i) {
    if (operand(id, i)[0].bits == selector) return targets[i];
  }
  return targets[0];
}

// Sets all phis at once, and gives the first instruction behind them.
ValueId Interpreter::take_edge(BlockId from, BlockId to) {
  phi_inputs_.clear();
  ValueId id = function_.block(to).first;
  for (; function_[id].op == Op::Phi; id = function_[id].next) {
    for (const Scalar& input : scalars(function_.phi_input(id, from))) phi_inputs_.push_back(input);
  }
  const Scalar* input = phi_inputs_.data();
  for (ValueId phi = function_.block(to).first; phi != id; phi = function_[phi].next) {
    for (Scalar& result : scalars(phi)) result = *input++;
  }
  return id;
}

void Interpreter::execute(ValueId id) {
  const Value& value = function_[id];
  const Scalars result = scalars(id);
  switch (value.op) {
    case Op::Bitcast:
      if (!value.type.is_pointer()) {
        const Scalars from = operand(id, 0);
        return regroup(
            from.size(), operand_type(id, 0).element_bits(), [&](size_t i) { return from[i]; }, result.size(),
            value.type.element_bits(), [&](size_t i, Scalar x) { result[i] = x; });
      }
      [[fallthrough]];
    case Op::AddrSpaceCast: std::ranges::copy(operand(id, 0), result.begin()); return;
    case Op::Freeze:
      for (size_t i = 0; i < result.size(); ++i) {
        result[i] = operand(id, 0)[i];
        if (result[i].is_poison()) fail(id, "poison is frozen, which gives any value");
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
    case Op::Alloca: result[0] = Scalar::of(memory_.allocate(value.slot.size)); return;
    case Op::Load: return read_bytes(access(id, value.type, AccessKind::Read), value.type, result);
    case Op::Store:
      return write_bytes(id, operand(id, 1), operand_type(id, 1),
                         access(id, operand_type(id, 1), AccessKind::Exclusive));
    case Op::AtomicRmw:
    case Op::CmpXchg: return execute_atomic(id);
    case Op::Fence: return;
    case Op::Call: return fail(id, "the interpreter makes no calls");
    case Op::Intrinsic: return execute_intrinsic(id);
    default: return execute_lanewise(id);
  }
}

void Interpreter::execute_intrinsic(ValueId id) {
  const Intrinsic intrinsic = function_[id].call.intrinsic;
  const Scalars result = scalars(id);
  if (has_property(intrinsic, kAccessesMemory)) return execute_block_transfer(id);
  if (intrinsic >= Intrinsic::WorkitemIdX && intrinsic <= Intrinsic::WorkgroupIdZ) {
    result[0] = Scalar::of(intrinsic == Intrinsic::WorkitemIdX    ? who_.item
                           : intrinsic == Intrinsic::WorkgroupIdX ? who_.group
                                                                  : 0);
  } else if (intrinsic >= Intrinsic::ReduceAdd && intrinsic <= Intrinsic::ReduceUMin) {
    result[0] = operand(id, 0)[0];
    for (const Scalar& next : operand(id, 0).subspan(1)) {
      result[0] = accept(id, compute_reduction(intrinsic, function_.type_of(id), result[0], next));
    }
  } else if (has_property(intrinsic, kPure) && function_[id].num_operands != 0) {
    execute_lanewise(id);
  } else {
    accept(id, {.problem = Answer::Problem::Unsupported});
  }
}

void Interpreter::execute_lanewise(ValueId id) {
  static constexpr Scalar kAbsent = {0, Scalar::State::Defined};
  const Value& value = function_[id];
  const Type from = operand_type(id, 0);
  const Scalars result = scalars(id);
  for (unsigned lane = 0; lane < from.lanes(); ++lane) {
    const auto input = [&](size_t index) -> const Scalar& {
      if (index >= value.num_operands) return kAbsent;
      const Scalars all = operand(id, index);
      return all[lane < all.size() ? lane : 0];
    };
    const Answer answer = compute(value, from.element(), input(0), input(1), input(2));
    result[lane] = accept(id, answer);
    if (!status_.ok()) return;
    if (value.type.is_aggregate()) result[from.lanes() + lane] = {answer.overflows, answer.value.state};
  }
}

void Interpreter::move_members(ValueId id) {
  const Op op = function_[id].op;
  const Scalars result = scalars(id), whole = operand(id, 0);
  if (op == Op::Shuffle) {
    std::ranges::transform(function_.extras(id), result.begin(), [&](uint32_t lane) {
      return lane == kUndefLane ? Scalar{} : operand(id, lane / whole.size())[lane % whole.size()];
    });
    return;
  }

  size_t start = 0;
  if (op == Op::ExtractElement || op == Op::InsertElement) {
    const Scalar& index = scalars(function_.operands(id).back())[0];
    if (index.is_poison() || index.bits >= whole.size()) return std::fill(result.begin(), result.end(), Scalar{});
    start = index.bits;
  } else {
    Type type = operand_type(id, 0);
    for (uint32_t index : function_.extras(id)) {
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

void Interpreter::offset_pointer(ValueId id) {
  const Value& value = function_[id];
  for (unsigned lane = 0; lane < value.type.lanes(); ++lane) {
    const Scalar base = operand(id, 0)[lane], index = operand(id, 1)[lane];
    const Int128 distance = sign_extend(index.bits, value.type.element_bits()) * value.stride;
    const Uint128 pointer = Memory::advance(base.bits, static_cast<uint64_t>(distance));
    // Where an object lies is not known, so only a step within it is sure not to wrap.
    const bool stays_inside = memory_.holds(base.bits, 0) && memory_.holds(pointer, 0);
    const bool breaks_flags = (value.flags != 0 && !stays_inside) || (value.has(kNuw) && distance < 0);
    const Answer answer = {Scalar::of(pointer), breaks_flags ? Answer::Problem::BreaksFlags : Answer::Problem::None};
    scalars(id)[lane] = base.is_poison() || index.is_poison() ? Scalar{} : accept(id, answer);
  }
}

void Interpreter::execute_atomic(ValueId id) {
  const Value& value = function_[id];
  const Type type = operand_type(id, 1);
  if (type.is_vector()) return fail(id, "the interpreter has no atomics on vectors");
  const bool hides_order = value.op == Op::AtomicRmw && commutes(value.atomic_op()) && !is_used_[id];
  // Sums of different widths don't commute.
  const unsigned kind = static_cast<unsigned>(AccessKind::FirstCommutingAtomic) + value.detail * 16 + type.bits() / 8;
  const MemoryBytes bytes = access(id, type, hides_order ? static_cast<AccessKind>(kind) : AccessKind::Exclusive);
  const Scalars result = scalars(id);
  read_bytes(bytes, type, result.first(1));
  if (value.op == Op::AtomicRmw) {
    const Scalar stored = accept(id, compute_atomic(value.atomic_op(), type, result[0], operand(id, 1)[0]));
    return write_bytes(id, {&stored, 1}, type, bytes);
  }
  result[1] = Scalar::of(need(id, result[0]) == need(id, operand(id, 1)[0]));
  if (result[1].bits != 0) write_bytes(id, operand(id, 2), type, bytes);
}

void Interpreter::execute_block_transfer(ValueId id) {
  const Value& value = function_[id];
  const auto size = static_cast<uint64_t>(need(id, operand(id, 2)[0]));
  const MemoryBytes to = access(id, operand(id, 0)[0], size, 1u << value.call.align_log2[0], AccessKind::Exclusive);
  std::vector<Scalar> bytes(to.size(), operand(id, 1)[0]);
  if (!value.is(Intrinsic::Memset)) {
    const MemoryBytes from = access(id, operand(id, 1)[0], size, 1u << value.call.align_log2[1], AccessKind::Read);
    const bool overlap =
        std::less()(from.data(), to.data() + to.size()) && std::less()(to.data(), from.data() + from.size());
    if (value.is(Intrinsic::Memcpy) && overlap && from.data() != to.data()) fail(id, "the two ranges overlap");
    read_bytes(from, kI8, bytes);
  }
  write_bytes(id, bytes, kI8, to);
}

// Empty after an error.
MemoryBytes Interpreter::access(ValueId id, const Scalar& pointer, uint64_t size, uint64_t alignment, AccessKind kind) {
  if (!memory_.holds(need(id, pointer), size)) fail(id, "the access is out of bounds");
  if (Memory::offset_of(pointer.bits) % alignment != 0) fail(id, "the address lacks the stated alignment");
  if (!status_.ok()) return {};
  const MemoryBytes bytes = memory_.at(pointer.bits, size);
  for (Memory::Byte& byte : bytes) {
    if (!byte.record(who_, kind)) fail(id, "the result depends on the order in which work-items get here");
  }
  return bytes;
}

MemoryBytes Interpreter::access(ValueId id, Type type, AccessKind kind) {
  if (type.is_aggregate() || type.is_pointer()) {
    fail(id, "the interpreter keeps only numbers and their vectors in memory");
    return {};
  }
  return access(id, operand(id, 0)[0], module_.types.store_size(type), function_[id].access.alignment(), kind);
}

void Interpreter::write_bytes(ValueId id, std::span<const Scalar> value, Type type, MemoryBytes bytes) {
  regroup(
      value.size(), type.element_bits(), [&](size_t i) { return value[i]; }, bytes.size(), 8,
      [&](size_t i, Scalar x) {
        bytes[i].bits = static_cast<uint8_t>(need(id, x));
        bytes[i].is_defined = true;
      });
}

Scalar Interpreter::accept(ValueId id, const Answer& answer) {
  switch (answer.problem) {
    case Answer::Problem::None: break;
    case Answer::Problem::BreaksFlags:
      if (!options_.forgives_flags) return {};
      is_forgiven_[id] = true;
      break;
    case Answer::Problem::UndefinedDivision: fail(id, "the division is by zero, or overflows"); break;
    case Answer::Problem::Unsupported: fail(id, "the interpreter doesn't support this operation"); break;
  }
  return answer.value;
}

Uint128 Interpreter::need(ValueId id, const Scalar& x) {
  if (!x.is_defined()) fail(id, "poison, or a value whose bits are left open, is used");
  return x.bits;
}

}  // namespace

absl::StatusOr<Outcome> run(const Module& module, const Function& kernel, const Launch& launch,
                            const Options& options) {
  return Interpreter(module, kernel, options).run(launch);
}

}  // namespace gcnisel::ir::interpret
