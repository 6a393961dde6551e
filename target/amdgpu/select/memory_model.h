// AMD's memory model: the cache bits, waits and cache controls that give an access its ordering at its scope.
//
// A release makes earlier writes visible: it writes back the caches that the scope's other agents can't see, and waits.
// An acquire waits for the access, and then invalidates the caches that may hold stale data. For a load that acquires
// at the scope of the whole GPU, that is on gfx900:
//
//   global_load_dword v0, v[0:1], off glc    the bit makes it miss the compute unit's own cache
//   s_waitcnt vmcnt(0)
//   buffer_wbinvl1_vol                       later loads must miss it too
#pragma once

#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "dag/node.h"
#include "isel/machine/instr.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/isa/waitcnt.h"

namespace gcnisel::amdgpu {

class MemoryModel {
 public:
  using Instrs = absl::InlinedVector<machine::Instr, 3>;

  explicit MemoryModel(const Subtarget& subtarget) : subtarget_(subtarget) {}

  // Each takes a load, a store, an atomic or a fence.
  Instrs before(const dag::Node& node) const;
  uint32_t cache_controls(const dag::Node& node) const;
  Instrs before_issue(const dag::Node& node, uint32_t controls) const;  // With all the controls that it has got.
  Instrs after(const dag::Node& node) const;

 private:
  bool spans_compute_units(ir::Scope scope) const;
  void write_back(ir::Scope scope, Instrs& out) const;
  uint32_t scope_field(ir::Scope scope) const;
  uint32_t controls_of_update(ir::Scope scope) const;
  uint32_t controls_of_stream(bool is_load) const;
  uint32_t controls_for_coherence(const dag::Node& node, ir::Scope scope) const;
  void wait_for_earlier_accesses(const dag::Access& access, Instrs& out) const;
  void invalidate(ir::Scope scope, Instrs& out) const;
  void add_wait(const Waitcnt& wait, Instrs& out) const;

  const Subtarget& subtarget_;
};

}  // namespace gcnisel::amdgpu
