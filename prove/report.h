// Answers claims, and says how they came out.
#pragma once

#include <ostream>
#include <span>

#include "prove/claim.h"
#include "prove/solve/cache.h"

namespace gcnisel::prove {

struct ReportOptions {
  bool lists_proved = false;
  unsigned effort = 1;
};

// Writes a line for each claim that is not proved, then the counts by subject, and last `N proved, N unproved, N
// refuted`. Returns whether nothing was refuted.
bool report(std::span<const Claim> claims, Cache& cache, const ReportOptions& options, std::ostream& out);

}  // namespace gcnisel::prove
