// The target's part of rewriting the DAG: which operations it lacks, and what is known of its own nodes.
#pragma once

#include <cstdint>

#include "dag/combine/rewriter.h"
#include "examples/riscv/target_ops.h"

namespace gcnisel::riscv {

class Rewriter final : public dag::Rewriter {
 public:
  explicit Rewriter(dag::Graph& graph);

 private:
  dag::NodeId combine_for_target(const dag::Node&) override { return dag::kNoNode; }
  dag::NodeId legalize_for_target(const dag::Node& root) override;
  dag::Facts facts_of_target_node(const dag::Node& root) const override;
  uint64_t demanded_by_target_node(const dag::Node&, unsigned) const override { return ~uint64_t{0}; }
};

// The rule set of legalize.rules.
dag::NodeId legalize(Rewriter& cx, const dag::Node& root);
extern const std::span<const dag::RuleInfo> legalize_rules;

}  // namespace gcnisel::riscv
