// Lists of items by a dense key, in two flat arrays.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace gcnisel::ir {

// First add all items, then call finish(), then read. Each list keeps the order in which its items came.
template <typename Item>
class Groups {
 public:
  void clear() { added_.clear(); }
  void add(uint32_t key, Item item) { added_.emplace_back(key, item); }

  void finish(uint32_t num_keys) {
    first_.assign(num_keys + 1, 0);
    for (const auto& entry : added_) ++first_[entry.first];
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    items_.resize(added_.size());
    for (auto entry = added_.rbegin(); entry != added_.rend(); ++entry) items_[--first_[entry->first]] = entry->second;
  }

  std::span<const Item> operator[](uint32_t key) const {
    return {items_.data() + first_[key], items_.data() + first_[key + 1]};
  }

 private:
  std::vector<std::pair<uint32_t, Item>> added_;
  std::vector<uint32_t> first_;
  std::vector<Item> items_;
};

}  // namespace gcnisel::ir
