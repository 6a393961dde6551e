// The passes from prepared IR to machine code that is ready to emit, in their order.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "dag/graph.h"
#include "ir/module.h"
#include "ir/prepare/prepare.h"
#include "isel/machine/function.h"
#include "isel/machine/text/verifier.h"
#include "target/amdgpu/abi/function_info.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

// Is told of each pass as it ends. An error ends the compilation.
class PassObserver {
 public:
  virtual ~PassObserver() = default;
  virtual absl::Status after_pass(std::string_view name, const dag::Graph& graph) = 0;
  virtual absl::Status after_pass(std::string_view name, machine::Function& function, machine::Stage stage) = 0;
};

// Where nobody watches these are empty, and nothing is paid.
struct PipelineOptions {
  PassObserver* observer = nullptr;
  dag::Trace* trace = nullptr;
  std::span<const std::string_view> disabled_passes;
};

enum PassKind : uint8_t {
  kAnyPass,
  kDagPass,       // It gives a DAG.
  kMachinePass,   // It takes machine code, so run_pass can run it.
  kOptionalPass,  // The code is right without it.
};

// Keeps its storage from one function to the next. One for each thread; the Gpu must outlive it.
class Pipeline {
 public:
  explicit Pipeline(const Subtarget& subtarget);
  ~Pipeline();

  // `function` and `info` come in empty. The register limits are those of `signature`.
  absl::Status run(const ir::Module& module, const ir::PreparedFunction& prepared, const ir::Signature& signature,
                   machine::Function& function, FunctionInfo& info, const PipelineOptions& options);

  // Runs one machine pass, after verifying that the function is in the form that it needs.
  absl::Status run_pass(std::string_view name, bool is_kernel, machine::Function& function, FunctionInfo& info);

  static std::vector<std::string_view> pass_names(PassKind kind);

  struct Tools;

 private:
  std::unique_ptr<Tools> tools_;
};

// Of all the rule sets that the pipeline applies.
std::vector<const dag::RuleInfo*> all_rules();

}  // namespace gcnisel::amdgpu
