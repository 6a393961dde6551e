// Beside each generic pointer whose space is known, the same pointer is computed in that space. Accesses change over to
// it, and the generic one dies unless something else uses it.
//
// A comparison changes over only if it gives the same. A 32-bit twin wraps where the generic pointer goes on counting,
// and its null is the highest address and not the lowest. So equality needs pointers that never left their object, and
// an order also needs them not to be null.
#include <optional>

#include "ir/builder/inserter.h"
#include "ir/prepare/lower/memory_intrinsics.h"
#include "ir/prepare/memory/pointer_facts.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

constexpr Type kGeneric = Type::pointer(AddressSpace::Generic);
static_assert(static_cast<Fact>(AddressSpace::Generic) == kNoFact);

class Inference {
 public:
  explicit Inference(Context& context)
      : context_(context),
        function_(context.function),
        at_(function_),
        spaces_(context.table<Fact>(function_.num_values(), kNoFact)),
        twins_(context.table<ValueId>(function_.num_values(), kNoValue)),
        derived_(context.list<ValueId>()) {}

  bool run() {
    find_spaces();
    for (ValueId id : derived_) {
      if (spaces_[id] != kNoFact) twins_[id] = make_twin(id);
    }
    for (ValueId id : derived_) {
      if (spaces_[id] != kNoFact && function_[id].op == Op::Phi)
        use_twins(twins_[id], 0, function_[id].num_operands, spaces_[id]);
    }
    bool changed = false;
    for (ValueId id = 0; id < spaces_.size(); ++id) changed |= function_[id].block != kNoBlock && rewrite_user(id);
    function_.resolve_forwards();
    return changed;
  }

 private:
  static Type pointer_to(Fact space) { return Type::pointer(static_cast<AddressSpace>(space)); }
  bool is_known(ValueId id) const { return id < spaces_.size() && spaces_[id] != kNoFact && spaces_[id] != kAnyFact; }

  void find_spaces() {
    constexpr auto kGlobal = static_cast<Fact>(AddressSpace::Global);
    for (ValueId id = 0; id < spaces_.size(); ++id) {
      const Value& value = function_[id];
      if (value.type != kGeneric) continue;
      if (value.op == Op::Undef || value.op == Op::Poison || function_.is_constant_equal(id, 0)) spaces_[id] = kAnyFact;
      if (value.op == Op::Argument && function_.signature.is_kernel) spaces_[id] = kGlobal;
    }
    for (BlockId block : context_.cfg().order()) {
      for (ValueId id : function_.instructions(block)) {
        const Op op = function_[id].op;
        if (function_.type_of(id) != kGeneric) continue;
        if (op == Op::Phi || op == Op::Select ||
            (op == Op::Gep && !is_constant(function_[function_.operand(id, 0)].op))) {
          spaces_[id] = kAnyFact;
          derived_.push_back(id);
        } else if (op == Op::AddrSpaceCast) {
          twins_[id] = function_.operand(id, 0);
          spaces_[id] = static_cast<Fact>(function_.type_of(twins_[id]).address_space());
        } else if (op == Op::Load &&
                   function_.type_of(function_.operand(id, 0)).address_space() == AddressSpace::Constant) {
          spaces_[id] = kGlobal;  // The host wrote it, and the host has no group or private addresses.
        }
      }
    }
    propagate_facts(function_, derived_, spaces_);
  }

  ValueId twin_of(ValueId id, Fact space) {
    const Type type = pointer_to(space);
    if (spaces_[id] == kAnyFact) return function_.constant(type, null_bits(type));
    if (twins_[id] == kNoValue) {
      const bool is_argument = function_[id].op == Op::Argument;
      at_.move_before(is_argument ? function_.block(0).first : function_[id].next);
      twins_[id] = at_.cast(Op::AddrSpaceCast, id, type);
    }
    return twins_[id];
  }

  void use_twins(ValueId user, uint32_t begin, uint32_t end, Fact space) {
    for (uint32_t i = begin; i < end; ++i) {
      const ValueId twin = twin_of(function_.operand(user, i), space);
      function_.operands(user)[i] = twin;
    }
  }

  ValueId make_twin(ValueId id) {
    const Type type = pointer_to(spaces_[id]);
    const ValueId twin = function_.clone(function_, id);
    function_[twin].type = type;
    if (function_[id].op == Op::Select) use_twins(twin, 1, 3, spaces_[id]);
    if (function_[id].op == Op::Gep) use_twins(twin, 0, 1, spaces_[id]);
    at_.move_before(id);
    if (function_[id].op == Op::Gep) {
      const ValueId index = narrow(function_.operand(id, 1), type.as_integer());
      function_.operands(twin)[1] = index;
      // Outside the object, a narrower address may wrap where the generic one doesn't.
      if (type.bits() < function_.type_of(id).bits() && !function_[id].has(kInBounds)) function_[twin].flags = 0;
    }
    return at_.place(twin);
  }

