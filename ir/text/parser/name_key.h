// Short names and words as numbers, which compare and hash in a step or two.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace gcnisel::ir {

template <typename Number>
constexpr uint64_t bytes_at(const char* text) {
  std::array<char, sizeof(Number)> bytes{};
  std::copy_n(text, bytes.size(), bytes.begin());
  return std::bit_cast<Number>(bytes);
}

// Two names of one length, up to kExact bytes, are equal if their keys are. Others must be compared as well.
struct NameKey {
  static constexpr size_t kExact = 16;

  uint64_t first = 0;
  uint64_t last = 0;

  // The two ends overlap, or else leave out the middle.
  static constexpr NameKey of(std::string_view name) {
    const char* const end = name.data() + name.size();
    if (name.size() > 8) return {bytes_at<uint64_t>(name.data()), bytes_at<uint64_t>(end - 8)};
    if (name.size() >= 4) return {bytes_at<uint32_t>(name.data()), bytes_at<uint32_t>(end - 4)};
    if (name.empty()) return {};
    return {bytes_at<uint8_t>(name.data()) << 8 | bytes_at<uint8_t>(&name[name.size() / 2]),
            bytes_at<uint8_t>(end - 1)};
  }

  // Its high bits are the best.
  constexpr uint64_t hash() const { return (first * 0x9e3779b97f4a7c15 + last) * 0xd6e8feb86659fd93; }

  friend constexpr bool operator==(const NameKey&, const NameKey&) = default;
};

}  // namespace gcnisel::ir
