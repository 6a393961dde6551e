#include "target/amdgpu/compiler.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <optional>
#include <system_error>
#include <thread>

#include "target/amdgpu/abi/kernel_entry.h"
#include "target/amdgpu/emit/emit.h"
#include "target/amdgpu/pass_monitor.h"
#include "target/amdgpu/reports.h"
#include "target/amdgpu/request.h"
#include "target/amdgpu/select/atomics.h"

namespace gcnisel::amdgpu {
namespace {

// Calls work(thread) for each thread, the first on the caller's. Threads that the system refuses are left out. An
// exception, such as for lack of memory, reaches the caller from any of them.
void run_on_threads(size_t count, absl::FunctionRef<void(size_t)> work) {
  std::vector<std::exception_ptr> exceptions(count);
  const auto work_and_catch = [&](size_t thread) {
    try {
      work(thread);
    } catch (...) {
      exceptions[thread] = std::current_exception();
    }
  };
  std::vector<std::jthread> threads;
  try {
    for (size_t i = 1; i < count; ++i) threads.emplace_back(work_and_catch, i);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the others take their share.
  }
  work(0);
  threads.clear();
  for (const std::exception_ptr& exception : exceptions) {
    if (exception) std::rethrow_exception(exception);
  }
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

// What the threads of one compilation share, and only read.
struct Batch {
  Batch(const ir::Module& module, const Options& options, const Request& request)
      : module(module), options(options), request(request) {
    for (const ir::Function& function : module.functions) {
      const bool is_unreachable = options.file_type == FileType::CodeObject && is_program_internal(function.signature);
      if (!ir::is_emitted(function) || is_unreachable) continue;
      sources.push_back(&function);
      has_kernel |= function.signature.is_kernel;
    }
    if (options.explain) explainer.emplace(module.source);
  }

  const ir::Module& module;
  const Options& options;
  const Request& request;
  std::vector<const ir::Function*> sources;
  bool has_kernel = false;
  std::optional<Explainer> explainer;
};

absl::Status join_functions(const Batch& batch, std::vector<FunctionCode>& functions, Result& result) {
  if (PassMonitor::stops_early(batch.options)) {
    for (const FunctionCode& code : functions) result.output += code.body;
    return absl::OkStatus();
  }
  for (size_t i = 0; i < functions.size(); ++i) {
    const ir::Signature& signature = batch.sources[i]->signature;
    if (functions[i].signature != nullptr || is_program_internal(signature)) continue;
    result.diagnostics.push_back(
        warning_at(batch.module, signature,
                   "'" + signature.name + "' uses an LDS variable, so it is only inlined and gets no symbol"));
  }
  std::erase_if(functions, [](const FunctionCode& code) { return code.signature == nullptr; });

  constexpr std::array kEmitters = {emit_assembly, emit_relocatable, emit_code_object};
  absl::StatusOr<std::string> output =
      kEmitters[static_cast<size_t>(batch.options.file_type)](batch.module, functions, batch.request.subtarget);
  if (!output.ok()) return output.status();
  result.output = *std::move(output);
  report_kernels(batch.module, functions, batch.request.subtarget, batch.options, result);
  return absl::OkStatus();
}

}  // namespace

// What one thread keeps between functions.
class Compiler::Worker {
 public:
  void start(const Options& options, const Request& request) {
    if (!pipeline_ || request.subtarget.elf_flags() != subtarget_.elf_flags()) {
      subtarget_ = request.subtarget;
      pipeline_.emplace(subtarget_);
      prepare_options_.atomics = native_atomics(subtarget_);
      prepare_options_.has_unaligned_global_access = subtarget_.has_unaligned_global_access;
    }
    prepare_options_.optimize = options.optimize;
    prepare_options_.disabled_passes = request.disabled_passes;
    times.clear();
    trace.reset();
    if (options.explain || options.count_rules || !request.disabled_rules.empty())
      trace.emplace(request.disabled_rules);
  }

