// Compares the compiler and simulator with the IR interpreter on random programs. See docs/testing.md.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <functional>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "ir/text/printer.h"
#include "ir/text/reader.h"
#include "target/amdgpu/compiler.h"
#include "target/amdgpu/sim/simulator.h"
#include "tools/files.h"
#include "tools/random_programs/generator.h"
#include "tools/random_programs/reducer.h"

ABSL_FLAG(uint64_t, seed, 1, "The seed of the first program. Each further one has the next.");
ABSL_FLAG(uint64_t, count, 100, "How many programs to run.");
ABSL_FLAG(uint64_t, reduce, 5, "How many failing programs to shrink before they are written.");
ABSL_FLAG(std::string, out, ".", "The directory for failing programs and their launch files.");

namespace gcnisel::random_programs {
namespace {

using absl::StrCat;
namespace interpret = ir::interpret;
namespace sim = amdgpu::sim;

constexpr unsigned kSecondsForOneProgram = 60;

// The number is the exit status of the process that checks a program. Sanitizers end it with 1.
enum class Verdict : uint8_t { Agrees, Crash, IllDefined, Refusal, BrokenRule, Difference };
constexpr const char* kVerdictNames[] = {"agreement", "crash",       "ill-defined program",
                                         "refusal",   "broken rule", "difference"};

struct Finding {
  Verdict verdict = Verdict::Agrees;
  std::string detail;
};

struct Case {
  Program program;
  Options options;
  std::vector<interpret::Bytes> expected;
};

Finding finding(Verdict verdict, const absl::Status& status) { return {verdict, std::string(status.message())}; }

// Runs `work` in a process of its own, so that a crash or a hang is a finding like any other.
Finding isolated(const std::function<Finding()>& work) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) return {Verdict::Crash, StrCat("cannot start a process: ", std::strerror(errno))};
  if (child == 0) {
    alarm(kSecondsForOneProgram);
    const Finding found = work();
    const bool is_sent = write(ends[1], found.detail.data(), found.detail.size()) >= 0;
    _exit(static_cast<int>(is_sent ? found.verdict : Verdict::Crash));
  }
  close(ends[1]);
  std::string detail;
  char buffer[4096];
  for (ssize_t size = 0; (size = read(ends[0], buffer, sizeof buffer)) > 0;) detail.append(buffer, size);
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) return {Verdict::Crash, strsignal(WTERMSIG(status))};
  return {std::min(static_cast<Verdict>(WEXITSTATUS(status)), Verdict::Difference), detail};
}

Finding compile_and_compare(const ir::Module& module, const Case& test) {
  const absl::StatusOr<Result> code = amdgpu::Compiler().compile(module, test.options);
  if (!code.ok()) return finding(Verdict::Refusal, code.status());
  const absl::StatusOr<sim::CodeObject> object =
      sim::load_code_object(sim::Bytes(code->output.begin(), code->output.end()));
  if (!object.ok()) return finding(Verdict::BrokenRule, object.status());

  const ir::Function& kernel = module.functions.front();
  const auto& [groups, group_size, arguments] = test.program.launch;
  sim::Launch launch;
  launch.kernel = kernel.signature.name;
  launch.grid[0] = groups * group_size;
  launch.group[0] = group_size;
  for (size_t i = 0; i < arguments.size(); ++i) {
    launch.arguments.push_back(kernel.type_of(i).is_pointer() ? sim::Argument::buffer(arguments[i])
                                                              : sim::Argument::value(arguments[i]));
  }
  sim::Options limits;
  limits.max_instructions = 5'000'000;
  const absl::StatusOr<sim::LaunchResult> result = sim::run_launch(*object, launch, limits);
  if (!result.ok()) return finding(Verdict::BrokenRule, result.status());

  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!result->buffers[i]) continue;
    const sim::Bytes& actual = *result->buffers[i];
    const auto [got, wanted] = std::ranges::mismatch(actual, test.expected[i]);
    if (got == actual.end()) continue;
    return {Verdict::Difference, StrCat("byte ", got - actual.begin(), " of argument ", i, " is 0x", absl::Hex(*got),
                                        ", not 0x", absl::Hex(*wanted))};
  }
  return {};
}

// Reads and interprets the case's program, and sets what it expects. A fresh program loses the flags that don't hold.
absl::StatusOr<ir::Module> interpret_case(Case& test, bool is_fresh) {
  absl::StatusOr<ir::Module> module = ir::read_module({"program.ll", test.program.text});
  if (!module.ok()) return module;
  ir::Function& kernel = module->functions.front();
  // Reducing makes many endless loops.
  const interpret::Options options = {
      .max_instructions = 40'000 * uint64_t{test.program.launch.group_size} * test.program.launch.groups,
      .forgives_flags = is_fresh};
  absl::StatusOr<interpret::Outcome> outcome = interpret::run(*module, kernel, test.program.launch, options);
  if (!outcome.ok()) return outcome.status();
  for (ir::ValueId id : outcome->broken_flags) kernel[id].flags = 0;
  test.expected = std::move(outcome->arguments);
  return module;
}

