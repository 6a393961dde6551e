#include <algorithm>
#include <bit>
#include <optional>

#include "absl/strings/str_cat.h"
#include "ir/prepare/call_plan.h"
#include "ir/prepare/edit.h"
#include "ir/prepare/expand.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

// The plan gives up inlining where it may. This refuses what it couldn't, before anything is copied.
bool fits_when_inlined(Context& context, const CallPlan& plan) {
  const Function& function = context.function;
  uint64_t size = 0;
  for (ValueId id = 0; id < function.num_values(); ++id) {
    if (function[id].op != Op::Call || !plan.inlines(function[id].call.callee)) continue;
    size += plan.size_with_callees(function[id].call.callee);
    if (size <= 2 * CallPlan::kMaxInlinedSize) continue;
    return context.fail(function[id].location, absl::StrCat("inlining adds more than ", 2 * CallPlan::kMaxInlinedSize,
                                                            " values to '", function.signature.name, "'"));
  }
  return true;
}

// Such a function gives the memory back when it returns.
bool may_grow_stack(const Function& function) {
  for (ValueId id = 0; id < function.num_values(); ++id) {
    const Value& value = function[id];
    if (value.is(Intrinsic::GrowStack) || (value.op == Op::Alloca && value.block != 0)) return true;
  }
  return false;
}

class Inliner {
 public:
  explicit Inliner(Context& context)
      : context_(context),
        function_(context.function),
        copies_(context.list<ValueId>()),
        results_(context.list<ValueId>()),
        returns_(context.list<BlockId>()) {}

  ValueId inline_call(Inserter& at, ValueId call) {
    const Function& callee = context_.module.functions[function_[call].call.callee];
    copies_.assign(callee.num_values(), kNoValue);
    for (ValueId i = 0; i < callee.num_arguments(); ++i) {
      const Parameter& parameter = callee.signature.parameters[i];
      const ValueId argument = function_.operand(call, i);
      copies_[i] = parameter.passing == Passing::ByVal ? copy_to_stack(at, argument, parameter) : argument;
    }
    const ValueId mark = may_grow_stack(callee)
                             ? at.intrinsic(Intrinsic::StackSave, Type::pointer(AddressSpace::Private), {})
                             : kNoValue;
    const BlockId entry = function_.num_blocks();
    copy_blocks(callee, function_[call].location);
    const BlockId after = at.add_block();
    connect(callee, entry, after);
    at.branch(entry);
    at.move_to(after);
    if (mark != kNoValue) at.intrinsic(Intrinsic::StackRestore, kVoid, {mark});

    const Type type = callee.signature.result.type;
    return type.is_void() ? kNoValue : at.phi(after, type, results_, returns_);
  }

 private:
  ValueId copy_to_stack(Inserter& at, ValueId source, const Parameter& parameter) {
    const TypeTable& types = context_.module.types;
    const auto size = static_cast<uint32_t>(types.size(parameter.pointee));
    const uint32_t alignment = parameter.alignment != 0 ? parameter.alignment : types.alignment(parameter.pointee);
    Inserter entry = at;
    entry.move_to(0, function_.block(0).first);
    const ValueId slot = entry.stack_slot({size, alignment});
    const ValueId copy = at.intrinsic(Intrinsic::Memcpy, kVoid,
                                      {slot, source, function_.constant(kI32, size), function_.constant(kI1, 0)});
    std::fill_n(function_[copy].call.align_log2, 2, std::countr_zero(alignment));
    return parameter.type == function_.type_of(slot) ? slot : at.cast(Op::AddrSpaceCast, slot, parameter.type);
  }

  void copy_blocks(const Function& callee, Location call) {
    for (BlockId original = 0; original < callee.num_blocks(); ++original) {
      const BlockId block = function_.add_block(callee.block(original).location);
      function_.block(block).unroll_count = callee.block(original).unroll_count;
      for (ValueId id : callee.instructions(original)) {
        copies_[id] = function_.clone(callee, id);
        if (!function_.lines.empty())
          function_[copies_[id]].location = function_.lines.add_inlined(callee.lines, callee[id].location, call);
        if (original == 0 && callee[id].op == Op::Alloca) {
          function_.insert(copies_[id], 0, function_.block(0).first);
        } else {
          function_.insert(copies_[id], block);
        }
      }
    }
  }

  // Makes the copies name each other, and return to `after`.
  void connect(const Function& callee, BlockId entry, BlockId after) {
    results_.clear();
    returns_.clear();
    for (BlockId block = entry; block < after; ++block) {
      for (ValueId id : function_.instructions(block)) {
        for (uint32_t i = 0; i < function_[id].num_operands; ++i) {
          const ValueId original = function_.operand(id, i);
          if (copies_[original] == kNoValue) copies_[original] = function_.import_constant(callee, original);
          function_.operands(id)[i] = copies_[original];
        }
        const Op op = function_[id].op;
        if (op == Op::Ret) {
          if (function_[id].num_operands != 0) results_.push_back(function_.operand(id, 0));
          returns_.push_back(block);
          branch_instead(function_, block, after);
        } else if (op == Op::Phi || is_terminator(op)) {
          for (BlockId& other : function_.extras(id)) other += entry;
        }
      }
    }
  }

  Context& context_;
  Function& function_;
  Scratch<ValueId> copies_;
  Scratch<ValueId> results_;
  Scratch<BlockId> returns_;
};

}  // namespace

bool inline_calls(Context& context) {
  if (!context.contents.calls) return false;
  std::optional<CallPlan> own_plan;
  const CallPlan& plan = context.options.calls != nullptr ? *context.options.calls : own_plan.emplace(context.module);
  if (!fits_when_inlined(context, plan)) return false;
  const Function& function = context.function;
  Inliner inliner(context);
  expand_instructions(
      context, [&](ValueId id) { return function[id].op == Op::Call && plan.inlines(function[id].call.callee); },
      [&](Inserter& at, ValueId id) { return inliner.inline_call(at, id); });
  context.survey();
  return true;
}

}  // namespace gcnisel::ir
