#include "tests/sim/programs.h"

#include <gtest/gtest.h>

#include <fstream>

#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "tests/support/shell.h"

namespace gcnisel::amdgpu::sim {
namespace {

constexpr char kKernel[] = R"(
.globl k
.protected k
.p2align 8
.type k,@function
k:
$0
s_load_dwordx2 s[4:5], s[4:5], 0
$3
$1
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_group_segment_fixed_size 256
  .amdhsa_private_segment_fixed_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_sgpr 24
$2
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .group_segment_fixed_size: 256, .private_segment_fixed_size: 16, .wavefront_size: 64,
     .kernarg_segment_size: 8, .kernarg_segment_align: 8, .max_flat_workgroup_size: 256, .sgpr_count: 24,
     .vgpr_count: 32, .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]}
.end_amdgpu_metadata
)";

constexpr char kScratchInputs[] = R"(
  .amdhsa_user_sgpr_private_segment_buffer 1
  .amdhsa_user_sgpr_flat_scratch_init 1
  .amdhsa_system_sgpr_private_segment_wavefront_offset 1
)";

Bytes build(const std::string& command, const std::string& source) {
  std::string file =
      output_of(command + " -filetype=obj -o code.o && ld.lld-22 -shared code.o -o code && cat code", source);
  return {file.begin(), file.end()};
}

}  // namespace

Bytes assemble_kernel(const std::string& gpu, const std::string& body) {
  Subtarget facts = *find_subtarget(gpu);
  bool is_architected = facts.flat_scratch_setup == FlatScratchSetup::Architected;
  std::string code, descriptor = is_architected ? ".amdhsa_enable_private_segment 1\n" : kScratchInputs;
  descriptor += facts.has_unified_vgpr_file ? ".amdhsa_next_free_vgpr 64\n.amdhsa_accum_offset 32\n"
                                            : ".amdhsa_next_free_vgpr 32\n";
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(body, '\n'))) {
    (line.starts_with(".amdhsa_") ? descriptor : code) += line + "\n";
  }
  std::string entry = is_architected ? "s_mov_b64 s[4:5], s[0:1]\ns_mov_b32 s8, s2" : "";
  const char* wave = body.find(".amdhsa_wavefront_size32 0") != std::string::npos ? " -mattr=+wavefrontsize64" : "";
  return build("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=" + gpu + wave,
               absl::Substitute(kKernel, entry, code, descriptor,
                                facts.has(op::s_waitcnt) ? "s_waitcnt lgkmcnt(0)" : "s_wait_kmcnt 0"));
}

Bytes compile_with_llc(const std::string& gpu, const std::string& ir) {
  return build("llc-22 -O2 -mtriple=amdgcn-amd-amdhsa -mcpu=" + gpu, ir);
}

CodeObject load(const Bytes& file) {
  absl::StatusOr<CodeObject> object = load_code_object(file);
  EXPECT_TRUE(object.ok()) << object.status();
  return object.value_or(CodeObject{});
}

std::vector<std::string> read_cases(const std::string& name) {
  std::vector<std::string> lines;
  std::ifstream file("tests/sim/" + name);
  for (std::string line; std::getline(file, line);) {
    if (!line.empty() && line[0] != '#') lines.push_back(line);
  }
  EXPECT_FALSE(lines.empty()) << name;
  return lines;
}

Launch one_dimensional(std::string kernel, uint32_t grid, uint32_t group, std::vector<Argument> arguments) {
  return {.kernel = std::move(kernel), .grid = {grid, 1, 1}, .group = {group, 1, 1}, .arguments = std::move(arguments)};
}

}  // namespace gcnisel::amdgpu::sim
