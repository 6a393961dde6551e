// That the facts which don't come from a transfer function of a declared signature are true.
#pragma once

#include "isel/rules/program.h"
#include "prove/claim.h"

namespace gcnisel::prove {

Statement state_sign_extending_pair(const rules::Program& program);
Statement state_facts_of_load(const rules::Program& program);
Statement state_facts_of_input(const rules::Program& program);
Statement state_count_of_lanes(const rules::Program& program);

}  // namespace gcnisel::prove
