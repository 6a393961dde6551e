// A compilation's options, checked and with their names looked up.
#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dag/op_info.h"
#include "gcnisel/options.h"
#include "gcnisel/result.h"
#include "ir/module.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

// It refers to the Options that it was made from.
struct Request {
  Subtarget subtarget;
  std::vector<const dag::RuleInfo*> disabled_rules;
  std::vector<std::string_view> disabled_passes;
  std::vector<Diagnostic> warnings;
};

absl::StatusOr<Request> make_request(const ir::Module& module, const Options& options);

// With the limits of the options in place of its own.
ir::FunctionAttributes limited_attributes(const ir::Signature& signature, const Options& options);

// Of the IR, the DAG and machine code, in this order.
std::vector<std::string_view> all_pass_names();
std::vector<std::string_view> optional_pass_names();

Diagnostic make_diagnostic(Severity severity, ir::Report report);
Diagnostic warning_at(const ir::Module& module, const ir::Symbol& symbol, std::string_view message);

}  // namespace gcnisel::amdgpu
