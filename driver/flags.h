// Flags in the spelling of LLVM's tools. Each is one row, from which come its parsing, its help and its list of values.
//
// A flag takes one dash or two, and its value after `=` or as the next word. One with a name of one letter may also
// have it attached, as in -O2. The word `@FILE` stands for the words in that file.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace gcnisel::driver {

struct Flag {
  std::string_view name;
  std::string_view value;  // As the help shows it: empty for a switch, and in brackets if it may be left out.
  std::string_view help;
  std::function<absl::Status(const std::string&)> set;
  std::function<std::string()> list = {};  // Its values, one on each line, for `-name=help`.
};

using Flags = std::vector<Flag>;

Flag switch_flag(std::string_view name, std::string_view help, bool& on);
Flag number_flag(std::string_view name, std::string_view help, unsigned& positive);
Flag text_flag(std::string_view name, std::string_view value, std::string_view help, std::string& text);
// Adds its values, which commas separate, to those from before.
Flag list_flag(std::string_view name, std::string_view value, std::string_view help, std::vector<std::string>& items);
// `choices` is such as "fast|on|off", and `choose` gets the index of one.
Flag choice_flag(std::string_view name, std::string_view choices, std::string_view help,
                 std::function<void(unsigned)> choose);
Flag with_list(Flag flag, std::function<std::string()> list);

struct Arguments {
  std::vector<std::string> operands;  // The words that are no flags.
  std::string list;                   // The answer to a `-name=help`.
};

absl::StatusOr<Arguments> apply_flags(std::span<const Flag> flags, std::vector<std::string> words);

// The lines of -help for these flags.
std::string describe_flags(std::span<const Flag> flags);

}  // namespace gcnisel::driver
