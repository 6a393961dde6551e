#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "ir/hash_map.h"
#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

constexpr uint64_t kMaxInlinedValues = 1'000'000;

// Searches the call graph before anything is copied, so that a refusal is quick.
bool can_inline_everything(Context& context) {
  struct Visit {
    const Function* function;
    ValueId next = 0;
    uint64_t inlined = 0;  // The values that its calls so far bring in.
  };
  constexpr uint64_t kOpen = 0;
  HashMap<const Function*, uint64_t> sizes;
  Scratch<Visit> stack = context.list<Visit>();
  stack.push_back({&context.function});
  while (!stack.empty()) {
    Visit& visit = stack.back();
    const Function& caller = *visit.function;
    while (visit.next < caller.num_values() && caller[visit.next].op != Op::Call) ++visit.next;
    if (visit.next == caller.num_values()) {
      sizes[&caller] = caller.num_values() + caller.num_blocks() + visit.inlined;
      stack.pop_back();
      continue;
    }

    const Value& call = caller[visit.next];
    const Function& callee = context.module.functions[call.call.callee];
    const std::string& name = callee.signature.name;
    if (callee.is_declaration()) {
      return context.fail(call.location, "'" + name + "' has no body in this module, and all calls are inlined\n" +
                                             "help: link its definition in first, for example with llvm-link");
    }
    const auto [size, is_new] = sizes.try_emplace(&callee, kOpen);
    if (is_new) {
      stack.push_back({&callee});
      continue;
    }
    if (size->second == kOpen) {
      return context.fail(call.location, "this call to '" + name + "' is recursive, and all calls are inlined\n" +
                                             "help: write it as a loop");
    }
    visit.inlined += size->second;
    if (visit.inlined > kMaxInlinedValues) {
      return context.fail(call.location, absl::StrCat("inlining adds more than ", kMaxInlinedValues, " values to '",
                                                      caller.signature.name, "'"));
    }
    ++visit.next;
  }
  return true;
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
    const BlockId entry = function_.num_blocks();
    copy_blocks(callee);
    const BlockId after = at.add_block();
    connect(callee, entry, after);
    at.branch(entry);
    at.move_to(after);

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

  void copy_blocks(const Function& callee) {
    for (BlockId original = 0; original < callee.num_blocks(); ++original) {
      const BlockId block = function_.add_block(callee.block(original).location);
      function_.block(block).unroll_count = callee.block(original).unroll_count;
      for (ValueId id : callee.instructions(original)) {
        copies_[id] = function_.clone(callee, id);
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
  if (!context.contents.calls || !can_inline_everything(context)) return false;
  Inliner inliner(context);
  expand_instructions(
      context, [&](ValueId id) { return context.function[id].op == Op::Call; },
      [&](Inserter& at, ValueId id) { return inliner.inline_call(at, id); });
  context.survey();
  return true;
}

}  // namespace gcnisel::ir
