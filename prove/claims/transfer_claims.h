// That the facts which the compiler infers for a node are true, and that the bits it demands of operands suffice.
#pragma once

#include <functional>
#include <vector>

#include "isel/rules/program.h"
#include "prove/claims/described.h"

namespace gcnisel::prove {

// From the facts of the operands, the result's width and whether the node has the flag kNoSignedWrap.
using Transfer = std::function<SymbolicFacts(const std::vector<SymbolicFacts>&, unsigned, const Truth&)>;

// That `transfer` is sound for each signature of the node.
Statement state_transfer(const rules::NodeDeclaration& node, const Transfer& transfer);

// For the compiler's own functions, and each node of the program of which they say anything.
std::vector<Claim> transfer_claims(const rules::Program& program);

}  // namespace gcnisel::prove
