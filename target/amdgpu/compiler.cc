#include "target/amdgpu/compiler.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <system_error>
#include <thread>

#include "absl/strings/str_cat.h"
#include "ir/text/printer.h"
#include "ir/text/reader.h"
#include "target/amdgpu/abi/kernel_entry.h"
#include "target/amdgpu/emit/emit.h"
#include "target/amdgpu/machine_text.h"
#include "target/amdgpu/pass_monitor.h"
#include "target/amdgpu/pipeline.h"
#include "target/amdgpu/select/atomics.h"

namespace gcnisel::amdgpu {
namespace {

constexpr std::string_view kDefaultGpu = "gfx900";

absl::StatusOr<Gpu> requested_gpu(const CompileOptions& options) {
  return find_gpu(options.gpu.empty() ? kDefaultGpu : options.gpu);
}

absl::StatusOr<Gpu> choose_gpu(const ir::Module& module, const CompileOptions& options,
                               std::vector<std::string>& warnings) {
  absl::StatusOr<Gpu> gpu = requested_gpu(options);
  bool is_decided = !options.gpu.empty();
  for (const ir::Function& function : module.functions) {
    const std::string& wish = function.signature.attributes.target_cpu;
    if (!gpu.ok() || !ir::is_emitted(function) || wish.empty() || wish.starts_with("generic")) continue;
    const absl::StatusOr<Gpu> wished = find_gpu(wish);
    if (!is_decided) {
      if (!wished.ok()) return module.error_at(function.signature, std::string(wished.status().message()));
      gpu = wished;
      is_decided = true;
    } else if (!wished.ok() || wished->name != gpu->name) {
      warnings.push_back(module.source.describe(
          function.signature.location, "warning",
          absl::StrCat("compiling for ", gpu->target_id(), ", though \"target-cpu\" asks for ", wish)));
      break;
    }
  }
  return gpu;
}

// Calls work(thread) for each thread, the first on the caller's. Threads that the system refuses are left out.
void run_on_threads(size_t count, absl::FunctionRef<void(size_t)> work) {
  std::vector<std::jthread> threads;
  try {
    for (size_t i = 1; i < count; ++i) threads.emplace_back(work, i);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the others take their share.
  }
  work(0);
}

absl::StatusOr<std::string> run_ir_pass(std::string_view name, ir::Source source, const CompileOptions& options) {
  absl::StatusOr<ir::Module> module = ir::read_module(std::move(source));
  if (!module.ok()) return module.status();
  std::vector<std::string> warnings;
  const absl::StatusOr<Gpu> gpu = choose_gpu(*module, options, warnings);
  if (!gpu.ok()) return gpu.status();

  ir::PrepareOptions prepare_options;
  prepare_options.atomics = native_atomics(*gpu);
  ir::Preparer preparer;
  for (ir::Function& function : module->functions) {
    if (!ir::is_emitted(function)) continue;
    if (absl::Status status = preparer.run_pass(name, *module, function, prepare_options); !status.ok()) return status;
    function = preparer.result().function;
  }
  return ir::print(*module);
}

absl::StatusOr<std::string> run_machine_pass(std::string_view name, const ir::Source& source,
                                             const CompileOptions& options) {
  const absl::StatusOr<Gpu> gpu = requested_gpu(options);
  if (!gpu.ok()) return gpu.status();
  absl::StatusOr<std::vector<MachineTextFunction>> functions = read_machine_text(source, *gpu);
  if (!functions.ok()) return functions.status();

  const auto pipeline = std::make_unique<Pipeline>(*gpu);
  std::string out;
  for (auto& [heading, location, is_kernel, function] : *functions) {
    FunctionInfo info;
    const absl::Status status = pipeline->run_pass(name, is_kernel, function, info);
    if (!status.ok()) return source.error(location, std::string(status.message()));
    absl::StrAppend(&out, out.empty() ? "" : "\n", heading, "\n", print_machine_function(function, *gpu));
  }
  return out;
}

// Only a kernel can place an LDS variable, so a function that uses one exists only where it is inlined.
bool needs_kernel(const ir::Module& module, const ir::Function& function) {
  for (ir::ValueId id = 0; !function.signature.is_kernel && id < function.num_values(); ++id) {
    const ir::Value& value = function[id];
    if (value.op == ir::Op::GlobalAddress && module.globals[value.global].space == ir::AddressSpace::Local) return true;
  }
  return false;
}

// Frontends export the device functions of HIP, and a twin of each OpenCL kernel, only for other parts of the program.
bool is_program_internal(const ir::Signature& signature) {
  return !signature.is_kernel &&
         (signature.visibility == ir::Visibility::Hidden || signature.name.starts_with("__clang_ocl_kern_imp_"));
}

}  // namespace

// What one thread keeps between functions.
class Compiler::Worker {
 public:
  void start(const Gpu& gpu, const CompileOptions& options) {
    if (!pipeline_ || gpu.elf_flags() != gpu_.elf_flags()) {
      gpu_ = gpu;
      pipeline_.emplace(gpu_);
      prepare_options_.atomics = native_atomics(gpu_);
    }
    prepare_options_.optimize = options.optimize;
    times.clear();
  }

