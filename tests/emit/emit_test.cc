// Checks the three outputs against each other, through llvm-mc and lld, and the ABI against llc.

#include "target/amdgpu/emit/emit.h"

#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "ir/text/reader.h"
#include "target/amdgpu/abi/kernel_entry.h"
#include "target/amdgpu/dialect/dialect.h"
#include "target/amdgpu/machine_text.h"
#include "target/amdgpu/passes/expand_pseudos.h"
#include "target/amdgpu/passes/relax_branches.h"
#include "tests/support/shell.h"

namespace gcnisel::amdgpu {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kModule = R"(
@table = addrspace(4) constant [7 x i8] c"abcde\00\00", align 1
@pointers = addrspace(1) global { i8, ptr addrspace(4), ptr addrspace(1) } { i8 1,
    ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 3), ptr addrspace(1) @elsewhere }
@zeros = weak addrspace(1) global [5000 x i32] zeroinitializer, align 8192
@elsewhere = external addrspace(1) global i32
@"a \22b\22;\0A" = hidden addrspace(1) global i16 7
@0 = private addrspace(4) constant i64 -1
@lds = addrspace(3) global i32 poison
define void @exported() { ret void }
define weak hidden void @replaceable() { ret void }
define internal void @own() { ret void }
declare void @imported()
declare void @never_named()
define amdgpu_kernel void @"k\C3\A9 #1"(ptr addrspace(1) noalias readonly %y, i8 %true, <3 x i32> %"1.5",
    ptr addrspace(4) byref({ i32, i64 }) align 32 %s, ptr addrspace(3) align 8 %l, ptr %g, i1 %b, i48 %w, half %h) {
  ret void
}
define weak amdgpu_kernel void @no() "denormal-fp-math-f32"="preserve-sign,preserve-sign" !reqd_work_group_size !0 {
  ret void
}
!0 = !{i32 64, i32 2, i32 1})";

constexpr const char* kAddresses = R"(bb0:
  s[0:1] = p_global_address @0 offset=-40
  s[0:1] = p_global_address @2
  s[0:1] = p_global_address @3 offset=4
  s[0:1] = p_global_address @4
  s[0:1] = p_global_address @5
  s[0:1] = p_global_address @0x80000000
  s[0:1] = p_global_address @0x80000001
  s[0:1] = p_global_address @0x80000002
  s[0:1] = p_global_address @0x80000003
  s_endpgm)";

FunctionInfo demanding_info(const Subtarget& gpu) {
  FunctionInfo info;
  info.inputs = {true, true, true, true, true, true, 0, {true, true, true}, true, 3};
  info.uses_hidden_arguments = info.uses_dynamic_lds = info.uses_vcc = true;
  info.uses_flat_scratch = gpu.has_flat;
  info.num_sgprs = 43;
  info.num_vgprs = 37;
  info.num_agprs = gpu.addressable_agprs != 0 ? 48 : 0;
  info.lds_bytes = 1000;
  info.scratch_bytes = 68;
  return info;
}

// Gives every function of the module the same blocks, and writes ours.s, ours.o and ours.hsaco. Returns the errors.
std::string emit_all(const std::string& module_text, const std::string& blocks, const Subtarget& gpu) {
  const ir::Module module = ir::read_module({"m.ll", module_text}, amdgpu::dialect()).value();
  std::vector<FunctionCode> printed;
  std::vector<FunctionCode> encoded;
  for (const ir::Function& source : module.functions) {
    if (source.is_declaration()) continue;
    machine::Function function =
        machine::read_functions({"", "kernel k\n" + blocks}, machine_dialect(gpu)).value()[0].function;
    FunctionCode code;
    code.signature = &source.signature;
    code.subtarget = gpu;
    if (!source.signature.parameters.empty()) code.info = demanding_info(gpu);
    expand_pseudos(function, &module, gpu);
    relax_branches(function, code.info, gpu);
    absl::Status status = print_function(module, function, gpu, encoded.size(), printed.emplace_back(code));
    status.Update(encode_function(module, function, gpu, encoded.emplace_back(code)));
    status.Update(machine::verify(function, machine::Stage::Final, machine_dialect(gpu)));
    if (!status.ok()) return std::string(status.message());
  }
  std::string errors;
  const auto keep = [&](const std::string& name, const absl::StatusOr<std::string>& output) {
    put_file(name, output.value_or(""));
    if (!output.ok()) absl::StrAppend(&errors, name, ": ", output.status().message(), "\n");
  };
  keep("ours.s", emit_assembly(module, printed, gpu));
  keep("ours.o", emit_relocatable(module, encoded, gpu));
  keep("ours.hsaco", emit_code_object(module, encoded, gpu));
  return errors;
}

