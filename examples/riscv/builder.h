// The target's part of building the DAG: the calling convention, and where variables are.
//
// The IR has one data layout, in which most pointers have 64 bits. Here their high word is zero. Only the low word is
// passed, returned and accessed through, so the work on the high one is dead, and is removed.
#pragma once

#include <cstdint>

#include "dag/build/builder.h"

namespace gcnisel::riscv {

class Builder final : public dag::Builder {
 public:
  using dag::Builder::Builder;

  // The allocas of the last function. They lie at the bottom of its frame.
  uint32_t alloca_bytes() const { return alloca_bytes_; }

 private:
  void lower_arguments() override;
  void lower_return(ir::ValueId ret) override;
  bool lower_target_intrinsic(ir::ValueId) override { return false; }
  dag::NodeId global_address(ir::SymbolId global) override;
  dag::NodeId stack_address(ir::StackSlot slot) override;
  dag::NodeId cast_address(dag::NodeId address, ir::AddressSpace from, ir::AddressSpace to) override;
  unsigned widest_access(const dag::Access& access) override;
  bool packs(ir::Type) const override { return false; }

  unsigned count_registers(const ir::Parameter& parameter);
  dag::NodeId as_long_pointer(dag::NodeId address);

  uint32_t alloca_bytes_ = 0;
};

}  // namespace gcnisel::riscv
