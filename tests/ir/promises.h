// Checks what prepare.h promises of a prepared function, by plain and slow means.
#pragma once

#include <string>

#include "ir/prepare/prepare.h"

namespace gcnisel::ir {

// The first promise that is broken, or nothing.
std::string find_broken_promise(const Module& module, const PreparedFunction& prepared);

// Verifies the function after each pass.
class VerifyEach : public PassObserver {
 public:
  explicit VerifyEach(const Module& module) : module_(module) {}
  absl::Status after_pass(std::string_view name, const Function& function) override;

 private:
  const Module& module_;
};

// The integer atomics that every GPU has.
NativeAtomics common_atomics();

}  // namespace gcnisel::ir
