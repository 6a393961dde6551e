#include "isel/rules/syntax.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"

namespace gcnisel::rules {

void Errors::add_line(std::string line) {
  if (std::ranges::find(lines_, line) == lines_.end()) lines_.push_back(std::move(line));
}

void Errors::add_all(const Errors& other) {
  for (const std::string& line : other.lines_) add_line(line);
}

std::vector<Sexpr> parse_sexprs(std::string_view file, std::string_view text, Errors& errors) {
  std::vector<Sexpr> open(1);  // The file itself, then each list that is not yet closed.
  uint32_t line = 1;
  size_t line_start = 0;
  for (size_t at = 0; at < text.size();) {
    const Location where{file, line, static_cast<uint32_t>(at - line_start + 1)};
    const auto next_of = [&](std::string_view set) { return std::min(text.find_first_of(set, at + 1), text.size()); };
    const char c = text[at];
    size_t end = at + 1;
    if (c == '\n') {
      ++line;
      line_start = end;
    } else if (c == ';') {
      end = next_of("\n");
    } else if (c == '(') {
      if (open.size() > kMaxNesting) {
        errors.add(where, "lists are nested more than ", kMaxNesting, " deep");
        return {};
      }
      open.push_back({Sexpr::Kind::List, where, {}, {}});
    } else if (c == ')' && open.size() == 1) {
      errors.add(where, "this ')' closes nothing");
    } else if (c == ')') {
      open[open.size() - 2].items.push_back(std::move(open.back()));
      open.pop_back();
    } else if (c == '"') {
      end = next_of("\"\n");
      open.back().items.push_back({Sexpr::Kind::String, where, std::string(text.substr(at + 1, end - at - 1)), {}});
      if (text.substr(end).starts_with('"')) {
        ++end;
      } else {
        errors.add(where, "this string is not closed on its line");
      }
    } else if (!absl::ascii_isspace(c)) {
      end = next_of(" \t\r\n();\"");
      open.back().items.push_back({Sexpr::Kind::Atom, where, std::string(text.substr(at, end - at)), {}});
    }
    at = end;
  }
  if (open.size() > 1) errors.add(open[1].where, "this '(' is never closed");
  return std::move(open[0].items);
}

SuffixedName split_suffix(const std::string& atom) {
  const size_t dot = atom.find('.');
  if (dot == std::string::npos) return {atom, ""};
  return {atom.substr(0, dot), atom.substr(dot + 1)};
}

Sexpr substitute(const Sexpr& form, const std::vector<Sexpr>& names, const std::vector<Sexpr>& values) {
  Sexpr result{form.kind, form.where, form.text, {}};
  for (const Sexpr& item : form.items) result.items.push_back(substitute(item, names, values));
  if (!form.is_atom()) return result;

  const auto value_of = [&](const std::string& name) -> const Sexpr* {
    const auto found = std::ranges::find(names, name, &Sexpr::text);
    return found == names.end() ? nullptr : &values[found - names.begin()];
  };
  if (const Sexpr* value = value_of(form.text)) return *value;
  const auto half = [&](const std::string& name) {
    const Sexpr* value = value_of(name);
    return value != nullptr && value->is_atom() ? value->text : name;
  };
  const auto [name, suffix] = split_suffix(form.text);
  if (!suffix.empty()) result.text = absl::StrCat(half(name), ".", half(suffix));
  return result;
}

std::string snake_case(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string camel_case(std::string_view name) {
  std::string result;
  bool starts_word = true;
  for (const char c : name) {
    const bool separator = c == '-' || c == '_';
    if (!separator) result += starts_word ? absl::ascii_toupper(c) : c;
    starts_word = separator;
  }
  return result;
}

}  // namespace gcnisel::rules
