#include "ir/source.h"

#include <algorithm>

namespace gcnisel::ir {
namespace {

constexpr size_t kContext = 120;  // Bytes shown on each side of the caret.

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

uint32_t Source::line_of(Location location) const {
  if (location > text.size()) return 0;
  return 1 + static_cast<uint32_t>(std::count(text.begin(), text.begin() + location, '\n'));
}

std::string Source::describe(Location location, std::string_view severity, std::string_view message) const {
  std::string place = name;
  std::string quote;
  if (location <= text.size()) {
    const size_t begin = location == 0 ? 0 : text.rfind('\n', location - 1) + 1;
    std::string_view line = std::string_view(text).substr(begin);
    line = line.substr(0, line.find('\n'));
    if (line.ends_with('\r')) line.remove_suffix(1);
    place += ':' + std::to_string(line_of(location)) + ':' + std::to_string(location - begin + 1);
    quote = '\n' + excerpt(line, location - begin);
  }
  const std::string_view headline = message.substr(0, message.find('\n'));
  std::string result = place + ": " + std::string(severity) + ": " + std::string(headline) + quote;
  for (char c : message.substr(headline.size())) {
    result += c;
    if (c == '\n') result += "  ";
  }
  return result;
}

absl::Status Source::error(Location location, std::string_view message) const {
  return absl::InvalidArgumentError(describe(location, "error", message));
}

}  // namespace gcnisel::ir