void expect_assembler_agrees(const Subtarget& gpu) {
  output_of("llvm-mc-22 -triple=amdgcn-amd-amdhsa -filetype=obj ours.s -o theirs.o -mcpu=" + std::string(gpu.name));
  const auto linked = [](const char* object) {
    return output_of(
        absl::StrCat("ld.lld-22 -shared ", object,
                     " -o linked && od -An -tx1 -j4 -N5 linked && "
                     "od -An -tx4 -j48 -N4 linked && llvm-readelf-22 -x.text -x.rodata -x.note -r linked && "
                     "llvm-readelf-22 -W --dyn-syms linked | cut -d: -f2- | sort | tee symbols"));
  };
  const auto without_symbol_numbers = [&](const char* object) {
    put_file("dump", linked(object));
    return output_of("sed -E 's/^([0-9a-f]{16})  [0-9a-f]{16}/\\1/' dump");
  };
  EXPECT_EQ(without_symbol_numbers("ours.o"), without_symbol_numbers("theirs.o")) << gpu.name;
}

Subtarget gfx900() { return *find_subtarget("gfx900"); }

TEST(Emit, ObjectsMatchTheAssemblersOnEveryGpu) {
  for (const Gpu& row : all_gpus()) {
    const Subtarget gpu(row);
    ASSERT_EQ(emit_all(kModule, kAddresses, gpu), "");
    expect_assembler_agrees(gpu);
  }
}

TEST(Emit, OnlyFunctionsThatTheLoaderMayReplaceGoThroughTheOffsetTable) {
  ASSERT_EQ(emit_all(kModule, kAddresses, gfx900()), "");
  EXPECT_EQ(output_of("grep -Eo '(exported|replaceable|own|imported|never_named)@[a-z0-9]+@lo' ours.s | sort -u"),
            "exported@gotpcrel32@lo\nimported@gotpcrel32@lo\nown@rel32@lo\nreplaceable@rel32@lo\n");
  EXPECT_THAT(output_of("llvm-readelf-22 -s ours.o"), Not(HasSubstr("never_named")));
}

TEST(Emit, AnEmptyModuleIsValid) {
  ASSERT_EQ(emit_all("", "", gfx900()), "");
  EXPECT_THAT(output_of("llvm-readelf-22 -a ours.hsaco"), HasSubstr("amdhsa.kernels:  []"));
  output_of("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj ours.s -o theirs.o");
}

TEST(Emit, ArgumentsLieWhereLlcPutsThem) {
  const std::string text = absl::StrCat(kModule, "\n");
  put_file("m.ll", text);
  ASSERT_EQ(emit_all(text, "bb0:\n s_endpgm", gfx900()), "");
  output_of("llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj m.ll -o theirs.o");
  const auto arguments = [](const char* object) {
    return output_of(
        absl::StrCat("llvm-readelf-22 --notes ", object, " | sed '/hidden_grid_dims/q' | sed -n '/args:/,$p'"));
  };
  EXPECT_THAT(arguments("ours.o"), HasSubstr("dynamic_shared_pointer"));
  EXPECT_EQ(arguments("ours.o"), arguments("theirs.o"));
}

