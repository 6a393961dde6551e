// The state of one run of the interpreter.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ir/interpret/arithmetic.h"
#include "ir/interpret/interpreter.h"
#include "ir/interpret/memory.h"

namespace gcnisel::ir::interpret {

using Scalars = std::span<Scalar>;
using MemoryBytes = std::span<Memory::Byte>;

class Machine {
 public:
  Machine(const Module& module, const Launch& launch, const Target& target, const Options& options)
      : module_(module), launch_(launch), target_(target), options_(options) {}

  absl::StatusOr<Outcome> run(FunctionId kernel);

 private:
  // What all activations of a function share.
  struct Code {
    const Function* function = nullptr;
    std::vector<uint32_t> starts;  // Of each value in a frame.
    std::vector<Scalar> first_frame;
    std::vector<bool> is_used, is_forgiven;
  };

  struct Activation {
    Code* code = nullptr;
    std::vector<Scalar> frame;
    std::vector<Uint128> allocations;
    ValueId waits_at = kNoValue;  // A call, a barrier or an operation across lanes.
  };

  struct Item {
    uint32_t index = 0;  // In its group.
    Triple id = {};
    std::vector<Activation> stack;  // Empty before its start and after its end.
    bool has_ended = false;

    const Value* stop() const { return has_ended ? nullptr : &(*stack.back().code->function)[stack.back().waits_at]; }
  };

  // machine.cc
  void lay_out(Code& code);
  void set_constant(ValueId id, Scalars result);
  void set_arguments();
  Outcome collect_outcome();
  void run_group();
  const Value* run_wave(std::span<Item> wave);
  void run_item(Item& item);
  void enter(Item& item);
  void enter(Activation& activation) { enter(*activation.code, activation.frame); }
  void enter(Code& code, std::vector<Scalar>& frame);
  FunctionId callee_of(ValueId call);
  ValueId call(ValueId id);
  ValueId leave(ValueId id);
  BlockId choose_successor(ValueId id);
  ValueId take_edge(BlockId from, BlockId to);

  // instructions.cc
  void execute(ValueId id);
  void move_stack(ValueId id);
  void execute_intrinsic(ValueId id);
  void execute_lanewise(ValueId id);
  Answer compute_lane(const Value& operation, Type from, const Scalar& a, const Scalar& b, const Scalar& c) const;
  Answer compute_flushing(const Value& operation, Type from, Type second, const Scalar& a, const Scalar& b,
                          const Scalar& c);
  void move_members(ValueId id);
  Scalar accept(ValueId id, const Answer& answer);

  // pointers.cc
  void offset_pointer(ValueId id);
  void cast_pointer(ValueId id);
  void pointer_as_integer(ValueId id);
  void compare_pointers(ValueId id);
  Answer compare_pointers(Predicate predicate, Type type, Uint128 a, Uint128 b) const;

  // accesses.cc
  void allocate_globals();
  void load(MemoryBytes bytes, Type type, Scalars result);
  void store(ValueId id, std::span<const Scalar> value, Type type, MemoryBytes bytes);
  MemoryBytes access(ValueId id, const Scalar& pointer, uint64_t size, uint64_t alignment, AccessKind kind);
  MemoryBytes access(ValueId id, Type type, AccessKind kind);
  void execute_atomic(ValueId id);
  void execute_block_transfer(ValueId id);
  void execute_masked(ValueId id);

  // target_calls.cc
  class TargetCall;
  void execute_across_lanes(ValueId id, std::span<Item> wave);
  bool execute_for_target(ValueId id, std::span<Item> lanes);

  const Function& function() const { return *function_; }
  Scalars scalars(ValueId id) { return {frame_ + starts_[id], frame_ + starts_[id + 1]}; }
  Scalars operand(ValueId id, size_t index) { return scalars(function().operand(id, index)); }
  Type operand_type(ValueId id, size_t index) const { return function().type_of(function().operand(id, index)); }

  Uint128 need(ValueId id, const Scalar& x) {
    if (!x.is_defined()) fail(id, "poison, or a value whose bits are left open, is used");
    return x.bits;
  }
  void fail(ValueId id, std::string_view message) { fail(function()[id], message); }
  void fail(const Value& where, std::string_view message) {
    if (status_.ok()) status_ = module_.error_at(where, message);
  }

  const Module& module_;
  const Launch& launch_;
  const Target& target_;
  const Options& options_;
  absl::Status status_;
  Memory memory_;
  std::vector<Code> codes_;  // By function.
  Code* kernel_ = nullptr;
  std::vector<Uint128> globals_;
  std::vector<Uint128> functions_;      // Their addresses.
  std::vector<Uint128> group_objects_;  // Those in group memory.
  std::vector<Uint128> runtime_objects_;
  uint64_t instructions_ = 0;
  bool depends_on_flushing_ = false;
  std::vector<Scalar> phi_inputs_;
  std::vector<Activation> spare_stack_;  // Where no work-item waits, one frame serves them all in turn.

  // What is running.
  Triple group_id_ = {};
  Accessor who_;
  Item* item_ = nullptr;
  Code* code_ = nullptr;
  const Function* function_ = nullptr;
  const uint32_t* starts_ = nullptr;
  Scalar* frame_ = nullptr;
};

}  // namespace gcnisel::ir::interpret
