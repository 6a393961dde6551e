// Blocks, the edges between them, and the phis that carry the variables along those.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tools/random_programs/kernel_writer.h"

namespace gcnisel::random_programs {

using absl::StrCat;

std::string KernelWriter::edge_to(Label* label) {
  label->edges.push_back({block_, e_.variables});
  label->edges.back().variables.resize(label->num_variables);
  return "label %" + label->name;
}

void KernelWriter::branch(const Term& condition, Label* if_true, Label* if_false) {
  line(StrCat("br ", e_.typed(condition), ", ", edge_to(if_true), ", ", edge_to(if_false)));
  for (Label* label : {if_true, if_false}) label->is_divergent |= !condition.is_uniform;
}

void KernelWriter::branch_among(const std::vector<Label*>& labels) {
  if (labels.size() == 2 && random_.percent(80)) return branch(condition(), labels[0], labels[1]);
  const Type type = random_.pick({kI32, kI32, kI8, kI64});
  const Term selector = e_.binary("and", e_.any(type, uniformly(), 1), e_.number(type, 7));
  std::string text = StrCat("switch ", e_.typed(selector), ", ", edge_to(labels[0]), " [");
  unsigned value = random_.below(2);
  for (size_t i = 1, end = labels.size() + random_.below(3); i < end; ++i, value += random_.pick({1u, 1u, 2u})) {
    text += StrCat(" ", e_.typed(e_.number(type, value)), ", ",
                   edge_to(i < labels.size() ? labels[i] : random_.pick(labels)));
  }
  line(text + " ]");
  for (Label* label : labels) label->is_divergent |= !selector.is_uniform;
}

std::string KernelWriter::phi(const Label& label, size_t variable) const {
  std::string text = "phi " + e_.name(label.edges[0].variables[variable].type);
  for (const Label::Edge& edge : label.edges) {
    text += StrCat(&edge == label.edges.data() ? " [" : ", [", edge.variables[variable].text, ", %", edge.from, "]");
  }
  return text;
}

// For a label whose edges are all known.
void KernelWriter::place(Label* label) {
  block_ = label->name;
  e_.lines.push_back(block_ + ":");
  e_.variables = label->edges[0].variables;
  for (size_t i = 0; i < e_.variables.size(); ++i) {
    Term& variable = e_.variables[i];
    bool differs = false, is_uniform = !label->is_divergent;
    for (const Label::Edge& edge : label->edges) {
      differs |= edge.variables[i].text != variable.text;
      is_uniform &= edge.variables[i].is_uniform;
    }
    if (differs) variable = {e_.emit(variable.type, phi(*label, i), {}).text, variable.type, is_uniform};
  }
}

void KernelWriter::place_header(Label* label, const Scope& scope) {
  block_ = label->name;
  label->line = e_.lines.size();
  e_.lines.push_back(block_ + ":");
  e_.variables = label->edges[0].variables;
  label->phis.resize(e_.variables.size());
  for (size_t i = 0; i < e_.variables.size(); ++i) {
    if (i >= kNumHidden && i != counters_.back().variable && std::ranges::count(scope.assignable, i) == 0) continue;
    e_.variables[i].text = e_.fresh_name();
    label->phis[i] = e_.variables[i];
  }
}

void KernelWriter::finish_header(const Label& label) {
  for (size_t i = 0; i < label.phis.size(); ++i) {
    if (!label.phis[i].text.empty()) e_.lines[label.line] += StrCat("\n  ", label.phis[i].text, " = ", phi(label, i));
  }
}

}  // namespace gcnisel::random_programs
