#include "driver/explainer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace gcnisel::driver {

Explainer::Explainer(const ir::Source& source) {
  if (source.is_bitcode()) return;
  line_starts_.push_back(0);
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
      const auto line = std::ranges::upper_bound(line_starts_, step.location) - line_starts_.begin();
      text = line_starts_.empty() ? absl::StrCat("byte ", step.location) : absl::StrCat("line ", line);
      separator = ": ";
    }
  }
  return text;
}

}  // namespace gcnisel::driver
