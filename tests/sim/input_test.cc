// Malformed code objects, launch files and command lines.

#include <elf.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "target/amdgpu/sim/documents.h"
#include "tests/sim/programs.h"
#include "tests/support/shell.h"

namespace gcnisel::amdgpu::sim {
namespace {

using ::testing::HasSubstr;

constexpr char kBody[] = "v_lshlrev_b32 v1, 2, v0\nglobal_store_dword v1, v0, s[4:5]";
constexpr char kLaunches[] =
    R"({"launches": [{"kernel": "k", "grid": [2, 1, 1], "group": [2, 1, 1], "args": [{"zeros": 8}]}]})";

TEST(CodeObjects, AreRefusedWithTheCause) {
  const Bytes good = assemble_kernel("gfx900", kBody);
  auto find = [&](std::string_view text) { return std::ranges::search(good, text).begin() - good.begin(); };
  const std::tuple<size_t, uint8_t, const char*> damages[] = {
      {0, 0, "not an ELF file"},
      {offsetof(Elf64_Ehdr, e_machine), EM_X86_64, "not an ELF file for AMD GPUs"},
      {EI_OSABI, 0, "not compiled for amdhsa"},
      {EI_ABIVERSION, 1, "code object version 3 is not supported"},
      {offsetof(Elf64_Ehdr, e_type), ET_REL, "link it with ld.lld"},
      {offsetof(Elf64_Ehdr, e_flags), 0x33, "name no supported GPU"},
      {offsetof(Elf64_Ehdr, e_shoff) + 4, 1, "headers lie outside the file"},
      {sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr) + offsetof(Elf64_Phdr, p_memsz) + 5, 1, "the segments take more than"},
      {find("AMDGPU"), 'X', "no AMDGPU metadata note"},
      {find(".symbol") + 1, 'X', "in the metadata: amdhsa.kernels[0].symbol is missing"},
      {find("k.kd"), 'X', "no dynamic symbol 'X.kd'"},
      {find(".private_segment_fixed_size") + 27, 4, "different LDS or scratch sizes"}};
  for (const auto& [offset, byte, cause] : damages) {
    Bytes damaged = good;
    damaged.at(offset) = byte;
    EXPECT_THAT(load_code_object(damaged).status().ToString(), HasSubstr(cause));
  }
  for (size_t size = 0; size < good.size(); size += 7) EXPECT_FALSE(load_code_object(std::span(good).first(size)).ok());
  EXPECT_THAT(parse_metadata(Bytes(1000000, 0x91)).status().ToString(), HasSubstr("nested too deeply"));
}

TEST(CodeObjects, WithABadDescriptorFailTheirLaunch) {
  const std::pair<void (*)(KernelDescriptor&), const char*> damages[] = {
      {[](KernelDescriptor& d) { d.properties |= KernelDescriptor::kQueuePointer; },
       "counts 8 user SGPRs and enables 10"},
      {[](KernelDescriptor& d) { d.rsrc2 &= ~1u; }, "scratch is off"},
      {[](KernelDescriptor& d) { d.scratch_bytes = 1 << 30; }, "bytes of scratch"},
      {[](KernelDescriptor& d) { d.entry_offset = 0; }, "the entry point is not in the code"}};
  const CodeObject good = load(assemble_kernel("gfx900", kBody));
  for (const auto& [damage, cause] : damages) {
    CodeObject object = good;
    damage(object.kernels.at(0).descriptor);
    EXPECT_THAT(run_launch(object, parse_launches(kLaunches)->at(0)).status().ToString(), HasSubstr(cause));
  }
}

// Under a sanitizer, this and the next test also show that nothing is touched out of bounds.
TEST(CodeObjects, WithRandomDamageAreRefusedOrRunToAnEnd) {
  const Bytes good = assemble_kernel("gfx900", kBody);
  const Launch launch = parse_launches(kLaunches)->at(0);
  Options options;
  options.max_instructions = 1000;
  std::mt19937 random;
  int refused = 0, ran = 0;
  for (int i = 0; i < 3000; ++i) {
    Bytes damaged = good;
    for (int k = 0; k < 3; ++k) damaged[random() % damaged.size()] ^= 1 << random() % 8;
    absl::StatusOr<CodeObject> object = load_code_object(damaged);
    refused += !object.ok();
    ran += object.ok() && run_launch(*object, launch, options).ok();
  }
  EXPECT_GT(refused, 300);
  EXPECT_GT(ran, 300);
}

TEST(CodeObjects, WithRandomInstructionsRunToAnEnd) {
  Options options;
  options.max_instructions = 1000;
  options.trace = [](std::string_view) {};
  std::mt19937_64 random;
  for (const char* gpu : {"gfx600", "gfx803", "gfx942"}) {
    CodeObject object = load(assemble_kernel(gpu, "s_nop 0\ns_nop 0"));
    object.kernels.at(0).descriptor.rsrc1 |= 0x3ff;  // Every register.
    object.kernels.at(0).descriptor.rsrc3 = 63;
    uint8_t* end = std::ranges::search(object.image, Bytes{0, 0, 0x81, 0xbf}).data();  // s_endpgm
    int ran = 0;
    for (int i = 0; i < 4000; ++i) {
      uint64_t bits = random() & (random() | 0xffff0000);
      std::memcpy(end - sizeof bits, &bits, sizeof bits);
      ran += run_launch(object, one_dimensional("k", 2, 2, {Argument::zeros(8)}), options).ok();
    }
    EXPECT_GT(ran, 400) << gpu;
  }
}

TEST(LaunchFiles, AreRefusedWithTheCause) {
  const CodeObject object = load(assemble_kernel("gfx900", kBody));
  const std::array<std::string, 3> damages[] = {
      {"]}]}", "", "parse error at line 1"},
      {"launches", "lunches", "launches is missing"},
      {"\"k\"", "5", "launches[0].kernel must be a string"},
      {"\"k\"", "\"j\"", "there is no kernel 'j'; the code object has: k"},
      {"\"k\"", std::string(1000000, '['), "nested too deeply"},
      {"\"k\"", "\"k\", \"gird\": 1", "launches[0] has the unknown key 'gird'"},
      {"\"k\"", "\"k\", \"lds\": 65536", "a group needs 65792 bytes of LDS, and the GPU has 65536"},
      {"grid\": [2", "grid\": [0", "launches[0].grid[0] must be from 1 to 4294967295"},
      {"grid\": [2", "grid\": [-2", "launches[0].grid[0] must be from 1"},
      {"grid\": [2", "grid\": [2.5", "must be a whole number"},
      {"grid\": [2", "grid\": [2, 2", "must have one to three numbers"},
      {"grid\": [2, 1", "grid\": [100000, 100000", "the grid must have 1 to 4294967296 work-items"},
      {"group\": [2", "group\": [257", "a group of 'k' must have 1 to 256 work-items"},
      {"{\"zeros\": 8}", "", "'k' takes 1 arguments, not 0"},
      {"\"zeros\": 8", "", "args[0] must have exactly one of"},
      {"\"zeros\": 8", "\"zeros\": 4000000000", "args[0].zeros must be from 0 to 268435456"},
      {"\"zeros\": 8", "\"buffer\": \"0g\"", "args[0].buffer must be pairs of hexadecimal digits"},
      {"\"zeros\": 8", "\"value\": \"00\"", "argument 0 of 'k' must be a global_buffer of 8 bytes"},
      {"\"zeros\": 8", "\"local\": 8", "argument 0 of 'k' must be a global_buffer"}};
  for (const auto& [from, to, cause] : damages) {
    absl::StatusOr<std::vector<Launch>> launches = parse_launches(absl::StrReplaceAll(kLaunches, {{from, to}}));
    absl::Status status = launches.ok() ? check_launch(object, launches->at(0)) : launches.status();
    EXPECT_THAT(status.ToString(), HasSubstr(cause));
  }
}

TEST(CommandLine, PrintsResultsAndTellsFailedLaunchesFromBadCalls) {
  const Bytes code = assemble_kernel("gfx900", kBody);
  put_file("k.hsaco", std::string(code.begin(), code.end()));
  auto gcnsim = [](const std::string& arguments, const std::string& input = kLaunches) {
    return output_of(
        absl::StrCat(std::filesystem::absolute("tools/gcnsim").string(), " ", arguments, " 2>&1; echo exit $?"), input);
  };
  EXPECT_EQ(gcnsim("k.hsaco -"),
            "{\"results\": [\n  {\"buffers\":[\"0000000001000000\"],\"cycles\":27,\"instructions\":5}\n]}\nexit 0\n");
  EXPECT_THAT(gcnsim("-trace k.hsaco -"), HasSubstr("v1=[0 4]"));
  EXPECT_THAT(gcnsim("-max-instructions=2 k.hsaco -"),
              ::testing::AllOf(HasSubstr("{\"error\":\"k+0xc: "), HasSubstr("exit 1")));
  EXPECT_THAT(gcnsim("k.hsaco -", "{"), ::testing::AllOf(HasSubstr("-: error: parse error"), HasSubstr("exit 2")));
  for (const char* arguments :
       {"", "k.hsaco", "missing -", "- k.hsaco", "-fast k.hsaco -", "-approximate=no k.hsaco -"}) {
    EXPECT_THAT(gcnsim(arguments), ::testing::EndsWith("exit 2\n")) << arguments;
  }
}

}  // namespace
}  // namespace gcnisel::amdgpu::sim
