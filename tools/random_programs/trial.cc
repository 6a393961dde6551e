#include "tools/random_programs/trial.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/text/reader.h"
#include "target/amdgpu/dialect/dialect.h"
#include "target/amdgpu/intrinsics/buffers.h"
#include "target/amdgpu/intrinsics/meanings/meanings.h"
#include "target/amdgpu/sim/simulator.h"
#include "tools/files.h"

namespace gcnisel::random_programs {
namespace {

using absl::StrCat;
namespace sim = amdgpu::sim;

// Recursive helpers that return large aggregates outgrow the simulator's default.
constexpr uint32_t kStackBytes = 48 << 10;

Finding finding(Verdict verdict, const absl::Status& status) { return {verdict, std::string(status.message())}; }

// By value: whether it leads only to the arms of selects, through pure instructions.
std::vector<bool> find_guarded_values(const ir::Function& function) {
  std::vector<bool> is_guarded(function.num_values(), true);
  for (ir::ValueId id = function.num_values(); id-- > 0;) {
    if (function[id].block == ir::kNoBlock) continue;
    for (size_t i = 0; i < function[id].num_operands; ++i) {
      const bool is_arm = function[id].op == ir::Op::Select && i != 0;
      if (!is_arm && !(is_pure(function[id]) && is_guarded[id])) is_guarded[function.operand(id, i)] = false;
    }
  }
  return is_guarded;
}

std::string launch_file(const ir::Function& kernel, const Trial& trial) {
  const auto hex = [](const ir::interpret::Bytes& bytes) {
    return absl::BytesToHexString(std::string(bytes.begin(), bytes.end()));
  };
  const ir::interpret::Launch& launch = trial.program.launch;
  const std::vector<ir::interpret::Bytes>& arguments = launch.arguments;
  std::string text = StrCat(R"({"launches": [{"kernel": ")", kernel.signature.name, R"(", "grid": [)",
                            absl::StrJoin(launch.grid, ", "), R"(], "group": [)", absl::StrJoin(launch.group, ", "),
                            R"(], "stack": )", kStackBytes, R"(, "args": [)");
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool is_buffer = kernel.type_of(i).is_pointer();
    text += StrCat(i == 0 ? "" : ",", "\n  {\"", is_buffer ? "buffer" : "value", "\": \"", hex(arguments[i]), "\"");
    if (is_buffer) text += StrCat(R"(, "expect": {"type": "u8", "hex": ")", hex(trial.expected[i]), "\"}");
    text += "}";
  }
  return text + "\n]}]}\n";
}

}  // namespace

Trial draw_trial(uint64_t seed) {
  Random random(Random(seed).next());
  const amdgpu::Gpu& gpu = amdgpu::all_gpus()[random.below(amdgpu::all_gpus().size())];
  Trial trial;
  trial.options.gpu = gpu.name;
  trial.options.file_type = FileType::CodeObject;
  trial.options.optimize = random.percent(85);
  trial.options.verify_each = random.percent(10);  // It takes as long as all the rest.
  trial.subtarget = amdgpu::Subtarget(gpu);
  if (gpu.has_wave32) {
    trial.subtarget.set_wave_size(random.percent(65) ? 32 : 64);
    trial.options.features =
        StrCat("+wavefrontsize", trial.subtarget.wave_size(), random.percent(30) ? ",+cumode" : "");
  }
  trial.program = generate(
      random, {gpu.has_flat, gpu.has_dpp, gpu.has_dpp8, trial.subtarget.wave_size(), amdgpu::plain_buffer_format(gpu)});
  return trial;
}

