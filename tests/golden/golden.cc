#include "tests/golden/golden.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "api/back_end.h"
#include "ir/text/reader.h"
#include "target/amdgpu/dialect/dialect.h"

namespace gcnisel::golden {
namespace {

using Lines = std::vector<std::string>;

// The lines [first, end) of a text: those below a function's heading.
struct Body {
  size_t first = 0;
  size_t end = 0;
};
using Bodies = std::map<std::string, Body>;

Lines split_lines(const std::string& text) { return absl::StrSplit(absl::StripTrailingAsciiWhitespace(text), '\n'); }

Lines without_expectations(const std::string& text) {
  Lines kept;
  bool in_block = false;
  for (const std::string& line : split_lines(text)) {
    in_block = line.starts_with("; EXPECT ") || (in_block && line.starts_with(";  "));
    if (!in_block) kept.push_back(line);
  }
  return kept;
}

Lines words_after(const std::string& directive, const Lines& lines) {
  Lines words;
  for (const std::string& line : lines) {
    if (!line.starts_with(directive)) continue;
    for (const absl::string_view word : absl::StrSplit(line.substr(directive.size()), ' ')) words.emplace_back(word);
  }
  return words;
}

std::string between(const std::string& line, char open, char close) {
  const size_t first = line.find(open) + 1;
  return line.substr(first, line.find(close, first) - first);
}

// Of IR, machine text or assembly.
Bodies find_bodies(const Lines& lines) {
  Bodies bodies;
  Body* open = nullptr;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string& line = lines[i];
    if (line.starts_with("define ")) {
      open = &(bodies[between(line, '@', '(')] = {i + 1, i + 1});
    } else if (line.starts_with("kernel ") || line.starts_with("function ")) {
      open = &(bodies[between(line, ' ', ' ')] = {i + 1, i + 1});
    } else if (i > 0 && lines[i - 1].ends_with(",@function")) {
      open = &(bodies[line.substr(0, line.size() - 1)] = {i + 1, i + 1});
    } else if (line.starts_with(".Lfunc_end")) {
      open = nullptr;
    } else if (open != nullptr && !line.empty() && !line.starts_with(';')) {
      open->end = i + 1;
      if (line == "}") open = nullptr;
    }
  }
  return bodies;
}

// Labels lose their function's number, so that adding a function changes no other's expectation.
Lines extract(const Lines& lines, Body body) {
  Lines result;
  for (size_t i = body.first; i < body.end; ++i) {
    std::string line = lines[i].substr(lines[i].starts_with('\t') ? 1 : 0);
    if (const size_t label = line.find(".LBB"); label != std::string::npos) {
      line.erase(label + 4, line.find('_', label) - label - 4);
    }
    if (!line.empty() && line != "}") result.push_back(line);
  }
  return result;
}

absl::StatusOr<std::string> compile(ir::Source source, const std::string& gpu, const Lines& passes) {
  Options options;
  options.gpu = gpu;
  options.verify_each = true;
  if (!passes.empty()) return BackEnd().run_one_pass(passes[0], std::move(source), options);
  const absl::StatusOr<ir::Module> module = ir::read_module(std::move(source), amdgpu::dialect());
  if (!module.ok()) return module.status();
  absl::StatusOr<Result> result = BackEnd().compile(*module, options);
  if (!result.ok()) return result.status();
  return result->output;
}

struct Expectation {
  Lines output;  // Empty for "unchanged".
  Lines gpus;
};

void expect(std::vector<Expectation>& list, const std::string& gpu, const Lines& output) {
  auto same = std::ranges::find(list, output, &Expectation::output);
  if (same == list.end()) same = list.insert(same, {output, {}});
  same->gpus.push_back(gpu);
}

}  // namespace

std::vector<std::string> find_files() {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("tests/golden")) {
    if (entry.path().extension() == ".ll" || entry.path().extension() == ".mach") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::string with_current_expectations(const std::string& path, const std::string& text) {
  const Lines input = without_expectations(text);
  const Bodies functions = find_bodies(input);
  Lines gpus = words_after("; GPU: ", input);
  if (gpus.empty()) gpus = {"gfx900"};

  std::map<size_t, std::vector<Expectation>> by_line;  // They stand before that line.
  for (const std::string& gpu : gpus) {
    const absl::StatusOr<std::string> result = compile(
        {std::filesystem::path(path).filename(), absl::StrJoin(input, "\n")}, gpu, words_after("; PASS: ", input));
    if (!result.ok()) {
      expect(by_line[input.size()], gpu, split_lines(std::string(result.status().message())));
      continue;
    }
    const Lines output = split_lines(*result);
    for (const auto& [name, body] : find_bodies(output)) {
      const auto function = functions.find(name);
      const Body source = function != functions.end() ? function->second : Body{input.size(), input.size()};
      const Lines lines = extract(output, body);
      expect(by_line[source.end], gpu, lines == extract(input, source) ? Lines{} : lines);
    }
  }

  std::string result;
  for (size_t i = 0; i < input.size(); ++i) {
    absl::StrAppend(&result, input[i], "\n");
    for (const auto& [output, sharers] : by_line[i + 1]) {
      absl::StrAppend(&result, "; EXPECT ", absl::StrJoin(sharers, " "), output.empty() ? ": unchanged\n" : ":\n");
      for (const std::string& line : output) absl::StrAppend(&result, ";   ", line, "\n");
    }
  }
  return result;
}

}  // namespace gcnisel::golden
