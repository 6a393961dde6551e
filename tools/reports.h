// The text of -stats and -time-passes.
#pragma once

#include <string>
#include <vector>

#include "gcnisel/result.h"

namespace gcnisel::tools {

std::string stats_as_text(const Result& result);
std::string stats_as_json(const Result& result);
std::string times_as_text(std::vector<PassTime> times);

}  // namespace gcnisel::tools
