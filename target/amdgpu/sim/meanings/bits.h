// Bit arithmetic over a domain of values: machine integers for the simulator, solver terms for a prover.
//
// A domain has the types Word, Wide and Bool, which take the operators of uint32_t, uint64_t and bool and convert from
// constants, and the three functions of MachineIntegers. Both operands of an operator have one type, a shift amount
// is always in range, and nothing here branches on a value.
#pragma once

#include <cstdint>
#include <type_traits>

namespace gcnisel::amdgpu::sim {

struct MachineIntegers {
  using Word = uint32_t;
  using Wide = uint64_t;
  using Bool = bool;

  template <typename T>
  static T select(Bool condition, T if_true, T if_false) {
    return condition ? if_true : if_false;
  }
  static Wide widen(Word word) { return word; }
  static Word low(Wide wide) { return static_cast<Word>(wide); }
};

// A result and the bit that goes with it to scc or to a lane mask.
template <typename Value, typename Bool>
struct WithFlag {
  Value value;
  Bool flag;
};

template <typename Domain>
struct Bits : Domain {
  using Domain::low;
  using Domain::select;
  using Domain::widen;
  using Word = typename Domain::Word;
  using Wide = typename Domain::Wide;
  using Bool = typename Domain::Bool;
  template <typename T>
  using Flagged = WithFlag<T, Bool>;

  template <typename T>
  static constexpr unsigned kWidth = std::is_same_v<T, Wide> ? 64 : 32;

  template <typename T>
  static T resize(Word word) {
    if constexpr (kWidth<T> == 64) {
      return widen(word);
    } else {
      return word;
    }
  }

  static Word high(Wide wide) { return low(wide >> 32); }
  static Wide join(Word high_word, Word low_word) { return widen(high_word) << 32 | widen(low_word); }
  static Word bit(Bool condition) { return select(condition, Word(1), Word(0)); }

  template <typename T>
  static T ones() {
    return ~T(0);
  }
  template <typename T>
  static T sign_fill(T x) {
    return T(0) - (x >> (kWidth<T> - 1));
  }
  template <typename T>
  static Bool is_negative(T x) {
    return x >> (kWidth<T> - 1) != 0;
  }
  template <typename T>
  static Bool signed_less(T a, T b) {
    T sign = T(1) << (kWidth<T> - 1);
    return (a ^ sign) < (b ^ sign);
  }

  static Word zero_extend(Word x, unsigned bits) { return x & ((1u << bits) - 1); }
  static Word sign_extend(Word x, unsigned bits) {
    return (zero_extend(x, bits) ^ 1u << (bits - 1)) - (1u << (bits - 1));
  }
  static Wide widen_signed(Word x) { return join(sign_fill(x), x); }
  static Word element(Word x, unsigned index, unsigned bits) { return zero_extend(x >> index * bits, bits); }

  // Shifts take their amount modulo the width.
  template <typename T>
  static T shift_left(T x, Word amount) {
    return x << resize<T>(amount & (kWidth<T> - 1));
  }
  template <typename T>
  static T shift_right(T x, Word amount) {
    return x >> resize<T>(amount & (kWidth<T> - 1));
  }
  template <typename T>
  static T shift_right_signed(T x, Word amount) {
    return shift_right(x ^ sign_fill(x), amount) ^ sign_fill(x);
  }

  template <typename T>
  static T low_mask(Word width) {
    return select(width < kWidth<T>, shift_left(T(1), width) - 1, ones<T>());
  }
  template <typename T>
  static T field(T x, Word offset, Word width) {
    return shift_right(x, offset) & low_mask<T>(width);
  }
  template <typename T>
  static T signed_field(T x, Word offset, Word width) {
    T mask = low_mask<T>(width);
    T sign = mask ^ mask >> 1;
    return ((shift_right_signed(x, offset) & mask) ^ sign) - sign;
  }
  template <typename T>
  static T field_mask(Word width, Word offset) {
    return shift_left(shift_left(T(1), width) - 1, offset);
  }

  static Word count_ones(Word x) {
    x = x - (x >> 1 & 0x55555555);
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    x = (x + (x >> 4)) & 0x0f0f0f0f;
    x = x + (x >> 8);
    return (x + (x >> 16)) & 63;
  }
  static Word count_ones(Wide x) { return count_ones(low(x)) + count_ones(high(x)); }

  // These three give all ones when there is no such bit.
  template <typename T>
  static Word lowest_one(T x) {
    return select(x == 0, ones<Word>(), count_ones(~x & (x - 1)));
  }
  template <typename T>
  static Word leading_zeros(T x) {
    for (unsigned distance = 1; distance < kWidth<T>; distance *= 2) x = x | x >> distance;
    return select(x == 0, ones<Word>(), count_ones(~x));
  }
  template <typename T>
  static Word leading_sign_bits(T x) {
    return leading_zeros(x ^ sign_fill(x));
  }

  static Word reverse(Word x) {
    unsigned distance = 1;
    for (uint32_t mask : {0x55555555u, 0x33333333u, 0x0f0f0f0fu, 0x00ff00ffu, 0x0000ffffu}) {
      x = (x >> distance & mask) | (x & mask) << distance;
      distance *= 2;
    }
    return x;
  }
  static Wide reverse(Wide x) { return join(reverse(low(x)), reverse(high(x))); }

  static Word min(Word a, Word b) { return select(a < b, a, b); }
  static Word max(Word a, Word b) { return select(a < b, b, a); }
  static Word signed_min(Word a, Word b) { return select(signed_less(a, b), a, b); }
  static Word signed_max(Word a, Word b) { return select(signed_less(a, b), b, a); }
  static Word absolute(Word x) { return (x ^ sign_fill(x)) - sign_fill(x); }
  static Word distance(Word a, Word b) { return max(a, b) - min(a, b); }
  static Wide product(Word a, Word b) { return widen(a) * widen(b); }
  static Wide signed_product(Word a, Word b) { return widen_signed(a) * widen_signed(b); }

  static Flagged<Word> add(Word a, Word b, Bool carry) {
    Word sum = a + b + bit(carry);
    return {sum, is_negative((a & b) | ((a | b) & ~sum))};
  }
  static Flagged<Word> subtract(Word a, Word b, Bool borrow) {
    Word difference = a - b - bit(borrow);
    return {difference, is_negative((~a & b) | ((~a | b) & difference))};
  }
  static Flagged<Word> add_signed(Word a, Word b) { return {a + b, is_negative(~(a ^ b) & (a ^ (a + b)))}; }
  static Flagged<Word> subtract_signed(Word a, Word b) { return {a - b, is_negative((a ^ b) & (a ^ (a - b)))}; }

  // The nearest number from `least` to `most` to a signed one.
  static Word saturate(Wide x, int64_t least, int64_t most) {
    Wide floor(static_cast<uint64_t>(least)), ceiling(static_cast<uint64_t>(most));
    return low(select(signed_less(x, floor), floor, select(signed_less(ceiling, x), ceiling, x)));
  }
};

}  // namespace gcnisel::amdgpu::sim
