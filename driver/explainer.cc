#include "driver/explainer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace gcnisel::driver {

Explainer::Explainer(const ir::Module& module) : module_(module) { find_lines(module.source); }

void Explainer::find_lines(const ir::Source& source) {
  for (const ir::Source::Part& part : source.parts) find_lines(*part.source);
  if (source.is_bitcode()) return;
  std::vector<ir::Location>& starts = line_starts_[&source] = {0};
  for (ir::Location i = 0; i < source.text.size(); ++i) {
    if (source.text[i] == '\n') starts.push_back(i + 1);
  }
}

std::string Explainer::describe(const ir::LineMap::Site& site) const {
  const auto [file, location] = module_.source.part_at(site.in_source);
  const auto starts = line_starts_.find(&file);
  std::string text =
      starts == line_starts_.end()
          ? absl::StrCat("byte ", location)
          : absl::StrCat("line ", std::ranges::upper_bound(starts->second, location) - starts->second.begin());
  if (&file != &module_.source) absl::StrAppend(&text, " of ", absl::CHexEscape(file.name));
  if (site.position == ir::kNoPosition) return text;
  const ir::DebugInfo::Position& position = module_.debug.positions[site.position];
  const std::string& path = module_.debug.files[position.file].name;
  return absl::StrCat(text, ", ", absl::CHexEscape(path.substr(path.rfind('/') + 1)), ":", position.line, ":",
                      position.column);
}

std::string Explainer::explain(const dag::Trace& trace, dag::Trace::Origin origin, const ir::LineMap& lines) const {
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
      text = describe(lines.site_of(step.location));
      separator = ": ";
    }
  }
  return text;
}

}  // namespace gcnisel::driver
