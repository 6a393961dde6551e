// That the result of each rule refines its pattern, wherever its guards hold.
#pragma once

#include <vector>

#include "isel/rules/program.h"
#include "prove/claim.h"

namespace gcnisel::prove {

// One claim for each rule as it is written, with all of its rows and typings. The program must outlive them.
std::vector<Claim> rule_claims(const rules::Program& program);

}  // namespace gcnisel::prove