absl::StatusOr<ir::Module> interpret(Trial& trial, bool is_fresh) {
  absl::StatusOr<ir::Module> module = ir::read_module({"program.ll", trial.program.text}, amdgpu::dialect());
  if (!module.ok()) return module;
  // Reducing makes many endless loops.
  const ir::interpret::Options options = {.max_instructions = 40'000 * trial.program.launch.num_items(),
                                          .forgives_flags = is_fresh};
  absl::StatusOr<ir::interpret::Outcome> outcome =
      ir::interpret::run(*module, 0, trial.program.launch, amdgpu::Meanings(trial.subtarget), options);
  if (!outcome.ok()) return outcome.status();
  for (ir::Function& function : module->functions) {
    if (outcome->depends_on_flushing) function.signature.attributes.denormals_f32 = {};
  }
  // A flag that fails may stay if a select discards its poison. A run that forgives nothing tells whether it does.
  std::vector<std::vector<bool>> is_guarded;
  for (const ir::Function& function : module->functions) is_guarded.push_back(find_guarded_values(function));
  bool keeps_any = false;
  for (const auto [function, value] : outcome->broken_flags) {
    keeps_any |= is_guarded[function][value];
    if (!is_guarded[function][value]) module->functions[function][value].flags = 0;
  }
  if (keeps_any && !ir::interpret::run(*module, 0, trial.program.launch, amdgpu::Meanings(trial.subtarget),
                                       {options.max_instructions})
                        .ok()) {
    for (const auto [function, value] : outcome->broken_flags) module->functions[function][value].flags = 0;
  }
  trial.expected = std::move(outcome->arguments);
  return module;
}

Finding compile_and_compare(BackEnd& compiler, const ir::Module& module, Trial& trial) {
  const absl::StatusOr<Result> code = compiler.compile(module, trial.options);
  if (!code.ok()) return finding(Verdict::Refusal, code.status());
  trial.fired_rules = code->rules;
  const absl::StatusOr<sim::CodeObject> object =
      sim::load_code_object(sim::Bytes(code->output.begin(), code->output.end()));
  if (!object.ok()) return finding(Verdict::BrokenRule, object.status());

  const ir::Function& kernel = module.functions.front();
  const std::vector<sim::Bytes>& arguments = trial.program.launch.arguments;
  sim::Launch launch;
  launch.kernel = kernel.signature.name;
  launch.grid = trial.program.launch.grid;
  launch.group = trial.program.launch.group;
  launch.dynamic_stack_bytes = kStackBytes;
  for (size_t i = 0; i < arguments.size(); ++i) {
    launch.arguments.push_back(kernel.type_of(i).is_pointer() ? sim::Argument::buffer(arguments[i])
                                                              : sim::Argument::value(arguments[i]));
  }
  sim::Options limits;
  limits.max_instructions = 5'000'000;
  limits.lists_opcodes = true;
  const absl::StatusOr<sim::LaunchResult> result = sim::run_launch(*object, launch, limits);
  if (!result.ok()) return finding(Verdict::BrokenRule, result.status());
  trial.executed_opcodes = result->opcodes;

  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!result->buffers[i]) continue;
    const sim::Bytes& actual = *result->buffers[i];
    const auto [got, wanted] = std::ranges::mismatch(actual, trial.expected[i]);
    if (got == actual.end()) continue;
    return {Verdict::Difference, StrCat("byte ", got - actual.begin(), " of argument ", i, " is 0x", absl::Hex(*got),
                                        ", not 0x", absl::Hex(*wanted))};
  }
  return {};
}

absl::Status save(Trial trial, const std::string& stem) {
  const std::string heading = StrCat("; Fails with -mcpu=", trial.options.gpu,
                                     trial.options.features.empty() ? "" : " -mattr=", trial.options.features,
                                     trial.options.optimize ? "\n" : " -O0\n");
  absl::Status status = tools::write_file(stem + ".ll", heading + trial.program.text);
  const absl::StatusOr<ir::Module> module = interpret(trial, false);
  if (module.ok()) status.Update(tools::write_file(stem + ".json", launch_file(module->functions.front(), trial)));
  return status;
}

}  // namespace gcnisel::random_programs