Finding check(Case test) {
  const absl::StatusOr<ir::Module> module = interpret_case(test, false);
  return module.ok() ? compile_and_compare(*module, test) : finding(Verdict::IllDefined, module.status());
}

std::string launch_file(const ir::Function& kernel, const Case& test) {
  const auto hex = [](const interpret::Bytes& bytes) {
    return absl::BytesToHexString(std::string(bytes.begin(), bytes.end()));
  };
  const auto& [groups, group_size, arguments] = test.program.launch;
  std::string text = StrCat(R"({"launches": [{"kernel": ")", kernel.signature.name, R"(", "grid": [)",
                            groups * group_size, R"(, 1, 1], "group": [)", group_size, R"(, 1, 1], "args": [)");
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool is_buffer = kernel.type_of(i).is_pointer();
    text += StrCat(i == 0 ? "" : ",", "\n  {\"", is_buffer ? "buffer" : "value", "\": \"", hex(arguments[i]), "\"");
    if (is_buffer) text += StrCat(R"(, "expect": {"type": "u8", "hex": ")", hex(test.expected[i]), "\"}");
    text += "}";
  }
  return text + "\n]}]}\n";
}

absl::Status save(Case test, const std::string& stem) {
  const std::string heading = StrCat("; Fails with -mcpu=", test.options.gpu, test.options.optimize ? "\n" : " -O0\n");
  absl::Status status = tools::write_file(stem + ".ll", heading + test.program.text);
  const absl::StatusOr<ir::Module> module = interpret_case(test, false);
  if (module.ok()) status.Update(tools::write_file(stem + ".json", launch_file(module->functions.front(), test)));
  return status;
}

void report(uint64_t seed, Case test, Finding found, bool shrinks) {
  if (shrinks && found.verdict != Verdict::IllDefined) {
    test.program = reduce(test.program, [&](const Program& program) {
      Finding now = isolated([&] { return check({program, test.options, {}}); });
      if (now.verdict != found.verdict) return false;
      found = std::move(now);
      return true;
    });
  }
  const std::string stem = StrCat(absl::GetFlag(FLAGS_out), "/seed_", seed);
  const absl::Status status = save(test, stem);
  std::puts(StrCat(status.ok() ? stem + ".ll" : std::string(status.message()), ": ", test.options.gpu,
                   test.options.optimize ? "" : " -O0", ": ", kVerdictNames[static_cast<size_t>(found.verdict)], ": ",
                   found.detail)
                .c_str());
  std::fflush(stdout);
}

Case draw_case(uint64_t seed) {
  Random random(Random(seed).next());
  const amdgpu::Gpu& gpu = amdgpu::all_gpus()[random.below(amdgpu::all_gpus().size())];
  Case test;
  test.options.gpu = gpu.name;
  test.options.file_type = FileType::CodeObject;
  test.options.optimize = random.percent(85);
  test.options.verify_each = true;
  test.program = generate(random, gpu.has_flat);
  return test;
}

int run(uint64_t first_seed, uint64_t count) {
  uint64_t failures = 0;
  std::vector<size_t> sizes;
  for (uint64_t seed = first_seed; seed - first_seed < count; ++seed) {
    Case test = draw_case(seed);
    const absl::StatusOr<ir::Module> module = interpret_case(test, true);
    const Finding found = module.ok() ? isolated([&] { return compile_and_compare(*module, test); })
                                      : finding(Verdict::IllDefined, module.status());
    if (module.ok()) sizes.push_back(count_live_instructions(module->functions.front()));
    if (found.verdict == Verdict::Agrees) continue;
    ++failures;
    if (module.ok()) test.program.text = ir::print(*module);
    report(seed, std::move(test), found, failures <= absl::GetFlag(FLAGS_reduce));
  }
  std::ranges::sort(sizes);
  std::puts(StrCat(count, " programs, ", failures, " failed, with a median of ",
                   sizes.empty() ? 0 : sizes[sizes.size() / 2], " live instructions")
                .c_str());
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace gcnisel::random_programs

int main(int argc, char** argv) {
  if (absl::ParseCommandLine(argc, argv).size() != 1 || !gcnisel::tools::enter_users_directory().ok()) {
    std::fputs("usage: difftest [--seed=N] [--count=N] [--reduce=N] [--out=DIRECTORY]\n", stderr);
    return 2;
  }
  return gcnisel::random_programs::run(absl::GetFlag(FLAGS_seed), absl::GetFlag(FLAGS_count));
}
