// Compiles a program of array expressions, runs it on random data in the simulator, and checks it against the host.
//
//   frontend FILE [OPTION...]     with the options of isel, such as -mcpu=gfx942, or -explain to see the code
#include <cmath>
#include <cstdio>
#include <fstream>
#include <random>
#include <sstream>

#include "examples/frontend/kernel.h"
#include "gcnisel/compiler.h"
#include "gcnisel/simulator.h"

namespace arrays {
namespace {

using gcnisel::LaunchArgument;
using Array = std::vector<float>;

constexpr uint32_t kLength = 3001;
constexpr uint32_t kGridSize = 4 * kGroupSize;

struct Data {
  std::vector<Array> inputs;
  std::vector<Array> outputs;
  Array params;
};

Data make_data(const Program& program) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): each run should be the same.
  const auto random_array = [&](size_t length) {
    Array array(length);
    for (float& x : array) x = std::uniform_real_distribution<float>(-2, 2)(random);
    return array;
  };
  Data data{{}, {}, random_array(program.params.size())};
  while (data.inputs.size() < program.inputs.size()) data.inputs.push_back(random_array(kLength));
  for (const Output& output : program.outputs) {
    data.outputs.emplace_back(output.kind == Output::kArray ? kLength : 1, output.kind == Output::kMax ? -INFINITY : 0);
  }
  return data;
}

void run_in_simulator(const std::string& code_object, Data& data) {
  gcnisel::KernelLaunch launch{.kernel = kKernelName, .grid = {kGridSize, 1, 1}, .group = {kGroupSize, 1, 1}};
  for (Array& array : data.inputs) launch.arguments.push_back(LaunchArgument::buffer(array));
  for (Array& array : data.outputs) launch.arguments.push_back(LaunchArgument::buffer(array));
  for (const float param : data.params) launch.arguments.push_back(LaunchArgument::value(param));
  launch.arguments.insert(launch.arguments.end(), {LaunchArgument::value(kLength), LaunchArgument::value(kGridSize)});
  const gcnisel::Simulation simulation = gcnisel::simulate(code_object, launch);
  if (!simulation.ok()) throw std::runtime_error(simulation.error);
}

bool is_same(float x, float y) { return x == y || (std::isnan(x) && std::isnan(y)); }

// Elements and maxima must be exact. A sum is added in another order, so it may be off by its rounding errors.
bool agrees_with_host(const Program& program, const Data& data, size_t index) {
  const Output& output = program.outputs[index];
  const Array& found = data.outputs[index];
  double sum = 0, magnitude = 0;
  float peak = -INFINITY;
  for (size_t i = 0; i < kLength; ++i) {
    Array elements;
    for (const Array& input : data.inputs) elements.push_back(input[i]);
    const float value = evaluate(program, elements, data.params)[output.expression];
    if (output.kind == Output::kArray && !is_same(value, found[i])) return false;
    sum += value;
    magnitude += std::fabs(value);
    peak = std::fmax(peak, value);
  }
  if (output.kind == Output::kMax) return is_same(peak, found[0]);
  return output.kind == Output::kArray || is_same(static_cast<float>(sum), found[0]) ||
         std::fabs(sum - found[0]) <= 1e-6 * magnitude;
}

int run(const std::string& file, std::span<char*> flags) {
  gcnisel::Options options;
  for (const char* flag : flags) {
    if (const std::string error = gcnisel::set_option(options, flag); !error.empty()) throw std::runtime_error(error);
  }
  std::stringstream source;
  if (!(source << std::ifstream(file).rdbuf())) throw std::runtime_error("the file is empty, or cannot be read");
  const Program program = parse(source.str());

  const bool shows_code = options.explain || options.file_type == gcnisel::FileType::Dot;
  if (!shows_code) options.file_type = gcnisel::FileType::CodeObject;
  const gcnisel::Result result = gcnisel::Compiler().compile(build_kernel(program, file, source.str()), options);
  for (const gcnisel::Diagnostic& diagnostic : result.diagnostics)
    std::fprintf(stderr, "%s\n", diagnostic.text.c_str());
  if (shows_code) std::fputs(result.output.c_str(), stdout);
  if (shows_code || !result.ok()) return result.ok() ? 0 : 1;

  Data data = make_data(program);
  run_in_simulator(result.output, data);
  const gcnisel::KernelInfo& kernel = result.kernels[0];
  std::printf("%s: %u instructions, %u VGPRs, %u waves\n", result.gpu.c_str(), kernel.instructions, kernel.vgprs,
              kernel.occupancy);
  int status = 0;
  for (size_t i = 0; i < program.outputs.size(); ++i) {
    const bool is_right = agrees_with_host(program, data, i);
    std::printf("%s%s = %g: %s\n", program.outputs[i].name.c_str(), data.outputs[i].size() > 1 ? "[0]" : "",
                data.outputs[i][0], is_right ? "right" : "WRONG");
    if (!is_right) status = 1;
  }
  return status;
}

}  // namespace
}  // namespace arrays

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("usage: frontend FILE [OPTION...]\n", stderr);
    return 1;
  }
  try {
    return arrays::run(argv[1], std::span(argv + 2, argv + argc));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: error: %s\n", argv[1], error.what());
    return 1;
  }
}
