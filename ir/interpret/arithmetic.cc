#include "ir/interpret/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gcnisel::ir::interpret {
namespace {

using Problem = Answer::Problem;
constexpr Answer kPoison;
constexpr Answer kUnsupported = {.problem = Problem::Unsupported};

Answer defined(Uint128 bits, bool breaks_flags = false) {
  return {Scalar::of(bits), breaks_flags ? Problem::BreaksFlags : Problem::None};
}

// Integers of one width, held zero-extended.
struct Width {
  unsigned bits;

  Uint128 ones() const { return ~Uint128{0} >> (128 - bits); }
  Uint128 sign() const { return Uint128{1} << (bits - 1); }
  Uint128 wrap(Uint128 x) const { return x & ones(); }
  Int128 as_signed(Uint128 x) const { return static_cast<Int128>((x & sign()) != 0 ? x | ~ones() : x); }
  Uint128 signed_limit(bool negative) const { return negative ? sign() : sign() - 1; }
};

unsigned significant_bits(Uint128 x) {
  const auto high = static_cast<uint64_t>(x >> 64);
  return high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(x));
}

struct Wrapped {
  Uint128 bits;
  bool as_unsigned, as_signed;  // Whether the exact result is another.
};

Wrapped wrapping(Op op, Width w, Uint128 a, Uint128 b) {
  if (op == Op::Shl) {
    const Uint128 bits = w.wrap(a << b);
    return {bits, bits >> b != a, w.as_signed(bits) >> b != w.as_signed(a)};
  }
  const auto overflows = [op](auto x, auto y, auto* result) {
    if (op == Op::Add) return __builtin_add_overflow(x, y, result);
    return op == Op::Sub ? __builtin_sub_overflow(x, y, result) : __builtin_mul_overflow(x, y, result);
  };
  Uint128 u = 0;
  Int128 s = 0;
  const bool past_unsigned = overflows(a, b, &u), past_signed = overflows(w.as_signed(a), w.as_signed(b), &s);
  return {w.wrap(u), past_unsigned || u != w.wrap(u), past_signed || s != w.as_signed(w.wrap(u))};
}

Answer divide(const Value& operation, Width w, const Scalar& a, const Scalar& b) {
  const bool is_signed = operation.op == Op::SDiv || operation.op == Op::SRem;
  if (b.is_poison() || b.bits == 0 || (is_signed && b.bits == w.ones() && (a.is_poison() || a.bits == w.sign()))) {
    return {.problem = Problem::UndefinedDivision};
  }
  if (a.is_poison()) return kPoison;
  const Uint128 quotient = is_signed ? w.wrap(w.as_signed(a.bits) / w.as_signed(b.bits)) : a.bits / b.bits;
  const Uint128 rest = w.wrap(a.bits - quotient * b.bits);
  if (operation.op == Op::URem || operation.op == Op::SRem) return defined(rest);
  return defined(quotient, operation.has(kExact) && rest != 0);
}

Answer integer_binary(const Value& operation, Width w, Uint128 a, Uint128 b) {
  if (is_shift(operation.op) && b >= w.bits) return kPoison;
  switch (operation.op) {
    case Op::And: return defined(a & b);
    case Op::Or: return defined(a | b, operation.has(kDisjoint) && (a & b) != 0);
    case Op::Xor: return defined(a ^ b);
    case Op::LShr: return defined(a >> b, operation.has(kExact) && a >> b << b != a);
    case Op::AShr: return defined(w.wrap(w.as_signed(a) >> b), operation.has(kExact) && a >> b << b != a);
    default: {
      const Wrapped r = wrapping(operation.op, w, a, b);
      return defined(r.bits, (operation.has(kNuw) && r.as_unsigned) || (operation.has(kNsw) && r.as_signed));
    }
  }
}

bool compare(Predicate predicate, Width w, Uint128 a, Uint128 b) {
  using enum Predicate;
  if (is_signed(predicate)) a ^= w.sign(), b ^= w.sign();
  if (a == b) return predicate == Eq || predicate == Uge || predicate == Ule || predicate == Sge || predicate == Sle;
  if (predicate == Eq || predicate == Ne) return predicate == Ne;
  return (a > b) == (predicate == Ugt || predicate == Uge || predicate == Sgt || predicate == Sge);
}

