// The target's combines, and its table of what must be legalized.
#pragma once

#include "dag/combine/rewriter.h"
#include "target/amdgpu/lower/nodes.h"

namespace gcnisel::amdgpu {

class Rewriter final : public dag::Rewriter, public Features {
 public:
  Rewriter(dag::Graph& graph, const Subtarget& subtarget);

  // For rules.
  bool pack_for_free(dag::NodeId low, dag::NodeId high, int depth = 0) const;
  bool multiplies_unsigned_bytes(dag::NodeId product, dag::NodeId x, dag::NodeId y, uint64_t byte) const {
    return multiplies_bytes(product, x, y, byte, false);
  }
  bool multiplies_signed_bytes(dag::NodeId product, dag::NodeId x, dag::NodeId y, uint64_t byte) const {
    return multiplies_bytes(product, x, y, byte, true);
  }

 private:
  dag::NodeId combine_for_target(const dag::Node& node) override;
  dag::NodeId legalize_for_target(const dag::Node& node) override;
  bool stays_whole(const dag::Node& node) const override;
  dag::Facts facts_of_target_node(const dag::Node& node) const override;
  uint64_t demanded_by_target_node(const dag::Node& node, unsigned operand) const override;

  bool multiplies_bytes(dag::NodeId product, dag::NodeId x, dag::NodeId y, uint64_t byte, bool is_signed) const;
  dag::NodeId legalize_address(const dag::Node& access);
};

// The rule sets of rules/.
dag::NodeId combine(Rewriter& cx, const dag::Node& root);
dag::NodeId legalize(Rewriter& cx, const dag::Node& root);
extern const std::span<const dag::RuleInfo> combine_rules, legalize_rules;

}  // namespace gcnisel::amdgpu
