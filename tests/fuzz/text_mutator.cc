// Mutates text by words and lines. Changed bytes seldom get past a reader, and so would not test what lies behind it.

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

namespace {

using Pieces = std::vector<std::string_view>;

constexpr std::string_view kNumbers[] = {
    "0",  "1",  "-1", "2",   "3",   "4",     "5",          "7",          "16",         "31",
    "32", "33", "64", "255", "256", "65536", "2147483647", "4294967295", "4294967296", "-9223372036854775808"};
constexpr std::string_view kTypes[] = {
    "i1",        "i7",        "i8",         "i16",         "i32",       "i48",           "i64",      "i128",
    "half",      "bfloat",    "float",      "double",      "ptr",       "<1 x i32>",     "<3 x i1>", "<3 x i8>",
    "<2 x i16>", "<2 x ptr>", "<3 x half>", "<4 x float>", "{i8, i64}", "<33 x double>", "[0 x i8]", "{}"};

bool is_in_word(char c) {
  return absl::ascii_isalnum(c) || std::string_view("%@_.-").find(c) != std::string_view::npos;
}
bool is_number(std::string_view word) { return absl::ascii_isdigit(word[0]) || word[0] == '-'; }
bool is_type(std::string_view word) { return std::ranges::count(kTypes, word) != 0; }

class Mutator {
 public:
  Mutator(std::string_view text, unsigned seed) : text_(text), random_(seed) {
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      for (end = start; end < text.size() && is_in_word(text[end]);) ++end;
      if (end != start) words_.push_back(text.substr(start, end - start));
    }
    for (size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string_view::npos; start = end + 1) {
      lines_.push_back(text.substr(start, end + 1 - start));
    }
  }

  // Empty if the bytes should be mutated instead.
  std::string run() {
    if (words_.empty() || lines_.empty()) return {};
    const std::string_view word = pick(words_), line = pick(lines_);
    switch (random_() % 8) {
      case 0: return replace({line}, "");
      case 1: return replace({line.substr(0, 0)}, pick(lines_));
      case 2: return replace({word}, "poison");
      case 3: return replace(occurrences(word), alike(word));
      case 4:
      case 5: return replace({word}, alike(word));
      default: return {};
    }
  }

 private:
  template <typename Range>
  std::string_view pick(const Range& choices) {
    return choices[random_() % std::size(choices)];
  }

  std::string_view alike(std::string_view word) {
    if (is_number(word) || (word[0] == '%' && random_() % 4 == 0)) return pick(kNumbers);
    if (is_type(word)) return pick(kTypes);
    // Names begin with the same sign, and opcodes stand behind the same one.
    const auto lead = [&](std::string_view each) { return each.data() - text_.data() < 2 ? '\0' : each.data()[-2]; };
    Pieces others = words_;
    std::erase_if(others, [&](std::string_view other) {
      return absl::ascii_isalpha(word[0]) ? !absl::ascii_isalpha(other[0]) || lead(other) != lead(word)
                                          : other[0] != word[0];
    });
    return pick(others);
  }

  Pieces occurrences(std::string_view word) const {
    Pieces found = words_;
    std::erase_if(found, [&](std::string_view other) { return other != word; });
    return found;
  }

  // The pieces lie in the text, in order.
  std::string replace(const Pieces& pieces, std::string_view replacement) const {
    std::string result;
    const char* rest = text_.data();
    for (std::string_view piece : pieces) {
      result.append(rest, piece.data()).append(replacement);
      rest = piece.data() + piece.size();
    }
    return result.append(rest, text_.data() + text_.size());
  }

  std::string_view text_;
  std::mt19937 random_;
  Pieces words_, lines_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size,
                                                                         unsigned seed) {
  const std::string mutated = Mutator({data, size}, seed).run();
  if (mutated.empty() || mutated.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  return mutated.copy(data, max_size);
}
