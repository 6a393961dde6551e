// That the rewrites of tuples, loads and addresses keep the value of their root, in every graph.
#pragma once

#include "isel/rules/program.h"
#include "prove/claim.h"

namespace gcnisel::prove {

Statement state_words_and_joins(const rules::Program& program);
Statement state_known_constant(const rules::Program& program);

Statement state_split_offset(const rules::Program& program);
Statement state_far_base(const rules::Program& program);
Statement state_scalar_base(const rules::Program& program);

Statement state_origin_of_load(const rules::Program& program);
Statement state_narrowed_load(const rules::Program& program);
Statement state_widened_load(const rules::Program& program);
Statement state_extending_load(const rules::Program& program);

}  // namespace gcnisel::prove
