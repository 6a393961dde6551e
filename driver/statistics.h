// Where a compilation's time went, and which rules fired.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dag/trace.h"

namespace gcnisel::driver {

struct PassTime {
  std::string name;
  std::chrono::nanoseconds time{};
};

struct RuleCount {
  const dag::RuleInfo* rule = nullptr;
  uint64_t count = 0;
};

// Passes stay in the order in which they first ran.
void add_time(std::vector<PassTime>& times, std::string_view name, std::chrono::nanoseconds time);

// A line for each pass, and one for their total.
std::string times_as_text(std::vector<PassTime> times);

// Those of `rules` that fired, the most frequent first.
std::vector<RuleCount> count_rules(std::span<const dag::RuleInfo* const> rules,
                                   std::span<const dag::Trace* const> traces);

}  // namespace gcnisel::driver
