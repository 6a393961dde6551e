#include "driver/flags.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "driver/response_files.h"

namespace gcnisel::driver {
namespace {

template <typename... Parts>
absl::Status refuse(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

std::string dashed(std::string_view name) { return "-" + std::string(name); }

struct Match {
  const Flag* flag = nullptr;
  std::optional<std::string> value;
};

// A whole name wins over a letter with its value attached.
Match match_flag(std::span<const Flag> flags, std::string_view word) {
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  const size_t equals = word.find('=');
  if (const auto flag = std::ranges::find(flags, word.substr(0, equals), &Flag::name); flag != flags.end()) {
    return {&*flag, equals == word.npos ? std::nullopt : std::optional<std::string>(word.substr(equals + 1))};
  }
  const auto flag = std::ranges::find(flags, word.substr(0, 1), &Flag::name);
  if (flag == flags.end() || flag->value.empty()) return {};
  return {&*flag, std::string(word.substr(1))};
}

}  // namespace

Flag switch_flag(std::string_view name, std::string_view help, bool& on) {
  return {name, "", help, [&on](const std::string&) {
            on = true;
            return absl::OkStatus();
          }};
}

Flag number_flag(std::string_view name, std::string_view help, unsigned& positive) {
  return {name, "N", help, [name, &positive](const std::string& value) {
            const bool is_positive = absl::SimpleAtoi(value, &positive) && positive != 0;
            return is_positive ? absl::OkStatus() : refuse(dashed(name), " takes a positive number");
          }};
}

Flag text_flag(std::string_view name, std::string_view value, std::string_view help, std::string& text) {
  return {name, value, help, [name, &text](const std::string& given) {
            text = given;
            return given.empty() ? refuse("'", dashed(name), "' needs a value") : absl::OkStatus();
          }};
}

Flag list_flag(std::string_view name, std::string_view value, std::string_view help, std::vector<std::string>& items) {
  return {name, value, help, [&items](const std::string& given) {
            for (const absl::string_view item : absl::StrSplit(given, ',')) items.emplace_back(item);
            return absl::OkStatus();
          }};
}

Flag choice_flag(std::string_view name, std::string_view choices, std::string_view help,
                 std::function<void(unsigned)> choose) {
  return {name, choices, help, [name, choices, choose = std::move(choose)](const std::string& value) {
            std::vector<std::string> names = absl::StrSplit(std::string(choices), '|');
            if (const auto chosen = std::ranges::find(names, value); chosen != names.end()) {
              choose(chosen - names.begin());
              return absl::OkStatus();
            }
            const std::string last = names.back();
            names.pop_back();
            return refuse(dashed(name), " takes ", absl::StrJoin(names, ", "), names.empty() ? "" : " or ", last);
          }};
}

Flag with_list(Flag flag, std::function<std::string()> list) {
  flag.list = std::move(list);
  return flag;
}

absl::StatusOr<Arguments> apply_flags(std::span<const Flag> flags, std::vector<std::string> words) {
  if (absl::Status status = expand_response_files(words); !status.ok()) return status;
  Arguments arguments;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      arguments.operands.insert(arguments.operands.end(), word + 1, words.end());
      break;
    }
    if (!word->starts_with('-') || *word == "-") {
      arguments.operands.push_back(*word);
      continue;
    }
    auto [flag, value] = match_flag(flags, *word);
    if (flag == nullptr) return refuse("unknown option '", word->substr(0, word->find('=')), "'");
    if (flag->value.empty() && !value.value_or("").empty()) return refuse(dashed(flag->name), " takes no value");
    if (!value && !flag->value.empty() && !flag->value.starts_with('[')) {
      if (word + 1 == words.end()) return refuse("'", *word, "' needs a value");
      value = *++word;
    }
    if (flag->list && value == "help") {
      arguments.list = flag->list();
    } else if (absl::Status status = flag->set(value.value_or("")); !status.ok()) {
      return status;
    }
  }
  return arguments;
}

std::string describe_flags(std::span<const Flag> flags) {
  constexpr int kFormWidth = 30;
  std::string text;
  for (const Flag& flag : flags) {
    const bool is_bare = flag.value.empty() || flag.value.starts_with('[');
    const char* const separator = is_bare ? "" : flag.name.size() == 1 ? " " : "=";
    std::string form = dashed(flag.name) + separator + std::string(flag.value);
    if (form.size() > kFormWidth) absl::StrAppend(&text, "  ", std::exchange(form, ""), "\n");
    for (const absl::string_view line : std::vector<std::string>(absl::StrSplit(std::string(flag.help), '\n'))) {
      absl::StrAppendFormat(&text, "  %-*s %s\n", kFormWidth, std::exchange(form, ""), line);
    }
  }
  return text;
}

}  // namespace gcnisel::driver