  // A function that is left out gets no signature.
  absl::Status compile(const ir::Module& module, const ir::Function& source, size_t number, bool may_leave_out,
                       const CompileOptions& options, FunctionCode& code) {
    PassMonitor monitor(module, source.signature, options, times);
    PassMonitor* observer = PassMonitor::is_wanted(options) ? &monitor : nullptr;
    prepare_options_.observer = observer;
    if (absl::Status status = preparer_.prepare(module, source, prepare_options_); !status.ok()) return status;
    monitor.lap("analyse");

    const ir::PreparedFunction& prepared = preparer_.result();
    if (may_leave_out && needs_kernel(module, prepared.function)) return absl::OkStatus();
    code.signature = &source.signature;
    function_.clear();
    if (absl::Status status = pipeline_->run(module, prepared, function_, code.info, observer); !status.ok())
      return status;
    if (code.info.uses_hidden_arguments) code.info.hidden_slots_read = find_hidden_slots_read(prepared.function);

    absl::Status status = options.file_type == FileType::Assembly
                              ? print_function(module, function_, gpu_, number, code)
                              : encode_function(module, function_, gpu_, code);
    monitor.lap("emit");
    return status;
  }

  std::vector<PassTime> times;

 private:
  Gpu gpu_;
  ir::PrepareOptions prepare_options_;
  ir::Preparer preparer_;
  std::optional<Pipeline> pipeline_;
  machine::Function function_;
};

Compiler::Compiler() = default;
Compiler::~Compiler() = default;

absl::StatusOr<Compilation> Compiler::compile(const ir::Module& module, const CompileOptions& options) {
  Compilation result;
  const absl::StatusOr<Gpu> gpu = choose_gpu(module, options, result.warnings);
  if (!gpu.ok()) return gpu.status();

  std::vector<const ir::Function*> sources;
  for (const ir::Function& function : module.functions) {
    const bool is_unreachable = options.file_type == FileType::CodeObject && is_program_internal(function.signature);
    if (ir::is_emitted(function) && !is_unreachable) sources.push_back(&function);
  }
  const bool has_kernel = std::ranges::any_of(sources, [](const ir::Function* f) { return f->signature.is_kernel; });
  const size_t num_threads =
      options.print_after.empty() ? std::max<size_t>(std::min<size_t>(options.threads, sources.size()), 1) : 1;
  while (workers_.size() < num_threads) workers_.push_back(std::make_unique<Worker>());
  for (size_t i = 0; i < num_threads; ++i) workers_[i]->start(*gpu, options);

  // Functions are taken in order, so the first one that fails is always reached.
  std::vector<FunctionCode> functions(sources.size());
  std::vector<absl::Status> statuses(sources.size());
  std::atomic<size_t> next = 0;
  run_on_threads(num_threads, [&](size_t thread) {
    for (size_t i = next++; i < sources.size(); i = next++) {
      statuses[i] = workers_[thread]->compile(module, *sources[i], i, has_kernel, options, functions[i]);
      if (!statuses[i].ok()) next = sources.size();
    }
  });
  for (const absl::Status& status : statuses) {
    if (!status.ok()) return status;
  }

  for (size_t i = 0; i < sources.size(); ++i) {
    const ir::Signature& signature = sources[i]->signature;
    if (functions[i].signature != nullptr || is_program_internal(signature)) continue;
    result.warnings.push_back(module.source.describe(
        signature.location, "warning",
        "'" + signature.name + "' uses an LDS variable, so it is only inlined and gets no symbol"));
  }
  std::erase_if(functions, [](const FunctionCode& code) { return code.signature == nullptr; });

  const auto start = std::chrono::steady_clock::now();
  constexpr std::array kEmitters = {emit_assembly, emit_relocatable, emit_code_object};
  absl::StatusOr<std::string> output = kEmitters[static_cast<size_t>(options.file_type)](module, functions, *gpu);
  if (!output.ok()) return output.status();
  result.output = *std::move(output);

  for (size_t i = 0; i < num_threads; ++i) {
    for (const PassTime& time : workers_[i]->times) add_time(result.times, time);
  }
  if (options.time_passes) add_time(result.times, {"link", std::chrono::steady_clock::now() - start});
  return result;
}

absl::StatusOr<std::string> run_one_pass(std::string_view name, ir::Source source, const CompileOptions& options) {
  if (std::ranges::count(ir::Preparer::pass_names(), name) != 0) return run_ir_pass(name, std::move(source), options);
  if (std::ranges::count(Pipeline::machine_pass_names(), name) != 0) return run_machine_pass(name, source, options);
  return absl::InvalidArgumentError(absl::StrCat("'", std::string(name), "' is no pass on IR or on machine text"));
}

std::vector<std::string_view> all_pass_names() {
  std::vector<std::string_view> names = Pipeline::pass_names();
  names.insert(names.begin(), ir::Preparer::pass_names().begin(), ir::Preparer::pass_names().end());
  return names;
}

}  // namespace gcnisel::amdgpu
