// The interpreter's memory: objects with bounds, bytes that may be undefined, and a record of who touched each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/interpret/arithmetic.h"

namespace gcnisel::ir::interpret {

// Accesses of one kind give the same result in any order, unless the kind is Exclusive.
enum class AccessKind : uint8_t { None, Read, Exclusive, FirstCommutingAtomic };

struct Accessor {
  uint32_t item = 0;
  uint32_t group = 0;
  uint32_t phase = 0;  // Changes with each barrier and each group.
};

class Memory {
 public:
  class Byte {
   public:
    uint8_t bits = 0;
    bool is_defined = false;

    // False if the access races with an earlier one.
    bool record(const Accessor& who, AccessKind kind) {
      if (phase_ != who.phase) items_ = {};
      phase_ = who.phase;
      return items_.add(who.item, kind) && groups_.add(who.group, kind);
    }

   private:
    struct Users {
      bool add(uint32_t user, AccessKind new_kind) {
        if (kind == AccessKind::None) first = user, kind = new_kind;
        are_many |= user != first;
        if (kind != new_kind) kind = AccessKind::Exclusive;
        return !are_many || kind != AccessKind::Exclusive;
      }

      uint32_t first = 0;
      AccessKind kind = AccessKind::None;
      bool are_many = false;
    };

    uint32_t phase_ = 0;
    Users items_, groups_;
  };

  // A pointer holds its object above its 64 bits of offset, so no arithmetic takes it into another object.
  static uint64_t offset_of(Uint128 pointer) { return static_cast<uint64_t>(pointer); }
  static Uint128 advance(Uint128 pointer, uint64_t bytes) { return pointer >> 64 << 64 | (offset_of(pointer) + bytes); }

  Uint128 allocate(uint64_t size) {
    objects_.emplace_back(size);
    return Uint128{objects_.size()} << 64;
  }

  Uint128 allocate(std::span<const uint8_t> start, uint64_t size) {
    const Uint128 pointer = allocate(size);
    for (size_t i = 0; i < size; ++i) {
      objects_.back()[i].bits = i < start.size() ? start[i] : 0;
      objects_.back()[i].is_defined = true;
    }
    return pointer;
  }

  bool holds(Uint128 pointer, uint64_t size) const {
    if (pointer >> 64 == 0) return false;
    const uint64_t end = objects_[(pointer >> 64) - 1].size();
    return offset_of(pointer) <= end && size <= end - offset_of(pointer);
  }

  std::span<Byte> at(Uint128 pointer, uint64_t size) {
    return std::span(objects_[(pointer >> 64) - 1]).subspan(offset_of(pointer), size);
  }

 private:
  std::vector<std::vector<Byte>> objects_;
};

}  // namespace gcnisel::ir::interpret