Uint128 reverse(Uint128 x, unsigned bits, unsigned unit) {
  Uint128 result = 0;
  for (unsigned i = 0; i < bits; i += unit) result = result << unit | Width{unit}.wrap(x >> i);
  return result;
}

Answer integer_intrinsic(Intrinsic intrinsic, Width w, Width result, Uint128 a, Uint128 b, Uint128 c) {
  using enum Intrinsic;
  const Int128 sa = w.as_signed(a), sb = w.as_signed(b);
  const auto saturated = [&](Op op, bool is_signed) {
    if (op == Op::Shl && b >= w.bits) return kPoison;
    const Wrapped r = wrapping(op, w, a, b);
    if (is_signed) return defined(r.as_signed ? w.signed_limit(sa < 0) : r.bits);
    return defined(!r.as_unsigned ? r.bits : op == Op::Sub ? 0 : w.ones());
  };
  const auto checked = [&](Op op, bool is_signed) {
    const Wrapped r = wrapping(op, w, a, b);
    return Answer{Scalar::of(r.bits), Problem::None, is_signed ? r.as_signed : r.as_unsigned};
  };
  const auto funnel = [&](unsigned left) { return defined(w.wrap(a << left | b >> (w.bits - left))); };
  switch (intrinsic) {
    case Abs: return b != 0 && a == w.sign() ? kPoison : defined(sa < 0 ? w.wrap(-a) : a);
    case SMax: return defined(sa > sb ? a : b);
    case SMin: return defined(sa < sb ? a : b);
    case UMax: return defined(std::max(a, b));
    case UMin: return defined(std::min(a, b));
    case SCmp: return defined(sa < sb ? result.ones() : sa > sb);
    case UCmp: return defined(a < b ? result.ones() : a > b);
    case BitReverse: return defined(reverse(a, w.bits, 1));
    case Bswap: return defined(reverse(a, w.bits, 8));
    case Ctpop: return defined(std::popcount(static_cast<uint64_t>(a)) + std::popcount(static_cast<uint64_t>(a >> 64)));
    case Ctlz: return a == 0 && b != 0 ? kPoison : defined(w.bits - significant_bits(a));
    case Cttz: return a == 0 && b != 0 ? kPoison : defined(significant_bits(w.wrap(~a & (a - 1))));
    case Fshl: return c % w.bits == 0 ? defined(a) : funnel(c % w.bits);
    case Fshr: return c % w.bits == 0 ? defined(b) : funnel(w.bits - c % w.bits);
    case SAddSat: return saturated(Op::Add, true);
    case UAddSat: return saturated(Op::Add, false);
    case SSubSat: return saturated(Op::Sub, true);
    case USubSat: return saturated(Op::Sub, false);
    case SShlSat: return saturated(Op::Shl, true);
    case UShlSat: return saturated(Op::Shl, false);
    case SAddWithOverflow: return checked(Op::Add, true);
    case UAddWithOverflow: return checked(Op::Add, false);
    case SSubWithOverflow: return checked(Op::Sub, true);
    case USubWithOverflow: return checked(Op::Sub, false);
    case SMulWithOverflow: return checked(Op::Mul, true);
    case UMulWithOverflow: return checked(Op::Mul, false);
    default: return kUnsupported;
  }
}

// A float format. Its arithmetic is done in doubles, which hold more than twice the digits of the narrower formats, so
// that rounding a sum, product, quotient or root twice does no harm.
struct Format {
  explicit Format(Type type)
      : width{type.element_bits()},
        fraction(type == kF64   ? 52
                 : type == kF32 ? 23
                 : type == kF16 ? 10
                                : 7),
        bias((1 << (width.bits - fraction - 2)) - 1) {}

  uint64_t infinity() const { return uint64_t(2 * bias + 1) << fraction; }
  uint64_t magnitude(const Scalar& x) const { return x.bits & (width.sign() - 1); }
  bool is_signalling(const Scalar& x) const { return magnitude(x) > infinity() && (x.bits >> (fraction - 1) & 1) == 0; }

  double decode(const Scalar& x) const {
    const uint64_t bits = magnitude(x);
    const int exponent = std::max(static_cast<int>(bits >> fraction), 1);
    const auto digits = static_cast<double>(bits - (uint64_t(exponent - 1) << fraction));
    const double size = bits > infinity()    ? NAN
                        : bits == infinity() ? INFINITY
                                             : std::ldexp(digits, exponent - bias - fraction);
    return (x.bits & width.sign()) != 0 ? -size : size;
  }

