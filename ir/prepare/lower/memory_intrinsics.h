// The parts of memcpy, memmove and memset, for the passes that take them apart.
#pragma once

#include <cstdint>

#include "ir/builder/inserter.h"

namespace gcnisel::ir {

inline bool is_memory_intrinsic(const Value& value) { return value.calls_any(kTransfersBlock); }

// The widest of <4 x i32>, <2 x i32>, i32, i16 and i8 that fits.
Type widest_chunk(uint64_t bytes);

class Transfer {
 public:
  Transfer(const Function& function, ValueId id);

  // What belongs `offset` bytes into the destination: a load from the source, or memset's byte repeated.
  ValueId read(Inserter& at, Type type, uint64_t offset) const;
  void write(Inserter& at, ValueId value, uint64_t offset) const;

  // The same at a variable offset, which is a multiple of the type's size.
  ValueId read_at(Inserter& at, Type type, ValueId offset) const;
  void write_at(Inserter& at, ValueId value, ValueId offset) const;

  Intrinsic kind;
  ValueId destination;
  ValueId source;
  ValueId length;

 private:
  ValueId repeat_byte(Inserter& at, Type type) const;

  Access writes_;
  Access reads_;
};

}  // namespace gcnisel::ir
