// S-expressions, and the errors that point into them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"

namespace gcnisel::rules {

struct Location {
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;

  std::string to_string() const { return absl::StrCat(std::string(file), ":", line, ":", column); }
};

// The errors of one run. A rule is checked once for each row and type, so repeats are dropped.
class Errors {
 public:
  template <typename... Parts>
  void add(const Location& where, const Parts&... parts) {
    add_line(absl::StrCat(where.to_string(), ": error: ", parts...));
  }
  void add_all(const Errors& other);

  bool empty() const { return lines_.empty(); }
  const std::vector<std::string>& lines() const { return lines_; }

 private:
  void add_line(std::string line);

  std::vector<std::string> lines_;
};

struct Sexpr {
  enum class Kind : uint8_t { Atom, String, List };

  Kind kind = Kind::Atom;
  Location where;
  std::string text;
  std::vector<Sexpr> items;

  bool is_atom() const { return kind == Kind::Atom; }
  bool is_list() const { return kind == Kind::List; }
  // The atom that opens a list, or nothing.
  std::string head() const { return !items.empty() && items[0].is_atom() ? items[0].text : ""; }
  size_t size() const { return items.size(); }
  const Sexpr& operator[](size_t i) const { return items[i]; }
};

// Every later step recurses over the lists, so their depth is limited.
inline constexpr size_t kMaxNesting = 100;

std::vector<Sexpr> parse_sexprs(std::string_view file, std::string_view text, Errors& errors);

// An atom such as `add.i32`, taken apart.
struct SuffixedName {
  std::string name;
  std::string suffix;
};
SuffixedName split_suffix(const std::string& atom);

// Replaces each atom that equals one of `names`, and each half of a suffixed name, by the value at the same index.
Sexpr substitute(const Sexpr& form, const std::vector<Sexpr>& names, const std::vector<Sexpr>& values);

std::string snake_case(std::string name);
std::string camel_case(std::string_view name);

}  // namespace gcnisel::rules
