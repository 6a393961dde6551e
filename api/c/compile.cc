// The C interface to the compiler.
#include <new>

#include "gcnisel/compiler.h"
#include "gcnisel/gcnisel.h"

struct gcnisel_compiler {
  gcnisel::Compiler compiler;
  std::optional<gcnisel::Diagnostic> library_error;
};

// The lists point into `result`.
struct gcnisel_result {
  gcnisel::Result result;
  std::vector<gcnisel_diagnostic> diagnostics;
  std::vector<gcnisel_kernel> kernels;
};

namespace {

constexpr gcnisel_diagnostic kOutOfMemory = {1, 0, 0, "", "out of memory", "error: out of memory"};

gcnisel::Result refusal(const std::string& message) {
  gcnisel::Result result;
  result.diagnostics.push_back({gcnisel::Severity::Error, "", 0, 0, message, "error: " + message});
  return result;
}

gcnisel::Result compile(gcnisel::Compiler& compiler, const char* name, const char* text, size_t size,
                        const char* const* flags, size_t num_flags) {
  if (text == nullptr && size != 0) return refusal("the text is a null pointer");
  gcnisel::Options options;
  for (size_t i = 0; i < num_flags; ++i) {
    if (flags == nullptr || flags[i] == nullptr) return refusal("an option is a null pointer");
    if (const std::string error = gcnisel::set_option(options, flags[i]); !error.empty()) return refusal(error);
  }
  if (options.time_passes || !options.print_after.empty()) {
    return refusal("the C interface has no place for the report of -time-passes or -print-after");
  }
  const auto module = gcnisel::Module::parse({text, text + size}, name == nullptr ? "<input>" : name, options.threads);
  return compiler.compile(module, options);
}

}  // namespace

const char* gcnisel_version() { return gcnisel::version(); }

gcnisel_compiler* gcnisel_compiler_create() { return new (std::nothrow) gcnisel_compiler; }
void gcnisel_compiler_destroy(gcnisel_compiler* compiler) { delete compiler; }

const char* gcnisel_compiler_add_library(gcnisel_compiler* compiler, const char* name, const char* data,
                                         size_t size) try {
  if (compiler == nullptr) return kOutOfMemory.text;
  if (data == nullptr && size != 0) return "error: the library is a null pointer";
  compiler->library_error = compiler->compiler.add_library({data, data + size}, name == nullptr ? "<library>" : name);
  return compiler->library_error ? compiler->library_error->text.c_str() : nullptr;
} catch (const std::bad_alloc&) {
  return kOutOfMemory.text;
}

gcnisel_result* gcnisel_compile(gcnisel_compiler* compiler, const char* name, const char* text, size_t size,
                                const char* const* options, size_t num_options) try {
  if (compiler == nullptr) return nullptr;
  auto made = std::make_unique<gcnisel_result>();
  made->result = compile(compiler->compiler, name, text, size, options, num_options);
  for (const gcnisel::Diagnostic& d : made->result.diagnostics) {
    made->diagnostics.push_back(
        {d.severity == gcnisel::Severity::Error, d.line, d.column, d.file.c_str(), d.message.c_str(), d.text.c_str()});
  }
  for (const gcnisel::KernelInfo& k : made->result.kernels) {
    made->kernels.push_back({k.name.c_str(), k.vgprs, k.agprs, k.sgprs, k.lds_bytes, k.scratch_bytes, k.spilled_vgprs,
                             k.spilled_sgprs, k.instructions, k.occupancy, gcnisel::name_of(k.occupancy_limit)});
  }
  return made.release();
} catch (const std::bad_alloc&) {
  return nullptr;
}

void gcnisel_result_destroy(gcnisel_result* result) { delete result; }

int gcnisel_result_ok(const gcnisel_result* result) { return result != nullptr && result->result.ok(); }

const char* gcnisel_result_output(const gcnisel_result* result, size_t* size) {
  if (size != nullptr) *size = result == nullptr ? 0 : result->result.output.size();
  return result == nullptr ? "" : result->result.output.c_str();
}

const gcnisel_diagnostic* gcnisel_result_diagnostic(const gcnisel_result* result, size_t index) {
  if (result == nullptr) return index == 0 ? &kOutOfMemory : nullptr;
  return index < result->diagnostics.size() ? &result->diagnostics[index] : nullptr;
}

const gcnisel_kernel* gcnisel_result_kernel(const gcnisel_result* result, size_t index) {
  return result != nullptr && index < result->kernels.size() ? &result->kernels[index] : nullptr;
}
