// The text of -stats.
#pragma once

#include <string>

#include "gcnisel/result.h"

namespace gcnisel::tools {

std::string stats_as_text(const Result& result);
std::string stats_as_json(const Result& result);

}  // namespace gcnisel::tools
