#include "ir/prepare/scalar/fold.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace gcnisel::ir {
namespace {

constexpr int kMaxChain = 64;  // Insertions that an extraction looks through.

class Folder {
 public:
  Folder(const Module& module, Function& function, ValueId id)
      : module_(module), function_(function), id_(id), op_(function[id].op), type_(function.type_of(id)) {}

  ValueId fold() {
    if (is_integer_binary(op_)) return type_.is_vector() ? kNoValue : binary();
    if (is_cast(op_)) return cast();
    switch (op_) {
      case Op::ICmp: return type_.is_vector() ? kNoValue : compare();
      case Op::Freeze: return is_number(operand(0)) ? operand(0) : kNoValue;
      case Op::Select: return select();
      case Op::Gep: return gep();
      case Op::ExtractElement: return extract_element();
      case Op::ExtractValue: return extract_value();
      case Op::Load: return load();
      case Op::Intrinsic: return intrinsic();
      default: return kNoValue;
    }
  }

 private:
  ValueId operand(size_t index) const { return function_.operand(id_, index); }
  Op op_of(ValueId id) const { return function_[id].op; }
  bool is_number(ValueId id) const { return op_of(id) == Op::Constant; }
  Uint128 number(ValueId id) const { return function_.constant_bits(id); }
  ValueId constant(Uint128 bits) { return function_.constant(type_, bits); }
  bool has_number(ValueId id, Op op) const { return op_of(id) == op && is_number(function_.operand(id, 1)); }

  void rewrite(Op op, ValueId left, ValueId right, Flags flags) {
    function_[id_].op = op_ = op;
    function_[id_].flags = flags;
    function_.operands(id_)[0] = left;
    function_.operands(id_)[1] = right;
  }

  ValueId binary() {
    if (has_trait(op_, OpTrait::kCommutative) && is_number(operand(0)))
      rewrite(op_, operand(1), operand(0), function_[id_].flags);
    const ValueId left = operand(0);
    if (left == operand(1) && (op_ == Op::And || op_ == Op::Or)) return left;
    if (left == operand(1) && (op_ == Op::Sub || op_ == Op::Xor)) return constant(0);
    if (!is_number(operand(1))) return kNoValue;

    const Uint128 right = number(operand(1));
    if (is_number(left)) {
      const std::optional<Uint128> result = fold_binary(op_, number(left), right, type_.bits());
      return result ? constant(*result) : kNoValue;
    }
    if (right == 0 && !is_division(op_)) return op_ == Op::Mul || op_ == Op::And ? operand(1) : left;
    if (right == 1 && (op_ == Op::Mul || op_ == Op::UDiv || op_ == Op::SDiv)) return left;
    if (right == low_mask(type_.bits()) && (op_ == Op::And || op_ == Op::Or)) return op_ == Op::And ? left : operand(1);
    if ((op_ == Op::UDiv || op_ == Op::URem) && right != 0 && (right & (right - 1)) == 0) {
      const int shift =
          std::popcount(static_cast<uint64_t>(right - 1)) + std::popcount(static_cast<uint64_t>((right - 1) >> 64));
      op_ == Op::UDiv ? rewrite(Op::LShr, left, constant(shift), function_[id_].flags)
                      : rewrite(Op::And, left, constant(right - 1), 0);
    }
    if (op_ == Op::Sub && !function_[id_].has(kNuw) && right != Uint128{1} << (type_.bits() - 1)) {
      rewrite(Op::Add, left, constant(-right), function_[id_].flags);
    }
    return op_ == Op::Add && has_number(left, Op::Add) ? merge_addends() : kNoValue;
  }

  // (x + a) + b is x + (a + b). If neither sum wraps, nor does the new one, provided that a + b is exact.
  ValueId merge_addends() {
    const ValueId inner = operand(0);
    const Int128 a = function_.signed_constant(function_.operand(inner, 1));
    const Int128 b = function_.signed_constant(operand(1));
    const ValueId sum = constant(static_cast<Uint128>(a) + static_cast<Uint128>(b));
    Flags flags = function_[id_].flags & function_[inner].flags;
    if ((a < 0) == (b < 0) && (function_.signed_constant(sum) < 0) != (a < 0)) flags &= ~kNsw;
    rewrite(Op::Add, function_.operand(inner, 0), sum, flags);
    return number(sum) == 0 ? operand(0) : kNoValue;
  }

  ValueId compare() {
    if (is_number(operand(0)) && !is_number(operand(1))) {
      rewrite(op_, operand(1), operand(0), 0);
      function_[id_].detail = static_cast<uint8_t>(swapped(function_[id_].predicate()));
    }
    const Predicate predicate = function_[id_].predicate();
    const ValueId left = operand(0);
    const ValueId right = operand(1);
    if (left == right) return constant(fold_compare(predicate, 0, 0, 1));
    if (!is_number(right)) return kNoValue;
    if (is_number(left))
      return constant(fold_compare(predicate, number(left), number(right), function_.type_of(left).bits()));
    const bool is_widened_bool =
        (op_of(left) == Op::ZExt || op_of(left) == Op::SExt) && function_.type_of(function_.operand(left, 0)) == kI1;
    return is_widened_bool && predicate == Predicate::Ne && number(right) == 0 ? function_.operand(left, 0) : kNoValue;
  }

