// The names of one function's values and blocks. Frontends that name everything make this the reader's busiest table.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/hash/hash.h"

namespace gcnisel::ir {

template <typename Meaning>
class NameTable {
 public:
  struct Entry {
    std::string_view name;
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
    const auto hash = static_cast<uint32_t>(absl::Hash<std::string_view>()(name));
    size_t index = hash;
    for (; slot(index).entry != 0; ++index) {
      if (slot(index).hash == hash && entries_[slot(index).entry - 1].name == name) {
        return entries_[slot(index).entry - 1].meaning;
      }
    }
    entries_.push_back({name, {}});
    slot(index) = {hash, static_cast<uint32_t>(entries_.size())};
    return entries_.back().meaning;
  }

  std::span<const Entry> entries() const { return entries_; }

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t entry = 0;  // From 1.
  };

  Slot& slot(size_t index) { return slots_[index & (slots_.size() - 1)]; }

  void grow() {
    const std::vector<Slot> old = slots_;
    slots_.assign(std::max<size_t>(128, 4 * old.size()), {});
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