  // A function that is left out gets no signature, and one that is stopped early only a body.
  absl::Status compile(const Batch& batch, size_t number, FunctionCode& code) {
    PassMonitor monitor(batch.module, batch.sources[number]->signature, subtarget_, batch.options,
                        trace ? &*trace : nullptr, times);
    absl::Status status = run_passes(batch, number, monitor, code);
    if (!monitor.last_form) return status;
    code.body = *std::move(monitor.last_form);
    return absl::OkStatus();
  }

  std::vector<PassTime> times;
  std::optional<dag::Trace> trace;

 private:
  absl::Status run_passes(const Batch& batch, size_t number, PassMonitor& monitor, FunctionCode& code) {
    const ir::Module& module = batch.module;
    const ir::Function& source = *batch.sources[number];
    PassMonitor* observer = PassMonitor::is_wanted(batch.options) ? &monitor : nullptr;
    prepare_options_.observer = observer;
    if (absl::Status status = preparer_.prepare(module, source, prepare_options_); !status.ok()) return status;
    monitor.lap("analyse");

    const ir::PreparedFunction& prepared = preparer_.result();
    if (batch.has_kernel && needs_kernel(module, prepared.function)) return absl::OkStatus();
    code.signature = &source.signature;
    limited_signature_ = source.signature;
    limited_signature_.attributes = limited_attributes(source.signature, batch.options);
    function_.clear();
    absl::Status status = pipeline_->run(module, prepared, limited_signature_, function_, code.info,
                                         {observer, trace ? &*trace : nullptr, batch.request.disabled_passes});
    if (!status.ok()) return status;
    if (code.info.uses_hidden_arguments) code.info.hidden_slots_read = find_hidden_slots_read(prepared.function);

    const auto comment = [&](const machine::Instr& instr) {
      return batch.explainer && trace ? batch.explainer->explain(*trace, instr.origin) : std::string();
    };
    status = batch.options.file_type == FileType::Assembly
                 ? print_function(module, function_, subtarget_, number, code, comment)
                 : encode_function(module, function_, subtarget_, code);
    monitor.lap("emit");
    return status;
  }

  Subtarget subtarget_;
  ir::PrepareOptions prepare_options_;
  ir::Preparer preparer_;
  std::optional<Pipeline> pipeline_;
  ir::Signature limited_signature_;
  machine::Function function_;
};

Compiler::Compiler() = default;
Compiler::~Compiler() = default;

absl::StatusOr<Result> Compiler::compile(const ir::Module& module, const Options& options) {
  const absl::StatusOr<Request> request = make_request(module, options);
  if (!request.ok()) return request.status();
  const Batch batch(module, options, *request);
  const size_t count = batch.sources.size();
  const size_t num_threads =
      options.print_after.empty() ? std::max<size_t>(std::min<size_t>(options.threads, count), 1) : 1;
  while (workers_.size() < num_threads) workers_.push_back(std::make_unique<Worker>());
  for (size_t i = 0; i < num_threads; ++i) workers_[i]->start(options, *request);

  // Functions are taken in order, so the first one that fails is always reached.
  std::vector<FunctionCode> functions(count);
  std::vector<absl::Status> statuses(count);
  std::atomic<size_t> next = 0;
  run_on_threads(num_threads, [&](size_t thread) {
    for (size_t i = next++; i < count; i = next++) {
      statuses[i] = workers_[thread]->compile(batch, i, functions[i]);
      if (!statuses[i].ok()) next = count;
    }
  });
  for (const absl::Status& status : statuses) {
    if (!status.ok()) return status;
  }

  Result result;
  result.gpu = request->subtarget.target_id();
  result.diagnostics = request->warnings;
  const auto start = std::chrono::steady_clock::now();
  if (absl::Status status = join_functions(batch, functions, result); !status.ok()) return status;
  const auto link_time = std::chrono::steady_clock::now() - start;

  std::vector<const dag::Trace*> traces;
  for (const std::unique_ptr<Worker>& worker : std::span(workers_).first(num_threads)) {
    for (const PassTime& time : worker->times) add_time(result.times, time.name, time.time);
    if (worker->trace) traces.push_back(&*worker->trace);
  }
  if (options.time_passes) add_time(result.times, "link", link_time);
  if (options.count_rules) result.rules = sum_rule_counts(traces);
  return result;
}

}  // namespace gcnisel::amdgpu