  ValueId cast() {
    const ValueId source = operand(0);
    const Op inner = op_of(source);
    const bool keeps_bits = has_trait(op_, OpTrait::kKeepsBits);
    const bool extends = op_ == Op::ZExt || op_ == Op::SExt;
    if (inner == Op::Undef && (extends || op_ == Op::Bitcast))
      return extends ? function_.zero(type_) : function_.undef(type_);
    if (inner == Op::Zero && (keeps_bits || extends)) return function_.zero(type_);
    if (inner == Op::Constant && type_.is_scalar() && (keeps_bits || extends)) {
      return constant(op_ == Op::SExt ? function_.signed_constant(source) : number(source));
    }
    if (!is_cast(inner)) return kNoValue;

    const ValueId origin = function_.operand(source, 0);
    const Type origin_type = function_.type_of(origin);
    const bool is_lossless = function_.type_of(source).bits() >= origin_type.bits();
    const bool undoes = (op_ == Op::Trunc && (inner == Op::ZExt || inner == Op::SExt)) ||
                        (op_ == inner && (op_ == Op::Bitcast || op_ == Op::AddrSpaceCast)) ||
                        (op_ == Op::PtrToInt && inner == Op::IntToPtr);
    if (undoes && is_lossless && origin_type == type_) return origin;
    if ((op_ == inner && (extends || op_ == Op::Trunc || op_ == Op::Bitcast)) ||
        (op_ == Op::SExt && inner == Op::ZExt)) {
      function_[id_].op = inner;
      function_[id_].flags = extends ? function_[source].flags : 0;
      function_.operands(id_)[0] = origin;
    }
    return kNoValue;
  }

  ValueId select() {
    if (is_number(operand(0))) return operand(number(operand(0)) != 0 ? 1 : 2);
    if (operand(1) == operand(2)) return operand(1);
    const bool is_condition =
        type_ == kI1 && function_.is_constant_equal(operand(1), 1) && function_.is_constant_equal(operand(2), 0);
    return is_condition ? operand(0) : kNoValue;
  }

  ValueId gep() {
    if (!is_number(operand(1))) return kNoValue;
    ValueId base = operand(0);
    uint64_t bytes = function_[operand(1)].bits * function_[id_].stride;
    Flags flags = function_[id_].flags;
    if (has_number(base, Op::Gep)) {
      bytes += function_[function_.operand(base, 1)].bits * function_[base].stride;
      flags &= function_[base].flags;
      if ((flags & kInBounds) == 0) flags &= ~kNsw;
      base = function_.operand(base, 0);
    } else if (function_[id_].stride == 1 && bytes != 0) {
      return kNoValue;
    }
    const ValueId offset = function_.constant(type_.offset_type(), bytes);
    rewrite(Op::Gep, base, offset, flags);
    function_[id_].stride = 1;
    return number(offset) == 0 ? base : kNoValue;
  }

  // A member of a constant, or kNoValue for any other value.
  ValueId constant_member(ValueId whole, uint64_t index, Type type) {
    switch (op_of(whole)) {
      case Op::Zero: return function_.zero(type);
      case Op::Undef: return function_.undef(type);
      case Op::Poison: return function_.poison(type);
      case Op::Aggregate: return function_.operand(whole, index);
      default: return kNoValue;
    }
  }

  ValueId extract_element() {
    ValueId vector = operand(0);
    if (!is_number(operand(1)) || number(operand(1)) >= function_.type_of(vector).lanes()) return kNoValue;
    auto lane = static_cast<uint32_t>(number(operand(1)));
    for (int step = 0; step < kMaxChain; ++step) {
      if (op_of(vector) == Op::InsertElement && is_number(function_.operand(vector, 2))) {
        if (number(function_.operand(vector, 2)) == lane) return function_.operand(vector, 1);
        vector = function_.operand(vector, 0);
      } else if (op_of(vector) == Op::Shuffle) {
        const uint32_t chosen = function_.extras(vector)[lane];
        if (chosen == kUndefLane) return function_.poison(type_);
        const unsigned lanes = function_.type_of(function_.operand(vector, 0)).lanes();
        lane = chosen % lanes;
        vector = function_.operand(vector, chosen / lanes);
      } else {
        break;
      }
    }
    if (vector != operand(0)) rewrite(op_, vector, function_.constant(kI32, lane), 0);
    return constant_member(vector, lane, type_);
  }

