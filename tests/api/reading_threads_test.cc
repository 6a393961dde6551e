// A text gives the same module, or the same error, on any number of threads.
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "gcnisel/compiler.h"
#include "tests/api/inputs.h"

namespace gcnisel {
namespace {

// Only a long text is shared out.
std::string padded(const std::string& text) { return text + "; " + std::string(1 << 20, '.') + "\n"; }

// Each copy has its own number in place of every '$'.
std::string copies_of(const std::string& functions) {
  std::string text;
  for (int i = 1; i <= 200; ++i) text += absl::StrReplaceAll(functions, {{"$", std::to_string(i)}});
  return text;
}

void expect_same_module(const std::string& text) {
  const Module on_one = Module::parse(padded(text)), on_four = Module::parse(padded(text), "<input>", 4);
  ASSERT_TRUE(on_one.ok()) << on_one.error()->text;
  EXPECT_EQ(on_four.text(), on_one.text());
  const Options options{.gpu = "gfx942", .file_type = FileType::Assembly};
  const Result expected = Compiler().compile(on_one, options);
  ASSERT_TRUE(expected.ok()) << expected.diagnostics.back().text;
  EXPECT_EQ(Compiler().compile(on_four, options).output, expected.output);
}

void expect_same_error(const std::string& text, std::string_view message) {
  const Module on_one = Module::parse(padded(text)), on_four = Module::parse(padded(text), "<input>", 4);
  ASSERT_FALSE(on_one.ok());
  ASSERT_FALSE(on_four.ok());
  EXPECT_EQ(on_one.error()->message, message);
  EXPECT_EQ(on_four.error()->text, on_one.error()->text);
}

TEST(ReadingOnThreads, StoredKernels) {
  for (const std::string& text : stored_kernels()) expect_same_module(text + "define void @other() {\n  ret void\n}\n");
}

// The first array never reaches the module, so the struct has another number there than in the draft.
TEST(ReadingOnThreads, TypesThatOnlyBodiesName) {
  expect_same_module(copies_of(R"(define void @f$(ptr addrspace(1) %p, i32 %x) {
  %q = getelementptr [$ x i64], ptr addrspace(1) %p, i32 %x
  %pair = insertvalue { i32, [2 x i$] } zeroinitializer, i32 %x, 0
  %first = extractvalue { i32, [2 x i$] } %pair, 0
  store i32 %first, ptr addrspace(1) %q
  ret void
}
)"));
}

TEST(ReadingOnThreads, BodiesThatAddToTheModule) {
  expect_same_module(copies_of(R"(define void @assembly$() {
  call void asm sideeffect "; statement $", ""()
  ret void
}
define void @indirect$(ptr %callee) {
  call void %callee(i32 $)
  ret void
}
define ptr @label$() {
  ret ptr blockaddress(@jump$, %second)
}
define i32 @jump$(ptr %target) {
  indirectbr ptr %target, [label %none, label %first, label %second]
none:
  ret i32 0
first:
  ret i32 1
second:
  ret i32 2
}
define i32 @plain$() {
  ret i32 $
}
)"));
}

TEST(ReadingOnThreads, LineTables) {
  expect_same_module(copies_of(R"(define amdgpu_kernel void @k$(ptr addrspace(1) %p) !dbg !1$0 {
  store i32 $, ptr addrspace(1) %p, !dbg !DILocation(line: 7, scope: !3, inlinedAt: !1$1)
  ret void, !dbg !1$1
}
!1$0 = distinct !DISubprogram(name: "k$", file: !DIFile(filename: "$.cl", directory: "."), unit: !0)
!1$1 = !DILocation(line: $, scope: !1$0)
)") + R"(!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "shared.h", directory: ".")
!3 = distinct !DISubprogram(name: "shared", file: !1, unit: !0)
)");
}

TEST(ReadingOnThreads, TheFirstError) {
  expect_same_error(many_kernels(200) + copies_of("define i32 @f$() {\n  ret i32 %missing$\n}\n"),
                    "'%missing1' is not defined");
}

TEST(ReadingOnThreads, TheAddressOfAnIntrinsicThatWasCalled) {
  expect_same_error(many_kernels(200) + "define ptr @f() {\n  ret ptr @llvm.amdgcn.workitem.id.x\n}\n",
                    "'@llvm.amdgcn.workitem.id.x' is not defined");
}

TEST(ReadingOnThreads, MetadataThatTheFileHasLost) {
  expect_same_error(copies_of("define void @f$() {\n  ret void, !note !$\n}\n") + "!1 = !{}\n",
                    "'!200' is not defined");
}

}  // namespace
}  // namespace gcnisel
