// The passes from prepared IR to machine code that is ready to emit, in their order.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "ir/module.h"
#include "ir/prepare/prepare.h"
#include "isel/machine/function.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/isa/gpu.h"
#include "target/amdgpu/pass_observer.h"

namespace gcnisel::amdgpu {

// Keeps its storage from one function to the next. One for each thread; the Gpu must outlive it.
class Pipeline {
 public:
  explicit Pipeline(const Gpu& gpu);
  ~Pipeline();

  // `function` and `info` come in empty.
  absl::Status run(const ir::Module& module, const ir::PreparedFunction& prepared, machine::Function& function,
                   FunctionInfo& info, PassObserver* observer);

  // Runs one machine pass, after verifying that the function is in the form that it needs.
  absl::Status run_pass(std::string_view name, bool is_kernel, machine::Function& function, FunctionInfo& info);

  // All that an observer may hear of, and those of them that run_pass takes.
  static std::vector<std::string_view> pass_names();
  static std::vector<std::string_view> machine_pass_names();

 private:
  struct Passes;
  std::unique_ptr<Passes> passes_;
};

}  // namespace gcnisel::amdgpu
