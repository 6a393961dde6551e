// The flags of driver::Options. They serve any struct that has its fields, such as a library's public one.
#pragma once

#include <string>

#include "driver/flags.h"
#include "driver/target.h"

namespace gcnisel::driver {

// One on each line.
std::string list_passes(const Target& target);
std::string list_optional_passes(const Target& target);
std::string list_rules(const Target& target);

// `file_types` has the target's names for the four kinds of output, as in "asm|obj|so|dot".
template <typename AnyOptions>
Flags output_flags(AnyOptions& options, const char* file_types) {
  using AnyFileType = decltype(options.file_type);
  using AnyContraction = decltype(options.contraction);
  return {
      choice_flag("fp-contract", "on|fast|off",
                  "Fuses a product and a sum where the IR allows it (the default), everywhere,\n"
                  "or only where both have the flag `contract`.",
                  [&options](unsigned choice) { options.contraction = static_cast<AnyContraction>(choice); }),
      choice_flag("filetype", file_types,
                  "Assembly (the default), an object to link, a loadable code object, or the DAG.",
                  [&options](unsigned choice) { options.file_type = static_cast<AnyFileType>(choice); }),
      choice_flag("O", "0|1|2|3", "-O0 leaves out the optimisations on IR. The others are alike, and the default.",
                  [&options](unsigned level) { options.optimize = level != 0; }),
      switch_flag("strip-debug", "Leaves out the line tables that debug information in the input would give.",
                  options.strip_debug),
      number_flag("j", "Works on up to N functions at once. The output doesn't depend on it.", options.threads),
  };
}

// The target must outlive them.
template <typename AnyOptions>
Flags inspection_flags(AnyOptions& options, const Target& target) {
  const auto passes = [&target] { return list_passes(target); };
  return {
      switch_flag("explain", "Comments each instruction with its line of IR and the rules that made it.",
                  options.explain),
      switch_flag("time-passes", "Reports each pass's time, summed over functions and threads.", options.time_passes),
      with_list(list_flag("print-after", "PASS,...|all", "Prints each function on standard error after these passes.",
                          options.print_after),
                passes),
      with_list(text_flag("stop-after", "PASS", "Writes each function as this pass leaves it.", options.stop_after),
                passes),
      with_list(list_flag("disable-rule", "RULE,...", "Never applies these rules.", options.disabled_rules),
                [&target] { return list_rules(target); }),
      with_list(list_flag("disable-pass", "PASS,...", "Leaves out these passes, which must only optimise.",
                          options.disabled_passes),
                [&target] { return list_optional_passes(target); }),
      switch_flag("verify-each", "Verifies each function after each pass.", options.verify_each),
  };
}

}  // namespace gcnisel::driver
