// Compares the compiler and simulator with the IR interpreter on random programs. See docs/testing.md.

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_cat.h"
#include "ir/text/printer.h"
#include "target/amdgpu/isa/instr_table.h"
#include "tools/files.h"
#include "tools/random_programs/reducer.h"
#include "tools/random_programs/trial.h"

ABSL_FLAG(uint64_t, seed, 1, "The seed of the first program. Each further one has the next.");
ABSL_FLAG(uint64_t, count, 100, "How many programs to run.");
ABSL_FLAG(uint16_t, jobs, 1, "How many processes run them.");
ABSL_FLAG(uint64_t, reduce, 5, "How many failing programs to shrink before they are written.");
ABSL_FLAG(std::string, out, ".", "The directory for failing programs and their launch files.");
ABSL_FLAG(bool, coverage, false, "List the rules that never fired, and the opcodes that were executed.");

namespace gcnisel::random_programs {
namespace {

using absl::StrCat;

// What all processes share.
struct Tally {
  static constexpr size_t kLargestSize = 10'000;
  static constexpr size_t kMostRules = 4096;

  const std::vector<const dag::RuleInfo*> rules = amdgpu::all_rules();
  std::atomic<uint64_t> started, passed, failed;
  std::array<std::atomic<uint64_t>, UINT16_MAX> seed_of_job;
  std::array<std::atomic<uint64_t>, kLargestSize + 1> programs_by_size;
  std::array<std::atomic<bool>, kMostRules> has_fired;  // In the order of `rules`.
  std::array<std::atomic<bool>, amdgpu::op::kNumOpcodes> was_executed;

  void add(const ir::Module& module, const Trial& trial) {
    size_t size = 0;
    for (const ir::Function& function : module.functions) size += count_live_instructions(function);
    ++programs_by_size[std::min(size, kLargestSize)];
    for (const RuleCount& fired : trial.fired_rules) {
      has_fired.at(std::ranges::find(rules, fired.name, &dag::RuleInfo::name) - rules.begin()) = true;
    }
    for (uint16_t opcode : trial.executed_opcodes) was_executed[opcode] = true;
    ++passed;
  }

  size_t median_size() const {
    size_t size = 0;
    for (uint64_t smaller = programs_by_size[0]; 2 * smaller < passed;) smaller += programs_by_size[++size];
    return size;
  }
};

void print(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

Finding ill_defined(const absl::Status& status) { return {Verdict::IllDefined, std::string(status.message())}; }

// The compilers are kept, so what one program leaves behind in them is tested too.
Finding run_until_failure(Tally& tally, unsigned job) {
  std::map<std::string, BackEnd> compilers;
  for (uint64_t index = 0; (index = tally.started++) < absl::GetFlag(FLAGS_count);) {
    restart_time_limit();
    Trial trial = draw_trial(tally.seed_of_job[job] = absl::GetFlag(FLAGS_seed) + index);
    trial.options.count_rules = absl::GetFlag(FLAGS_coverage);
    const absl::StatusOr<ir::Module> module = interpret(trial, true);
    if (!module.ok()) return ill_defined(module.status());
    Finding found = compile_and_compare(compilers[trial.options.gpu], *module, trial);
    if (found.verdict != Verdict::Agrees) return found;
    tally.add(*module, trial);
  }
  return {};
}

Finding check_alone(Trial trial) {
  return isolated([&] {
    BackEnd compiler;
    const absl::StatusOr<ir::Module> module = interpret(trial, false);
    return module.ok() ? compile_and_compare(compiler, *module, trial) : ill_defined(module.status());
  });
}

void report(uint64_t seed, Finding found, bool shrinks) {
  Trial trial = draw_trial(seed);
  if (const absl::StatusOr<ir::Module> module = interpret(trial, true); module.ok()) {
    trial.program.text = ir::print(*module);
  }
  if (shrinks && found.verdict != Verdict::IllDefined) {
    trial.program = reduce(trial.program, [&](const Program& program) {
      Finding now = check_alone({program, trial.options, trial.subtarget, {}});
      if (now.verdict != found.verdict) return false;
      found = std::move(now);
      return true;
    });
  }
  std::error_code shown_by_save;
  std::filesystem::create_directories(absl::GetFlag(FLAGS_out), shown_by_save);
  const std::string stem = StrCat(absl::GetFlag(FLAGS_out), "/seed_", seed);
  const absl::Status status = save(trial, stem);
  print(StrCat(status.ok() ? stem + ".ll" : std::string(status.message()), ": ", trial.options.gpu,
               trial.options.optimize ? "" : " -O0", ": ", kVerdictNames[static_cast<size_t>(found.verdict)], ": ",
               found.detail));
}

void run_job(Tally& tally, unsigned job) {
  while (tally.started < absl::GetFlag(FLAGS_count)) {
    const Finding found = isolated([&] { return run_until_failure(tally, job); });
    if (found.verdict == Verdict::Agrees) continue;
    report(tally.seed_of_job[job], found, ++tally.failed <= absl::GetFlag(FLAGS_reduce));
  }
}

void print_coverage(const Tally& tally) {
  std::string rules = "rules that never fired:", opcodes = "opcodes executed:";
  for (size_t i = 0; i < tally.rules.size(); ++i) {
    if (!tally.has_fired.at(i)) rules += " " + std::string(tally.rules[i]->name);
  }
  for (unsigned opcode = 0; opcode < amdgpu::op::kNumOpcodes; ++opcode) {
    if (tally.was_executed[opcode]) opcodes += " " + std::string(amdgpu::info(opcode).name);
  }
  print(rules + "\n" + opcodes);
}

int run() {
  void* memory = mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    std::perror("difftest");
    return 2;
  }
  const std::unique_ptr<Tally, void (*)(Tally*)> shared(new (memory) Tally(), std::destroy_at);
  Tally& tally = *shared;
  for (unsigned job = 1; job < absl::GetFlag(FLAGS_jobs); ++job) {
    if (fork() != 0) continue;
    run_job(tally, job);
    _exit(0);
  }
  run_job(tally, 0);
  while (wait(nullptr) > 0) continue;

  if (absl::GetFlag(FLAGS_coverage)) print_coverage(tally);
  const uint64_t count = absl::GetFlag(FLAGS_count);
  print(StrCat(count, " programs, ", count - tally.passed, " failed, with a median of ", tally.median_size(),
               " live instructions"));
  return tally.passed == count ? 0 : 1;
}

}  // namespace
}  // namespace gcnisel::random_programs

int main(int argc, char** argv) {
  if (absl::ParseCommandLine(argc, argv).size() != 1 || !gcnisel::tools::enter_users_directory().ok()) {
    std::fputs("usage: difftest [--seed=N] [--count=N] [--jobs=N] [--reduce=N] [--out=DIRECTORY] [--coverage]\n",
               stderr);
    return 2;
  }
  return gcnisel::random_programs::run();
}
