// Compiles LLVM IR text to RV32IM assembly. docs/writing-a-target.md walks through it.
#include <algorithm>
#include <iostream>
#include <iterator>
#include <string>
#include <utility>

#include "driver/common_flags.h"
#include "driver/driver.h"
#include "examples/riscv/target.h"
#include "ir/text/reader.h"
#include "tools/files.h"

namespace gcnisel::riscv {
namespace {

absl::Status compile_file(const std::string& path, Target& target, const driver::Options& options) {
  absl::StatusOr<std::string> text = tools::read_file(path);
  if (!text.ok()) return text.status();
  const absl::StatusOr<ir::Module> module = ir::read_module({path, *std::move(text)});
  if (!module.ok()) return module.status();
  const absl::StatusOr<driver::Result> result = driver::Driver(target).compile(*module, options);
  if (!result.ok()) return result.status();
  if (options.time_passes) std::cerr << driver::times_as_text(result->times);
  return tools::write_file("-", result->output);
}

absl::Status run(std::vector<std::string> words) {
  if (absl::Status status = tools::enter_users_directory(); !status.ok()) return status;
  Target target;
  driver::Options options{.print = [](std::string_view text) { std::cerr << text; }};
  driver::Flags flags = driver::output_flags(options, "asm|obj|so|dot");
  std::ranges::move(driver::inspection_flags(options, target), std::back_inserter(flags));

  const absl::StatusOr<driver::Arguments> arguments = driver::apply_flags(flags, std::move(words));
  if (!arguments.ok()) return arguments.status();
  if (!arguments->list.empty()) return tools::write_file("-", arguments->list);
  if (arguments->operands.size() != 1) {
    return absl::InvalidArgumentError("usage: riscv [OPTION]... FILE.ll\n\n" + driver::describe_flags(flags));
  }
  return compile_file(arguments->operands.front(), target, options);
}

}  // namespace
}  // namespace gcnisel::riscv

int main(int argc, char** argv) {
  const absl::Status status = gcnisel::riscv::run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
