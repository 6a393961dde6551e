// What the interpreter computes is checked by difftest, against the simulator. These are its edge cases, and the
// runs that it must refuse.
#include "ir/interpret/interpreter.h"

#include <gtest/gtest.h>

#include <string>

#include "ir/text/reader.h"
#include "target/amdgpu/dialect/dialect.h"
#include "target/amdgpu/intrinsics/meanings/meanings.h"

namespace gcnisel::ir::interpret {
namespace {

// Two work-items, and a buffer of two words.
absl::StatusOr<Outcome> run_body(const std::string& body, const Options& options = {},
                                 const std::string& attributes = "") {
  const absl::StatusOr<Module> module = read_module({"test.ll", R"(
@lds = internal addrspace(3) global [2 x i32] poison
define amdgpu_kernel void @test(ptr addrspace(1) %out) )" + attributes +
                                                                    R"( {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
)" + body + "\n  ret void\n}"},
                                                    amdgpu::dialect());
  if (!module.ok()) return module.status();
  return run(*module, 0, {{2, 1, 1}, {2, 1, 1}, {Bytes(8)}}, amdgpu::Meanings(), options);
}

const std::string kStoreX = "\n  store i32 %x, ptr addrspace(1) %own";

std::string exchange_through_lds(const std::string& between) {
  return R"(
  %mine = getelementptr i32, ptr addrspace(3) @lds, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  )" + between +
         R"(
  %other = xor i32 %id, 1
  %theirs = getelementptr i32, ptr addrspace(3) @lds, i32 %other
  %x = load i32, ptr addrspace(3) %theirs)" +
         kStoreX;
}

TEST(Interpreter, BarrierOrdersWorkItems) {
  const absl::StatusOr<Outcome> outcome = run_body(exchange_through_lds("call void @llvm.amdgcn.s.barrier()"));
  ASSERT_TRUE(outcome.ok()) << outcome.status();
  EXPECT_EQ(outcome->arguments[0], (Bytes{1, 0, 0, 0, 0, 0, 0, 0}));
}

TEST(Interpreter, NotesTheFlagsThatItForgives) {
  const absl::StatusOr<Outcome> outcome =
      run_body("%y = add nuw i32 %id, 1\n%x = sub nuw i32 %id, 1" + kStoreX, {.forgives_flags = true});
  ASSERT_TRUE(outcome.ok()) << outcome.status();
  EXPECT_EQ(outcome->broken_flags.size(), 1);
  EXPECT_EQ(outcome->arguments[0], (Bytes{255, 255, 255, 255, 0, 0, 0, 0}));
}

TEST(Interpreter, NotesADenormalThatRoundsToANormalBfloat) {
  const auto depends_on_flushing = [](const std::string& factor) {
    const absl::StatusOr<Outcome> outcome =
        run_body("%x = fmul bfloat " + factor + ", -0.5\nstore bfloat %x, ptr addrspace(1) %own",
                 {.forgives_flags = true}, R"("denormal-fp-math-f32"="preserve-sign,preserve-sign")");
    EXPECT_EQ(outcome.value().arguments[0], (Bytes{0x80, 0x80, 0, 0, 0x80, 0x80, 0, 0}));
    return outcome.value().depends_on_flushing;
  };
  EXPECT_TRUE(depends_on_flushing("0xR00FF"));
  EXPECT_FALSE(depends_on_flushing("0xR0100"));
}

TEST(Interpreter, RefusesWhatHasNoSingleResult) {
  const std::pair<std::string, const char*> cases[] = {
      {"%x = sub nuw i32 %id, 1" + kStoreX, "poison"},
      {"%x = shl i32 %id, 32" + kStoreX, "poison"},
      {"%x = fptoui float -1.0 to i32" + kStoreX, "poison"},
      {"%n = fdiv float 0.0, 0.0\n%x = bitcast float %n to i32" + kStoreX, "left open"},
      {"%p = getelementptr i32, ptr addrspace(3) @lds, i32 -1\n%x = icmp ult ptr addrspace(3) %p, @lds",
       "more than one"},
      {"%x = freeze i32 poison", "more than one"},
      {"%x = call float @llvm.exp2.f32(float 0.5)", "more than one"},
      {"%s = alloca ptr, addrspace(5)\nstore ptr addrspace(1) %out, ptr addrspace(5) %s\n"
       "%x = load i32, ptr addrspace(5) %s" +
           kStoreX,
       "left open"},
      {"%x = call i32 @llvm.amdgcn.readlane(i32 %id, i32 %id)", "uniform"},
      {"%x = call i32 @llvm.amdgcn.readlane(i32 %id, i32 2)" + kStoreX, "poison"},
      {"br i1 poison, label %a, label %a\na:", "poison"},
      {exchange_through_lds(""), "poison"},
      {"%x = udiv i32 1, %id", "by zero"},
      {"%x = sdiv i32 -2147483648, -1", "overflows"},
      {"store i64 0, ptr addrspace(1) %own, align 4", "out of bounds"},
      {"%x = load i32, ptr addrspace(1) %own, align 8", "alignment"},
      {"store i32 %id, ptr addrspace(1) %out", "order"},
      {"%x = atomicrmw add ptr addrspace(1) %out, i32 1 monotonic\n%y = add i32 %x, 1", "order"},
      {"%c = icmp eq i32 %id, 0\nbr i1 %c, label %a, label %b\na:\ncall void @llvm.amdgcn.s.barrier()\nbr label %b\nb:",
       "only some"},
      {"br label %a\na:\nbr label %a\nb:", "too long"},
      {"unreachable\na:", "is reached"},
  };
  for (const auto& [body, reason] : cases) {
    const std::string message(run_body(body, {.max_instructions = 1000}).status().message());
    EXPECT_NE(message.substr(0, message.find('\n')).find(reason), std::string::npos) << body << "\n" << message;
  }
}

}  // namespace
}  // namespace gcnisel::ir::interpret
