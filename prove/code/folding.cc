#include "prove/code/folding.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "dag/fold_floats.h"
#include "dag/fold_integers.h"
#include "prove/meanings/evaluator.h"
#include "prove/meanings/operations.h"
#include "prove/terms/symbolic_floats.h"

namespace gcnisel::prove {
namespace {

bool is_on_scalars(const rules::Signature& signature) {
  return rules::width_of(signature.result) != 0 && !signature.operands.empty() &&
         std::ranges::count(signature.operands, 0u, rules::width_of) == 0;
}

// The node has no flags: they would only make poison, or leave more freedom.
std::optional<Case> folding_case(const rules::NodeDeclaration& node, const rules::Signature& signature,
                                 const Folder& fold) {
  const unsigned width = rules::width_of(signature.result);
  Case query{absl::StrCat(node.name, ".i", width, " of"), truth(true), truth(true)};
  std::vector<Value> operands;
  std::vector<Symbolic<uint64_t>> payloads;
  for (const rules::Type type : signature.operands) {
    const Term bits = any_bits("operand", rules::width_of(type));
    operands.push_back({bits});
    payloads.emplace_back(resize(bits, 64));
    query.shown.push_back({absl::StrCat("operand ", operands.size()), bits});
    absl::StrAppend(&query.label, " ", rules::type_name(type));
  }
  payloads.resize(3, 0);
  const auto folded = fold(op_named(node.name).value(), operands[0].width(), width, payloads);
  if (!folded) return std::nullopt;

  Scene scene;
  Liberties liberties;
  const Value value =
      meaning_of(scene, node, {node.name, width, operands, number(0, kFlagsWidth), liberties, scene.setting});
  query.premise = path_condition() && !value.poison;
  query.goal = value.is_met_by(resize(folded->term, width));
  query.shown.push_back({"the node", value.bits});
  query.shown.push_back({"the constant", resize(folded->term, width)});
  return query;
}

}  // namespace

Statement state_folding(const rules::Program& program, const Folder& fold) {
  Statement statement;
  for (const rules::NodeDeclaration& node : program.nodes) {
    for (const rules::Signature& signature : node.signatures) {
      if (!is_on_scalars(signature) || !op_named(node.name)) continue;
      for_each_path([&] {
        restart_names();
        try {
          if (std::optional<Case> query = folding_case(node, signature, fold)) statement.cases.push_back(*query);
        } catch (const Obstacle& obstacle) {
          statement.obstacle = obstacle.reason;
        }
      });
    }
  }
  return statement;
}

Statement state_integer_folding(const rules::Program& program) {
  return state_folding(program, [](dag::Op op, unsigned from, unsigned, const auto& in) {
    return dag::fold_integers<SymbolicValues>(op, from, in[0], in[1], in[2]);
  });
}

Statement state_float_folding(const rules::Program& program) {
  return state_folding(program, [](dag::Op op, unsigned from, unsigned to, const auto& in) {
    return dag::FloatFolder<SymbolicFloats>::fold(op, from, to, in[0], in[1], in[2]);
  });
}

}  // namespace gcnisel::prove