  Scalar encode(double x) const {
    if (std::isnan(x)) return {width.sign() - 1, Scalar::State::SomeNan};
    const Uint128 sign = std::signbit(x) ? width.sign() : 0;
    if (x == 0) return Scalar::of(sign);
    const int exponent = std::max(std::ilogb(x), 1 - bias);
    if (exponent > bias) return Scalar::of(sign | infinity());
    const auto digits = static_cast<uint64_t>(std::nearbyint(std::ldexp(std::fabs(x), fraction - exponent)));
    return Scalar::of(sign | ((uint64_t(exponent + bias - 1) << fraction) + digits));
  }

  Width width;
  int fraction;
  int bias;
};

// For a narrower format, an inexact result is made odd, so that the second rounding sees that it is inexact.
double fused_multiply_add(Type type, double a, double b, double c) {
  if (type == kF64) return std::fma(a, b, c);
  const double product = a * b, sum = product + c, part = sum - product;
  const double error = (product - (sum - part)) + (c - part);
  if (!std::isfinite(sum) || error == 0 || (std::bit_cast<uint64_t>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, error * INFINITY);
}

Answer integer_to_float(Type to, Uint128 size, bool negative) {
  const unsigned excess = to == kF64 ? 0 : std::max(significant_bits(size), 53u) - 53;
  const Uint128 odd = size >> excess | (size >> excess << excess != size);
  const double x = std::ldexp(static_cast<double>(odd), static_cast<int>(excess));
  return {Format(to).encode(negative ? -x : x)};
}

Answer float_to_integer(double x, Width w, bool is_signed, bool saturates) {
  x = std::trunc(x);
  const double end = std::ldexp(1, static_cast<int>(w.bits - is_signed));
  if (x >= (is_signed ? -end : 0) && x < end) {
    const auto size = static_cast<Uint128>(std::fabs(x));
    return defined(w.wrap(x < 0 ? -size : size));
  }
  if (!saturates) return kPoison;
  return defined(std::isnan(x) ? 0 : is_signed ? w.signed_limit(x < 0) : x < 0 ? 0 : w.ones());
}

double extreme(double a, double b, bool greater, bool ignores_nan) {
  if (std::isnan(a) || std::isnan(b)) return !ignores_nan ? NAN : std::isnan(a) ? b : a;
  return (a == b ? std::signbit(b) : a > b) == greater ? a : b;
}

Answer is_in_classes(const Format& format, const Scalar& x, Uint128 classes) {
  if (!x.is_defined() && (classes & 1) != (classes >> 1 & 1)) return kPoison;
  const uint64_t size = format.magnitude(x);
  if (size > format.infinity()) return defined(classes >> (format.is_signalling(x) ? 0 : 1) & 1);
  const unsigned rank = size == format.infinity() ? 3 : size >> format.fraction != 0 ? 2 : size != 0;
  return defined(classes >> ((x.bits & format.width.sign()) != 0 ? 5 - rank : 6 + rank) & 1);
}

Answer float_intrinsic(const Value& operation, Type from, const Scalar& a, const Scalar& b, const Scalar& c) {
  using enum Intrinsic;
  const Format f(from);
  const double x = f.decode(a), y = f.decode(b);
  const Intrinsic intrinsic = operation.call.intrinsic;
  const auto approximately = [&](double exact) { return Answer{f.encode(exact), Problem::ManyResults}; };
  switch (intrinsic) {
    case FAbs: return {{f.magnitude(a), a.state}};
    case CopySign: return b.is_defined() ? Answer{{f.magnitude(a) | (b.bits & f.width.sign()), a.state}} : kPoison;
    case Canonicalize: return {f.encode(x)};
    case Fma: return {f.encode(fused_multiply_add(from, x, y, f.decode(c)))};
    case FMulAdd: return approximately(fused_multiply_add(from, x, y, f.decode(c)));
    case Sqrt: return {f.encode(std::sqrt(x))};
    case Exp: return approximately(std::exp(x));
    case Exp2: return approximately(std::exp2(x));
    case Log: return approximately(std::log(x));
    case Log2: return approximately(std::log2(x));
    case Sin: return approximately(std::sin(x));
    case Cos: return approximately(std::cos(x));
    case MinNum:
    case MaxNum:
      if (f.is_signalling(a) || f.is_signalling(b)) return kPoison;
      return {f.encode(extreme(x, y, intrinsic == MaxNum, true))};
    case Minimum:
    case Maximum: return {f.encode(extreme(x, y, intrinsic == Maximum, false))};
    case MinimumNum:
    case MaximumNum: return {f.encode(extreme(x, y, intrinsic == MaximumNum, true))};
    case Floor: return {f.encode(std::floor(x))};
    case Ceil: return {f.encode(std::ceil(x))};
    case Trunc: return {f.encode(std::trunc(x))};
    case Round: return {f.encode(std::round(x))};
    case RoundEven: return {f.encode(std::nearbyint(x))};
    case Ldexp: return {f.encode(std::ldexp(x, static_cast<int32_t>(b.bits)))};
    case Frexp: {
      int exponent = 0;
      const Scalar mantissa = f.encode(std::frexp(x, &exponent));
      return {mantissa, std::isfinite(x) ? Problem::None : Problem::ManyResults, exponent};
    }
    case IsFpClass: return is_in_classes(f, a, b.bits);
    case FpToSiSat:
    case FpToUiSat: return float_to_integer(x, {operation.type.element_bits()}, intrinsic == FpToSiSat, true);
    default: return kUnsupported;
  }
}

Answer on_floats(const Value& operation, Type from, const Scalar& a, const Scalar& b, const Scalar& c) {
  if (operation.op == Op::Intrinsic) return float_intrinsic(operation, from, a, b, c);
  const Format f(from);
  const double x = f.decode(a), y = f.decode(b);
  switch (operation.op) {
    case Op::FAdd: return {f.encode(x + y)};
    case Op::FSub: return {f.encode(x - y)};
    case Op::FMul: return {f.encode(x * y)};
    case Op::FDiv: return {f.encode(x / y)};
    case Op::FRem: return {f.encode(std::fmod(x, y))};
    case Op::FNeg: return {{a.bits ^ f.width.sign(), a.state}};
    case Op::FCmp: return defined((operation.detail & (x == y ? 1 : x > y ? 2 : x < y ? 4 : 8)) != 0);
    case Op::FPTrunc:
    case Op::FPExt: return {Format(operation.type.element()).encode(x)};
    case Op::FPToUI:
    case Op::FPToSI: return float_to_integer(x, {operation.type.element_bits()}, operation.op == Op::FPToSI, false);
    default: return kUnsupported;
  }
}

bool breaks_float_flags(const Value& operation, Type type, const Scalar& x) {
  if (!type.is_float() || !operation.has(kNoNans | kNoInfs)) return false;
  const double value = Format(type).decode(x);
  return (operation.has(kNoNans) && std::isnan(value)) || (operation.has(kNoInfs) && std::isinf(value));
}

Answer on_integers(const Value& operation, Width w, Uint128 a, Uint128 b, Uint128 c) {
  if (is_integer_binary(operation.op)) return integer_binary(operation, w, a, b);
  const Width to{operation.type.is_aggregate() ? w.bits : operation.type.element_bits()};
  const bool negative = w.as_signed(a) < 0;
  switch (operation.op) {
    case Op::ICmp: return defined(compare(operation.predicate(), w, a, b));
    case Op::Trunc:
      return defined(to.wrap(a), (operation.has(kNuw) && to.wrap(a) != a) ||
                                     (operation.has(kNsw) && to.as_signed(to.wrap(a)) != w.as_signed(a)));
    case Op::ZExt: return defined(a, operation.has(kNonNegative) && negative);
    case Op::SExt: return defined(to.wrap(w.as_signed(a)));
    case Op::UIToFP: return integer_to_float(operation.type.element(), a, false);
    case Op::SIToFP: return integer_to_float(operation.type.element(), negative ? w.wrap(-a) : a, negative);
    case Op::Intrinsic: return integer_intrinsic(operation.call.intrinsic, w, to, a, b, c);
    default: return kUnsupported;
  }
}

Answer apply(Op op, Type type, const Scalar& a, const Scalar& b) {
  Value operation;
  operation.op = op;
  operation.type = type;
  return compute(operation, type, a, b, Scalar::of(0));
}

Answer apply(Intrinsic intrinsic, Type type, const Scalar& a, const Scalar& b) {
  Value operation;
  operation.op = Op::Intrinsic;
  operation.type = type;
  operation.call.intrinsic = intrinsic;
  return compute(operation, type, a, b, Scalar::of(0));
}

}  // namespace

