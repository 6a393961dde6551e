// Builds a module. Frontends and the reader both make their IR here.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "ir/builder/inserter.h"
#include "ir/module.h"
#include "ir/verifier.h"

namespace gcnisel::ir {

class LongIntegers;

inline constexpr uint64_t kMaxStackSlotSize = uint64_t{1} << 30;

// Every call is checked. The first wrong one sets status(); it and all later ones do nothing and return kNoValue, so a
// frontend needs to look only once, at the end. A module whose builder is ok() after end_body() is verified.
class Builder {
 public:
  explicit Builder(Module& module) : module_(module) {}

  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }
  // Makes this the error, unless there is one.
  void fail(Location location, std::string_view message);

  // For a caller that gives up the symbol at hand, and goes on with others.
  absl::Status take_error() { return std::exchange(status_, absl::OkStatus()); }

  // Of the instructions and errors that follow.
  Location location() const { return location_; }
  void set_location(Location location) {
    location_ = location;
    if (at_) at_->set_location(location);
  }

  GlobalId add_global(Global global);
  FunctionId add_function(Signature signature);

  // Makes the entry block, 0, and moves to it.
  void begin_body(FunctionId function);
  void end_body();
  BlockId add_block();
  // Instructions go in front of `before`, or to the block's end.
  void move_to(BlockId block, ValueId before = kNoValue);
  BlockId current_block() const { return at_ ? at_->block() : kNoBlock; }

  ValueId argument(unsigned index);
  ValueId constant(Type type, Uint128 bits);  // Of an integer, a float or a pointer, or of each lane of a vector.
  ValueId long_constant(Type type, std::span<const uint64_t> limbs);  // One for each member of a long integer.
  ValueId zero(Type type);
  ValueId undef(Type type);
  ValueId poison(Type type);
  ValueId address_of(GlobalId global);
  ValueId address_of_function(FunctionId id);
  ValueId aggregate(Type type, std::span<const ValueId> members);  // Of any values, constant or not.
  ValueId splat(ValueId scalar, unsigned lanes);

  // Stands for a value that is made later, and then given to resolve().
  ValueId placeholder(Type type);
  void resolve(ValueId placeholder, ValueId value);

  ValueId unary(Op op, ValueId value, Flags flags = 0);
  ValueId binary(Op op, ValueId left, ValueId right, Flags flags = 0);
  ValueId compare(Predicate predicate, ValueId left, ValueId right, Flags flags = 0);
  ValueId cast(Op op, ValueId value, Type type, Flags flags = 0);
  // Truncates or extends integers, unless they have that type already.
  ValueId resize(ValueId value, Type type, bool is_signed = false);
  ValueId select(ValueId condition, ValueId if_true, ValueId if_false, Flags flags = 0);
  // LLVM's getelementptr. It becomes one Gep for each variable index, and a last one for all the constants.
  ValueId gep(Type element, ValueId base, std::span<const ValueId> indices, Flags flags = 0);
  ValueId extract_element(ValueId vector, ValueId index);
  ValueId insert_element(ValueId vector, ValueId element, ValueId index);
  ValueId shuffle(ValueId left, ValueId right, std::span<const uint32_t> mask);
  ValueId extract_value(ValueId aggregate, std::span<const uint32_t> path);
  ValueId insert_value(ValueId aggregate, ValueId member, std::span<const uint32_t> path);

  // A private pointer. An alignment of 0 is the type's own.
  ValueId stack_slot(Type type, uint64_t count = 1, uint64_t alignment = 0);
  ValueId load(Type type, ValueId address, Access access);
  ValueId store(ValueId address, ValueId value, Access access);
  ValueId atomic_rmw(AtomicOp op, ValueId address, ValueId value, Access access);
  ValueId cmpxchg(ValueId address, ValueId expected, ValueId replacement, Access access);
  ValueId fence(Access access);
  // A plain access with the type's own alignment.
  Access natural_access(Type type) const;

  ValueId intrinsic(Intrinsic intrinsic, Type result, std::span<const ValueId> arguments, Flags flags = 0);
  ValueId call(FunctionId callee, std::span<const ValueId> arguments, Flags flags = 0);

  ValueId phi(Type type, Flags flags = 0);
  void add_incoming(ValueId phi, std::span<const ValueId> inputs, std::span<const BlockId> predecessors);
  ValueId branch(BlockId target);
  ValueId branch(ValueId condition, BlockId if_true, BlockId if_false);
  ValueId switch_on(ValueId value, BlockId otherwise, std::span<const ValueId> cases, std::span<const BlockId> targets);
  ValueId ret();
  ValueId ret(ValueId value);
  ValueId unreachable();

  // Hints. One that has no meaning for the instruction is dropped.
  void set_range(ValueId id, Range range);
  void set_max_ulps(ValueId id, float ulps);
  void add_access_flags(ValueId id, AccessFlags flags);

 private:
  Function& function() const { return at_->function(); }
  Type type_of(ValueId id) const { return function().type_of(id); }
  bool is_long(Type type) const { return module_.types.is_long_integer(type); }
  bool is_long_vector(Type type) const { return module_.types.is_long_vector(type); }
  LongIntegers long_integers();
  ValueId refuse(std::string_view message);

  // These say whether the call may go on, and fail if it may not.
  bool in_body();
  bool are_values(std::span<const ValueId> values);
  bool are_blocks(std::span<const BlockId> blocks);
  bool is_value_type(Type type);
  bool can_emit(std::span<const ValueId> operands);
  bool can_emit(Inserter::Operands operands) { return can_emit(std::span(operands)); }

  ValueId checked(ValueId id);
  ValueId fold_pointer_cast(Op op, ValueId value, Type type);
  ValueId widen_low_pointer(ValueId value);
  ValueId cast_low_pointer(ValueId value, Type type);
  ValueId switch_on_long(ValueId value, BlockId otherwise, std::span<const ValueId> cases,
                         std::span<const BlockId> targets);
  std::optional<Int128> constant_index(ValueId index) const;
  void check_parameter(const Signature& signature, const Parameter& parameter);

  Module& module_;
  absl::Status status_;
  Location location_ = kNoLocation;
  std::optional<Inserter> at_;  // Set between begin_body and end_body.
  StructureVerifier verifier_;
};

}  // namespace gcnisel::ir
