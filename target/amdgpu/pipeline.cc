#include "target/amdgpu/pipeline.h"

#include <optional>
#include <utility>

#include "dag/combine/combiner.h"
#include "isel/passes/dead_code.h"
#include "isel/passes/fold_copies.h"
#include "target/amdgpu/abi/kernel_entry.h"
#include "target/amdgpu/choose_subtarget.h"
#include "target/amdgpu/lower/builder.h"
#include "target/amdgpu/lower/rewriter.h"
#include "target/amdgpu/machine_text.h"
#include "target/amdgpu/passes/constants/fold_constants.h"
#include "target/amdgpu/passes/constants/reuse_constants.h"
#include "target/amdgpu/passes/control/linearize.h"
#include "target/amdgpu/passes/control/tidy_branches.h"
#include "target/amdgpu/passes/expand_pseudos.h"
#include "target/amdgpu/passes/fold_fields.h"
#include "target/amdgpu/passes/fold_lane_moves.h"
#include "target/amdgpu/passes/inline_assembly.h"
#include "target/amdgpu/passes/issue/form_pairs.h"
#include "target/amdgpu/passes/issue/issue_hints.h"
#include "target/amdgpu/passes/issue/release_vgprs.h"
#include "target/amdgpu/passes/memory/load_halves.h"
#include "target/amdgpu/passes/memory/merge_accesses.h"
#include "target/amdgpu/passes/order_groups.h"
#include "target/amdgpu/passes/pair_floats.h"
#include "target/amdgpu/passes/registers/assign_vcc.h"
#include "target/amdgpu/passes/registers/budget.h"
#include "target/amdgpu/passes/registers/lower_moves.h"
#include "target/amdgpu/passes/registers/registers.h"
#include "target/amdgpu/passes/relax_branches.h"
#include "target/amdgpu/passes/shrink_encodings.h"
#include "target/amdgpu/passes/waits/break_clauses.h"
#include "target/amdgpu/passes/waits/fill_wait_states.h"
#include "target/amdgpu/passes/waits/insert_alu_waits.h"
#include "target/amdgpu/passes/waits/insert_wait_states.h"
#include "target/amdgpu/passes/waits/insert_waits.h"
#include "target/amdgpu/passes/waits/nops.h"
#include "target/amdgpu/passes/write_halves.h"
#include "target/amdgpu/prepare/prepare_target.h"
#include "target/amdgpu/select/atomics.h"
#include "target/amdgpu/select/selector.h"

namespace gcnisel::amdgpu {
namespace {

using driver::Job;

// Each pass keeps its storage from one function to the next.
struct Tools {
  struct Dag {
    explicit Dag(const Subtarget& subtarget)
        : rewriter(graph, subtarget), builder(graph, rewriter, subtarget), selector(graph, subtarget) {}

    dag::Graph graph;
    Rewriter rewriter;
    Builder builder;
    dag::Combiner combiner;
    Selector selector;
  };

  Tools(const Subtarget& target, const ModuleWork& shared) : subtarget(target), work(shared) {}

  const Subtarget& subtarget;
  const ModuleWork& work;
  std::unique_ptr<Dag> dag;
  ConstantFolder constants{subtarget};
  isel::DeadCodeRemover dead_code;
  FieldFolder fields{subtarget};
  AccessMerger accesses{subtarget};
  FloatPairer pairs{subtarget};
  isel::CopyFolder copies;
  Linearizer linearizer{subtarget};
  RegisterPlanner registers{subtarget};
  VccAssigner vcc{subtarget};
  MoveLowering moves{subtarget};
  BranchTidier branches;
  WaitStateFiller fillers{subtarget};
  WaitInserter waits{subtarget};
  WaitStateInserter wait_states{subtarget};
  AluWaitInserter alu_waits{subtarget};

