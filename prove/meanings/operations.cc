#include "prove/meanings/operations.h"

#include <algorithm>

#include "prove/claim.h"
#include "target/amdgpu/lower/target_ops.h"

namespace gcnisel::prove {

std::optional<dag::Op> op_named(const std::string& name) {
  const auto generic = std::ranges::find(dag::kGenericOps, name, &dag::OpInfo::name) - std::begin(dag::kGenericOps);
  const auto own = std::ranges::find(amdgpu::kTargetOps, name, &dag::OpInfo::name) - std::begin(amdgpu::kTargetOps);
  if (generic < std::ssize(dag::kGenericOps)) return static_cast<dag::Op>(generic);
  if (own < std::ssize(amdgpu::kTargetOps)) return static_cast<dag::Op>(static_cast<int>(dag::Op::FirstTarget) + own);
  return std::nullopt;
}

const rules::NodeDeclaration& declaration_of(const rules::Program& program, dag::Op op) {
  const auto index = static_cast<size_t>(op), first_own = static_cast<size_t>(dag::Op::FirstTarget);
  const std::string name(index < first_own ? dag::kGenericOps[index].name : amdgpu::kTargetOps[index - first_own].name);
  const auto found = std::ranges::find(program.nodes, name, &rules::NodeDeclaration::name);
  if (found == program.nodes.end()) throw Obstacle{name + " is not declared"};
  return *found;
}

}  // namespace gcnisel::prove
