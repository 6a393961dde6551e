#include "ir/source.h"

#include <algorithm>
#include <vector>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace gcnisel::ir {
namespace {

constexpr size_t kContext = 120;  // Bytes shown on each side of the caret.

// A status carries the parts of its report under this key, as line, column, file and message with NULs between them.
constexpr absl::string_view kReportKey = "gcnisel/report";

bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; }

// The line, cut short if it is long, and below it a caret at `column`.
std::string excerpt(std::string_view line, size_t column) {
  const size_t begin = column > kContext ? column - kContext : 0;
  std::string shown = begin > 0 ? "..." : "";
  std::string caret(shown.size(), ' ');
  for (size_t i = begin; i < std::min(line.size(), column + kContext); ++i) {
    const char c = line[i];
    const bool is_control = c != '\t' && (static_cast<unsigned char>(c) < ' ' || c == '\x7f');
    shown += is_control ? '?' : c;
    if (i < column && !continues_character(c)) caret += c == '\t' ? '\t' : ' ';
  }
  if (line.size() > column + kContext) shown += "...";
  return shown + '\n' + caret + '^';
}

}  // namespace

std::pair<const Source&, Location> Source::part_at(Location location) const {
  if (parts.empty() || location == kNoLocation) return {*this, location};
  const Part& part = std::ranges::upper_bound(parts, location, {}, &Part::begin)[-1];
  return part.source->part_at(location - part.begin);
}

uint32_t Source::line_of(Location location) const {
  if (const auto [file, place] = part_at(location); &file != this) return file.line_of(place);
  if (location > text.size() || is_bitcode()) return 0;
  return 1 + static_cast<uint32_t>(std::count(text.begin(), text.begin() + location, '\n'));
}

Report Source::report(Location location, std::string_view severity, std::string_view message) const {
  if (const auto [file, there] = part_at(location); &file != this) return file.report(there, severity, message);
  Report report{name, 0, 0, std::string(message), ""};
  std::string place = name;
  std::string quote;
  if (location <= text.size() && is_bitcode()) {
    const auto holds = [&](const Landmark& each) { return each.begin <= location && location < each.end; };
    const auto landmark = std::ranges::find_if(landmarks, holds);
    quote = absl::StrCat("\n  note: at byte ", location, landmark == landmarks.end() ? "" : ", in " + landmark->symbol);
  } else if (location <= text.size()) {
    const size_t begin = location == 0 ? 0 : text.rfind('\n', location - 1) + 1;
    std::string_view line = std::string_view(text).substr(begin);
    line = line.substr(0, line.find('\n'));
    if (line.ends_with('\r')) line.remove_suffix(1);
    report.line = line_of(location);
    report.column = static_cast<uint32_t>(location - begin + 1);
    absl::StrAppend(&place, ":", report.line, ":", report.column);
    quote = '\n' + excerpt(line, location - begin);
  }
  const std::string_view headline = message.substr(0, message.find('\n'));
  report.text = place + ": " + std::string(severity) + ": " + std::string(headline) + quote;
  for (char c : message.substr(headline.size())) {
    report.text += c;
    if (c == '\n') report.text += "  ";
  }
  return report;
}

absl::Status Source::error(Location location, std::string_view message) const {
  const Report parts = report(location, "error", message);
  absl::Status status = absl::InvalidArgumentError(parts.text);
  const absl::string_view nul("", 1);
  status.SetPayload(kReportKey,
                    absl::Cord(absl::StrCat(parts.line, nul, parts.column, nul, parts.file, nul, parts.message)));
  return status;
}

Report report_of(const absl::Status& error) {
  const std::string text(error.message());
  const absl::optional<absl::Cord> payload = error.GetPayload(kReportKey);
  if (!payload) return {"", 0, 0, text, "error: " + text};
  const std::vector<std::string> parts = absl::StrSplit(std::string(*payload), absl::MaxSplits('\0', 3));
  return {parts[2], static_cast<uint32_t>(std::stoul(parts[0])), static_cast<uint32_t>(std::stoul(parts[1])), parts[3],
          text};
}

}  // namespace gcnisel::ir
