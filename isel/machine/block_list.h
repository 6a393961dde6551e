// The neighbours of a block. Most have one or two, and renumbering blocks moves every list, so these are kept within
// the object and a move copies 16 bytes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "isel/machine/instr.h"

namespace gcnisel::machine {

class BlockList {
 public:
  using value_type = BlockId;

  BlockList() = default;
  BlockList(std::initializer_list<BlockId> ids) { assign(ids.begin(), ids.end()); }
  BlockList(const BlockList& other) { assign(other.begin(), other.end()); }
  BlockList(BlockList&& other) noexcept : size_(std::exchange(other.size_, 0)), storage_(other.storage_) {}
  BlockList& operator=(BlockList other) noexcept {
    swap(*this, other);
    return *this;
  }
  ~BlockList() { clear(); }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  BlockId* begin() { return size_ <= kWithin ? storage_.within : storage_.outside; }
  const BlockId* begin() const { return size_ <= kWithin ? storage_.within : storage_.outside; }
  BlockId* end() { return begin() + size_; }
  const BlockId* end() const { return begin() + size_; }
  BlockId operator[](size_t index) const { return begin()[index]; }

  void clear() {
    if (std::exchange(size_, 0) > kWithin) delete[] storage_.outside;
  }
  void push_back(BlockId id) {
    if (size_ < kWithin) {
      storage_.within[size_++] = id;
    } else {
      push_outside(id);
    }
  }
  template <typename Iterator>
  void assign(Iterator first, Iterator last) {
    clear();
    for (; first != last; ++first) push_back(*first);
  }

  friend void swap(BlockList& a, BlockList& b) noexcept {
    std::swap(a.size_, b.size_);
    std::swap(a.storage_, b.storage_);
  }
  friend bool operator==(const BlockList& a, const BlockList& b) { return std::ranges::equal(a, b); }

 private:
  static constexpr uint32_t kWithin = 2;

  // The room is the size, rounded up to a power of two.
  void push_outside(BlockId id) {
    if (std::has_single_bit(size_)) {
      auto* const larger = new BlockId[size_t{2} * size_];
      std::copy(begin(), end(), larger);
      if (size_ > kWithin) delete[] storage_.outside;
      storage_.outside = larger;
    }
    storage_.outside[size_++] = id;
  }

  uint32_t size_ = 0;
  union Storage {
    BlockId within[kWithin];
    BlockId* outside;
  } storage_{};
};

}  // namespace gcnisel::machine
