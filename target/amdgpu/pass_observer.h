#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace gcnisel::amdgpu {

// Is told of each pass as it ends, on whichever form it works, to time, print or verify it. An error ends the
// compilation. Where nobody watches there is no observer, and nothing is paid.
class PassObserver {
 public:
  virtual ~PassObserver() = default;
  virtual absl::Status after_pass(std::string_view name, absl::FunctionRef<std::string()> print,
                                  absl::FunctionRef<absl::Status()> verify) = 0;
};

}  // namespace gcnisel::amdgpu
