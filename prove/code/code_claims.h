// The value rewrites and inferences that are written in C++. Each claim runs the compiler's own template.
#pragma once

#include <vector>

#include "isel/rules/program.h"
#include "prove/claim.h"

namespace gcnisel::prove {

// Each is named after its function. The program must outlive them.
std::vector<Claim> code_claims(const rules::Program& program);

}  // namespace gcnisel::prove
