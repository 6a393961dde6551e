// The names of one function's values and blocks. Frontends that name everything make this the reader's busiest table.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace gcnisel::ir {

template <typename Meaning>
class NameTable {
 public:
  struct Entry {
    std::string_view name;
    uint64_t key = 0;
    Meaning meaning;
  };

  // Takes no longer after a large function than after a small one.
  void clear() {
    entries_.clear();
    slots_.clear();
  }

  // Adds the name if it is new. The reference lasts until the next call.
  Meaning& operator[](std::string_view name) {
    if (2 * entries_.size() >= slots_.size()) grow();
    const uint64_t key = key_of(name);
    const auto hash = static_cast<uint32_t>((key ^ key >> 29) * kGoldenRatio >> 32);
    size_t index = hash;
    for (; slot(index).entry != 0; ++index) {
      if (slot(index).hash != hash) continue;
      Entry& entry = entries_[slot(index).entry - 1];
      if (entry.key == key && entry.name.size() == name.size() && (name.size() <= sizeof key || entry.name == name))
        return entry.meaning;
    }
    Entry& entry = entries_.emplace_back();
    entry.name = name;
    entry.key = key;
    slot(index) = {hash, static_cast<uint32_t>(entries_.size())};
    return entry.meaning;
  }

  std::span<const Entry> entries() const { return entries_; }

 private:
  static constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

  // Most names have at most eight bytes. Their key holds them all, so that comparing it is enough.
  static uint64_t key_of(std::string_view name) {
    if (name.size() > 2 * sizeof(uint64_t)) return std::hash<std::string_view>()(name);
    if (name.size() > sizeof(uint64_t)) {
      uint64_t first = 0, last = 0;
      std::memcpy(&first, name.data(), 8);
      std::memcpy(&last, &name[name.size() - 8], 8);
      return first * kGoldenRatio + last;
    }
    const auto byte = [&](size_t index) -> uint64_t { return static_cast<uint8_t>(name[index]); };
    if (name.size() < 4) return name.empty() ? 0 : byte(0) | byte(name.size() / 2) << 8 | byte(name.size() - 1) << 16;
    uint32_t first = 0, last = 0;
    std::memcpy(&first, name.data(), 4);
    std::memcpy(&last, &name[name.size() - 4], 4);
    return uint64_t{last} << 32 | first;
  }

  struct Slot {
    uint32_t hash = 0;
    uint32_t entry = 0;  // From 1.
  };

  Slot& slot(size_t index) { return slots_[index & (slots_.size() - 1)]; }

  void grow() {
    const std::vector<Slot> old = slots_;
    slots_.assign(std::max<size_t>(1024, 4 * old.size()), {});
    for (const Slot& moved : old) {
      if (moved.entry == 0) continue;
      size_t index = moved.hash;
      while (slot(index).entry != 0) ++index;
      slot(index) = moved;
    }
  }

  std::vector<Entry> entries_;
  std::vector<Slot> slots_;  // Open addressing; its size is a power of two.
};

}  // namespace gcnisel::ir