uint32_t exponent_as_word(Uint128 bits, Type type) {
  return static_cast<uint32_t>(std::clamp<Int128>(Width{type.element_bits()}.as_signed(bits), INT32_MIN, INT32_MAX));
}

Answer compute(const Value& operation, Type from, const Scalar& a, const Scalar& b, const Scalar& c) {
  if (is_division(operation.op)) return divide(operation, {from.element_bits()}, a, b);
  if (a.is_poison() || b.is_poison() || c.is_poison()) return kPoison;
  if (!from.is_float()) return on_integers(operation, {from.element_bits()}, a.bits, b.bits, c.bits);
  Answer answer = on_floats(operation, from, a, b, c);
  const bool breaks_flags = breaks_float_flags(operation, from, a) || breaks_float_flags(operation, from, b) ||
                            breaks_float_flags(operation, from, c) ||
                            breaks_float_flags(operation, operation.type.element(), answer.value);
  if (breaks_flags && answer.problem == Problem::None) answer.problem = Problem::BreaksFlags;
  return answer;
}

double decode(Type type, const Scalar& x) { return Format(type).decode(x); }
Scalar encode(Type type, double x) { return Format(type).encode(x); }

Scalar flushed(Type type, const Scalar& x) {
  const Format format(type);
  return {format.magnitude(x) >> format.fraction == 0 ? x.bits & format.width.sign() : x.bits, x.state};
}

