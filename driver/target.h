// What the driver needs of a target. docs/writing-a-target.md shows one.
//
// For a module, the driver calls Target::begin_module, compiles the functions that it returns on any number of threads,
// each with a Pipeline of its own, and then calls Target::finish_module.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "dag/graph.h"
#include "dag/op_info.h"
#include "driver/options.h"
#include "ir/module.h"
#include "ir/prepare/prepare.h"
#include "isel/machine/text/text.h"

namespace gcnisel::driver {

// The forms that a function takes on its way. The last three are the stages of machine code.
enum class Form : uint8_t { Ir, Dag, Ssa, Allocated, Final };

constexpr bool is_machine_code(Form form) { return form != Form::Ir && form != Form::Dag; }

struct Pass {
  std::string_view name;
  Form gives;
  bool is_optional;  // The code is right without it.
};

// One function on its way through a target's passes.
struct Job {
  const ir::Module& module;
  const ir::Signature& signature;
  const ir::PreparedFunction* prepared;  // Null for machine text.
  machine::Function& code;
  dag::Trace* trace = nullptr;  // For the graph.
  size_t number = 0;            // Its index in the result of begin_module.
  bool wants_lines = false;     // If so, there is a trace and the function has a LineMap: see isel::LineRecorder.
};

// A comment for an instruction's line of assembly, or nothing.
using Commenter = absl::FunctionRef<std::string(const machine::Instr&)>;

// A target's passes with their storage, which lasts from one function and module to the next.
class Pipeline {
 public:
  virtual ~Pipeline() = default;

  // Returns what the passes on IR must know of the target. The driver fills in the rest.
  virtual ir::PrepareOptions& begin_function(const ir::Signature& signature) = 0;
  // Follows the passes on IR. If it returns false, the function gets no code of its own.
  virtual bool begin_passes(const Job& job) = 0;
  // Runs Target::passes()[index]. The error of the first pass names its place in the IR; the driver adds the others'.
  virtual absl::Status run_pass(size_t index, const Job& job) = 0;
  // Keeps the function's bytes or text for finish_module.
  virtual absl::Status emit(const Job& job, Commenter comment) = 0;

  // For printing and verifying.
  virtual const dag::Graph& graph() const = 0;
  virtual machine::Dialect dialect() const = 0;
};

class Target {
 public:
  virtual ~Target() = default;

  // From prepared IR to machine code that is ready to emit, in their order.
  virtual std::vector<Pass> passes() const = 0;
  // Of all the rule sets that those apply.
  virtual std::vector<const dag::RuleInfo*> rules() const = 0;
  virtual std::unique_ptr<Pipeline> make_pipeline() = 0;

  // Returns the functions to compile. The module and the options last until finish_module.
  virtual absl::StatusOr<std::vector<const ir::Function*>> begin_module(const ir::Module& module,
                                                                        const Options& options,
                                                                        std::vector<ir::Report>& warnings) = 0;
  // Joins what the pipelines have emitted into the output.
  virtual absl::StatusOr<std::string> finish_module(std::vector<ir::Report>& warnings) = 0;
};

// For Target::rules: those of dag/rules/, and then those of these sets.
std::vector<const dag::RuleInfo*> with_generic_rules(std::initializer_list<std::span<const dag::RuleInfo>> sets);

}  // namespace gcnisel::driver
