#include "ir/prepare/prepare.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

using PassFunction = bool (*)(Context&);

// Each of these includes the ones before it.
enum class Needs : uint8_t { Nothing, PlainEdges, Reducible, LoopForm };

struct Pass {
  std::string_view name;
  PassFunction run;
  Needs needs;
  bool is_optimization;
  bool only_adds = false;  // It gives the instructions that were there nothing new to fold.
};

constexpr bool kOnlyAdds = true;

constexpr Pass kPasses[] = {
    {"inline", inline_calls, Needs::Nothing, false},
    {"select-cases", select_cases, Needs::Nothing, true},
    {"lower-switches", lower_switches, Needs::Nothing, false},
    {"fold-work-item-ids", fold_work_item_ids, Needs::Nothing, false},
    {"expand-masked-accesses", expand_masked_accesses, Needs::PlainEdges, false},
    {"simplify-cfg", simplify_cfg, Needs::PlainEdges, false, kOnlyAdds},
    {"apply-contraction", apply_contraction, Needs::PlainEdges, false},
    {"forward-constant-copies", forward_constant_copies, Needs::PlainEdges, true},
    {"promote-allocas", promote_allocas, Needs::PlainEdges, true},
    {"infer-address-spaces", infer_address_spaces, Needs::PlainEdges, false, kOnlyAdds},
    {"simplify", simplify, Needs::PlainEdges, true, kOnlyAdds},
    {"remove-dead-code", remove_dead_code, Needs::PlainEdges, false, kOnlyAdds},
    {"make-reducible", make_reducible, Needs::PlainEdges, false, kOnlyAdds},
    {"hoist-allocas", hoist_allocas, Needs::Reducible, false, kOnlyAdds},
    {"track-stack-tops", track_stack_tops, Needs::PlainEdges, false},
    {"shape-loops", shape_loops, Needs::Reducible, false, kOnlyAdds},
    {"unroll-loops", unroll_loops, Needs::LoopForm, true, kOnlyAdds},
    {"rotate-loops", rotate_loops, Needs::LoopForm, true, kOnlyAdds},
    {"widen-loops", widen_loops, Needs::LoopForm, true, kOnlyAdds},
    {"expand-memory-intrinsics", expand_memory_intrinsics, Needs::PlainEdges, false},
    {"vectorize-allocas", vectorize_allocas, Needs::PlainEdges, true},
    {"expand-atomics", expand_atomics, Needs::PlainEdges, false},
    {"lower-buffer-pointers", lower_buffer_pointers, Needs::PlainEdges, false},
    {"expand-wide-integers", expand_wide_integers, Needs::PlainEdges, false},
    {"expand-float-remainders", expand_float_remainders, Needs::PlainEdges, false},
    {"separate-offsets", separate_offsets, Needs::PlainEdges, true, kOnlyAdds},
    {"hoist-invariants", hoist_invariants, Needs::LoopForm, true, kOnlyAdds},
    {"reduce-strength", reduce_strength, Needs::LoopForm, true, kOnlyAdds},
    {"bypass-long-divisions", bypass_long_divisions, Needs::PlainEdges, true},
    {"share-allocas", share_allocas, Needs::LoopForm, false},
    {"annotate-accesses", annotate_accesses, Needs::LoopForm, false},
    {"merge-narrow-accesses", merge_narrow_accesses, Needs::PlainEdges, true},
    {"sink", sink, Needs::LoopForm, true},
    {"combine-atomics", combine_atomics, Needs::PlainEdges, true},
    {"expand-wave-operations", expand_wave_operations, Needs::PlainEdges, false},
    {"close-loops", close_loops, Needs::LoopForm, false},
};

constexpr auto kPassNames = [] {
  std::array<std::string_view, std::size(kPasses)> names;
  std::transform(std::begin(kPasses), std::end(kPasses), names.begin(), [](const Pass& pass) { return pass.name; });
  return names;
}();

constexpr int kMaxCopyChain = 3;
constexpr int kMaxPromotionRounds = 8;  // Each frees the slots whose addresses were held in those of the last.
constexpr int kMaxUnrollingRounds = 4;  // Each takes one level of a nest.
constexpr size_t kScratchBytes = 256 << 10;

