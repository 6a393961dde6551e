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
    if (is_word_character(c) || c == ':' || c == '+' || !absl::ascii_isascii(c)) {
      out += c;
    } else {
      absl::StrAppend(&out, "\\x", absl::Hex(c, absl::kZeroPad2));
    }
  }
  out += '"';
}

}  // namespace

void Document::add(Entry entry) {
  if (!open_.empty()) ++entries_[open_.back()].number;
  entry.depth = static_cast<uint8_t>(open_.size());
  entries_.push_back(entry);
}

void Document::open(std::string_view key, Kind kind) {
  add({key, {}, 0, kind});
  open_.push_back(entries_.size() - 1);
}

void Document::append_msgpack(std::string& out) const {
  constexpr std::array kTags = {kNumberTags, kBoolTags, kTextTags, kMapTags, kArrayTags};
  for (const Entry& entry : entries_) {
    if (!entry.key.empty()) pack_text(entry.key, out);
    if (entry.kind == Kind::Text) {
      pack_text(entry.text, out);
    } else {
      pack(kTags[static_cast<size_t>(entry.kind)], entry.number, out);
    }
  }
}

void Document::append_yaml(std::string& out) const {
  bool after_dash = false;  // A map in an array starts on the line of its dash.
  for (const Entry& entry : entries_) {
    if (entry.depth == 0) continue;
    if (!after_dash) out.append(2 * (entry.depth - size_t{1}), ' ');
    out += entry.key;
    out += entry.key.empty() ? "- " : ": ";
    after_dash = entry.kind == Kind::Map && entry.key.empty();
    if (after_dash) continue;

    if (entry.kind == Kind::Text) {
      append_yaml_text(entry.text, out);
    } else if (entry.kind == Kind::Number) {
      absl::StrAppend(&out, entry.number);
    } else if (entry.kind == Kind::Bool) {
      out += entry.number != 0 ? "true" : "false";
    } else if (entry.number == 0) {
      out += entry.kind == Kind::Map ? "{}" : "[]";
    } else {
      out.pop_back();
    }
    out += '\n';
  }
}

}  // namespace gcnisel::amdgpu
