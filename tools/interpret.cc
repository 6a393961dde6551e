// Runs the launches of a JSON file on IR, and prints the buffers as gcnsim does. See docs/testing.md.

#include <algorithm>
#include <cstdio>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/interpret/interpreter.h"
#include "ir/text/reader.h"
#include "target/amdgpu/dialect/dialect.h"
#include "target/amdgpu/intrinsics/meanings/meanings.h"
#include "target/amdgpu/sim/documents.h"
#include "tools/files.h"

ABSL_FLAG(bool, pick, false, "Where several results are right, give one of them and no error.");

namespace gcnisel {
namespace {

namespace interpret = ir::interpret;
using amdgpu::sim::Argument, amdgpu::sim::Launch;

void put(interpret::Bytes& bytes, size_t offset, size_t size, uint64_t value) {
  bytes.resize(std::max(bytes.size(), offset + size));
  for (size_t i = 0; i < size; ++i) bytes[offset + i] = static_cast<uint8_t>(value >> 8 * i);
}

interpret::Launch convert(const Launch& from) {
  interpret::Launch to{from.grid, from.group, {}, from.dynamic_lds_bytes};
  for (const Argument& argument : from.arguments) {
    to.arguments.emplace_back(argument.bytes).resize(std::max<size_t>(argument.bytes.size(), argument.size));
  }
  to.runtime_objects.resize(2);
  interpret::Bytes& packet = to.runtime_objects[amdgpu::Meanings::kDispatchPacket];
  interpret::Bytes& hidden = to.runtime_objects[amdgpu::Meanings::kHiddenArguments];
  // The launch's shape, where HSA's packet and the hidden arguments of code object version 5 have it.
  for (size_t i = 0; i < 3; ++i) {
    put(packet, 4 + 2 * i, 2, from.group[i]);
    put(packet, 12 + 4 * i, 4, from.grid[i]);
    put(hidden, 4 * i, 4, from.grid[i] / from.group[i]);
    put(hidden, 12 + 2 * i, 2, from.group[i]);
    put(hidden, 18 + 2 * i, 2, from.grid[i] % from.group[i]);
    put(hidden, 40 + 8 * i, 8, from.offset[i]);
  }
  put(packet, 2, 2, from.dimensions);
  put(hidden, 64, 2, from.dimensions);
  return to;
}

absl::StatusOr<std::string> run_launch(const ir::Module& module, const Launch& launch) {
  const auto kernel = std::ranges::find_if(module.functions, [&](const ir::Function& function) {
    return function.signature.is_kernel && !function.is_declaration() && function.signature.name == launch.kernel;
  });
  if (kernel == module.functions.end()) return absl::NotFoundError("error: there is no kernel '" + launch.kernel + "'");
  const absl::StatusOr<interpret::Outcome> outcome =
      interpret::run(module, kernel - module.functions.begin(), convert(launch), amdgpu::Meanings(),
                     {.max_instructions = 1'000'000'000, .picks_a_result = absl::GetFlag(FLAGS_pick)});
  if (!outcome.ok()) return outcome.status();

  std::vector<std::string> buffers;
  for (const interpret::Bytes& bytes : outcome->arguments) {
    const bool is_buffer = launch.arguments[buffers.size()].kind == Argument::Kind::Buffer;
    buffers.push_back(is_buffer ? '"' + absl::BytesToHexString(std::string(bytes.begin(), bytes.end())) + '"' : "null");
  }
  return absl::StrCat(R"({"buffers":[)", absl::StrJoin(buffers, ","), "]}");
}

absl::Status run(const std::string& source_path, const std::string& launch_path) {
  if (absl::Status status = tools::enter_users_directory(); !status.ok()) return status;
  const absl::StatusOr<std::string> text = tools::read_file(source_path), json = tools::read_file(launch_path);
  const absl::StatusOr<ir::Module> module =
      text.ok() ? ir::read_module({source_path, *text}, amdgpu::dialect()) : text.status();
  if (!module.ok()) return module.status();
  const absl::StatusOr<std::vector<Launch>> launches = json.ok() ? amdgpu::sim::parse_launches(*json) : json.status();
  if (!launches.ok()) return launches.status();

  std::vector<std::string> results;
  for (const Launch& launch : *launches) {
    absl::StatusOr<std::string> result = run_launch(*module, launch);
    if (!result.ok()) return result.status();
    results.push_back(*std::move(result));
  }
  return tools::write_file("-", absl::StrCat("{\"results\": [\n  ", absl::StrJoin(results, ",\n  "), "\n]}\n"));
}

}  // namespace
}  // namespace gcnisel

int main(int argc, char** argv) {
  const std::vector<char*> paths = absl::ParseCommandLine(argc, argv);
  if (paths.size() != 3) {
    std::fputs("usage: interpret [--pick] FILE.ll LAUNCH.json\n", stderr);
    return 2;
  }
  const absl::Status status = gcnisel::run(paths[1], paths[2]);
  if (!status.ok()) std::fprintf(stderr, "%s\n", std::string(status.message()).c_str());
  return status.ok() ? 0 : 1;
}
