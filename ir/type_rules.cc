#include "ir/type_rules.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"

namespace gcnisel::ir {
namespace {

using Fault = std::optional<std::string>;

bool is_address(Type type) { return type.is_pointer() && type.element() != kResourcePointer; }

bool is_valid_cast(Op op, Type from, Type to) {
  if (from.is_aggregate() || to.is_aggregate() || from.is_void() || to.is_void()) return false;
  if (op == Op::Bitcast) {
    return from.bits() == to.bits() && (from.is_pointer() || to.is_pointer() ? from.element() == to.element() : true);
  }
  if (from.with_element(kI1) != to.with_element(kI1)) return false;
  const bool narrows = to.element_bits() < from.element_bits();
  const bool widens = to.element_bits() > from.element_bits();
  switch (op) {
    case Op::Trunc: return from.is_integer() && to.is_integer() && narrows;
    case Op::ZExt:
    case Op::SExt: return from.is_integer() && to.is_integer() && widens;
    case Op::FPTrunc: return from.is_float() && to.is_float() && narrows;
    case Op::FPExt: return from.is_float() && to.is_float() && widens;
    case Op::FPToUI:
    case Op::FPToSI: return from.is_float() && to.is_integer();
    case Op::UIToFP:
    case Op::SIToFP: return from.is_integer() && to.is_float();
    case Op::PtrToInt: return from.is_pointer() && to.is_integer();
    case Op::IntToPtr: return from.is_integer() && to.is_pointer();
    default:
      if (std::max(from.element_bits(), to.element_bits()) > 64)
        return from == kResourcePointer && to == kBufferPointer;
      // Group and private memory meet the other spaces only in generic pointers.
      return from.is_pointer() && to.is_pointer() && from != to &&
             (from.address_space() == AddressSpace::Generic || to.address_space() == AddressSpace::Generic ||
              from.element_bits() + to.element_bits() == 128);
  }
}

class Rules {
 public:
  Rules(const Module& module, const Function& function, ValueId id)
      : module_(module), types_(module.types), function_(function), id_(id), value_(function[id]) {}

  Fault check() const {
    if (value_.flags != 0 && (value_.flags & ~allowed_flags(value_.op)) != 0) return about("cannot have these flags");
    if (value_.type.is_aggregate() && types_.num_scalars(value_.type) > kMaxValueScalars) return too_large();
    if (is_binary(value_.op) || is_comparison(value_.op)) return check_binary();
    if (is_cast(value_.op)) {
      if (is_valid_cast(value_.op, operand(0), value_.type)) return {};
      return about("cannot turn " + quoted(operand(0)) + " into " + quoted(value_.type));
    }
    if (is_terminator(value_.op)) return check_terminator();
    if (accesses_memory(value_.op)) return check_access();
    switch (value_.op) {
      case Op::FNeg: return demand(operand(0).is_float(), "a float", operand(0));
      case Op::Freeze: return same(value_.type, operand(0));
      case Op::Select: return check_select();
      case Op::Gep:
        if (!is_address(operand(0))) return needs("a pointer", operand(0));
        return same(operand(0).offset_type(), operand(1));
      case Op::ExtractElement:
      case Op::InsertElement: return check_element();
      case Op::Shuffle: return check_shuffle();
      case Op::ExtractValue:
      case Op::InsertValue: return check_member();
      case Op::Phi: return check_phi();
      case Op::Fence:
        if (orders_others(value_.access.ordering)) return {};
        return about("must be acquire, release, acq_rel or seq_cst");
      case Op::Intrinsic: return check_intrinsic();
      case Op::Call: return check_call();
      default: return {};
    }
  }

 private:
  Type operand(size_t index) const { return function_.type_of(function_.operand(id_, index)); }
  std::string quoted(Type type) const { return "'" + types_.name(type) + "'"; }
  [[gnu::cold]] Fault about(const std::string& what) const {
    return "'" + std::string(name_of(value_.op)) + "' " + what;
  }
  [[gnu::cold]] Fault needs(const char* what, Type found) const {
    return about(absl::StrCat("needs ", what, ", not ", quoted(found)));
  }
  [[gnu::cold]] Fault too_large() const {
    return absl::StrCat("a value may hold at most ", kMaxValueScalars, " scalars\nhelp: copy memory with llvm.memcpy");
  }
  Fault demand(bool holds, const char* what, Type found) const { return holds ? Fault() : needs(what, found); }
  Fault same(Type expected, Type found) const {
    return expected == found ? Fault() : needs(quoted(expected).c_str(), found);
  }

