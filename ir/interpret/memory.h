// The interpreter's memory: objects with bounds, bytes that may be undefined, and a record of who touched each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ir/function.h"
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
    uint32_t object = 0;  // That it points into, if it is part of a pointer.

    void set(uint8_t new_bits, bool defined, uint32_t of_object) {
      bits = new_bits;
      is_defined = defined;
      object = of_object;
    }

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

  // The pointer as a type of so many bits has it: the offset of a short one wraps.
  static Uint128 wrap(Uint128 pointer, unsigned bits) {
    if (pointer >> 64 == 0) return pointer & low_mask(bits);
    return advance(pointer >> 64 << 64, sign_extend(offset_of(pointer), bits));
  }

  Uint128 allocate(uint64_t size) {
    objects_.emplace_back(size);
    return Uint128{objects_.size()} << 64;
  }

  Uint128 allocate(std::span<const uint8_t> start, uint64_t size) {
    const Uint128 pointer = allocate(size);
    for (size_t i = 0; i < size; ++i) objects_.back()[i].set(i < start.size() ? start[i] : 0, true, 0);
    return pointer;
  }

  // Makes the object as good as new.
  void forget(Uint128 pointer) { std::ranges::fill(objects_[(pointer >> 64) - 1], Byte{}); }
  // From now on, all accesses to the object are out of bounds.
  void release(Uint128 pointer) { objects_[(pointer >> 64) - 1] = std::vector<Byte>(); }

  static void put_pointer(Uint128 pointer, std::span<Byte> to) {
    for (size_t i = 0; i < to.size(); ++i) to[i].set(static_cast<uint8_t>(pointer >> 8 * i), true, pointer >> 64);
  }

  // The two may overlap.
  static void copy(std::span<const Byte> from, std::span<Byte> to) {
    const bool goes_down = std::less<const Byte*>()(from.data(), to.data());
    for (size_t done = 0; done < from.size(); ++done) {
      const size_t i = goes_down ? from.size() - 1 - done : done;
      to[i].set(from[i].bits, from[i].is_defined, from[i].object);
    }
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
