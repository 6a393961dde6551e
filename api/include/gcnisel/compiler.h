// Compiles IR for an AMD GPU, in memory. docs/library.md is the guide.
//
//   gcnisel::Compiler compiler;
//   gcnisel::Result result = compiler.compile(gcnisel::Module::parse(text, "blur.ll"),
//                                             {.gpu = "gfx942", .file_type = gcnisel::FileType::CodeObject});
//
// The library has no global state, and never prints, throws or ends the process.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gcnisel/module.h"
#include "gcnisel/options.h"
#include "gcnisel/result.h"
#include "gcnisel/version.h"

namespace gcnisel {

// Keeps its working memory, so later compilations are faster than the first. They give the same bytes as a new Compiler
// with the same libraries would. Use each from one thread at a time; separate ones share nothing.
class GCNISEL_API Compiler {
 public:
  Compiler() noexcept;
  Compiler(Compiler&&) noexcept;
  Compiler& operator=(Compiler&&) noexcept;
  ~Compiler();

  // Keeps a library of IR loaded, as -link-library does. Each later module takes from it what it uses and doesn't
  // define. The first library that defines a name provides it. Returns why it could not be read, if so.
  std::optional<Diagnostic> add_library(std::string contents, std::string name = "<library>") noexcept;

  Result compile(const Module& module, const Options& options = {}) noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Sets an option as the command line spells it, such as "-mcpu=gfx942", "-O0" or "@FILE". Returns what is wrong with
// it, or nothing.
GCNISEL_API std::string set_option(Options& options, std::string_view flag) noexcept;

// Such as "gfx900", oldest first.
GCNISEL_API std::vector<std::string> gpu_names() noexcept;

}  // namespace gcnisel
