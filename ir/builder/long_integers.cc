#include "ir/builder/long_integers.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "absl/strings/str_cat.h"

namespace gcnisel::ir {
namespace {

constexpr unsigned kLimbBits = 64;

size_t limbs_for(unsigned bits) { return (bits + kLimbBits - 1) / kLimbBits; }

}  // namespace

ValueId LongIntegers::refuse(std::string_view operation) {
  builder_.fail(builder_.location(),
                absl::StrCat("'", std::string(operation), "' is not supported on these types, ",
                             "of which one is an integer of more than ", kMaxIntegerBits, " bits"));
  return kNoValue;
}

// Limbs.

ValueId LongIntegers::with_number(Op op, ValueId left, uint64_t right) {
  return builder_.binary(op, left, builder_.constant(type_of(left), right));
}

ValueId LongIntegers::on_limb(Intrinsic which, std::initializer_list<ValueId> arguments) {
  return builder_.intrinsic(which, kI64, arguments);
}

// Extends it to `count` limbs, if it has fewer.
LongIntegers::Limbs LongIntegers::split(ValueId value, bool is_signed, size_t count) {
  const Type type = type_of(value);
  Limbs limbs;
  if (type.is_aggregate()) {
    for (uint32_t i = 0; i < module_.types.num_members(type); ++i)
      limbs.push_back(builder_.resize(builder_.extract_value(value, std::array{i}), kI64, is_signed));
  } else {
    limbs.push_back(builder_.resize(value, kI64, is_signed));
    if (type.bits() > kLimbBits)
      limbs.push_back(builder_.resize(with_number(is_signed ? Op::AShr : Op::LShr, value, kLimbBits), kI64));
  }
  if (limbs.size() < count) limbs.resize(count, is_signed ? with_number(Op::AShr, limbs.back(), 63) : number(0));
  return limbs;
}

// Drops the bits that don't fit, and fills with zeros.
ValueId LongIntegers::join(const Limbs& limbs, Type type) {
  const auto limb = [&](size_t i, Type as) { return builder_.resize(i < limbs.size() ? limbs[i] : number(0), as); };
  if (!type.is_aggregate()) {
    if (type.bits() <= kLimbBits) return limb(0, type);
    const ValueId low = limb(0, type);
    return builder_.binary(Op::Or, low, with_number(Op::Shl, limb(1, type), kLimbBits));
  }
  Limbs members(module_.types.num_members(type));
  for (size_t i = 0; i < members.size(); ++i) members[i] = limb(i, module_.types.member(type, i));
  return builder_.aggregate(type, members);
}

// Arithmetic on equally many limbs.

LongIntegers::Limbs LongIntegers::select(ValueId condition, const Limbs& if_true, const Limbs& if_false) {
  Limbs result(if_true.size());
  for (size_t i = 0; i < result.size(); ++i) result[i] = builder_.select(condition, if_true[i], if_false[i]);
  return result;
}

LongIntegers::Limbs LongIntegers::bitwise(Op op, const Limbs& x, const Limbs& y) {
  Limbs result(x.size());
  for (size_t i = 0; i < x.size(); ++i) result[i] = builder_.binary(op, x[i], y[i]);
  return result;
}

// Or subtracts. The carry is 0, 1 or -1.
LongIntegers::Limbs LongIntegers::add(Op op, const Limbs& x, const Limbs& y) {
  Limbs result;
  ValueId carry = builder_.zero(kI128);
  for (size_t i = 0; i < x.size(); ++i) {
    const ValueId first = builder_.binary(Op::Add, builder_.resize(x[i], kI128), carry);
    const ValueId sum = builder_.binary(op, first, builder_.resize(y[i], kI128));
    result.push_back(builder_.resize(sum, kI64));
    carry = with_number(Op::AShr, sum, kLimbBits);
  }
  return result;
}

LongIntegers::Limbs LongIntegers::negate_if(ValueId condition, const Limbs& x) {
  return select(condition, add(Op::Sub, Limbs(x.size(), number(0)), x), x);
}

LongIntegers::Limbs LongIntegers::multiply(const Limbs& x, const Limbs& y) {
  Limbs result(x.size(), number(0));
  for (size_t i = 0; i < x.size(); ++i) {
    const ValueId factor = builder_.resize(x[i], kI128);
    ValueId carry = builder_.zero(kI128);
    for (size_t j = 0; i + j < x.size(); ++j) {
      const ValueId product = builder_.binary(Op::Mul, factor, builder_.resize(y[j], kI128));
      const ValueId with_carry = builder_.binary(Op::Add, product, carry);
      const ValueId sum = builder_.binary(Op::Add, with_carry, builder_.resize(result[i + j], kI128));
      result[i + j] = builder_.resize(sum, kI64);
      carry = with_number(Op::LShr, sum, kLimbBits);
    }
  }
  return result;
}

// Each bit of the amount from the sixth up moves whole limbs, and funnel shifts do the rest. A shift to the left is one
// to the right on the limbs in reverse.
LongIntegers::Limbs LongIntegers::shift(Op op, Limbs x, ValueId amount) {
  const ValueId fill = op == Op::AShr ? with_number(Op::AShr, x.back(), 63) : number(0);
  if (op == Op::Shl) std::ranges::reverse(x);
  const auto limb = [&](size_t i) { return i < x.size() ? x[i] : fill; };
  for (size_t step = 1; step < x.size(); step *= 2) {
    const ValueId bit = with_number(Op::And, amount, step * kLimbBits);
    const ValueId moves = builder_.compare(Predicate::Ne, bit, number(0));
    for (size_t i = 0; i < x.size(); ++i) x[i] = builder_.select(moves, limb(i + step), x[i]);
  }
  for (size_t i = 0; i < x.size(); ++i) {
    x[i] = op == Op::Shl ? on_limb(Intrinsic::Fshl, {x[i], limb(i + 1), amount})
                         : on_limb(Intrinsic::Fshr, {limb(i + 1), x[i], amount});
  }
  if (op == Op::Shl) std::ranges::reverse(x);
  return x;
}

ValueId LongIntegers::is_equal(const Limbs& x, const Limbs& y) {
  ValueId difference = number(0);
  for (const ValueId limb : bitwise(Op::Xor, x, y)) difference = builder_.binary(Op::Or, difference, limb);
  return builder_.compare(Predicate::Eq, difference, number(0));
}

ValueId LongIntegers::is_less(const Limbs& x, const Limbs& y, bool is_signed) {
  ValueId less = builder_.zero(kI1);
  for (size_t i = 0; i < x.size(); ++i) {
    const ValueId here = builder_.compare(is_signed && i + 1 == x.size() ? Predicate::Slt : Predicate::Ult, x[i], y[i]);
    less = builder_.select(builder_.compare(Predicate::Eq, x[i], y[i]), less, here);
  }
  return less;
}

// From the top for Ctlz, and from the bottom for Cttz.
ValueId LongIntegers::count_zeros(Intrinsic which, const Limbs& x) {
  ValueId count = number(0);
  for (size_t i = 0; i < x.size(); ++i) {
    const ValueId limb = x[which == Intrinsic::Ctlz ? i : x.size() - 1 - i];
    const ValueId own = on_limb(which, {limb, builder_.zero(kI1)});
    const ValueId with_rest = with_number(Op::Add, count, kLimbBits);
    count = builder_.select(builder_.compare(Predicate::Eq, limb, number(0)), with_rest, own);
  }
  return count;
}

// Division.

// The body of a function from the limbs of two unsigned numbers to those of their quotient and remainder. Each round
// moves one bit of the dividend into the remainder, and the quotient's next bit takes its place.
void LongIntegers::build_division(size_t count) {
  const BlockId entry = builder_.current_block(), loop = builder_.add_block(), done = builder_.add_block();
  Limbs start(2 * count, number(0)), divisor(count);
  std::iota(start.begin(), start.begin() + static_cast<ptrdiff_t>(count), 0);
  std::iota(divisor.begin(), divisor.end(), count);
  builder_.branch(loop);

  builder_.move_to(loop);
  const ValueId round = builder_.phi(kI32);
  Limbs both(2 * count), next(2 * count);
  std::ranges::generate(both, [&] { return builder_.phi(kI64); });
  for (size_t i = 0; i < both.size(); ++i)
    next[i] = on_limb(Intrinsic::Fshl, {both[i], i == 0 ? number(0) : both[i - 1], number(1)});
  const auto upper_half = next.begin() + static_cast<ptrdiff_t>(count);
  const Limbs remainder(upper_half, next.end());
  const ValueId is_short = is_less(remainder, divisor, false);
  std::ranges::copy(select(is_short, remainder, add(Op::Sub, remainder, divisor)), upper_half);
  next[0] = builder_.select(is_short, next[0], with_number(Op::Or, next[0], 1));
  const ValueId next_round = with_number(Op::Add, round, 1);
  builder_.branch(builder_.compare(Predicate::Ult, next_round, builder_.constant(kI32, count * kLimbBits)), loop, done);
  builder_.add_incoming(round, std::array{builder_.zero(kI32), next_round}, std::array{entry, loop});
  for (size_t i = 0; i < both.size(); ++i)
    builder_.add_incoming(both[i], std::array{start[i], next[i]}, std::array{entry, loop});

  builder_.move_to(done);
  builder_.ret(builder_.aggregate(function_.signature.result.type, next));
}

FunctionId LongIntegers::make_division(size_t count) {
  Signature signature;
  signature.name = absl::StrCat("__long_division.", module_.functions.size());
  signature.location = builder_.location();
  signature.linkage = Linkage::Internal;
  signature.parameters.assign(2 * count, {kI64});
  signature.result.type = module_.types.array(kI64, 2 * count);
  Builder builder(module_);
  const FunctionId id = builder.add_function(std::move(signature));
  builder.begin_body(id);
  LongIntegers(builder, module_, module_.functions[id]).build_division(count);
  builder.end_body();
  return id;
}

LongIntegers::Limbs LongIntegers::divide(Op op, const Limbs& x, const Limbs& y) {
  const bool wants_quotient = op == Op::UDiv || op == Op::SDiv;
  if (op == Op::SDiv || op == Op::SRem) {
    const ValueId x_is_negative = is_negative(x), y_is_negative = is_negative(y);
    const Limbs dividend = negate_if(x_is_negative, x), divisor = negate_if(y_is_negative, y);
    const Limbs magnitude = divide(wants_quotient ? Op::UDiv : Op::URem, dividend, divisor);
    return negate_if(wants_quotient ? builder_.binary(Op::Xor, x_is_negative, y_is_negative) : x_is_negative,
                     magnitude);
  }
  Limbs arguments = x;
  arguments.insert(arguments.end(), y.begin(), y.end());
  const ValueId both = builder_.call(make_division(x.size()), arguments);
  Limbs result(x.size());
  for (uint32_t i = 0; i < x.size(); ++i)
    result[i] = builder_.extract_value(both, std::array{wants_quotient ? i : static_cast<uint32_t>(i + x.size())});
  return result;
}

ValueId LongIntegers::binary(Op op, ValueId left, ValueId right) {
  const Type type = type_of(left);
  if (!is_integer_binary(op) || type_of(right) != type) return refuse(name_of(op));
  const bool is_signed = op == Op::SDiv || op == Op::SRem || op == Op::AShr;
  const Limbs x = split(left, is_signed), y = split(right, is_signed);
  if (is_division(op)) return join(divide(op, x, y), type);
  if (is_shift(op)) return join(shift(op, x, y[0]), type);
  if (op == Op::Mul) return join(multiply(x, y), type);
  return join(op == Op::Add || op == Op::Sub ? add(op, x, y) : bitwise(op, x, y), type);
}

ValueId LongIntegers::compare(Predicate predicate, ValueId left, ValueId right) {
  using enum Predicate;
  if (!compares_integers(predicate) || type_of(right) != type_of(left)) return refuse(name_of(predicate));
  const auto is_any = [&](auto... predicates) { return ((predicate == predicates) || ...); };
  const bool is_signed = is_any(Slt, Sle, Sgt, Sge);
  Limbs x = split(left, is_signed), y = split(right, is_signed);
  if (is_any(Ugt, Ule, Sgt, Sle)) std::swap(x, y);
  const ValueId holds = is_any(Eq, Ne) ? is_equal(x, y) : is_less(x, y, is_signed);
  return is_any(Ne, Uge, Ule, Sge, Sle) ? with_number(Op::Xor, holds, 1) : holds;
}

// Casts.

// The first 64 bits from the highest that is set decide the rounding, if the last of them tells of all that follow.
ValueId LongIntegers::to_float(const Limbs& x, bool is_signed, Type type) {
  // A half could not hold those bits. Each integer in its range is exact as a float.
  if (type == kF16) return builder_.cast(Op::FPTrunc, to_float(x, is_signed, kF32), type);
  if (is_signed) {
    const ValueId negative = is_negative(x);
    const ValueId magnitude = to_float(negate_if(negative, x), false, type);
    return builder_.select(negative, builder_.unary(Op::FNeg, magnitude), magnitude);
  }
  const ValueId zeros = count_zeros(Intrinsic::Ctlz, x);
  Limbs rest = shift(Op::Shl, x, zeros);
  const ValueId top = rest.back();
  rest.pop_back();
  const ValueId is_exact = is_equal(rest, Limbs(rest.size(), number(0)));
  const ValueId leading = builder_.cast(Op::UIToFP, builder_.select(is_exact, top, with_number(Op::Or, top, 1)), type);
  const ValueId exponent = builder_.resize(builder_.binary(Op::Sub, number(rest.size() * kLimbBits), zeros), kI32);
  return builder_.intrinsic(Intrinsic::Ldexp, type, std::array{leading, exponent});
}

// The result is poison where it doesn't fit, so one expansion serves both signs.
LongIntegers::Limbs LongIntegers::from_float(ValueId value, size_t count) {
  constexpr uint64_t kFractionBits = 52, kBias = 1023;
  const ValueId wide = type_of(value) == kF64 ? value : builder_.cast(Op::FPExt, value, kF64);
  const ValueId bits = builder_.cast(Op::Bitcast, wide, kI64);
  const ValueId exponent = with_number(Op::And, with_number(Op::LShr, bits, kFractionBits), 2 * kBias + 1);
  const ValueId fraction = with_number(Op::And, bits, (uint64_t{1} << kFractionBits) - 1);
  const ValueId significand = with_number(Op::Or, fraction, uint64_t{1} << kFractionBits);
  const ValueId up = on_limb(Intrinsic::USubSat, {exponent, number(kBias + kFractionBits)});
  const ValueId down = on_limb(Intrinsic::USubSat, {number(kBias + kFractionBits), exponent});
  const ValueId whole = builder_.binary(Op::LShr, significand, on_limb(Intrinsic::UMin, {down, number(63)}));
  const Limbs magnitude = shift(Op::Shl, split(whole, false, count), up);
  return negate_if(is_negative({bits}), magnitude);
}

// To or from a vector, through one of the widest pieces that never straddle two limbs.
ValueId LongIntegers::reinterpret(ValueId value, Type type) {
  const Type vector = type.is_aggregate() ? type_of(value) : type;
  const unsigned piece_bits = std::gcd(vector.bits(), kLimbBits), count = vector.bits() / piece_bits;
  if (!vector.is_vector() || bits_of(type) != bits_of(type_of(value)) || count > kMaxVectorLanes)
    return refuse(name_of(Op::Bitcast));
  const Type pieces_type = Type::vector(Type::integer(piece_bits), count);
  if (type == vector) {
    const Limbs limbs = split(value);
    std::vector<ValueId> pieces;
    for (unsigned bit = 0; bit < vector.bits(); bit += piece_bits)
      pieces.push_back(
          builder_.resize(with_number(Op::LShr, limbs[bit / kLimbBits], bit % kLimbBits), pieces_type.element()));
    return builder_.cast(Op::Bitcast, builder_.aggregate(pieces_type, pieces), type);
  }
  const ValueId pieces = builder_.cast(Op::Bitcast, value, pieces_type);
  Limbs limbs(limbs_for(vector.bits()), number(0));
  for (unsigned bit = 0; bit < vector.bits(); bit += piece_bits) {
    const ValueId piece = builder_.resize(builder_.extract_element(pieces, number(bit / piece_bits)), kI64);
    ValueId& limb = limbs[bit / kLimbBits];
    limb = builder_.binary(Op::Or, limb, with_number(Op::Shl, piece, bit % kLimbBits));
  }
  return join(limbs, type);
}

ValueId LongIntegers::cast(Op op, ValueId value, Type type) {
  const Type from = type_of(value);
  const size_t count = limbs_for(bits_of(type));
  const auto is_plain_pointer = [](Type each) { return each.is_pointer() && each.is_scalar() && each.bits() <= 64; };
  switch (op) {
    case Op::Trunc:
    case Op::ZExt:
    case Op::SExt:
      if (!is_integer(from) || !is_integer(type) || from == type ||
          (op == Op::Trunc) != (bits_of(type) < bits_of(from)))
        break;
      return join(split(value, op == Op::SExt, count), type);
    case Op::UIToFP:
    case Op::SIToFP:
      if (!type.is_float() || !type.is_scalar()) break;
      return to_float(split(value, op == Op::SIToFP), op == Op::SIToFP, type);
    case Op::FPToUI:
    case Op::FPToSI:
      if (!from.is_float() || !from.is_scalar()) break;
      return join(from_float(value, count), type);
    case Op::PtrToInt:
      if (!is_plain_pointer(from)) break;
      return join({builder_.cast(op, value, kI64)}, type);
    case Op::IntToPtr:
      if (!is_plain_pointer(type)) break;
      return builder_.cast(op, split(value)[0], type);
    case Op::Bitcast:
      if (from == type) return value;
      if (!from.is_vector() && !type.is_vector()) break;
      return reinterpret(value, type);
    default: break;
  }
  return refuse(name_of(op));
}

// Intrinsics.

ValueId LongIntegers::count_bits(Intrinsic which, ValueId value) {
  const Type type = type_of(value);
  const Limbs x = split(value);
  ValueId count = number(0);
  if (which == Intrinsic::Ctpop) {
    for (const ValueId limb : x) count = builder_.binary(Op::Add, count, on_limb(which, {limb}));
  } else if (which == Intrinsic::Ctlz) {
    count = with_number(Op::Sub, count_zeros(which, x), x.size() * kLimbBits - bits_of(type));
  } else {
    count = on_limb(Intrinsic::UMin, {count_zeros(which, x), number(bits_of(type))});
  }
  return join({count}, type);
}

// Its bytes or its bits.
ValueId LongIntegers::reverse(Intrinsic which, ValueId value) {
  const Type type = type_of(value);
  Limbs x = split(value);
  std::ranges::reverse(x);
  for (ValueId& limb : x) limb = on_limb(which, {limb});
  return join(shift(Op::LShr, x, number(x.size() * kLimbBits - bits_of(type))), type);
}

// The opposite shift goes in two steps, since it may be by the whole width.
ValueId LongIntegers::funnel_shift(Intrinsic which, std::span<const ValueId> arguments) {
  const Type type = type_of(arguments[0]);
  const uint64_t width = bits_of(type), limb_weight = (Uint128{1} << kLimbBits) % width;
  const Limbs high = split(arguments[0]), low = split(arguments[1]), whole_amount = split(arguments[2]);
  ValueId amount = number(0);
  for (size_t i = whole_amount.size(); i-- > 0;) {
    const ValueId above = with_number(Op::Mul, amount, limb_weight);
    amount =
        with_number(Op::URem, builder_.binary(Op::Add, above, with_number(Op::URem, whole_amount[i], width)), width);
  }
  const ValueId rest = builder_.binary(Op::Sub, number(width - 1), amount);
  const bool is_left = which == Intrinsic::Fshl;
  const Limbs upper = is_left ? shift(Op::Shl, high, amount) : shift(Op::Shl, shift(Op::Shl, high, number(1)), rest);
  const Limbs lower = is_left ? shift(Op::LShr, shift(Op::LShr, low, number(1)), rest) : shift(Op::LShr, low, amount);
  return join(bitwise(Op::Or, upper, lower), type);
}

// The exact result, in enough limbs, and whether the operands' type can't hold it.
std::pair<LongIntegers::Limbs, ValueId> LongIntegers::with_overflow(Op op, bool is_signed, ValueId left,
                                                                    ValueId right) {
  const Type type = type_of(left);
  const size_t count = limbs_for(op == Op::Mul ? 2 * bits_of(type) : bits_of(type) + 2);
  const Limbs x = split(left, is_signed, count), y = split(right, is_signed, count);
  const Limbs exact = op == Op::Mul ? multiply(x, y) : add(op, x, y);
  return {exact, with_number(Op::Xor, is_equal(exact, split(join(exact, type), is_signed, count)), 1)};
}

ValueId LongIntegers::saturate(Op op, bool is_signed, ValueId left, ValueId right) {
  const Type type = type_of(left);
  const auto [exact, overflows] = with_overflow(op, is_signed, left, right);
  const Limbs ones(exact.size(), number(~uint64_t{0}));
  const Limbs least = is_signed ? shift(Op::Shl, ones, number(bits_of(type) - 1)) : Limbs(exact.size(), number(0));
  const Limbs most = bitwise(Op::Xor, least, ones);
  return join(select(overflows, select(is_negative(exact), least, most), exact), type);
}

ValueId LongIntegers::intrinsic(Intrinsic which, Type result, std::span<const ValueId> arguments) {
  const Type type = type_of(arguments[0]);
  const auto takes = [&](size_t count) {
    return arguments.size() >= count &&
           std::ranges::all_of(arguments.first(count), [&](ValueId id) { return type_of(id) == type; });
  };
  const auto extreme = [&](Predicate picks_left) {
    return builder_.select(compare(picks_left, arguments[0], arguments[1]), arguments[0], arguments[1]);
  };
  const auto order = [&](Predicate greater, Predicate less) {
    const ValueId above = builder_.resize(compare(greater, arguments[0], arguments[1]), kI64);
    const ValueId sign =
        builder_.binary(Op::Sub, above, builder_.resize(compare(less, arguments[0], arguments[1]), kI64));
    return is_integer(result) ? join(split(sign, true, limbs_for(bits_of(result))), result) : refuse("cmp");
  };
  const auto checked = [&](Op op, bool is_signed) {
    const auto [exact, overflows] = with_overflow(op, is_signed, arguments[0], arguments[1]);
    return builder_.aggregate(result, std::array{join(exact, type), overflows});
  };
  using enum Intrinsic;
  if (which == Ctpop || which == Ctlz || which == Cttz) return count_bits(which, arguments[0]);
  if (which == BitReverse || (which == Bswap && bits_of(type) % 16 == 0)) return reverse(which, arguments[0]);
  if ((which == Fshl || which == Fshr) && takes(3)) return funnel_shift(which, arguments);
  if (which == Abs) {
    const Limbs x = split(arguments[0], true);
    return join(negate_if(is_negative(x), x), type);
  }
  switch (takes(2) ? which : Abs) {
    case SMax: return extreme(Predicate::Sgt);
    case SMin: return extreme(Predicate::Slt);
    case UMax: return extreme(Predicate::Ugt);
    case UMin: return extreme(Predicate::Ult);
    case SCmp: return order(Predicate::Sgt, Predicate::Slt);
    case UCmp: return order(Predicate::Ugt, Predicate::Ult);
    case SAddWithOverflow:
    case UAddWithOverflow: return checked(Op::Add, which == SAddWithOverflow);
    case SSubWithOverflow:
    case USubWithOverflow: return checked(Op::Sub, which == SSubWithOverflow);
    case SMulWithOverflow:
    case UMulWithOverflow: return checked(Op::Mul, which == SMulWithOverflow);
    case SAddSat:
    case UAddSat: return saturate(Op::Add, which == SAddSat, arguments[0], arguments[1]);
    case SSubSat:
    case USubSat: return saturate(Op::Sub, which == SSubSat, arguments[0], arguments[1]);
    default: return refuse(has_trait(which, kIsAssembly) ? "asm" : module_.intrinsics->name_of(which));
  }
}

}  // namespace gcnisel::ir