  // What the passes find out about one function.
  FunctionInfo info;
  RegisterUse used;
  absl::Status status;
};

void build_dag(Tools& tools, const Job& job) {
  tools.status =
      tools.dag->builder.build(job.module, *tools.work.calls, tools.work.ids[job.number], *job.prepared, tools.info);
}

// A large graph leaves its memory to the later passes.
void select(Tools& tools, const Job& job) {
  const bool is_large = ir::is_large(tools.dag->graph.size());
  if (is_large) tools.dag->combiner = {};
  tools.status = tools.dag->selector.run(job.code, tools.info);
  if (is_large) tools.dag.reset();
}

void merge_accesses(Tools& tools, const Job& job) {
  const RegisterBudget budget(tools.subtarget, job.signature, job.code.needs_stack);
  tools.accesses.run(job.code, budget.widest_scalar_load());
}

struct Step {
  driver::Pass pass;
  void (*run)(Tools& t, const Job& j);
};

using enum driver::Form;
constexpr bool kMust = false, kMay = true;

// clang-format off
constexpr Step kSteps[] = {
    {{"build-dag",          Dag,   kMust}, [](Tools& t, const Job& j) { build_dag(t, j); }},
    {{"combine",            Dag,   kMust}, [](Tools& t, const Job&)   { t.dag->combiner.run(t.dag->graph, t.dag->rewriter); }},
    {{"count-uses",         Dag,   kMust}, [](Tools& t, const Job&)   { t.dag->combiner.count_uses(t.dag->graph); }},
    {{"select",             Ssa,   kMust}, [](Tools& t, const Job& j) { select(t, j); }},
    {{"fold-immediates",    Ssa,   kMay},  [](Tools& t, const Job& j) { t.constants.fold_immediates(j.code); }},
    {{"fold-literals",      Ssa,   kMay},  [](Tools& t, const Job& j) { t.constants.fold_literals(j.code); }},
    {{"fold-lane-moves",    Ssa,   kMay},  [](Tools& t, const Job& j) { if (!j.prepared || t.info.has_whole_lane_moves) fold_lane_moves(j.code, t.subtarget); }},
    {{"drop-dead-instrs",   Ssa,   kMust}, [](Tools& t, const Job& j) { t.dead_code.run(j.code, target_info()); }},
    {{"fold-fields",        Ssa,   kMay},  [](Tools& t, const Job& j) { t.fields.run(j.code); }},
    {{"write-halves",       Ssa,   kMay},  [](Tools& t, const Job& j) { if (write_halves(j.code, t.subtarget)) t.dead_code.run(j.code, target_info()); }},
    {{"merge-accesses",     Ssa,   kMay},  [](Tools& t, const Job& j) { merge_accesses(t, j); }},
    {{"load-halves",        Ssa,   kMay},  [](Tools& t, const Job& j) { load_halves(j.code, t.subtarget); }},
    {{"pair-floats",        Ssa,   kMay},  [](Tools& t, const Job& j) { t.pairs.run(j.code); }},
    {{"fold-copies",        Ssa,   kMay},  [](Tools& t, const Job& j) { t.copies.run(j.code, target_info()); }},
    {{"schedule",           Ssa,   kMay},  [](Tools& t, const Job& j) { t.registers.schedule(j.code, j.signature); }},
    {{"order-groups",       Ssa,   kMay},  [](Tools& t, const Job& j) { if (!j.prepared || t.info.has_group_wishes) order_groups(j.code); }},
    {{"linearize",          Ssa,   kMust}, [](Tools& t, const Job& j) { t.linearizer.run(j.code); }},
    {{"assign-vcc",         Ssa,   kMay},  [](Tools& t, const Job& j) { t.vcc.run(j.code); }},
    {{"allocate",       Allocated, kMust}, [](Tools& t, const Job& j) { t.status = t.registers.allocate(j.code, j.signature, t.info.frame, t.used); }},
    {{"bind-assembly",  Allocated, kMust}, [](Tools& t, const Job& j) { bind_assembly(j.code, t.info); }},
    {{"lower-moves",        Final, kMust}, [](Tools& t, const Job& j) { t.moves.run(j.code, j.signature.is_kernel, t.used, t.info); }},
    {{"tidy-branches",      Final, kMay},  [](Tools& t, const Job& j) { t.branches.run(j.code); }},
    {{"reuse-constants",    Final, kMay},  [](Tools& t, const Job& j) { reuse_constants(j.code, t.subtarget); }},
    {{"fill-wait-states",   Final, kMay},  [](Tools& t, const Job& j) { t.fillers.run(j.code); }},
    {{"expand-pseudos",     Final, kMust}, [](Tools& t, const Job& j) { expand_pseudos(j.code, j.prepared ? &j.module : nullptr, t.subtarget); }},
    {{"shrink-encodings",   Final, kMay},  [](Tools& t, const Job& j) { shrink_encodings(j.code, t.subtarget); }},
    {{"form-pairs",         Final, kMay},  [](Tools& t, const Job& j) { form_pairs(j.code, t.subtarget); }},
    {{"expand-assembly",    Final, kMust}, [](Tools& t, const Job& j) { expand_assembly(j.code, t.info); }},
    {{"insert-waits",       Final, kMust}, [](Tools& t, const Job& j) { t.waits.run(j.code, j.signature.is_kernel); }},
    {{"insert-wait-states", Final, kMust}, [](Tools& t, const Job& j) { t.wait_states.run(j.code); }},
    {{"insert-alu-waits",   Final, kMust}, [](Tools& t, const Job& j) { t.alu_waits.run(j.code, j.signature.is_kernel); }},
    {{"release-vgprs",      Final, kMay},  [](Tools& t, const Job& j) { if (j.signature.is_kernel) release_vgprs(j.code, t.info, t.subtarget); }},
    {{"break-clauses",      Final, kMust}, [](Tools& t, const Job& j) { break_clauses(j.code, t.subtarget); }},
    {{"merge-nops",         Final, kMay},  [](Tools&, const Job& j)   { merge_nops(j.code); }},
    {{"mark-clauses",       Final, kMay},  [](Tools& t, const Job& j) { mark_clauses(j.code, t.subtarget); }},
    {{"insert-delays",      Final, kMay},  [](Tools& t, const Job& j) { insert_delays(j.code, t.subtarget); }},
    {{"relax-branches",     Final, kMust}, [](Tools& t, const Job& j) { relax_branches(j.code, t.info, t.subtarget); }},
};
// clang-format on

// Only a kernel can place an LDS variable, so a function that uses one, and that nothing calls, exists only where it is
// inlined.
bool needs_kernel(const ir::Module& module, const ir::Function& function) {
  for (ir::ValueId id = 0; !function.signature.is_kernel && id < function.num_values(); ++id) {
    const ir::Value& value = function[id];
    if (value.op != ir::Op::GlobalAddress) continue;
    const ir::Global& variable = module.globals[value.global];
    if (variable.space == ir::AddressSpace::Local && !variable.fixed_address) return true;
  }
  return false;
}

class Pipeline final : public driver::Pipeline {
 public:
  explicit Pipeline(ModuleWork& work) : work_(work) {}