TEST(Emit, FarBranchesBecomeLongJumps) {
  const auto loop_of = [](int words) {
    std::string text = "bb0: to bb1, bb3\n s_cbranch_scc0 bb3\nbb1: loop=bb1 to bb2\n";
    for (int i = 0; i < words; ++i) text += " s_nop 0\n";
    return text + "bb2: loop=bb1 to bb1, bb3\n s_cbranch_scc1 bb1\nbb3:\n s_endpgm";
  };
  const char* module = "define amdgpu_kernel void @k() { ret void }";
  ASSERT_EQ(emit_all(module, loop_of(32000), gfx900()), "");
  EXPECT_THAT(get_file("ours.s"), Not(HasSubstr("s_setpc_b64")));

  ASSERT_EQ(emit_all(module, loop_of(32768), gfx900()), "");
  expect_assembler_agrees(gfx900());
  EXPECT_EQ(output_of("sed -n '/^k:/,/s_endpgm/p' ours.s | uniq | tr -d '\\t'"), R"(k:
s_cbranch_scc0 .LBB0_1
s_branch .LBB0_2
.LBB0_1:
s_waitcnt lgkmcnt(0)
s_getpc_b64 vcc
.Lpost_getpc0_1:
s_add_u32 vcc_lo, vcc_lo, (.LBB0_5-.Lpost_getpc0_1)&4294967295
s_addc_u32 vcc_hi, vcc_hi, 0
s_setpc_b64 vcc
.LBB0_2:
s_nop 0
s_cbranch_scc1 .LBB0_4
s_branch .LBB0_5
.LBB0_4:
s_waitcnt lgkmcnt(0)
s_getpc_b64 vcc
.Lpost_getpc0_4:
s_add_u32 vcc_lo, vcc_lo, (.LBB0_2-.Lpost_getpc0_4)&4294967295
s_addc_u32 vcc_hi, vcc_hi, -1
s_setpc_b64 vcc
.LBB0_5:
s_endpgm
)");
}

TEST(Emit, ANameThatAssemblyCannotSpellStaysOneSymbolInObjects) {
  const std::string errors =
      emit_all(R"(define amdgpu_kernel void @"a\22b"() { ret void })", "bb0:\n s_endpgm", gfx900());
  EXPECT_THAT(errors, ContainsRegex("^ours.s: m.ll:1:[0-9]+: error: assembly has no spelling for this name"));
  EXPECT_THAT(output_of("llvm-readelf-22 --dyn-syms --notes ours.hsaco"),
              ContainsRegex(" a\"b.kd\n(.|\n)*symbol: +'a\"b.kd'"));
}

TEST(Emit, Refuses) {
  const std::string kernel = "define amdgpu_kernel void @k() { ret void }\n";
  const std::array<std::string, 3> cases[] = {
      {kernel + "@k.kd = addrspace(1) global i8 0", "", "also the name of a kernel's descriptor"},
      {kernel + "@c = addrspace(4) constant [300000000 x i8] zeroinitializer", "", "the limit of 256 MiB"},
      {kernel + "@h = external hidden addrspace(1) global i8", "s[0:1] = p_global_address @0", "ours.hsaco: m.ll:2:"},
      {"define amdgpu_kernel void @k(ptr addrspace(4) byref([999999 x i8]) %a) { ret void }", "", "bytes of arguments"},
      {kernel + "@v = addrspace(1) global i8 1, section \".text.x\"", "", "the section '.text.x' is only for code"},
      {kernel + "@v = addrspace(1) global i8 1, section \".bss\"", "", "only for variables that start as zeros"},
      {kernel + "@v = addrspace(1) global i8 1, section \".init_array.5\"", "", "this section's name is reserved"},
      {kernel + "@v = external global i8\n@a = alias i8, ptr @v", "", "something that this module defines"},
      {kernel, "v0 = v_add_f32 s0, s1", "cannot emit v_add_f32 in 'k': it reads more than one scalar value"},
      {kernel, "%v0 = v_mov_b32 0", "it has a virtual register"},
      {kernel, "v0 = copy 0", "it is no instruction of the hardware"},
  };
  for (const auto& [module, line, error] : cases) {
    EXPECT_THAT(emit_all(module, "bb0:\n" + line + "\n s_endpgm", gfx900()), HasSubstr(error));
  }
}

TEST(Abi, FindsTheHiddenArgumentsThatAKernelReads) {
  const auto slots = [](const char* index) {
    const std::string text = absl::Substitute(R"(define amdgpu_kernel void @k(i64 %n) {
      %h = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
      %p = getelementptr i32, ptr addrspace(4) %h, i64 $0
      %v = load i64, ptr addrspace(4) %p
      ret void
    }
    declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr())",
                                              index);
    return find_hidden_slots_read(ir::read_module({"", text}, amdgpu::dialect()).value().functions[0]);
  };
  EXPECT_EQ(slots("20"), 1u << 10);
  EXPECT_EQ(slots("21"), 3u << 10);
  EXPECT_EQ(slots("%n"), ~0u);
}

}  // namespace
}  // namespace gcnisel::amdgpu
