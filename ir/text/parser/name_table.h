// Tables by name and by number, for what the text refers to most: values, blocks, symbols and metadata.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "ir/hash_map.h"
#include "ir/text/parser/name_key.h"

namespace gcnisel::ir {

template <typename Meaning>
class NameTable {
 public:
  // Takes no longer after a large function than after a small one.
  void reset(size_t expected) {
    entries_.clear();
    slots_.clear();
    first_size_ = std::bit_ceil(2 * expected + 2);
  }

  // Adds the name if it is new. The reference lasts until the next call.
  Meaning& operator[](std::string_view name) {
    if (2 * entries_.size() >= slots_.size()) grow();
    const NameKey key = NameKey::of(name);
    const uint64_t long_hash = name.size() <= NameKey::kExact ? key.hash() : std::hash<std::string_view>()(name);
    const auto hash = static_cast<uint32_t>(long_hash >> 32);
    size_t index = home_of(hash);
    for (; slot(index).entry != 0; ++index) {
      if (slot(index).hash != hash) continue;
      Entry& entry = entries_[slot(index).entry - 1];
      if (entry.key == key && entry.name.size() == name.size() &&
          (name.size() <= NameKey::kExact || entry.name == name))
        return entry.meaning;
    }
    Entry& entry = entries_.emplace_back();
    entry.name = name;
    entry.key = key;
    slot(index) = {hash, static_cast<uint32_t>(entries_.size())};
    return entry.meaning;
  }

  void for_each(const auto& visit) const {
    for (const Entry& entry : entries_) visit(entry.meaning);
  }

 private:
  struct Entry {
    std::string_view name;
    NameKey key;
    Meaning meaning;
  };
  struct Slot {
    uint32_t hash = 0;
    uint32_t entry = 0;  // From 1.
  };

  size_t home_of(uint32_t hash) const { return hash * slots_.size() >> 32; }
  Slot& slot(size_t index) { return slots_[index & (slots_.size() - 1)]; }

  void grow() {
    const std::vector<Slot> old = slots_;
    slots_.clear();
    slots_.resize(std::max(first_size_, 4 * old.size()));
    for (const Slot& moved : old) {
      if (moved.entry == 0) continue;
      size_t index = home_of(moved.hash);
      while (slot(index).entry != 0) ++index;
      slot(index) = moved;
    }
  }

  std::vector<Entry> entries_;
  std::vector<Slot> slots_;  // Open addressing; its size is a power of two.
  size_t first_size_ = 2;
};

// Numbers are mostly dense, but any may be huge.
template <typename Meaning>
class NumberTable {
 public:
  void reset(size_t expected) {
    dense_.clear();
    dense_.resize(expected);
    sparse_.clear();
  }

  // Adds the number if it is new.
  Meaning& operator[](uint32_t number) { return number < dense_.size() ? dense_[number] : sparse_[number]; }

  void for_each(const auto& visit) const {
    for (const Meaning& meaning : dense_) visit(meaning);
    for (const auto& [number, meaning] : sparse_) visit(meaning);
  }

 private:
  std::vector<Meaning> dense_;
  HashMap<uint32_t, Meaning> sparse_;
};

}  // namespace gcnisel::ir
