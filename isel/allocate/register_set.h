// A set of the registers of one bank.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace gcnisel::isel {

using Register = unsigned;

class RegisterSet {
 public:
  static constexpr Register kSize = 256;

  static constexpr RegisterSet range(Register first, unsigned count) {
    RegisterSet set;
    const auto below = [](int end) { return end <= 0 ? 0 : end >= 64 ? ~uint64_t{0} : (uint64_t{1} << end) - 1; };
    for (int i = 0; i < static_cast<int>(set.bits_.size()); ++i) {
      set.bits_[i] = below(static_cast<int>(first + count) - 64 * i) & ~below(static_cast<int>(first) - 64 * i);
    }
    return set;
  }

  constexpr void insert(Register r) { bits_[r / 64] |= uint64_t{1} << r % 64; }
  constexpr void erase(Register r) { bits_[r / 64] &= ~(uint64_t{1} << r % 64); }
  constexpr bool contains(Register r) const { return r < kSize && (bits_[r / 64] >> r % 64 & 1) != 0; }
  constexpr bool contains(Register first, unsigned count) const {
    if (first + count > kSize) return false;
    if (count == 0 || count > 64) return (range(first, count) - *this) == RegisterSet();
    uint64_t from_first = bits_[first / 64] >> first % 64;
    if (first % 64 + count > 64) from_first |= bits_[first / 64 + 1] << (64 - first % 64);
    return std::countr_one(from_first) >= static_cast<int>(count);
  }

  // The lowest member from `from` on, or kSize.
  constexpr Register next(Register from = 0) const {
    uint64_t wanted = ~uint64_t{0} << from % 64;
    for (unsigned i = from / 64; i < bits_.size(); ++i, wanted = ~uint64_t{0}) {
      if (const uint64_t rest = bits_[i] & wanted; rest != 0) return 64 * i + std::countr_zero(rest);
    }
    return kSize;
  }
  // The lowest member that is not in `others` and that passes the test, or kSize.
  template <typename Test>
  constexpr Register find_outside(const RegisterSet& others, const Test& test) const {
    for (unsigned i = 0; i < bits_.size(); ++i) {
      for (uint64_t rest = bits_[i] & ~others.bits_[i]; rest != 0; rest &= rest - 1) {
        if (const Register r = 64 * i + std::countr_zero(rest); test(r)) return r;
      }
    }
    return kSize;
  }

  // One past the highest member.
  constexpr Register end() const {
    for (unsigned i = bits_.size(); i-- > 0;) {
      if (bits_[i] != 0) return 64 * i + std::bit_width(bits_[i]);
    }
    return 0;
  }
  constexpr unsigned size() const {
    unsigned count = 0;
    for (const uint64_t word : bits_) count += word == 0 ? 0 : std::popcount(word);
    return count;
  }

  template <typename Visit>
  constexpr void for_each(const Visit& visit) const {
    for (unsigned i = 0; i < bits_.size(); ++i) {
      for (uint64_t rest = bits_[i]; rest != 0; rest &= rest - 1) visit(64 * i + std::countr_zero(rest));
    }
  }

  friend constexpr RegisterSet operator|(RegisterSet a, const RegisterSet& b) {
    for (unsigned i = 0; i < a.bits_.size(); ++i) a.bits_[i] |= b.bits_[i];
    return a;
  }
  friend constexpr RegisterSet operator&(RegisterSet a, const RegisterSet& b) {
    for (unsigned i = 0; i < a.bits_.size(); ++i) a.bits_[i] &= b.bits_[i];
    return a;
  }
  friend constexpr RegisterSet operator-(RegisterSet a, const RegisterSet& b) {
    for (unsigned i = 0; i < a.bits_.size(); ++i) a.bits_[i] &= ~b.bits_[i];
    return a;
  }
  friend constexpr bool operator==(const RegisterSet&, const RegisterSet&) = default;

 private:
  std::array<uint64_t, kSize / 64> bits_{};
};

}  // namespace gcnisel::isel
