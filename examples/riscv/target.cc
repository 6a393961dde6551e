#include "examples/riscv/target.h"

#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "dag/combine/combiner.h"
#include "examples/riscv/assembly.h"
#include "examples/riscv/builder.h"
#include "examples/riscv/rewriter.h"
#include "examples/riscv/selector.h"
#include "isel/allocate/allocator.h"
#include "isel/passes/dead_code.h"
#include "isel/passes/fold_copies.h"

namespace gcnisel::riscv {
namespace {

using driver::Form;
using driver::Job;
using isel::RegisterSet;

constexpr RegisterSet kCallerSaved = RegisterSet::range(5, 3) | RegisterSet::range(10, 8) | RegisterSet::range(28, 3);
constexpr RegisterSet kCalleeSaved = RegisterSet::range(8, 2) | RegisterSet::range(18, 10);

// The allocator takes a register that must be saved only when the cheap ones have run out.
constexpr isel::RegisterFile kRegisterFile{
    .bank = kIntegers, .usable = kCallerSaved | kCalleeSaved, .cheap = kCallerSaved};

// Each pass keeps its storage from one function to the next.
struct Tools {
  dag::Graph graph;
  Rewriter rewriter{graph};
  Builder builder{graph, rewriter};
  dag::Combiner combiner;
  Selector selector{graph};
  isel::DeadCodeRemover dead_code;
  isel::CopyFolder copies;
  isel::Liveness liveness;
  isel::Allocator allocator;

  isel::Allocation allocation;
  absl::Status status;
};

void select_instructions(Tools& tools, const Job& job) {
  if (const absl::Status status = tools.selector.run(job.code); !status.ok()) {
    tools.status = absl::UnimplementedError(
        absl::StrCat(status.message(),
                     "\nnote: the RISC-V example has no floats, fences, 64-bit division, bit counts or bit reversal"));
  }
}

void allocate_registers(Tools& tools, const Job& job) {
  tools.liveness.compute(job.code, kIntegers, kTarget.banks[kIntegers].edges);
  const absl::StatusOr<isel::Allocation> allocation =
      tools.allocator.run(job.code, kTarget, tools.liveness, kRegisterFile);
  tools.status = allocation.status();
  if (allocation.ok()) tools.allocation = *allocation;
}

struct Step {
  driver::Pass pass;
  void (*run)(Tools& t, const Job& j);
};

constexpr bool kMust = false, kMay = true;

// clang-format off
constexpr Step kSteps[] = {
    {{"build-dag",        Form::Dag,       kMust}, [](Tools& t, const Job& j) { t.status = t.builder.build(j.module, *j.prepared); }},
    {{"combine",          Form::Dag,       kMust}, [](Tools& t, const Job&)   { t.combiner.run(t.graph, t.rewriter); }},
    {{"count-uses",       Form::Dag,       kMust}, [](Tools& t, const Job&)   { t.combiner.count_uses(t.graph); }},
    {{"select",           Form::Ssa,       kMust}, select_instructions},
    {{"drop-dead-instrs", Form::Ssa,       kMust}, [](Tools& t, const Job& j) { t.dead_code.run(j.code, kTarget); }},
    {{"fold-copies",      Form::Ssa,       kMay},  [](Tools& t, const Job& j) { t.copies.run(j.code, kTarget); }},
    {{"allocate",         Form::Allocated, kMust}, allocate_registers},
};
// clang-format on

class Pipeline final : public driver::Pipeline {
 public:
  Pipeline(const std::optional<ir::CallPlan>& calls, std::vector<std::string>& functions)
      : calls_(calls), functions_(functions) {}

  ir::PrepareOptions& begin_function(const ir::Signature&) override {
    prepare_options_.calls = &*calls_;
    return prepare_options_;
  }

  bool begin_passes(const Job& job) override {
    tools_.graph.trace = job.trace;
    return true;
  }

  absl::Status run_pass(size_t index, const Job& job) override {
    kSteps[index].run(tools_, job);
    return std::exchange(tools_.status, absl::OkStatus());
  }

  absl::Status emit(const Job& job, driver::Commenter) override {
    const Frame frame{tools_.builder.alloca_bytes(), tools_.allocation.spill_slots,
                      tools_.allocation.used & kCalleeSaved};
    print_function(job.module, job.signature, job.code, frame, functions_[job.number]);
    return absl::OkStatus();
  }

  const dag::Graph& graph() const override { return tools_.graph; }
  machine::Dialect dialect() const override { return {kTarget}; }

 private:
  const std::optional<ir::CallPlan>& calls_;
  std::vector<std::string>& functions_;
  ir::PrepareOptions prepare_options_;
  Tools tools_;
};

}  // namespace

std::vector<driver::Pass> Target::passes() const {
  std::vector<driver::Pass> passes;
  for (const Step& step : kSteps) passes.push_back(step.pass);
  return passes;
}

std::vector<const dag::RuleInfo*> Target::rules() const {
  return driver::with_generic_rules({legalize_rules, select_value_rules, select_branch_rules});
}

std::unique_ptr<driver::Pipeline> Target::make_pipeline() { return std::make_unique<Pipeline>(calls_, functions_); }

absl::StatusOr<std::vector<const ir::Function*>> Target::begin_module(const ir::Module& module,
                                                                      const driver::Options& options,
                                                                      std::vector<ir::Report>&) {
  if (options.explain || (options.file_type != driver::FileType::Assembly && !options.stops_early())) {
    return absl::UnimplementedError("the RISC-V example writes only plain assembly");
  }
  module_ = &module;
  calls_.emplace(module);
  std::vector<const ir::Function*> sources;
  for (const ir::Function& function : module.functions) {
    if (ir::is_emitted(function)) sources.push_back(&function);
  }
  functions_.assign(sources.size(), {});
  return sources;
}

absl::StatusOr<std::string> Target::finish_module(std::vector<ir::Report>&) {
  std::string out = absl::StrJoin(functions_, "");
  for (const ir::Global& variable : module_->globals) {
    if (!variable.is_declaration) print_variable(*module_, variable, out);
  }
  return out;
}

}  // namespace gcnisel::riscv
