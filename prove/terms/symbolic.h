// C++ integers whose values are terms, on which the compiler's and the simulator's generic code can run.
//
// A Symbolic<T> converts and computes as a T does. Branching on one forks the run (see paths.h), `&&` and `||` evaluate
// both sides, and a shift or a division that C++ leaves undefined gives any value.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "prove/terms/paths.h"
#include "prove/terms/terms.h"

namespace gcnisel::prove {

template <typename T>
concept Integer = std::is_integral_v<T> || std::is_same_v<T, unsigned __int128> || std::is_same_v<T, __int128>;

struct IntegerType {
  unsigned width;  // 0 for bool.
  bool is_signed;

  template <Integer T>
  static constexpr IntegerType of() {
    return {std::is_same_v<T, bool> ? 0 : 8 * unsigned{sizeof(T)}, std::is_signed_v<T> || std::is_same_v<T, __int128>};
  }
};

// The untyped work of the templates below.
Term convert(const Term& value, IntegerType from, IntegerType to);
Term divide(const Term& a, const Term& b, bool is_signed);
Term remainder(const Term& a, const Term& b, bool is_signed);
Term shift_left(const Term& value, const Term& amount);
Term shift_right(const Term& value, const Term& amount, bool is_signed);

template <typename T>
struct Symbolic;

template <Integer T>
struct Symbolic<T> {
  static constexpr IntegerType kType = IntegerType::of<T>();

  explicit Symbolic(const Term& term) : term(term) {}
  Symbolic(T value) : term(kType.width == 0 ? truth(value != 0) : number(static_cast<uint64_t>(value), kType.width)) {
    static_assert(sizeof(T) <= 8);
  }
  template <Integer U>
  Symbolic(const Symbolic<U>& other) : term(convert(other.term, other.kType, kType)) {}

  explicit operator bool() const { return decide(Symbolic<bool>(*this).term); }
  // Throws unless it is a constant.
  explicit operator unsigned() const { return term.simplify().get_numeral_uint(); }

  Term term;
};

using Truth = Symbolic<bool>;

template <typename T>
struct PlainOf {
  using Type = T;
};
template <typename T>
struct PlainOf<Symbolic<T>> {
  using Type = T;
};
template <typename T>
using Plain = typename PlainOf<T>::Type;

template <typename A, typename B>
concept SymbolicIntegers =
    Integer<Plain<A>> && Integer<Plain<B>> && !(std::is_same_v<A, Plain<A>> && std::is_same_v<B, Plain<B>>);

// The type in which C++ computes with the two.
template <typename A, typename B = int>
using Common = Symbolic<decltype(Plain<A>{} + Plain<B>{})>;

template <typename To, typename From>
Term term_as(const From& value) {
  return To(Symbolic<Plain<From>>(value)).term;
}

#define GCNISEL_SYMBOLIC_OPERATOR(op, Operands, Result, expression)       \
  template <typename A, typename B>                                       \
  requires SymbolicIntegers<A, B>                                         \
  auto operator op(const A& left, const B& right) {                       \
    using Both = Common<A, B>;                                            \
    [[maybe_unused]] constexpr bool is_signed = Both::kType.is_signed;    \
    const Term a = term_as<Operands>(left), b = term_as<Operands>(right); \
    return Result(expression);                                            \
  }

GCNISEL_SYMBOLIC_OPERATOR(+, Both, Both, a + b)
GCNISEL_SYMBOLIC_OPERATOR(-, Both, Both, a - b)
GCNISEL_SYMBOLIC_OPERATOR(*, Both, Both, (a * b))
GCNISEL_SYMBOLIC_OPERATOR(/, Both, Both, divide(a, b, is_signed))
GCNISEL_SYMBOLIC_OPERATOR(%, Both, Both, remainder(a, b, is_signed))
GCNISEL_SYMBOLIC_OPERATOR(&, Both, Both, (a & b))
GCNISEL_SYMBOLIC_OPERATOR(|, Both, Both, a | b)
GCNISEL_SYMBOLIC_OPERATOR(^, Both, Both, a ^ b)
GCNISEL_SYMBOLIC_OPERATOR(==, Both, Truth, a == b)
GCNISEL_SYMBOLIC_OPERATOR(!=, Both, Truth, a != b)
GCNISEL_SYMBOLIC_OPERATOR(<, Both, Truth, is_signed ? a < b : z3::ult(a, b))
GCNISEL_SYMBOLIC_OPERATOR(<=, Both, Truth, is_signed ? a <= b : z3::ule(a, b))
GCNISEL_SYMBOLIC_OPERATOR(>, Both, Truth, is_signed ? a > b : z3::ugt(a, b))
GCNISEL_SYMBOLIC_OPERATOR(>=, Both, Truth, is_signed ? a >= b : z3::uge(a, b))
GCNISEL_SYMBOLIC_OPERATOR(&&, Truth, Truth, (a && b))
GCNISEL_SYMBOLIC_OPERATOR(||, Truth, Truth, a || b)
#undef GCNISEL_SYMBOLIC_OPERATOR

template <typename A, typename B>
requires SymbolicIntegers<A, B> Common<A>
operator<<(const A& value, const B& amount) {
  return Common<A>(shift_left(term_as<Common<A>>(value), term_as<Common<B>>(amount)));
}

template <typename A, typename B>
requires SymbolicIntegers<A, B> Common<A>
operator>>(const A& value, const B& amount) {
  return Common<A>(shift_right(term_as<Common<A>>(value), term_as<Common<B>>(amount), Common<A>::kType.is_signed));
}

template <Integer T>
Common<T> operator+(const Symbolic<T>& a) {
  return a;
}
template <Integer T>
Common<T> operator-(const Symbolic<T>& a) {
  return Common<T>(-Common<T>(a).term);
}
template <Integer T>
Common<T> operator~(const Symbolic<T>& a) {
  return Common<T>(~Common<T>(a).term);
}
inline Truth operator!(const Truth& a) { return Truth(!a.term); }

// What dag/facts.h lets generic code call. None of them forks.
template <Integer T>
Symbolic<T> min(const Symbolic<T>& a, const Symbolic<T>& b) {
  return Symbolic<T>(z3::ite((b < a).term, b.term, a.term));
}
template <Integer T>
Symbolic<T> max(const Symbolic<T>& a, const Symbolic<T>& b) {
  return Symbolic<T>(z3::ite((a < b).term, b.term, a.term));
}
Symbolic<uint64_t> low_bits(const Symbolic<unsigned>& count);
Symbolic<int64_t> sign_extend(const Symbolic<uint64_t>& bits, unsigned width);
Symbolic<int> bit_width(const Symbolic<uint64_t>& bits);
Symbolic<int> countl_one(const Symbolic<uint64_t>& bits);
Symbolic<int> countr_one(const Symbolic<uint64_t>& bits);
Symbolic<int> popcount(const Symbolic<uint64_t>& bits);

// The domain for dag/facts.h and for the simulator's integer meanings.
struct SymbolicValues {
  template <typename T>
  using Value = Symbolic<T>;
  using Word = Symbolic<uint32_t>;
  using Wide = Symbolic<uint64_t>;
  using Bool = Truth;

  template <typename T>
  static T select(const Bool& condition, const T& if_true, const T& if_false) {
    return T(z3::ite(condition.term, if_true.term, if_false.term));
  }
  static Wide widen(const Word& word) { return word; }
  static Word low(const Wide& wide) { return wide; }
};

}  // namespace gcnisel::prove
