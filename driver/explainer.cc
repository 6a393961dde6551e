#include "driver/explainer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace gcnisel::driver {

Explainer::Explainer(const ir::Source& source) : line_starts_{0} {
  for (ir::Location i = 0; i < source.text.size(); ++i) {
    if (source.text[i] == '\n') line_starts_.push_back(i + 1);
  }
}

std::string Explainer::explain(const dag::Trace& trace, dag::Trace::Origin origin) const {
  std::string text;
  const char* separator = "";
  for (const dag::Trace::Step& step : trace.history(origin)) {
    if (step.rule != nullptr) {
      const std::string file(step.rule->file.substr(step.rule->file.rfind('/') + 1));
      absl::StrAppend(&text, std::exchange(separator, ", "), std::string(step.rule->name), " (", file, ":",
                      step.rule->line, ")");
    } else if (!step.pass.empty()) {
      text = absl::StrCat("pass ", std::string(step.pass));
    } else if (step.location != ir::kNoLocation) {
      text = absl::StrCat("line ", std::ranges::upper_bound(line_starts_, step.location) - line_starts_.begin());
      separator = ": ";
    }
  }
  return text;
}

}  // namespace gcnisel::driver
