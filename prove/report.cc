#include "prove/report.h"

#include <array>
#include <map>

#include "absl/strings/str_format.h"

namespace gcnisel::prove {
namespace {

struct Tally {
  unsigned proved = 0, unproved = 0, refuted = 0;

  void add(Verdict verdict) {
    ++(verdict == Verdict::Proved ? proved : verdict == Verdict::Unproved ? unproved : refuted);
  }
  std::string text() const { return absl::StrFormat("%d proved, %d unproved, %d refuted", proved, unproved, refuted); }
  double percent_proved() const { return 100.0 * proved / (proved + unproved + refuted); }
};

}  // namespace

bool report(std::span<const Claim> claims, Cache& cache, const ReportOptions& options, std::ostream& out) {
  constexpr std::array kSubjects = {"rules", "transfer functions", "address guards", "rewrites in C++"};
  std::map<Subject, Tally> by_subject;
  Tally total;
  for (const Claim& claim : claims) {
    const Answer answer = cache.answer(claim, options.effort);
    by_subject[claim.subject].add(answer.verdict);
    total.add(answer.verdict);
    if (answer.verdict == Verdict::Refuted) {
      out << claim.place << ": error: " << claim.name << " is refuted\n" << answer.detail << '\n';
    } else if (answer.verdict == Verdict::Unproved) {
      out << claim.place << ": " << claim.name << " is unproved: " << answer.detail << '\n';
    } else if (options.lists_proved) {
      out << claim.place << ": " << claim.name << " is proved\n";
    }
    out.flush();
  }
  for (const auto& [subject, tally] : by_subject) {
    out << absl::StrFormat("%s: %s (%.1f%% proved)\n", kSubjects[static_cast<size_t>(subject)], tally.text(),
                           tally.percent_proved());
  }
  out << total.text() << '\n';
  return total.refuted == 0;
}

}  // namespace gcnisel::prove
