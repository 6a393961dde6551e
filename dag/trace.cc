#include "dag/trace.h"

#include <algorithm>

#include "dag/graph.h"

namespace gcnisel::dag {

void Trace::begin_function(const Graph& graph) {
  graph_ = &graph;
  steps_.assign(1, {});
  origins_.clear();
  move_to_instruction(graph.function().function.signature.location);
}

void Trace::begin_pass() {
  move_to(kNoOrigin);
  old_origins_.swap(origins_);
  origins_.clear();
}

bool Trace::fire(const RuleInfo& rule, const Node* root) {
  if (std::ranges::count(disabled_, &rule) != 0) return false;
  ++counts_[&rule];
  open_roots_.emplace_back(root, current_);
  switch_to(add({current_, steps_[current_].location, &rule}));
  return true;
}

std::vector<Trace::Step> Trace::history(Origin origin) const {
  std::vector<Step> steps;
  for (; origin != kNoOrigin; origin = steps_[origin].previous) steps.push_back(steps_[origin]);
  std::ranges::reverse(steps);
  return steps;
}

void Trace::move_to_instruction(ir::Location location) {
  steps_.emplace_back().location = location;
  move_to(static_cast<Origin>(steps_.size() - 1));
}

Trace::Origin Trace::add(const Step& step) {
  steps_.push_back(step);
  return static_cast<Origin>(steps_.size() - 1);
}

void Trace::move_to(Origin origin) {
  open_roots_.clear();
  switch_to(origin);
}

// Nodes are only ever appended, so those without an origin are the ones that the current one has made.
void Trace::switch_to(Origin origin) {
  for (size_t id = origins_.size(), end = graph_->size(); id < end; ++id) origins_.push_back(current_);
  current_ = origin;
}

}  // namespace gcnisel::dag
