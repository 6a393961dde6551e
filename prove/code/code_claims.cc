#include "prove/code/code_claims.h"

#include <array>

#include "prove/code/folding.h"
#include "prove/code/inferences.h"
#include "prove/code/rewrites.h"
#include "prove/code/sources.h"

namespace gcnisel::prove {
namespace {

struct CodeRow {
  const char* file;
  const char* function;
  Statement (*state)(const rules::Program&);
};

// Division by a constant is missing because it is proved with the rules that call it.
constexpr auto kCode = std::to_array<CodeRow>({
    {"dag/fold_integers.h", "fold", state_integer_folding},
    {"dag/fold_floats.h", "fold_floats", state_float_folding},
    {"dag/node_facts.h", "extends_sign", state_sign_extending_pair},
    {"dag/node_facts.h", "facts_of_load", state_facts_of_load},
    {"dag/node_facts.h", "facts_of_input", state_facts_of_input},
    {"dag/split_offset.h", "split_offset", state_split_offset},
    {"dag/combine/structure.h", "word_of_join", state_words_and_joins},
    {"dag/combine/demanded.h", "constant_if_known", state_known_constant},
    {"dag/combine/loads.h", "find_origin", state_origin_of_load},
    {"dag/combine/demanded.h", "narrow_load", state_narrowed_load},
    {"target/amdgpu/lower/access_rewrites.h", "widen_scalar_load", state_widened_load},
    {"target/amdgpu/lower/access_rewrites.h", "share_far_base", state_far_base},
    {"target/amdgpu/lower/operation_transfer.h", "CountLanesInstruction", state_count_of_lanes},
    {"target/amdgpu/select/access_patterns.h", "split_scalar_base", state_scalar_base},
    {"target/amdgpu/select/access_patterns.h", "access_that_extends", state_extending_load},
    {"target/amdgpu/select/modifiers.h", "clears_high_half", state_clean_high_half},
    {"target/amdgpu/select/modifiers.h", "float_source", state_float_source},
    {"target/amdgpu/select/modifiers.h", "packed_source", state_packed_source},
    {"target/amdgpu/select/modifiers.h", "mixed_source", state_mixed_source},
});

}  // namespace

std::vector<Claim> code_claims(const rules::Program& program) {
  std::vector<Claim> claims;
  for (const CodeRow& row : kCode) {
    claims.push_back({Subject::Code, row.function, row.file, [&row, &program] { return row.state(program); }});
  }
  return claims;
}

}  // namespace gcnisel::prove
