// Sixteen bytes of text at once. Where a name ends is hard to predict, so a loop over its characters would cost a
// mispredicted branch for most names.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace gcnisel::ir {

static_assert(std::endian::native == std::endian::little);

struct Chunk {
  static constexpr size_t kSize = 16;

  // The start of the text, with zeros after its end.
  static constexpr Chunk of(std::string_view text) {
    Chunk chunk;
    if (!std::is_constant_evaluated() && text.size() >= kSize) {
      std::memcpy(chunk.halves.data(), text.data(), kSize);
      return chunk;
    }
    for (size_t i = 0; i < text.size() && i < kSize; ++i)
      chunk.halves[i / 8] |= uint64_t{static_cast<uint8_t>(text[i])} << i % 8 * 8;
    return chunk;
  }

  // How many of its first bytes can be part of a name: letters, digits, `_.$-`, and all beyond ASCII.
  size_t count_name_characters() const {
    using Bytes [[gnu::vector_size(kSize)]] = signed char;
    const auto c = std::bit_cast<Bytes>(halves);
    const Bytes letter = c | ('a' - 'A');
    const Bytes is_name = ((letter >= 'a') & (letter <= 'z')) | ((c >= '-') & (c <= '9') & (c != '/')) | (c == '_') |
                          (c == '$') | (c < 0);
    const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(is_name);
    return (low != ~uint64_t{0} ? std::countr_one(low) : 64 + std::countr_one(high)) / 8;
  }

  // With zeros from there on.
  Chunk first(size_t count) const {
    static constexpr std::array<uint64_t, 4> kOnesThenZeros = {~uint64_t{0}, ~uint64_t{0}, 0, 0};
    const Chunk mask = of({reinterpret_cast<const char*>(kOnesThenZeros.data()) + kSize - count, kSize});
    return {{halves[0] & mask.halves[0], halves[1] & mask.halves[1]}};
  }

  constexpr uint32_t hash() const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return static_cast<uint32_t>((halves[0] + std::rotl(halves[1], 29)) * kGoldenRatio >> 32);
  }

  friend constexpr bool operator==(const Chunk& a, const Chunk& b) {
    return ((a.halves[0] ^ b.halves[0]) | (a.halves[1] ^ b.halves[1])) == 0;
  }

  std::array<uint64_t, 2> halves{};
};

}  // namespace gcnisel::ir
