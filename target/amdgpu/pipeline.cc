#include "target/amdgpu/pipeline.h"

#include <algorithm>
#include <span>
#include <string>

#include "dag/combine/combiner.h"
#include "isel/passes/dead_code.h"
#include "isel/passes/fold_copies.h"
#include "target/amdgpu/lower/builder.h"
#include "target/amdgpu/lower/rewriter.h"
#include "target/amdgpu/machine_text.h"
#include "target/amdgpu/passes/constants/fold_constants.h"
#include "target/amdgpu/passes/control/linearize.h"
#include "target/amdgpu/passes/control/tidy_branches.h"
#include "target/amdgpu/passes/expand_addresses.h"
#include "target/amdgpu/passes/fold_fields.h"
#include "target/amdgpu/passes/memory/merge_accesses.h"
#include "target/amdgpu/passes/registers/assign_vcc.h"
#include "target/amdgpu/passes/registers/lower_moves.h"
#include "target/amdgpu/passes/registers/registers.h"
#include "target/amdgpu/passes/relax_branches.h"
#include "target/amdgpu/passes/shrink_encodings.h"
#include "target/amdgpu/passes/waits/break_clauses.h"
#include "target/amdgpu/passes/waits/fill_wait_states.h"
#include "target/amdgpu/passes/waits/insert_wait_states.h"
#include "target/amdgpu/passes/waits/insert_waits.h"
#include "target/amdgpu/passes/waits/nops.h"
#include "target/amdgpu/select/selector.h"

namespace gcnisel::amdgpu {

// Each pass keeps its storage from one function to the next.
struct Pipeline::Tools {
  struct Dag {
    explicit Dag(const Subtarget& subtarget)
        : rewriter(graph, subtarget), builder(graph, rewriter, subtarget), selector(graph, subtarget) {}

    dag::Graph graph;
    Rewriter rewriter;
    Builder builder;
    dag::Combiner combiner;
    Selector selector;
  };

  explicit Tools(const Subtarget& target) : subtarget(target) {}

