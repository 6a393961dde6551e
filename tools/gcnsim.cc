// Runs the launches of a JSON file on a code object. See docs/simulator.md.

#include <getopt.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "gcnisel/version.h"
#include "target/amdgpu/sim/documents.h"
#include "target/amdgpu/sim/simulator.h"
#include "tools/files.h"

namespace gcnisel::amdgpu::sim {
namespace {

enum ExitStatus { kAllRan, kLaunchFailed, kBadCall };

constexpr char kUsage[] = R"(usage: gcnsim [OPTIONS] CODE.hsaco LAUNCH.json
  -trace                             print each executed instruction and what it wrote, to standard error
  -list-opcodes                      add the opcodes that a launch executed to its result
  -max-instructions=N                end a launch after N wave-instructions (default 200000000)
  -approximate=nearest|above|below   where results such as v_rcp_f32's lie within their stated error
  -version                           print the version
)";

ExitStatus refuse(const std::string& subject, const absl::Status& status) {
  std::fputs(absl::StrCat(subject, ": error: ", status.message(), "\n").c_str(), stderr);
  return kBadCall;
}

ExitStatus run(const std::string& code_path, const std::string& launch_path, const Options& options) {
  if (absl::Status status = tools::enter_users_directory(); !status.ok()) return refuse("gcnsim", status);
  absl::StatusOr<std::string> code = tools::read_file(code_path), json = tools::read_file(launch_path);
  absl::StatusOr<CodeObject> object = code.ok() ? load_code_object(Bytes(code->begin(), code->end())) : code.status();
  if (!object.ok()) return refuse(code_path, object.status());
  absl::StatusOr<std::vector<Launch>> launches = json.ok() ? parse_launches(*json) : json.status();
  if (!launches.ok()) return refuse(launch_path, launches.status());
  for (size_t i = 0; i < launches->size(); ++i) {
    absl::Status status = check_launch(*object, (*launches)[i]);
    if (!status.ok()) return refuse(absl::StrCat(launch_path, ": launches[", i, "]"), status);
  }

  ExitStatus exit_status = kAllRan;
  const char* separator = "\n  ";
  std::fputs("{\"results\": [", stdout);
  for (const Launch& launch : *launches) {
    absl::StatusOr<LaunchResult> result = run_launch(*object, launch, options);
    if (!result.ok()) exit_status = kLaunchFailed;
    if (result.ok()) std::fwrite(result->printed.data(), 1, result->printed.size(), stderr);
    std::printf("%s%s", std::exchange(separator, ",\n  "), result_to_json(result).c_str());
  }
  std::puts("\n]}");
  return std::fflush(stdout) == 0 ? exit_status : refuse("standard output", absl::UnknownError(std::strerror(errno)));
}

bool set_option(int letter, Options& options) {
  const std::map<std::string, Approximation> approximations = {
      {"nearest", Approximation::Nearest}, {"above", Approximation::Above}, {"below", Approximation::Below}};
  switch (letter) {
    case 't':
      options.trace = [](std::string_view line) { std::fprintf(stderr, "%s\n", std::string(line).c_str()); };
      return true;
    case 'l': options.lists_opcodes = true; return true;
    case 'm': return absl::SimpleAtoi(optarg, &options.max_instructions);
    case 'a':
      if (approximations.contains(optarg)) options.approximation = approximations.at(optarg);
      return approximations.contains(optarg);
    default: return false;
  }
}

// Abseil's flags would end a bad call with status 1, which here means that a launch failed.
ExitStatus run_command(int argc, char** argv) {
  constexpr option kOptions[] = {{"trace", no_argument, nullptr, 't'},
                                 {"list-opcodes", no_argument, nullptr, 'l'},
                                 {"max-instructions", required_argument, nullptr, 'm'},
                                 {"approximate", required_argument, nullptr, 'a'},
                                 {"help", no_argument, nullptr, 'h'},
                                 {"version", no_argument, nullptr, 'v'},
                                 {}};
  Options options;
  bool is_valid = true;
  for (int letter = 0; (letter = getopt_long_only(argc, argv, "", kOptions, nullptr)) != -1;) {
    if (letter == 'h' || letter == 'v') {
      const std::string version = absl::StrCat("gcnsim (gcn-isel) ", GCNISEL_VERSION_MAJOR, ".", GCNISEL_VERSION_MINOR,
                                               ".", GCNISEL_VERSION_PATCH, "\n");
      std::fputs(letter == 'h' ? kUsage : version.c_str(), stdout);
      return kAllRan;
    }
    is_valid &= set_option(letter, options);
  }
  if (is_valid && argc - optind == 2) return run(argv[optind], argv[optind + 1], options);
  std::fputs(kUsage, stderr);
  return kBadCall;
}

}  // namespace
}  // namespace gcnisel::amdgpu::sim

int main(int argc, char** argv) { return gcnisel::amdgpu::sim::run_command(argc, argv); }