class Pipeline {
 public:
  Pipeline(Context& context, std::pmr::monotonic_buffer_resource& scratch) : context_(context), scratch_(scratch) {}

  void run_all() {
    run(inline_calls);
    run(select_cases);
    run(lower_switches);
    run(fold_work_item_ids);
    run(simplify_cfg);
    if (context_.contents.masked_accesses && run(expand_masked_accesses)) run(simplify_cfg);
    if (context_.options.contraction != Contraction::On) run(apply_contraction);
    for (int round = 0; round < kMaxCopyChain && run(forward_constant_copies); ++round) {
    }
    tidy(promote());
    if (context_.options.optimize && has_loops()) {
      for (int round = 0; round < kMaxUnrollingRounds && run(unroll_loops); ++round) {
        tidy();
        run(remove_dead_code);
        if (promote()) tidy();
      }
      if (run(rotate_loops)) tidy();
      if (run(widen_loops)) tidy();
    }

    run(hoist_allocas);
    if (context_.contents.stack_marks && run(track_stack_tops)) promote();
    bool expanded = run(expand_memory_intrinsics);
    if (run(vectorize_allocas)) expanded |= promote();
    expanded |= run(expand_atomics);
    if (context_.contents.buffer_pointers) expanded |= run(lower_buffer_pointers);
    expanded |= run(expand_wide_integers);
    expanded |= run(expand_float_remainders);
    if (expanded) tidy();

    if (run(separate_offsets)) run(simplify);
    if (has_loops()) {
      run(hoist_invariants);
      if (run(reduce_strength)) run(simplify);
    }
    run(bypass_long_divisions);
    run(remove_dead_code);
    if (context_.contents.allocas) run(share_allocas);
    run(annotate_accesses);
    if (run(merge_narrow_accesses)) run(remove_dead_code);
    run(sink);
    run(close_loops);
  }

  // For a function that has been through run_all(), once its uniformity is known.
  void run_by_uniformity(PassFunction pass) {
    run(pass);
    run(remove_dead_code);
    run(close_loops);
  }

  bool run(const Pass& pass) {
    const PrepareOptions& options = context_.options;
    const bool is_disabled = options.observer != nullptr && options.observer->is_disabled(pass.name);
    if (pass.is_optimization && (!options.optimize || is_disabled)) return false;
    if (pass.needs >= Needs::Reducible && !context_.has_loop_form) run(make_reducible);
    if (pass.needs == Needs::LoopForm && !context_.has_loop_form) run(shape_loops);
    if (!status_.ok()) return false;
    // To simplify, an operand that has been replaced shows which instructions need another look.
    if (pass.run != simplify) context_.function.resolve_forwards();
    const bool changed = pass.run(context_);
    if (changed && !pass.only_adds) context_.num_simplified = 0;
    scratch_.release();
    status_ = context_.status();
    report(pass.name, context_.function);
    return changed && status_.ok();
  }

  void report(std::string_view name, const Function& function) {
    if (status_.ok() && context_.options.observer != nullptr)
      status_ = context_.options.observer->after_pass(name, function);
  }

  const absl::Status& status() const { return status_; }

 private:
  bool run(PassFunction function) {
    return run(
        *std::find_if(std::begin(kPasses), std::end(kPasses), [&](const Pass& pass) { return pass.run == function; }));
  }

  bool has_loops() {
    if (!context_.has_loop_form) run(make_reducible);
    return status_.ok() && context_.loops().num_loops() != 0;
  }

  void tidy(bool has_changed = true) {
    if ((run(simplify) || has_changed) && run(simplify_cfg)) run(simplify);
  }

  bool promote() {
    int round = 0;
    for (; round < kMaxPromotionRounds && run(promote_allocas); ++round) {
      if (!context_.contents.allocas) continue;
      run(simplify);
      run(remove_dead_code);
    }
    // A pointer that is loaded from constant memory is known only once that load's own space is.
    const bool has_inferred = run(infer_address_spaces);
    if (context_.contents.generic_pointers && round != 0) run(simplify);
    if (context_.contents.generic_pointers && (has_inferred || round != 0) && run(infer_address_spaces))
      run(infer_address_spaces);
    return round != 0;
  }

  Context& context_;
  std::pmr::monotonic_buffer_resource& scratch_;
  absl::Status status_;
};

