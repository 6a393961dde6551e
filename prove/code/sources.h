// That an instruction which applies a source's modifiers reads the node's value. The select rules rely on this.
#pragma once

#include <functional>
#include <optional>

#include "prove/graphs/graph_values.h"
#include "target/amdgpu/isa/gpu.h"
#include "target/amdgpu/isa/instr_table.h"

namespace gcnisel::prove {

// The registers or the constant that hold a node's value.
struct SymbolicOperand {
  SymbolicOperand with_modifiers(uint8_t bits) const { return {node, bits}; }
  SymbolicOperand part(const Symbolic<unsigned>& first, unsigned count) const;

  SymbolicId node;
  uint8_t modifiers = 0;
};

// What target/amdgpu/select/modifiers.h asks of the Selector.
class SymbolicSelector {
 public:
  using Id = SymbolicId;

  SymbolicSelector(SymbolicGraph& graph, const Setting& setting) : graph_(graph), setting_(setting) {}

  const SymbolicNode& node(Id id) const { return graph_[id]; }
  bool is_constant(Id id) const { return graph_.is_constant(id); }
  bool is_constant(Id id, uint64_t bits) const { return graph_.is_constant(id, bits); }
  static bool sees(Id) { return decide(any_truth("sees")); }
  bool flushes_f16_inputs() const { return decide(setting_.flushes_operands(16)); }
  bool supports(unsigned opcode) const;

  static SymbolicOperand use(Id id) { return {id}; }
  static SymbolicOperand packed_bits(Id id) { return {id}; }
  // Only its low lane is known.
  std::optional<SymbolicOperand> inline_constant(amdgpu::OperandType type, const Symbolic<uint64_t>& bits);
  SymbolicOperand lane_pair(Id pair, Id low, Id high);

 private:
  SymbolicGraph& graph_;
  const Setting& setting_;
};

using SourceMatcher = std::function<SymbolicOperand(SymbolicSelector&, SymbolicId)>;

// For an instruction on one float, on two lanes, and on floats of mixed precision.
Statement state_float_source(const rules::Program& program, const SourceMatcher& match);
Statement state_packed_source(const rules::Program& program, const SourceMatcher& match);
Statement state_mixed_source(const rules::Program& program, const SourceMatcher& match);
// That each rule which selects such an operation on f16 ends in an instruction that clears the high half.
Statement state_clean_high_half(const rules::Program& program, bool (*is_clean)(dag::Op, const amdgpu::Gpu&));

// The same for the compiler's own functions.
Statement state_float_source(const rules::Program& program);
Statement state_packed_source(const rules::Program& program);
Statement state_mixed_source(const rules::Program& program);
Statement state_clean_high_half(const rules::Program& program);

}  // namespace gcnisel::prove
