// What a target sees of the machine while it runs one of its intrinsics.
#include <algorithm>

#include "ir/interpret/machine.h"

namespace gcnisel::ir::interpret {

class Machine::TargetCall final : public Call {
 public:
  TargetCall(Machine& machine, ValueId id, std::span<Item> lanes) : machine_(machine), id_(id), lanes_(lanes) {}

  const Value& instruction() const override { return machine_.function()[id_]; }
  Type operand_type(size_t index) const override { return machine_.operand_type(id_, index); }
  unsigned first_lane() const override { return lanes_[0].index % machine_.target_.wave_size(); }
  size_t num_lanes() const override { return lanes_.size(); }

  std::span<const Scalar> operand(size_t lane, size_t index) override { return in(lane).operand(id_, index); }
  std::span<Scalar> result(size_t lane) override { return in(lane).scalars(id_); }
  Uint128 bits(size_t lane, size_t index) override { return machine_.need(id_, operand(lane, index)[0]); }
  Uint128 runtime_object(size_t index) const override {
    return index < machine_.runtime_objects_.size() ? machine_.runtime_objects_[index] : 0;
  }

  Scalar load(Uint128 address, Type type) override {
    Scalar value;
    in(0).load(machine_.access(id_, Scalar::of(address), type.bits() / 8, 1, AccessKind::Read), type, {&value, 1});
    return value;
  }
  void store(Uint128 address, Type type, const Scalar& value) override {
    in(0).store(id_, {&value, 1}, type,
                machine_.access(id_, Scalar::of(address), type.bits() / 8, 1, AccessKind::Exclusive));
  }

  void fail(std::string_view message) override { machine_.fail(id_, message); }

 private:
  Machine& in(size_t lane) {
    machine_.enter(lanes_[lane]);
    return machine_;
  }

  Machine& machine_;
  ValueId id_;
  std::span<Item> lanes_;
};

void Machine::execute_across_lanes(ValueId id, std::span<Item> wave) {
  TargetCall call(*this, id, wave);
  if (call.instruction().is(Intrinsic::ReadFirstLane)) {
    for (size_t lane = 0; lane < wave.size(); ++lane) std::ranges::copy(call.operand(0, 0), call.result(lane).begin());
  } else if (!target_.execute(call)) {
    accept(id, {.problem = Answer::Problem::Unsupported});
  }
}

bool Machine::execute_for_target(ValueId id, std::span<Item> lanes) {
  TargetCall call(*this, id, lanes);
  return target_.execute(call);
}

}  // namespace gcnisel::ir::interpret
