// The value rewrites and inferences that are written in C++ which the prover can't run. Each counts as unproved.
#pragma once

#include <vector>

#include "prove/claim.h"

namespace gcnisel::prove {

// Each is named after its function, which stands in the file that is its place.
std::vector<Claim> code_claims();

}  // namespace gcnisel::prove
