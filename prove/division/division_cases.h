// That dag/combine/constant_division.h divides rightly, for every dividend and every divisor that it takes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "prove/claim.h"
#include "prove/division/integer_rewriter.h"

namespace gcnisel::prove {

using Divider = std::function<Term(IntegerRewriter&, const Term& dividend, const Natural& divisor)>;

// A case for each way through `divide`, and so for each shift. The operation is Udiv or Sdiv.
std::vector<Case> division_cases(dag::Op op, unsigned width, const Divider& divide);

// The same for the compiler's own functions.
std::vector<Case> division_cases(dag::Op op, unsigned width);

}  // namespace gcnisel::prove
