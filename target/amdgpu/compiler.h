// Compiles whole modules.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "gcnisel/options.h"
#include "gcnisel/result.h"
#include "ir/module.h"
#include "target/amdgpu/pipeline.h"

namespace gcnisel::amdgpu {

// Keeps its storage, so a second compilation is faster. Separate Compilers share nothing.
class Compiler {
 public:
  Compiler();
  ~Compiler();

  // The module must be verified. A result holds only warnings.
  absl::StatusOr<Result> compile(const ir::Module& module, const Options& options);

 private:
  class Worker;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace gcnisel::amdgpu
