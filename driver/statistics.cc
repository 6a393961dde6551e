#include "driver/statistics.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_format.h"

namespace gcnisel::driver {

void add_time(std::vector<PassTime>& times, std::string_view name, std::chrono::nanoseconds time) {
  const auto found = std::ranges::find(times, name, &PassTime::name);
  if (found == times.end()) return times.push_back({std::string(name), time});
  found->time += time;
}

std::string times_as_text(std::vector<PassTime> times) {
  PassTime total{"total"};
  for (const PassTime& pass : times) total.time += pass.time;
  times.push_back(total);
  std::string text;
  for (const auto& [name, time] : times) {
    const double milliseconds = std::chrono::duration<double, std::milli>(time).count();
    absl::StrAppendFormat(&text, "%10.3f ms %5.1f%%  %s\n", milliseconds, 100.0 * time / total.time, name);
  }
  return text;
}

std::vector<RuleCount> count_rules(std::span<const dag::RuleInfo* const> rules,
                                   std::span<const dag::Trace* const> traces) {
  std::vector<RuleCount> counts;
  for (const dag::RuleInfo* rule : rules) {
    uint64_t count = 0;
    for (const dag::Trace* trace : traces) count += trace->counts().contains(rule) ? trace->counts().at(rule) : 0;
    if (count != 0) counts.push_back({rule, count});
  }
  std::ranges::stable_sort(counts, std::greater(), &RuleCount::count);
  return counts;
}

}  // namespace gcnisel::driver