  ValueId narrow(ValueId index, Type type) {
    const bool is_extended = function_[index].op == Op::SExt || function_[index].op == Op::ZExt;
    return is_extended && function_.type_of(function_.operand(index, 0)) == type ? function_.operand(index, 0)
                                                                                 : at_.resize(index, type);
  }

  bool use_twin_as_address(ValueId user, uint32_t index, bool is_written) {
    const ValueId address = function_.operand(user, index);
    if (!is_known(address) || (is_written && pointer_to(spaces_[address]).address_space() == AddressSpace::Constant))
      return false;
    use_twins(user, index, index + 1, spaces_[address]);
    return true;
  }

  bool rewrite_user(ValueId id) {
    const Op op = function_[id].op;
    if (accesses_memory(op)) return use_twin_as_address(id, 0, op != Op::Load);
    if (is_memory_intrinsic(function_[id])) {
      const bool changed = use_twin_as_address(id, 0, true);
      return use_twin_as_address(id, 1, false) || changed;
    }
    if ((op != Op::AddrSpaceCast && op != Op::ICmp) || !is_known(function_.operand(id, 0))) return false;
    const ValueId first = function_.operand(id, 0);
    if (op == Op::AddrSpaceCast) {
      const bool is_derived =
          twins_[first] != kNoValue && function_[first].op != Op::Argument && function_[first].op != Op::Load;
      if (!is_derived || function_.type_of(id) != pointer_to(spaces_[first])) return false;
      function_.replace(id, twins_[first]);
      return true;
    }
    if (!twins_compare_alike(function_[id].predicate(), first, function_.operand(id, 1))) return false;
    use_twins(id, 0, 2, spaces_[first]);
    return true;
  }

  bool twins_compare_alike(Predicate predicate, ValueId first, ValueId second) {
    if (spaces_[second] != kAnyFact && spaces_[second] != spaces_[first]) return false;
    if (pointer_to(spaces_[first]).bits() == kGeneric.bits()) return true;
    if (is_signed(predicate)) return false;
    std::optional<Scratch<Fact>>& holds = is_equality(predicate) ? never_leaves_ : always_inside_;
    if (!holds) holds = find_tame_pointers(is_equality(predicate));
    return (*holds)[first] != kNoFact && (*holds)[second] != kNoFact;
  }

  bool is_inside_variable(ValueId pointer) const {
    constexpr int kMaxSteps = 8;
    for (int step = 0; step < kMaxSteps && function_[pointer].op == Op::Gep && function_[pointer].has(kInBounds);
         ++step) {
      pointer = function_.operand(pointer, 0);
    }
    return function_[pointer].op == Op::Alloca || function_[pointer].op == Op::GlobalAddress;
  }

  // Gives a fact to each generic pointer that comes from a cast by steps within one object.
  Scratch<Fact> find_tame_pointers(bool may_be_null) const {
    constexpr Fact kTame = 1;
    Scratch<Fact> facts = context_.table<Fact>(spaces_.size(), kNoFact);
    for (ValueId id = 0; id < spaces_.size(); ++id) {
      if (spaces_[id] == kAnyFact && may_be_null) facts[id] = kTame;
      if (function_[id].op != Op::AddrSpaceCast || !is_known(id)) continue;
      if (may_be_null || is_inside_variable(function_.operand(id, 0))) facts[id] = kTame;
    }
    Scratch<ValueId> steps = context_.list<ValueId>();
    for (ValueId id : derived_) {
      if (function_[id].op == Op::Gep && !function_[id].has(kInBounds)) continue;
      facts[id] = kAnyFact;
      steps.push_back(id);
    }
    propagate_facts(function_, steps, facts);
    return facts;
  }

  Context& context_;
  Function& function_;
  Inserter at_;
  Scratch<Fact> spaces_;
  Scratch<ValueId> twins_;
  Scratch<ValueId> derived_;
  std::optional<Scratch<Fact>> never_leaves_, always_inside_;  // These wait for the first comparison.
};

// The users of arguments and constants have changed over once and for all.
bool makes_generic_pointers(const Function& function) {
  for (ValueId id = 0; id < function.num_values(); ++id) {
    if (function[id].type == kGeneric && function[id].block != kNoBlock) return true;
  }
  return false;
}

}  // namespace

bool infer_address_spaces(Context& context) {
  if (!context.contents.generic_pointers) return false;
  const bool changed = Inference(context).run();
  context.has_new_addresses |= changed;
  remove_dead_code(context);
  context.contents.generic_pointers = makes_generic_pointers(context.function);
  return changed;
}

}  // namespace gcnisel::ir