  ValueId extract_value() {
    ValueId whole = operand(0);
    size_t depth = 0;
    for (int step = 0; step < kMaxChain && depth < function_[id_].num_extras; ++step) {
      const std::span<const uint32_t> path = function_.extras(id_).subspan(depth);
      if (op_of(whole) != Op::InsertValue) {
        const uint32_t index = path[0];
        whole = constant_member(whole, index, module_.types.member(function_.type_of(whole), index));
        if (whole == kNoValue) return kNoValue;
        ++depth;
        continue;
      }
      const std::span<const uint32_t> inserted = function_.extras(whole);
      const auto [rest, rest_inserted] = std::mismatch(path.begin(), path.end(), inserted.begin(), inserted.end());
      const bool is_inside_member = rest_inserted == inserted.end();
      if (!is_inside_member && rest == path.end()) return kNoValue;
      if (is_inside_member) depth += inserted.size();
      whole = function_.operand(whole, is_inside_member ? 1 : 0);
    }
    return depth == function_[id_].num_extras ? whole : kNoValue;
  }

  // From a table whose contents neither the host nor the linker can change.
  ValueId load() {
    ValueId address = operand(0);
    uint64_t offset = 0;
    if (has_number(address, Op::Gep)) {
      offset = function_[function_.operand(address, 1)].bits * function_[address].stride;
      address = function_.operand(address, 0);
    }
    if (op_of(address) != Op::GlobalAddress || !type_.is_scalar() || !function_[id_].access.is_simple())
      return kNoValue;
    const Global& global = module_.globals[function_[address].global];
    const uint64_t size = module_.types.store_size(type_);
    if (!global.is_constant || global.is_declaration || global.is_externally_initialized || global.may_be_replaced() ||
        global.space == AddressSpace::Local || !global.relocations.empty() || size > global.size ||
        offset > global.size - size) {
      return kNoValue;
    }
    Uint128 bits = 0;
    for (uint64_t i = 0; i < size && offset + i < global.bytes.size(); ++i)
      bits |= Uint128{global.bytes[offset + i]} << 8 * i;
    return constant(bits);
  }

  // Minima and maxima bound many loops.
  ValueId intrinsic() {
    Predicate picks_left;
    switch (function_[id_].call.intrinsic) {
      case Intrinsic::SMin: picks_left = Predicate::Slt; break;
      case Intrinsic::SMax: picks_left = Predicate::Sgt; break;
      case Intrinsic::UMin: picks_left = Predicate::Ult; break;
      case Intrinsic::UMax: picks_left = Predicate::Ugt; break;
      default: return kNoValue;
    }
    if (!is_number(operand(0)) || !is_number(operand(1))) return kNoValue;
    return operand(fold_compare(picks_left, number(operand(0)), number(operand(1)), type_.bits()) ? 0 : 1);
  }

  const Module& module_;
  Function& function_;
  ValueId id_;
  Op op_;
  Type type_;
};

std::optional<Uint128> fold_unmasked(Op op, Uint128 left, Uint128 right, unsigned bits) {
  if (is_division(op) && right == 0) return std::nullopt;
  if (is_shift(op) && right >= bits) return std::nullopt;
  const Int128 signed_left = sign_extend(left, bits);
  const Int128 signed_right = sign_extend(right, bits);
  switch (op) {
    case Op::Add: return left + right;
    case Op::Sub: return left - right;
    case Op::Mul: return left * right;
    case Op::UDiv: return left / right;
    case Op::URem: return left % right;
    case Op::SDiv: return signed_right == -1 ? -left : static_cast<Uint128>(signed_left / signed_right);
    case Op::SRem: return signed_right == -1 ? 0 : static_cast<Uint128>(signed_left % signed_right);
    case Op::Shl: return left << right;
    case Op::LShr: return left >> right;
    case Op::AShr: return static_cast<Uint128>(signed_left >> right);
    case Op::And: return left & right;
    case Op::Or: return left | right;
    case Op::Xor: return left ^ right;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Uint128> fold_binary(Op op, Uint128 left, Uint128 right, unsigned bits) {
  const std::optional<Uint128> result = fold_unmasked(op, left, right, bits);
  return result ? std::optional(*result & low_mask(bits)) : std::nullopt;
}

bool fold_compare(Predicate predicate, Uint128 left, Uint128 right, unsigned bits) {
  switch (predicate) {
    case Predicate::Eq: return left == right;
    case Predicate::Ne: return left != right;
    case Predicate::Ugt: return left > right;
    case Predicate::Uge: return left >= right;
    case Predicate::Ult: return left < right;
    case Predicate::Ule: return left <= right;
    case Predicate::Sgt: return sign_extend(left, bits) > sign_extend(right, bits);
    case Predicate::Sge: return sign_extend(left, bits) >= sign_extend(right, bits);
    case Predicate::Slt: return sign_extend(left, bits) < sign_extend(right, bits);
    default: return sign_extend(left, bits) <= sign_extend(right, bits);
  }
}

ValueId fold(const Module& module, Function& function, ValueId id) { return Folder(module, function, id).fold(); }

}  // namespace gcnisel::ir
