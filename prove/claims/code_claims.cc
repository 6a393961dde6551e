#include "prove/claims/code_claims.h"

#include <array>

namespace gcnisel::prove {
namespace {

struct CodeRow {
  const char* file;
  const char* function;
  const char* work;
};

// Division by a constant is missing because the rules that call it are unproved for that reason.
constexpr auto kCode = std::to_array<CodeRow>({
    {"dag/transfer.cc", "fold", "folds constants"},
    {"dag/fold_floats.cc", "fold_floats", "folds float constants"},
    {"dag/transfer.cc", "extends_sign", "finds the facts of a pair that extends a sign"},
    {"dag/transfer.cc", "facts_of_load", "takes a load's facts from its payload"},
    {"dag/transfer.cc", "facts_of_input", "takes an input's facts from its payload"},
    {"dag/queries.cc", "split_offset", "takes an address apart into a base and a constant"},
    {"dag/combine/rewriter.cc", "simplify_structure", "cancels words against joins"},
    {"dag/combine/rewriter.cc", "make_demanded", "makes a constant of a node whose demanded bits are known"},
    {"dag/combine/loads.cc", "simplify_load", "forwards stores to loads"},
    {"dag/combine/loads.cc", "narrow_load", "drops the unused words of a load"},
    {"target/amdgpu/lower/rewriter.cc", "widen_scalar_load", "loads a whole word for a part of it"},
    {"target/amdgpu/lower/rewriter.cc", "share_far_base", "moves part of an offset into a shared base"},
    {"target/amdgpu/lower/operation_transfer.h", "CountLanesInstruction", "bounds a count of lanes"},
    {"target/amdgpu/select/addresses.cc", "split_scalar_base", "takes a uniform term of an address for its base"},
    {"target/amdgpu/select/selector.cc", "fold_sign_extension", "lets a load extend the sign"},
    {"target/amdgpu/select/operands.cc", "has_clean_high_half", "lists the instructions that clear a high half"},
    {"target/amdgpu/select/operands.cc", "Selector::source", "turns fneg and fabs into modifiers"},
    {"target/amdgpu/select/operands.cc", "Selector::packed", "turns the choice of halves into modifiers"},
    {"target/amdgpu/select/operands.cc", "Selector::mixed", "turns an extension from f16 into a modifier"},
});

}  // namespace

std::vector<Claim> code_claims() {
  std::vector<Claim> claims;
  for (const CodeRow& row : kCode) {
    claims.push_back({Subject::Code, row.function, row.file,
                      [&row] { return Statement{.obstacle = std::string("C++ that ") + row.work}; }});
  }
  return claims;
}

}  // namespace gcnisel::prove
