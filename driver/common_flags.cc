#include "driver/common_flags.h"

#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "driver/pass_list.h"

namespace gcnisel::driver {
namespace {

std::string as_lines(const std::vector<std::string_view>& names) {
  std::string text;
  for (const std::string_view name : names) (text += name) += '\n';
  return text;
}

}  // namespace

std::string list_passes(const Target& target) { return as_lines(PassList(target).names()); }

std::string list_optional_passes(const Target& target) { return as_lines(PassList(target).optional_names()); }

std::string list_rules(const Target& target) {
  std::string text;
  for (const dag::RuleInfo* rule : target.rules()) {
    absl::StrAppend(&text, std::string(rule->name), " (", std::string(rule->file), ":", rule->line, ")\n");
  }
  return text;
}

}  // namespace gcnisel::driver