  ir::PrepareOptions& begin_function(const ir::Signature& signature) override {
    const bool is_new_target = !tools_ || work_.subtarget.elf_flags() != subtarget_.elf_flags();
    subtarget_ = subtarget_for(signature, work_.subtarget, work_.options);
    if (is_new_target) {
      tools_ = std::make_unique<Tools>(subtarget_, work_);
      prepare_options_.target = &prepare_target_;
      prepare_options_.atomics = native_atomics(subtarget_);
      prepare_options_.has_unaligned_global_access = subtarget_.has_unaligned_global_access;
    }
    prepare_options_.calls = &work_.calls->plan();
    tools_->info = {};
    tools_->used = {};
    return prepare_options_;
  }

  bool begin_passes(const Job& job) override {
    const bool is_called = work_.calls->is_called(work_.ids[job.number]);
    if (work_.has_kernel && !is_called && needs_kernel(job.module, job.prepared->function)) return false;
    if (tools_->dag == nullptr) tools_->dag = std::make_unique<Tools::Dag>(subtarget_);
    tools_->dag->graph.trace = job.trace;
    return true;
  }

  absl::Status run_pass(size_t index, const Job& job) override {
    kSteps[index].run(*tools_, job);
    return std::exchange(tools_->status, absl::OkStatus());
  }

  absl::Status emit(const Job& job, driver::Commenter comment) override {
    FunctionCode& code = work_.functions[job.number];
    code.signature = &job.signature;
    code.subtarget = subtarget_;
    code.info = tools_->info;
    if (code.info.uses_hidden_arguments) code.info.hidden_slots_read = find_hidden_slots_read(job.prepared->function);
    std::optional<isel::LineRecorder> recorder;
    isel::LineRecorder* lines =
        job.wants_lines ? &recorder.emplace(job.module.debug, job.prepared->function.lines, *job.trace, code.lines)
                        : nullptr;
    return work_.file_type == driver::FileType::Assembly
               ? print_function(job.module, job.code, subtarget_, job.number, code, comment, lines)
               : encode_function(job.module, job.code, subtarget_, code, lines);
  }

  const dag::Graph& graph() const override { return tools_->dag->graph; }
  machine::Dialect dialect() const override { return machine_dialect(subtarget_); }

 private:
  ModuleWork& work_;
  Subtarget subtarget_;  // Of the current function. The tools refer to it.
  PrepareTarget prepare_target_{subtarget_};
  ir::PrepareOptions prepare_options_;
  std::unique_ptr<Tools> tools_;
};

}  // namespace

std::unique_ptr<driver::Pipeline> make_pipeline(ModuleWork& work) { return std::make_unique<Pipeline>(work); }

std::vector<driver::Pass> all_passes() {
  std::vector<driver::Pass> passes;
  for (const Step& step : kSteps) passes.push_back(step.pass);
  return passes;
}

std::vector<const dag::RuleInfo*> all_rules() {
  return driver::with_generic_rules({combine_rules, legalize_rules, select_condition_rules, select_arithmetic_rules});
}

}  // namespace gcnisel::amdgpu