  Fault check_binary() const {
    const Type type = operand(0);
    if (operand(1) != type) return same(type, operand(1));
    if (value_.op == Op::ICmp) return demand(type.is_integer() || type.is_pointer(), "integers or pointers", type);
    if (is_integer_binary(value_.op)) return demand(type.is_integer(), "integers", type);
    return demand(type.is_float(), "floats", type);
  }

  Fault check_select() const {
    if (operand(0) != kI1 && operand(0) != operand(1).with_element(kI1)) return needs("an 'i1' condition", operand(0));
    return same(operand(1), operand(2));
  }

  Fault check_element() const {
    const Type index = operand(value_.num_operands - 1);
    if (!operand(0).is_vector()) return needs("a vector", operand(0));
    if (!index.is_integer() || !index.is_scalar()) return needs("an integer index", index);
    return same(operand(0).element(), value_.op == Op::InsertElement ? operand(1) : value_.type);
  }

  Fault check_shuffle() const {
    if (!operand(0).is_vector()) return needs("a vector", operand(0));
    for (uint32_t lane : function_.extras(id_)) {
      if (lane != kUndefLane && lane >= 2 * operand(0).lanes()) return about(absl::StrCat("has no lane ", lane));
    }
    return same(operand(0), operand(1));
  }

  Fault check_member() const {
    Type type = operand(0);
    if (value_.num_extras == 0) return about("needs an index");
    for (uint32_t index : function_.extras(id_)) {
      if (!type.is_aggregate()) return needs("a struct or an array", type);
      if (index >= types_.num_members(type)) return absl::StrCat(quoted(type), " has no member ", index);
      type = types_.member(type, index);
    }
    return same(type, value_.op == Op::InsertValue ? operand(1) : value_.type);
  }

  Fault check_phi() const {
    if (value_.type.is_void()) return needs("a value", value_.type);
    for (uint32_t i = 0; i < value_.num_operands; ++i) {
      if (operand(i) != value_.type) return same(value_.type, operand(i));
    }
    return {};
  }

  Fault check_access() const {
    if (!is_address(operand(0)) || !operand(0).is_scalar()) return needs("a pointer", operand(0));
    const Type type = value_.op == Op::Load ? value_.type : operand(1);
    if (type.is_void()) return needs("a type with a size", type);
    if (type.is_aggregate() && types_.num_scalars(type) > kMaxValueScalars) return too_large();
    if (value_.op != Op::Load && operand(0).address_space() == AddressSpace::Constant) {
      return about("cannot write to constant memory");
    }
    const bool is_atomic = is_atomic_update(value_.op) || value_.access.ordering != Ordering::NotAtomic;
    return is_atomic ? check_atomic(type) : Fault();
  }

  Fault check_atomic(Type type) const {
    const Access& access = value_.access;
    if (type.is_aggregate() || !std::has_single_bit(type.bits()) || type.bits() < 8 || type.bits() > 64) {
      return "an atomic access has 8, 16, 32 or 64 bits, unlike " + quoted(type);
    }
    if (access.alignment() * 8 < type.bits()) return "an atomic access must be aligned to its size";
    const auto bad_ordering = [&](Ordering ordering) {
      return about(ordering == Ordering::NotAtomic ? "needs an ordering"
                                                   : "cannot be " + std::string(name_of(ordering)));
    };
    if (value_.op == Op::Load || value_.op == Op::Store) {
      const Ordering opposite = value_.op == Op::Load ? Ordering::Release : Ordering::Acquire;
      return access.ordering == opposite || access.ordering == Ordering::AcqRel ? bad_ordering(access.ordering)
                                                                                : Fault();
    }
    if (!is_coherent(access.ordering)) return bad_ordering(access.ordering);
    if (value_.op == Op::CmpXchg) {
      const Ordering failure = access.failure_ordering;
      if (!is_coherent(failure) || failure == Ordering::Release || failure == Ordering::AcqRel) {
        return about("must be monotonic, acquire or seq_cst when it fails");
      }
      if (type.is_float() || type.is_vector()) return needs("an integer or a pointer", type);
      return same(type, operand(2));
    }
    if (value_.atomic_op() == AtomicOp::Xchg) return demand(type.is_scalar(), "a scalar", type);
    if (takes_floats(value_.atomic_op())) return demand(type.is_float(), "a float", type);
    return demand(type.is_integer() && type.is_scalar(), "an integer", type);
  }

