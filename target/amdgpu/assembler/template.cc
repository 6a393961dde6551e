#include "target/amdgpu/assembler/template.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace gcnisel::amdgpu {
namespace {

// Takes what follows a '$' off the front: `$`, `N`, `{N}`, `{N:MODIFIER}` or `{:NAME}`.
std::optional<std::string> expand_reference(std::string_view& text, std::span<const std::optional<int64_t>> constants) {
  if (text.starts_with('$')) {
    text.remove_prefix(1);
    return "_";  // Only a label can have a dollar sign, and it must not look like an operand.
  }
  const bool has_braces = text.starts_with('{');
  const size_t end = has_braces ? text.find('}') : std::min(text.find_first_not_of("0123456789"), text.size());
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view reference = text.substr(has_braces, end - has_braces);
  text.remove_prefix(end + has_braces);
  // Labels belong to their statement, so they need no number that makes them unique.
  if (reference == ":uid") return "0";
  if (reference == ":comment") return ";";
  if (reference == ":private") return ".L";

  const size_t colon = std::min(reference.find(':'), reference.size());
  const std::string_view modifier = reference.substr(colon);
  size_t index = 0;
  if (!absl::SimpleAtoi(std::string(reference.substr(0, colon)), &index) || index >= constants.size())
    return std::nullopt;
  const std::optional<int64_t> constant = constants[index];
  if (modifier.empty() || modifier == ":r") return constant ? absl::StrCat(*constant) : absl::StrCat("$", index);
  if (!constant || (modifier != ":c" && modifier != ":n")) return std::nullopt;
  return absl::StrCat(modifier == ":n" ? static_cast<int64_t>(-static_cast<uint64_t>(*constant)) : *constant);
}

std::string without_block_comments(std::string_view text) {
  std::string rest;
  for (size_t open = 0; (open = text.find("/*")) != std::string_view::npos;) {
    rest.append(text.substr(0, open)) += ' ';
    text.remove_prefix(std::min(text.find("*/", open + 2), text.size() - 2) + 2);
  }
  return rest.append(text);
}

}  // namespace

absl::StatusOr<std::vector<std::string>> expand_template(std::string_view text,
                                                         std::span<const std::optional<int64_t>> constants) {
  std::string expanded;
  for (size_t dollar = 0; (dollar = text.find('$')) != std::string_view::npos;) {
    expanded += text.substr(0, dollar);
    text.remove_prefix(dollar + 1);
    const std::optional<std::string> reference = expand_reference(text, constants);
    if (!reference)
      return absl::InvalidArgumentError("a '$' in the text names no operand, or has a modifier that is not supported");
    expanded += *reference;
  }
  expanded = without_block_comments(expanded.append(text));

  std::vector<std::string> lines;
  for (absl::string_view line : absl::StrSplit(expanded, absl::ByAnyChar("\n\r"))) {
    line = absl::StripAsciiWhitespace(line.substr(0, std::min(line.find(';'), line.find("//"))));
    if (!line.empty() && line.front() != '#') lines.emplace_back(line);
  }
  return lines;
}

}  // namespace gcnisel::amdgpu
