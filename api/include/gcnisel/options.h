// What to compile for, and how. docs/command-line.md says more about each option.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gcnisel {

enum class FileType : uint8_t {
  Assembly,
  Relocatable,  // An ELF object to link.
  CodeObject,   // What the runtime loads.
  Dot,          // The DAG, for Graphviz.
};

// Which products and sums may be fused into one operation, which rounds once.
enum class Contraction : uint8_t {
  On,    // Those that the IR allows.
  Fast,  // All.
  Off,   // Only those that both have the flag `contract`, and not llvm.fmuladd.
};

enum class Denormals : uint8_t { Unstated, Keep, Flush };

// Later versions add fields at the end, so set them by name.
struct Options {
  std::string gpu = {};  // A name or a target id. If empty: the module's "target-cpu", or else gfx900.
  FileType file_type = FileType::Assembly;
  bool optimize = true;
  unsigned threads = 1;  // The output doesn't depend on it.

  // Unless 0, these override each kernel's "amdgpu-waves-per-eu", "amdgpu-num-vgpr" and "amdgpu-num-sgpr".
  unsigned min_waves = 0;
  unsigned max_vgprs = 0;
  unsigned max_sgprs = 0;

  // For seeing what happened. The names of passes and rules, and all text that shows them, may change.
  bool explain = false;  // Comments each line of assembly with its rules and its line of IR.
  bool count_rules = false;
  bool time_passes = false;
  bool verify_each = false;
  std::string stop_after = {};  // The output is then each function as that pass left it.
  std::vector<std::string> disabled_rules = {};
  std::vector<std::string> disabled_passes = {};
  std::vector<std::string> print_after = {};         // Names of passes, or "all". It keeps the work on one thread.
  std::function<void(std::string_view)> print = {};  // Takes what print_after prints.

  std::string features = {};  // Such as "+xnack,-sramecc". They override each function's "target-features".
  Contraction contraction = Contraction::On;

  // For a module or a function that states none of its own.
  unsigned code_object_version = 0;  // 4, 5 or 6. If 0: 5, or 6 for a generic target.
  Denormals denormals = Denormals::Unstated;
  Denormals denormals_f32 = Denormals::Unstated;  // If unstated, `denormals` holds for float too.

  bool strip_debug = false;  // Leaves out the line tables that debug information in the module would give.
};

}  // namespace gcnisel