  Fault check_assembly() const {
    const Value* index = value_.num_operands == 0 ? nullptr : &function_[function_.operand(id_, 0)];
    if (index != nullptr && index->op == Op::Constant && index->bits < module_.assemblies.size()) return {};
    return "inline assembly must name one of the module's statements";
  }

  Fault check_intrinsic() const {
    const Intrinsic intrinsic = value_.call.intrinsic;
    if (has_trait(intrinsic, kIsAssembly)) return check_assembly();
    const IntrinsicRow& row = module_.intrinsics->row(intrinsic);
    const auto name = [&] { return "'" + module_.intrinsics->name_of(intrinsic) + "'"; };
    absl::InlinedVector<Type, 8> arguments;
    for (ValueId argument : function_.operands(id_)) arguments.push_back(function_.type_of(argument));
    if (!row.accepts(value_.type, arguments, types_)) {
      return "the call's types do not fit " + name() + "\nnote: it is " + row.describe_signature(types_);
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (row.parameter(i).is_constant && function_[function_.operand(id_, i)].op != Op::Constant) {
        return absl::StrCat("argument ", i + 1, " of ", name(), " must be a constant");
      }
      const IntrinsicTable::Words words = module_.intrinsics->words_of(intrinsic, i);
      if (!words.empty() && function_[function_.operand(id_, i)].bits >= words.size()) {
        return absl::StrCat("argument ", i + 1, " of ", name(), " is out of range");
      }
    }
    if (has_trait(intrinsic, kTransfersBlock | kIsMasked) &&
        std::ranges::any_of(
            std::span(arguments).subspan(value_.type.is_void() && has_trait(intrinsic, kIsMasked)).first(2),
            [](Type type) { return type.element() == kResourcePointer; })) {
      return name() + " cannot access memory through a buffer resource";
    }
    if (has_trait(intrinsic, kTransfersBlock | kIsMasked) && has_trait(intrinsic, kWritesMemory) &&
        arguments[has_trait(intrinsic, kIsMasked) ? 1 : 0].address_space() == AddressSpace::Constant) {
      return name() + " cannot write to constant memory";
    }
    return {};
  }

  Fault check_call() const {
    const Signature& callee = module_.functions[value_.call.callee].signature;
    const uint32_t num_arguments = value_.num_operands - callee.is_prototype;
    if (num_arguments != callee.parameters.size()) {
      return absl::StrCat("'", callee.name, "' takes ", callee.parameters.size(), " arguments, not ", num_arguments);
    }
    if (callee.is_prototype && operand(num_arguments) != Type::pointer(AddressSpace::Generic)) {
      return "only a 'ptr' of address space 0 can be called";
    }
    for (uint32_t i = 0; i < num_arguments; ++i) {
      if (operand(i) == callee.parameters[i].type) continue;
      return absl::StrCat("argument ", i + 1, " of '", callee.name, "' is ", quoted(callee.parameters[i].type),
                          ", not ", quoted(operand(i)));
    }
    return same(callee.result.type, value_.type);
  }

  Fault check_terminator() const {
    if (value_.op == Op::CondBr) return same(kI1, operand(0));
    if (value_.op == Op::Ret)
      return same(function_.signature.result.type, value_.num_operands == 0 ? kVoid : operand(0));
    if (value_.op != Op::Switch) return {};
    if (!operand(0).is_integer() || !operand(0).is_scalar()) return needs("an integer", operand(0));
    std::vector<ValueId> cases(function_.operands(id_).begin() + 1, function_.operands(id_).end());
    for (ValueId value : cases) {
      if (function_[value].op != Op::Constant) return about("needs constant cases");
      if (function_.type_of(value) != operand(0)) return same(operand(0), function_.type_of(value));
    }
    std::sort(cases.begin(), cases.end());
    return std::adjacent_find(cases.begin(), cases.end()) == cases.end() ? Fault() : about("has the same case twice");
  }

  const Module& module_;
  const TypeTable& types_;
  const Function& function_;
  ValueId id_;
  const Value& value_;
};

}  // namespace

std::optional<std::string> find_type_error(const Module& module, const Function& function, ValueId id) {
  return Rules(module, function, id).check();
}

}  // namespace gcnisel::ir
