// Verified IR, ready to compile.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gcnisel/result.h"
#include "gcnisel/version.h"

namespace gcnisel {

// A module never changes. Copies are cheap, and any number of threads may compile one at once.
class GCNISEL_API Module {
 public:
  // Reads LLVM IR, as text or bitcode; docs/ir.md says what is accepted. Diagnostics carry the name. The
  // functions of a long text are read on up to so many threads, which the result doesn't depend on.
  static Module parse(std::string text, std::string name = "<input>", unsigned threads = 1) noexcept;
  // Joins them into one, as llvm-link does. The error of any of them is that of the result.
  static Module link(const std::vector<Module>& modules) noexcept;

  // There is no move, so that no module is ever left empty.
  Module(const Module&) = default;
  Module& operator=(const Module&) = default;

  bool ok() const noexcept { return error() == nullptr; }
  // Why it could not be read or built, or null. Compiling such a module gives the same error.
  const Diagnostic* error() const noexcept;

  // As LLVM IR text. Empty unless ok().
  std::string text() const noexcept;

 private:
  friend class Builder;
  friend class Compiler;
  struct Contents;
  explicit Module(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

}  // namespace gcnisel