Answer compute_atomic(AtomicOp op, Type type, const Scalar& old, const Scalar& operand) {
  if (op == AtomicOp::Xchg) return {operand};
  if (old.is_poison() || operand.is_poison()) return kPoison;
  const Uint128 a = old.bits, b = operand.bits;
  switch (op) {
    case AtomicOp::Add: return apply(Op::Add, type, old, operand);
    case AtomicOp::Sub: return apply(Op::Sub, type, old, operand);
    case AtomicOp::And: return defined(a & b);
    case AtomicOp::Nand: return defined(Width{type.bits()}.wrap(~(a & b)));
    case AtomicOp::Or: return defined(a | b);
    case AtomicOp::Xor: return defined(a ^ b);
    case AtomicOp::Max: return apply(Intrinsic::SMax, type, old, operand);
    case AtomicOp::Min: return apply(Intrinsic::SMin, type, old, operand);
    case AtomicOp::UMax: return defined(std::max(a, b));
    case AtomicOp::UMin: return defined(std::min(a, b));
    case AtomicOp::UIncWrap: return defined(a >= b ? 0 : a + 1);
    case AtomicOp::UDecWrap: return defined(a == 0 || a > b ? b : a - 1);
    case AtomicOp::USubCond: return defined(a >= b ? a - b : a);
    case AtomicOp::USubSat: return defined(a >= b ? a - b : 0);
    case AtomicOp::FAdd: return apply(Op::FAdd, type, old, operand);
    case AtomicOp::FSub: return apply(Op::FSub, type, old, operand);
    case AtomicOp::FMax: return apply(Intrinsic::MaxNum, type, old, operand);
    case AtomicOp::FMin: return apply(Intrinsic::MinNum, type, old, operand);
    case AtomicOp::FMaximum: return apply(Intrinsic::Maximum, type, old, operand);
    default: return apply(Intrinsic::Minimum, type, old, operand);
  }
}

Answer compute_reduction(Intrinsic reduction, Type type, const Scalar& so_far, const Scalar& next) {
  switch (reduction) {
    case Intrinsic::ReduceAdd: return apply(Op::Add, type, so_far, next);
    case Intrinsic::ReduceMul: return apply(Op::Mul, type, so_far, next);
    case Intrinsic::ReduceAnd: return apply(Op::And, type, so_far, next);
    case Intrinsic::ReduceOr: return apply(Op::Or, type, so_far, next);
    case Intrinsic::ReduceXor: return apply(Op::Xor, type, so_far, next);
    case Intrinsic::ReduceSMax: return apply(Intrinsic::SMax, type, so_far, next);
    case Intrinsic::ReduceSMin: return apply(Intrinsic::SMin, type, so_far, next);
    case Intrinsic::ReduceUMax: return apply(Intrinsic::UMax, type, so_far, next);
    case Intrinsic::ReduceUMin: return apply(Intrinsic::UMin, type, so_far, next);
    default: return kUnsupported;
  }
}

}  // namespace gcnisel::ir::interpret
