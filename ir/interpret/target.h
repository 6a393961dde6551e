// How a target tells the interpreter what its intrinsics mean.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "ir/interpret/arithmetic.h"

namespace gcnisel::ir::interpret {

// A call of an intrinsic, as some lanes see it: all that the wave has if it is convergent, and otherwise one.
class Call {
 public:
  virtual const Value& instruction() const = 0;
  virtual Type operand_type(size_t index) const = 0;
  virtual unsigned first_lane() const = 0;  // Its number in the wave. The `lane` of the others counts from it.
  virtual size_t num_lanes() const = 0;

  virtual std::span<const Scalar> operand(size_t lane, size_t index) = 0;
  virtual std::span<Scalar> result(size_t lane) = 0;
  // A scalar operand's bits. It is an error if they are not defined.
  virtual Uint128 bits(size_t lane, size_t index) = 0;
  // The address of one of Launch::runtime_objects.
  virtual Uint128 runtime_object(size_t index) const = 0;

  // Access memory as the first lane. The type is an integer.
  virtual Scalar load(Uint128 address, Type type) = 0;
  virtual void store(Uint128 address, Type type, const Scalar& value) = 0;

  virtual void fail(std::string_view message) = 0;

 protected:
  ~Call() = default;
};

class Target {
 public:
  virtual ~Target() = default;

  virtual unsigned wave_size() const = 0;
  // Sets the call's results. False if it doesn't know the intrinsic; a pure one then goes to compute().
  virtual bool execute(Call& call) const = 0;
  // As interpret::compute: one lane of an intrinsic that is arithmetic.
  virtual Answer compute(const Value& call, Type from, const Scalar& a, const Scalar& b, const Scalar& c) const = 0;
};

}  // namespace gcnisel::ir::interpret
