// Groups, waves, calls and branches.
#include "ir/interpret/machine.h"

#include <algorithm>

namespace gcnisel::ir::interpret {
namespace {

constexpr size_t kMaxCallDepth = 256;

Triple position_in(const Triple& sizes, uint32_t index) {
  return {index % sizes[0], index / sizes[0] % sizes[1], index / sizes[0] / sizes[1]};
}

bool suits(const Launch& launch, const Signature& kernel) {
  const FunctionAttributes& attributes = kernel.attributes;
  return launch.arguments.size() == kernel.parameters.size() &&
         uint64_t{launch.group[0]} * launch.group[1] * launch.group[2] <= attributes.max_work_group_size &&
         (attributes.required_work_group_size == Triple{} || attributes.required_work_group_size == launch.group);
}

}  // namespace

absl::StatusOr<Outcome> run(const Module& module, FunctionId kernel, const Launch& launch, const Target& target,
                            const Options& options) {
  return Machine(module, launch, target, options).run(kernel);
}

absl::StatusOr<Outcome> Machine::run(FunctionId kernel) {
  const Signature& signature = module_.functions[kernel].signature;
  if (!suits(launch_, signature)) return module_.error_at(signature, "the launch has other arguments or group sizes");
  allocate_globals();
  for (const Function& function : module_.functions) codes_.emplace_back().function = &function;
  for (Code& code : codes_) lay_out(code);
  kernel_ = &codes_[kernel];
  set_arguments();

  Triple groups;
  for (size_t i = 0; i < 3; ++i) groups[i] = (launch_.grid[i] - 1) / launch_.group[i] + 1;
  for (who_.group = 0; who_.group < groups[0] * groups[1] * groups[2] && status_.ok(); ++who_.group) {
    group_id_ = position_in(groups, who_.group);
    run_group();
  }
  Outcome outcome = collect_outcome();
  if (!status_.ok()) return status_;
  return outcome;
}

void Machine::lay_out(Code& code) {
  const Function& function = *code.function;
  code.is_used.resize(function.num_values());
  code.is_forgiven.resize(function.num_values());
  code.starts = {0};
  for (ValueId id = 0; id < function.num_values(); ++id) {
    const Type type = function.type_of(id);
    code.starts.push_back(code.starts.back() + (type.is_void() ? 0 : module_.types.num_scalars(type)));
    if (function[id].block == kNoBlock) continue;
    for (ValueId used : function.operands(id)) code.is_used[used] = true;
  }
  code.first_frame.resize(code.starts.back());
  enter(code, code.first_frame);
  for (ValueId id = 0; id < function.num_values(); ++id) set_constant(id, scalars(id));
}

void Machine::set_constant(ValueId id, Scalars result) {
  switch (function()[id].op) {
    case Op::Constant: result[0] = Scalar::of(function().constant_bits(id)); break;
    case Op::Zero: std::ranges::fill(result, Scalar::of(0)); break;
    case Op::FunctionAddress: result[0] = Scalar::of(functions_[function()[id].global]); break;
    case Op::GlobalAddress: result[0] = Scalar::of(globals_[function()[id].global]); break;
    case Op::Aggregate:
      for (ValueId member : function().operands(id)) {
        set_constant(member, result.first(scalars(member).size()));
        result = result.subspan(scalars(member).size());
      }
      break;
    default: break;
  }
}

void Machine::set_arguments() {
  enter(*kernel_, kernel_->first_frame);
  for (ValueId id = 0; id < function().num_arguments(); ++id) {
    const Bytes& bytes = launch_.arguments[id];
    const Type type = function().type_of(id);
    const uint64_t size = type.is_pointer() ? bytes.size() : module_.types.store_size(type);
    const Uint128 pointer = memory_.allocate(bytes, size);
    if (!type.is_pointer()) {
      load(memory_.at(pointer, size), type, scalars(id));
      continue;
    }
    scalars(id)[0] = Scalar::of(bytes.empty() ? null_bits(type) : pointer);
    if (type.address_space() == AddressSpace::Local) group_objects_.push_back(pointer);
  }
  for (const Bytes& bytes : launch_.runtime_objects) runtime_objects_.push_back(memory_.allocate(bytes, bytes.size()));
}

Outcome Machine::collect_outcome() {
  Outcome outcome{launch_.arguments, {}, depends_on_flushing_};
  enter(*kernel_, kernel_->first_frame);
  for (ValueId id = 0; id < function().num_arguments(); ++id) {
    Bytes& bytes = outcome.arguments[id];
    if (!function().type_of(id).is_pointer() || bytes.empty()) continue;
    const MemoryBytes stored = memory_.at(scalars(id)[0].bits, bytes.size());
    std::ranges::transform(stored, bytes.begin(), &Memory::Byte::bits);
    if (std::ranges::any_of(stored, &Memory::Byte::object)) fail(id, "an address, which may be any, is left here");
  }
  for (FunctionId function = 0; function < codes_.size(); ++function) {
    for (ValueId id = 0; id < codes_[function].is_forgiven.size(); ++id) {
      if (codes_[function].is_forgiven[id]) outcome.broken_flags.push_back({function, id});
    }
  }
  return outcome;
}

void Machine::run_group() {
  for (Uint128 object : group_objects_) memory_.forget(object);
  Triple size;
  for (size_t i = 0; i < 3; ++i)
    size[i] = std::min(launch_.group[i], launch_.grid[i] - group_id_[i] * launch_.group[i]);
  std::vector<Item> items(size_t{size[0]} * size[1] * size[2]);
  for (uint32_t i = 0; i < items.size(); ++i) items[i].index = i, items[i].id = position_in(size, i);

  const size_t wave_size = target_.wave_size();
  const Value* barrier = nullptr;
  do {
    ++who_.phase;
    for (size_t first = 0; first < items.size() && status_.ok(); first += wave_size) {
      const Value* stop = run_wave(std::span(items).subspan(first, std::min(wave_size, items.size() - first)));
      if (first != 0 && stop != barrier) fail(stop != nullptr ? *stop : *barrier, "only some work-items get here");
      barrier = stop;
    }
  } while (barrier != nullptr && status_.ok());
}

// Gives the barrier that it has reached, or null at the kernel's end.
const Value* Machine::run_wave(std::span<Item> wave) {
  while (true) {
    for (Item& item : wave) {
      run_item(item);
      if (!status_.ok()) return nullptr;
      if (item.stop() != wave[0].stop())
        fail(*(item.has_ended ? wave[0] : item).stop(), "only some work-items get here");
    }
    const Value* stop = status_.ok() ? wave[0].stop() : nullptr;
    if (stop == nullptr || stop->is(Intrinsic::GroupBarrier)) return stop;
    const ValueId id = wave[0].stack.back().waits_at;
    execute_across_lanes(id, wave);
  }
}

// Until it ends or must wait for others.
void Machine::run_item(Item& item) {
  const bool starts = item.stack.empty();
  if (starts) item.stack.swap(spare_stack_);
  if (item.stack.empty()) item.stack.push_back({kernel_, kernel_->first_frame, {}});
  enter(item);
  ValueId id = starts ? function().block(0).first : function()[item.stack.back().waits_at].next;
  while (id != kNoValue && status_.ok()) {
    const Value& value = function()[id];
    if (++instructions_ > options_.max_instructions) fail(id, "the kernel runs for too long");
    switch (value.op) {
      case Op::Br:
      case Op::CondBr:
      case Op::Switch: id = take_edge(value.block, choose_successor(id)); break;
      case Op::Call: id = call(id); break;
      case Op::Ret: id = leave(id); break;
      case Op::Unreachable: return fail(id, "'unreachable' is reached");
      default:
        if (value.calls_any(kConvergent)) {
          item.stack.back().waits_at = id;
          return;
        }
        execute(id);
        id = value.next;
    }
  }
}

void Machine::enter(Item& item) {
  item_ = &item;
  who_.item = item.index;
  enter(item.stack.back());
}

void Machine::enter(Code& code, std::vector<Scalar>& frame) {
  code_ = &code;
  function_ = code.function;
  starts_ = code.starts.data();
  frame_ = frame.data();
}

// For a pointer that leads to no function, the call's prototype, which has no body.
FunctionId Machine::callee_of(ValueId call) {
  const FunctionId named = function()[call].call.callee;
  if (!module_.functions[named].signature.is_prototype) return named;
  const auto found = std::ranges::find(functions_, operand(call, function()[call].num_operands - 1)[0].bits);
  if (found == functions_.end()) return named;
  const auto id = static_cast<FunctionId>(found - functions_.begin());
  const Signature &wanted = module_.functions[named].signature, &actual = module_.functions[id].signature;
  const bool has_same_types =
      wanted.result.type == actual.result.type &&
      std::ranges::equal(wanted.parameters, actual.parameters, {}, &Parameter::type, &Parameter::type);
  return has_same_types ? id : named;
}

// Gives the callee's first instruction.
ValueId Machine::call(ValueId id) {
  Code& code = codes_[callee_of(id)];
  if (code.function->is_declaration()) fail(id, "the callee has no body");
  if (item_->stack.size() == kMaxCallDepth) fail(id, "the calls are nested too deeply");
  if (!status_.ok()) return kNoValue;

  Activation callee{&code, code.first_frame, {}};
  for (ValueId i = 0; i < code.function->num_arguments(); ++i) {
    Scalar* argument = &callee.frame[code.starts[i]];
    std::ranges::copy(operand(id, i), argument);
    const Parameter& parameter = code.function->signature.parameters[i];
    if (parameter.passing != Passing::ByVal) continue;
    const MemoryBytes original = access(id, *argument, module_.types.size(parameter.pointee), 1, AccessKind::Read);
    argument->bits = callee.allocations.emplace_back(memory_.allocate(original.size()));
    Memory::copy(original, memory_.at(argument->bits, original.size()));
  }
  item_->stack.back().waits_at = id;
  enter(item_->stack.emplace_back(std::move(callee)));
  return function().block(0).first;
}

// Gives the instruction behind the call, or kNoValue at the kernel's end.
ValueId Machine::leave(ValueId id) {
  std::vector<Activation>& stack = item_->stack;
  for (Uint128 allocation : std::exchange(stack.back().allocations, {})) memory_.release(allocation);
  if (stack.size() == 1) {
    item_->has_ended = true;
    stack.swap(spare_stack_);
    return kNoValue;
  }
  const Scalars result = function()[id].num_operands != 0 ? operand(id, 0) : Scalars{};
  Activation& caller = stack[stack.size() - 2];
  enter(caller);
  std::ranges::copy(result, scalars(caller.waits_at).begin());
  stack.pop_back();
  return function()[caller.waits_at].next;
}

BlockId Machine::choose_successor(ValueId id) {
  const std::span<const BlockId> targets = function().extras(id);
  if (function()[id].op == Op::Br) return targets[0];
  const Uint128 selector = need(id, operand(id, 0)[0]);
  if (function()[id].op == Op::CondBr) return targets[selector != 0 ? 0 : 1];
  for (size_t i = 1; i < targets.size(); ++i) {
    if (operand(id, i)[0].bits == selector) return targets[i];
  }
  return targets[0];
}

// Sets all phis at once, and gives the first instruction behind them.
ValueId Machine::take_edge(BlockId from, BlockId to) {
  phi_inputs_.clear();
  ValueId id = function().block(to).first;
  for (; function()[id].op == Op::Phi; id = function()[id].next) {
    for (const Scalar& input : scalars(function().phi_input(id, from))) phi_inputs_.push_back(input);
  }
  const Scalar* input = phi_inputs_.data();
  for (ValueId phi = function().block(to).first; phi != id; phi = function()[phi].next) {
    for (Scalar& result : scalars(phi)) result = *input++;
  }
  return id;
}

}  // namespace gcnisel::ir::interpret
