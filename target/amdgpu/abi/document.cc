#include "target/amdgpu/abi/document.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace gcnisel::amdgpu {
namespace {

// MessagePack stores a small number in the tag itself, and a larger one in the fewest of 1, 2, 4 or 8 bytes.
struct Tags {
  uint8_t small;
  uint8_t num_small;
  std::array<uint8_t, 4> by_size;  // 0 where there is none.
};
constexpr Tags kNumberTags = {0x00, 128, {0xcc, 0xcd, 0xce, 0xcf}};
constexpr Tags kBoolTags = {0xc2, 2, {}};
constexpr Tags kTextTags = {0xa0, 32, {0xd9, 0xda, 0xdb}};
constexpr Tags kMapTags = {0x80, 16, {0, 0xde, 0xdf}};
constexpr Tags kArrayTags = {0x90, 16, {0, 0xdc, 0xdd}};

void pack(const Tags& tags, uint64_t number, std::string& out) {
  if (number < tags.num_small) return out.push_back(static_cast<char>(tags.small + number));
  unsigned size_log2 = 0;
  while (size_log2 < 3 && (tags.by_size[size_log2] == 0 || number >> (8 << size_log2) != 0)) ++size_log2;
  out.push_back(static_cast<char>(tags.by_size[size_log2]));
  for (unsigned byte = 1u << size_log2; byte-- > 0;) out.push_back(static_cast<char>(number >> 8 * byte));
}

void pack_text(std::string_view text, std::string& out) {
  pack(kTextTags, text.size(), out);
  out += text;
}

bool is_word_character(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-'; }

// Whether YAML, as LLVM reads it, takes the unquoted text for a string.
bool is_plain(std::string_view text) {
  constexpr auto kOtherTypes = std::to_array<std::string_view>(
      {"y", "n", "yes", "no", "on", "off", "true", "false", "null", "inf", "infinity", "nan"});
  return !text.empty() && (absl::ascii_isalpha(text[0]) || text[0] == '_') &&
         std::ranges::all_of(text, is_word_character) &&
         std::ranges::count(kOtherTypes, absl::AsciiStrToLower(std::string(text))) == 0;
}

void append_yaml_text(std::string_view text, std::string& out) {
  if (is_plain(text)) {
    out += text;
    return;
  }
  out += "!str \"";
  for (const char c : text) {
    if (!absl::ascii_iscntrl(c) && c != '"' && c != '\\') {
      out += c;
    } else {
      absl::StrAppend(&out, "\\x", absl::Hex(c, absl::kZeroPad2));
    }
  }
  out += '"';
}

}  // namespace

void Document::begin_entry(std::string_view key) {
  if (open_.empty()) return;
  Container& parent = open_.back();
  ++parent.count;
  if (format_ == Format::MessagePack) return key.empty() ? void() : pack_text(key, out_);

  // A map in an array starts on the line of its dash.
  const bool follows_dash = parent.count == 1 && open_.size() > 1 && !open_[open_.size() - 2].is_map;
  if (parent.count == 1 && open_.size() > 1 && !follows_dash) out_.back() = '\n';
  if (!follows_dash) out_.append(2 * (open_.size() - 1), ' ');
  out_ += key;
  out_ += key.empty() ? "- " : ": ";
}

void Document::open(std::string_view key, bool is_map) {
  begin_entry(key);
  open_.push_back({out_.size(), is_map});
  if (format_ == Format::MessagePack) out_ += '\0';
}

void Document::close() {
  const auto [start, is_map, count] = open_.back();
  open_.pop_back();
  if (format_ == Format::Yaml) {
    if (count == 0) out_ += is_map ? "{}\n" : "[]\n";
    return;
  }
  std::string tag;
  pack(is_map ? kMapTags : kArrayTags, count, tag);
  out_.replace(start, 1, tag);
}

void Document::add_number(std::string_view key, uint64_t value) {
  begin_entry(key);
  format_ == Format::Yaml ? absl::StrAppend(&out_, value, "\n") : pack(kNumberTags, value, out_);
}

void Document::add_bool(std::string_view key, bool value) {
  begin_entry(key);
  format_ == Format::Yaml ? absl::StrAppend(&out_, value ? "true\n" : "false\n") : pack(kBoolTags, value, out_);
}

void Document::add_text(std::string_view key, std::string_view value) {
  begin_entry(key);
  if (format_ == Format::MessagePack) return pack_text(value, out_);
  append_yaml_text(value, out_);
  out_ += '\n';
}

}  // namespace gcnisel::amdgpu
