// Random choices that are the same with every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "ir/function.h"

namespace gcnisel::random_programs {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // SplitMix64.
  uint64_t next() {
    uint64_t x = state_ += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  }

  unsigned below(size_t end) { return static_cast<unsigned>(next() % end); }
  unsigned between(unsigned least, unsigned most) { return least + below(most - least + 1); }
  bool percent(unsigned chance) { return below(100) < chance; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

  // An integer that is likely to lie at the edge of some range or to be a mask.
  ir::Uint128 boundary(unsigned bits) {
    const unsigned position = percent(50) ? below(bits) : pick({7u, 8u, 15u, 16u, 23u, 24u, 31u, 32u, 63u, 64u}) % bits;
    const ir::Uint128 power = ir::Uint128{1} << position;
    ir::Uint128 x = 0;
    switch (below(8)) {
      case 0: x = below(4); break;
      case 1: x = below(70); break;
      case 2: x = power; break;
      case 3: x = power - 1; break;
      case 4: x = power + below(5) - 2; break;
      case 5: x = (power - 1) << below(bits); break;
      case 6:
        for (unsigned i = 0; i < bits; i += 8) x = x << 8 | pick({0u, 0xffu});
        break;
      default: x = next(); x = x << 64 | next();
    }
    return (percent(20) ? ~x : x) & ir::low_mask(bits);
  }

 private:
  uint64_t state_;
};

}  // namespace gcnisel::random_programs
