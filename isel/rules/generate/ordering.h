#pragma once

#include <vector>

#include "isel/rules/generate/candidates.h"

namespace gcnisel::rules {

// The set's candidates in the order in which they must be tried; those with one root operation stand together.
// Reports the rules that overlap with nothing to decide between them, and those that can never fire.
std::vector<Candidate> order_candidates(const RuleSet& set, Errors& errors);

}  // namespace gcnisel::rules
