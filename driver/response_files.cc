#include "driver/response_files.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace gcnisel::driver {
namespace {

constexpr size_t kMaxResponseBytes = 1 << 20;
constexpr unsigned kMaxResponseFiles = 256;  // It is reached by a file that names itself.

absl::Status bad_response_file(const std::string& path, const std::string& cause) {
  return absl::InvalidArgumentError(absl::StrCat("cannot read the options in '", path, "': ", cause));
}

absl::StatusOr<std::string> read_response_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text(kMaxResponseBytes + 1, '\0');
  if (file != nullptr) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (file == nullptr || std::ferror(file.get()) != 0) return bad_response_file(path, std::strerror(errno));
  if (text.size() > kMaxResponseBytes) return bad_response_file(path, "it passes the limit of 1 MiB");
  if (text.find('\0') != text.npos) return bad_response_file(path, "it is UTF-16 or binary; save it as UTF-8");
  return std::string(absl::StripPrefix(text, "\xef\xbb\xbf"));
}

absl::StatusOr<std::vector<std::string>> split_words(const std::string& text, const std::string& path) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (quote == 0 && absl::ascii_isspace(text[i])) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (text[i] == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote == 0 ? text[i] == '"' || text[i] == '\'' : text[i] == quote) {
      quote = quote == 0 ? text[i] : '\0';
    } else {
      words.back() += text[i];
    }
  }
  if (quote != 0) return bad_response_file(path, "a quote is never closed");
  return words;
}

}  // namespace

absl::Status expand_response_files(std::vector<std::string>& words) {
  unsigned num_files = 0;
  for (auto word = words.begin(); word != words.end() && *word != "--";) {
    if (!word->starts_with('@')) {
      ++word;
      continue;
    }
    const std::string path = word->substr(1);
    if (++num_files > kMaxResponseFiles) return bad_response_file(path, "files of options name each other without end");
    const absl::StatusOr<std::string> text = read_response_file(path);
    const absl::StatusOr<std::vector<std::string>> inner = text.ok() ? split_words(*text, path) : text.status();
    if (!inner.ok()) return inner.status();
    word = words.insert(words.erase(word), inner->begin(), inner->end());
  }
  return absl::OkStatus();
}

}  // namespace gcnisel::driver
