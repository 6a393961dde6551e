#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace gcnisel::random_programs {

// The number is the exit status of the process that checks a program. Sanitizers end it with 1.
enum class Verdict : uint8_t { Agrees, Crash, IllDefined, Refusal, BrokenRule, Difference };
inline constexpr const char* kVerdictNames[] = {"agreement", "crash",       "ill-defined program",
                                                "refusal",   "broken rule", "difference"};

struct Finding {
  Verdict verdict = Verdict::Agrees;
  std::string detail;
};

// Runs `work` in a process of its own, so that a crash or a hang is a finding like any other.
Finding isolated(const std::function<Finding()>& work);

// Within such work: gives it its whole time again.
void restart_time_limit();

}  // namespace gcnisel::random_programs