  const Subtarget& subtarget;
  std::unique_ptr<Dag> dag;
  ConstantFolder constants{subtarget};
  isel::DeadCodeRemover dead_code;
  FieldFolder fields{subtarget};
  AccessMerger accesses{subtarget};
  isel::CopyFolder copies;
  Linearizer linearizer{subtarget};
  RegisterPlanner registers{subtarget};
  VccAssigner vcc{subtarget};
  MoveLowering moves{subtarget};
  BranchTidier branches;
  WaitStateFiller fillers{subtarget};
  WaitInserter waits{subtarget};
  WaitStateInserter wait_states{subtarget};
};

namespace {

using Tools = Pipeline::Tools;

// One function on its way through. Machine text has no module and no prepared function.
struct Job {
  const ir::Module* module;
  const ir::PreparedFunction* prepared;
  const ir::Signature& signature;
  machine::Function& code;
  FunctionInfo& info;
  RegisterUse registers = {};
  absl::Status status = {};
};

// A large graph leaves its memory to the later passes.
void select(Tools& tools, Job& job) {
  constexpr dag::NodeId kMostKeptNodes = 1 << 16;
  job.status = tools.dag->selector.run(job.code, job.info);
  if (tools.dag->graph.size() > kMostKeptNodes) tools.dag.reset();
}

enum class Stage : uint8_t { Ir, Dag, Ssa, Allocated, Final };

struct Pass {
  std::string_view name;
  Stage gives;
  bool is_optional;
  void (*run)(Tools& t, Job& j);
};

using enum Stage;
constexpr bool kMust = false, kMay = true;

// clang-format off
constexpr Pass kPasses[] = {
    {"build-dag",          Dag,   kMust, [](Tools& t, Job& j) { j.status = t.dag->builder.build(*j.module, *j.prepared, j.info); }},
    {"combine",            Dag,   kMay,  [](Tools& t, Job&)   { t.dag->combiner.run(t.dag->graph, t.dag->rewriter, dag::Stage::Combine); }},
    {"legalize",           Dag,   kMust, [](Tools& t, Job&)   { t.dag->combiner.run(t.dag->graph, t.dag->rewriter, dag::Stage::Legalize); }},
    {"count-uses",         Dag,   kMust, [](Tools& t, Job&)   { t.dag->combiner.count_uses(t.dag->graph); }},
    {"select",             Ssa,   kMust, [](Tools& t, Job& j) { select(t, j); }},
    {"fold-immediates",    Ssa,   kMay,  [](Tools& t, Job& j) { t.constants.fold_immediates(j.code); }},
    {"fold-literals",      Ssa,   kMay,  [](Tools& t, Job& j) { t.constants.fold_literals(j.code); }},
    {"remove-dead-code",   Ssa,   kMust, [](Tools& t, Job& j) { t.dead_code.run(j.code, target_info()); }},
    {"fold-fields",        Ssa,   kMay,  [](Tools& t, Job& j) { if (t.fields.run(j.code)) t.dead_code.run(j.code, target_info()); }},
    {"merge-accesses",     Ssa,   kMay,  [](Tools& t, Job& j) { t.accesses.run(j.code); }},
    {"fold-copies",        Ssa,   kMay,  [](Tools& t, Job& j) { t.copies.run(j.code, target_info()); }},
    {"schedule",           Ssa,   kMay,  [](Tools& t, Job& j) { t.registers.schedule(j.code, j.signature); }},
    {"linearize",          Ssa,   kMust, [](Tools& t, Job& j) { t.linearizer.run(j.code); }},
    {"assign-vcc",         Ssa,   kMay,  [](Tools& t, Job& j) { t.vcc.run(j.code); }},
    {"allocate",       Allocated, kMust, [](Tools& t, Job& j) { j.status = t.registers.allocate(j.code, j.signature, j.registers); }},
    {"lower-moves",        Final, kMust, [](Tools& t, Job& j) { j.status = t.moves.run(j.code, j.signature.is_kernel, j.registers, j.info); }},
    {"tidy-branches",      Final, kMay,  [](Tools& t, Job& j) { t.branches.run(j.code); }},
    {"fill-wait-states",   Final, kMay,  [](Tools& t, Job& j) { t.fillers.run(j.code); }},
    {"expand-addresses",   Final, kMust, [](Tools&, Job& j)   { expand_addresses(j.code, j.module); }},
    {"shrink-encodings",   Final, kMay,  [](Tools& t, Job& j) { shrink_encodings(j.code, t.subtarget); }},
    {"insert-waits",       Final, kMust, [](Tools& t, Job& j) { t.waits.run(j.code, j.signature.is_kernel); }},
    {"insert-wait-states", Final, kMust, [](Tools& t, Job& j) { t.wait_states.run(j.code); }},
    {"break-clauses",      Final, kMust, [](Tools& t, Job& j) { break_clauses(j.code, t.subtarget); }},
    {"merge-nops",         Final, kMay,  [](Tools&, Job& j)   { merge_nops(j.code); }},
    {"relax-branches",     Final, kMust, [](Tools& t, Job& j) { relax_branches(j.code, j.info, t.subtarget); }},
};
// clang-format on

Stage needs(const Pass& pass) { return &pass == kPasses ? Ir : (&pass - 1)->gives; }

machine::Stage machine_stage(Stage stage) {
  return stage == Ssa ? machine::Stage::Ssa : stage == Allocated ? machine::Stage::Allocated : machine::Stage::Final;
}

}  // namespace

Pipeline::Pipeline(const Subtarget& subtarget) : tools_(std::make_unique<Tools>(subtarget)) {}
Pipeline::~Pipeline() = default;

absl::Status Pipeline::run(const ir::Module& module, const ir::PreparedFunction& prepared,
                           const ir::Signature& signature, machine::Function& function, FunctionInfo& info,
                           const PipelineOptions& options) {
  Tools& tools = *tools_;
  Job job{&module, &prepared, signature, function, info};
  if (tools.dag == nullptr) tools.dag = std::make_unique<Tools::Dag>(tools.subtarget);
  tools.dag->graph.trace = options.trace;
  tools.dag->rewriter.set_function(signature);
  for (const Pass& pass : kPasses) {
    if (std::ranges::count(options.disabled_passes, pass.name) == 0) pass.run(tools, job);
    // Only the builder knows at which instruction it failed.
    if (!job.status.ok())
      return &pass == kPasses ? job.status : module.error_at(signature, std::string(job.status.message()));
    if (options.observer == nullptr) continue;
    job.status = pass.gives == Dag ? options.observer->after_pass(pass.name, tools.dag->graph)
                                   : options.observer->after_pass(pass.name, function, machine_stage(pass.gives));
    if (!job.status.ok()) break;
  }
  return job.status;
}

absl::Status Pipeline::run_pass(std::string_view name, bool is_kernel, machine::Function& function,
                                FunctionInfo& info) {
  const Pass* pass = std::ranges::find(kPasses, name, &Pass::name);
  if (pass == std::end(kPasses) || needs(*pass) < Ssa)
    return absl::InvalidArgumentError("there is no such machine pass");
  ir::Signature signature;
  signature.is_kernel = is_kernel;
  Job job{nullptr, nullptr, signature, function, info};
  const auto verify = [&](Stage stage) {
    return verify_machine_function(function, machine_stage(stage), tools_->subtarget);
  };
  job.status = verify(needs(*pass));
  if (job.status.ok()) pass->run(*tools_, job);
  return job.status.ok() ? verify(pass->gives) : job.status;
}

std::vector<std::string_view> Pipeline::pass_names(PassKind kind) {
  std::vector<std::string_view> names;
  for (const Pass& pass : kPasses) {
    const bool is_of_kind[] = {true, pass.gives == Dag, needs(pass) >= Ssa, pass.is_optional};
    if (is_of_kind[kind]) names.push_back(pass.name);
  }
  return names;
}

std::vector<const dag::RuleInfo*> all_rules() {
  std::vector<const dag::RuleInfo*> rules;
  for (const std::span<const dag::RuleInfo> set :
       {dag::simplify_rules, dag::narrow_rules, dag::expand_rules, combine_rules, legalize_rules,
        select_condition_rules, select_arithmetic_rules}) {
    for (const dag::RuleInfo& rule : set) rules.push_back(&rule);
  }
  return rules;
}

}  // namespace gcnisel::amdgpu
