// Proves the rules, the transfer functions, the address guards and the rewrites in C++. See docs/proofs.md.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "isel/rules/reader.h"
#include "prove/claims/address_claims.h"
#include "prove/claims/rule_claims.h"
#include "prove/claims/transfer_claims.h"
#include "prove/code/code_claims.h"
#include "prove/report.h"
#include "tools/files.h"

ABSL_FLAG(std::vector<std::string>, only, {}, "prove only the rules or other claims with these names");
ABSL_FLAG(std::vector<std::string>, rules, {},
          "prove only the rules of these files, which see the project's declarations");
ABSL_FLAG(bool, cache, true, "take the answers to known queries from prove/answers.txt");
ABSL_FLAG(bool, update, false, "write the answers to prove/answers.txt");
ABSL_FLAG(bool, list, false, "list what is proved too");
ABSL_FLAG(unsigned, effort, 1, "give the solver so many times the usual steps");

namespace gcnisel::prove {
namespace {

constexpr std::array kRuleFolders = {"dag/rules", "target/amdgpu/rules"};

enum ExitStatus { kNothingRefuted, kRefuted, kBadCall };

ExitStatus refuse(const std::string& message) {
  std::cerr << "prove: error: " << message << '\n';
  return kBadCall;
}

// `bazel run` names the checkout. A test starts among its own copies of the files.
std::filesystem::path project_root() {
  const char* checkout = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  return checkout != nullptr ? std::filesystem::path(checkout) : std::filesystem::current_path();
}

absl::StatusOr<std::vector<rules::SourceFile>> read_rule_files(const std::filesystem::path& root,
                                                               const std::vector<std::string>& others) {
  std::vector<rules::SourceFile> files;
  for (const std::filesystem::path folder : kRuleFolders) {
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(root / folder, error)) {
      if (entry.path().extension() != ".rules") continue;
      files.push_back({.path = folder / entry.path().filename(), .text = {}, .imported = !others.empty()});
    }
    if (error) return absl::NotFoundError("cannot list " + (root / folder).string() + "; run prove in the checkout");
  }
  std::ranges::sort(files, {}, &rules::SourceFile::path);
  for (const std::string& path : others) files.push_back({.path = path, .text = {}});
  for (size_t i = 0; i < files.size(); ++i) {
    const bool is_own = i + others.size() < files.size();
    absl::StatusOr<std::string> text = tools::read_file(is_own ? (root / files[i].path).string() : files[i].path);
    if (!text.ok()) return text.status();
    files[i].text = *std::move(text);
  }
  return files;
}

std::vector<Claim> all_claims(const rules::Program& program) {
  std::vector<Claim> claims;
  for (const auto& part : {rule_claims(program), transfer_claims(program), address_claims(), code_claims(program)}) {
    claims.insert(claims.end(), part.begin(), part.end());
  }
  return claims;
}

ExitStatus run() {
  const std::vector<std::string> only = absl::GetFlag(FLAGS_only), others = absl::GetFlag(FLAGS_rules);
  const bool updates = absl::GetFlag(FLAGS_update);
  const ReportOptions options{absl::GetFlag(FLAGS_list) || !only.empty(), absl::GetFlag(FLAGS_effort)};
  if (options.effort < 1 || options.effort > 100) return refuse("--effort must be from 1 to 100");
  if (updates && !others.empty()) return refuse("--update is for the project's own rules");
  const std::filesystem::path root = project_root(), answers = root / "prove/answers.txt";
  if (const absl::Status status = tools::enter_users_directory(); !status.ok())
    return refuse(std::string(status.message()));

  const auto files = read_rule_files(root, others);
  const auto known = absl::GetFlag(FLAGS_cache) ? tools::read_file(answers) : std::string();
  if (!files.ok() || !known.ok()) return refuse(std::string((files.ok() ? known.status() : files.status()).message()));
  rules::Errors errors;
  const rules::Program program =
      rules::read_program(*files, amdgpu::target_info().instrs, rules::Reading::Everything, errors);
  for (const std::string& line : errors.lines()) std::cerr << line << '\n';
  if (!errors.empty()) return kBadCall;

  const std::vector<Claim> claims = others.empty() ? all_claims(program) : rule_claims(program);
  for (const std::string& name : only) {
    if (std::ranges::count(claims, name, &Claim::name) == 0)
      return refuse("nothing is named '" + name + "'; see --list");
  }
  std::vector<Claim> chosen = claims;
  std::erase_if(chosen, [&](const Claim& claim) { return !only.empty() && std::ranges::count(only, claim.name) == 0; });

  Cache cache(*known);
  const bool holds = report(chosen, cache, options, std::cout);
  const absl::Status written = updates ? tools::write_file(answers, cache.text(claims)) : absl::OkStatus();
  return !written.ok() ? refuse(std::string(written.message())) : holds ? kNothingRefuted : kRefuted;
}

}  // namespace
}  // namespace gcnisel::prove

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage("proves the rules, the transfer functions, the address guards and the rewrites in C++");
  if (absl::ParseCommandLine(argc, argv).size() > 1)
    return gcnisel::prove::refuse("name rule files with --rules=FILE,...");
  return gcnisel::prove::run();
}
