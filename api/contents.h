// What the public classes share and don't show.
#pragma once

#include <cfenv>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "gcnisel/module.h"
#include "ir/module.h"

namespace gcnisel {

struct Module::Contents {
  static std::shared_ptr<const Contents> of(absl::StatusOr<ir::Module> module);

  ir::Module module;
  std::optional<Diagnostic> error;
};

// Constants are read and folded with the host's arithmetic, which the caller may have set to flush, round or trap.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_;
};

Diagnostic error_of(const absl::Status& status);

// Making it takes no memory.
Diagnostic out_of_memory() noexcept;

}  // namespace gcnisel