void sort_phi_inputs(Function& function) {
  absl::InlinedVector<std::pair<BlockId, ValueId>, 8> inputs;
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    for_each_phi(function, block, [&](ValueId phi) {
      inputs.resize(function[phi].num_operands);
      for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = {function.extras(phi)[i], function.operand(phi, i)};
      std::sort(inputs.begin(), inputs.end());
      for (size_t i = 0; i < inputs.size(); ++i)
        std::tie(function.extras(phi)[i], function.operands(phi)[i]) = inputs[i];
    });
  }
}

}  // namespace

struct Preparer::State {
  std::unique_ptr<std::byte[]> scratch_bytes{new std::byte[kScratchBytes]};
  std::pmr::monotonic_buffer_resource scratch{scratch_bytes.get(), kScratchBytes};
  Function work;
  Analyses analyses;
  std::vector<uint32_t> renumbering;
  PreparedFunction result;
};

Preparer::Preparer() : state_(std::make_unique<State>()) {}
Preparer::~Preparer() = default;

const PreparedFunction& Preparer::result() const { return state_->result; }

std::span<const std::string_view> Preparer::pass_names() { return kPassNames; }

bool Preparer::is_optimization(std::string_view name) {
  return std::ranges::any_of(kPasses, [&](const Pass& pass) { return pass.name == name && pass.is_optimization; });
}

absl::Status Preparer::prepare(const Module& module, const Function& function, const PrepareOptions& options) {
  if (function.is_declaration()) return module.error_at(function.signature, "the function has no body");
  state_->work = function;
  Context context(module, state_->work, options, state_->analyses, state_->scratch);
  Pipeline pipeline(context, state_->scratch);
  pipeline.run_all();
  if (!pipeline.status().ok()) return pipeline.status();

  PreparedFunction& result = state_->result;
  const auto lay_out = [&] {
    result.function.assign_compacted(state_->work, context.loops().order(), state_->renumbering);
    sort_phi_inputs(result.function);
    result.layout = context.loops().layout();
    if (is_large(state_->work.num_values())) {
      state_->work = {};
      state_->analyses = {};
    }
    result.cfg.compute(result.function);
    pipeline.report(kLayOut, result.function);
    result.uniformity.compute(result.function, result.cfg, result.layout);
    pipeline.report("uniformity", result.function);
  };
  lay_out();
  const auto run_by_uniformity = [&](PassFunction pass) {
    std::swap(state_->work, result.function);
    context.edges_changed();
    context.uniformity = &result.uniformity;
    pipeline.run_by_uniformity(pass);
    if (pipeline.status().ok()) lay_out();
  };
  const bool has_waves = options.target != nullptr && function.signature.attributes.max_work_group_size > 1;
  if (context.contents.atomics && options.optimize && has_waves && has_atomics_to_combine(result))
    run_by_uniformity(combine_atomics);
  if (context.contents.wave_operations && has_wave_operations(module, result))
    run_by_uniformity(expand_wave_operations);
  return pipeline.status();
}

absl::Status Preparer::run_pass(std::string_view name, const Module& module, const Function& function,
                                const PrepareOptions& options) {
  const size_t index = std::find(kPassNames.begin(), kPassNames.end(), name) - kPassNames.begin();
  if (index == kPassNames.size())
    return absl::InvalidArgumentError("there is no IR pass named '" + std::string(name) + "'");
  if (function.is_declaration()) return module.error_at(function.signature, "the function has no body");
  state_->work = function;
  Context context(module, state_->work, options, state_->analyses, state_->scratch);
  if (kPasses[index].needs >= Needs::PlainEdges) {
    lower_switches(context);
    remove_unreachable(context);
  }
  Pipeline pipeline(context, state_->scratch);
  pipeline.run(kPasses[index]);
  state_->work.resolve_forwards();
  if (!pipeline.status().ok()) return pipeline.status();

  // Unreachable blocks cannot be dropped while phis name them.
  if (kPasses[index].needs == Needs::Nothing) {
    state_->result.function = state_->work;
  } else {
    state_->result.function.assign_compacted(state_->work, context.cfg().order(), state_->renumbering);
  }
  return absl::OkStatus();
}

}  // namespace gcnisel::ir
