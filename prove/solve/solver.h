// Decides claims with Z3. Its work is counted in steps, not in time, so every machine gets the same answers.
#pragma once

#include <cstdint>

#include "prove/claim.h"

namespace gcnisel::prove {

// Part of every cache key. It must change when the solver could give other answers than before.
inline constexpr uint64_t kSolverVersion = 1;

// `effort` multiplies the steps of the last attempt at each case.
Answer solve(const Statement& statement, unsigned effort = 1);

}  // namespace gcnisel::prove
