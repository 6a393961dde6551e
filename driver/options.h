// The options that mean the same for every target. common_flags.h says what each does.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/prepare/prepare.h"

namespace gcnisel::driver {

enum class FileType : uint8_t { Assembly, Relocatable, Loadable, Dot };
inline constexpr size_t kNumFileTypes = 4;

struct Options {
  FileType file_type = FileType::Assembly;
  bool optimize = true;
  ir::Contraction contraction = ir::Contraction::On;
  unsigned threads = 1;
  bool strip_debug = false;
  bool explain = false;
  bool count_rules = false;
  bool time_passes = false;
  bool verify_each = false;
  std::string stop_after = {};
  std::vector<std::string> disabled_rules = {};
  std::vector<std::string> disabled_passes = {};
  std::vector<std::string> print_after = {};
  std::function<void(std::string_view)> print = {};  // Takes what print_after prints.

  // Whether the output is each function in an earlier form, and not finished code.
  bool stops_early() const { return !stop_after.empty() || file_type == FileType::Dot; }
};

}  // namespace gcnisel::driver
