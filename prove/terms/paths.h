// Runs C++ that branches on terms: once for each way through it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "prove/terms/terms.h"

namespace gcnisel::prove {

// Only within for_each_path. Says which way the current run goes; another run will go the other way.
bool decide(const Term& condition);

// All that `decide` has said in the current run, or its latest answers.
Term path_condition(size_t most_answers = SIZE_MAX);

// Calls may nest. `run` must ask the same questions whenever it has had the same answers.
void for_each_path(const std::function<void()>& run);

// What `run` returns, on whichever path the values of the variables choose.
std::vector<Term> merge_paths(const std::function<std::vector<Term>()>& run);

}  // namespace gcnisel::prove
