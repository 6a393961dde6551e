#include "ir/builder/builder.h"

#include <gtest/gtest.h>

#include <array>
#include <functional>

#include "ir/text/printer.h"

namespace gcnisel::ir {
namespace {

// The error of building `i32 f(i32, float)`, or the function.
std::string build(const std::function<void(Builder&)>& make_body) {
  Module module;
  module.source.name = "jit";
  Builder builder(module);
  Signature signature;
  signature.name = "f";
  signature.result.type = kI32;
  signature.parameters = {{kI32, "n"}, {kF32, "x"}};
  builder.begin_body(builder.add_function(signature));
  make_body(builder);
  builder.end_body();
  return builder.ok() ? print(module, module.functions[0]) : std::string(builder.status().message());
}

TEST(Builder, BuildsALoop) {
  EXPECT_EQ(build([](Builder& b) {
              const BlockId loop = b.add_block();
              const BlockId done = b.add_block();
              b.branch(loop);
              b.move_to(loop);
              const ValueId count = b.phi(kI32);
              const ValueId next = b.binary(Op::Add, count, b.constant(kI32, 1), kNuw);
              b.add_incoming(count, std::array{b.zero(kI32), next}, std::array{BlockId{0}, loop});
              b.branch(b.compare(Predicate::Ult, next, b.argument(0)), loop, done);
              b.move_to(done);
              b.ret(next);
            }),
            R"(define i32 @f(i32 %n, float %x) {
b0:
  br label %b1
b1:
  %0 = phi i32 [ 0, %b0 ], [ %1, %b1 ]
  %1 = add nuw i32 %0, 1
  %2 = icmp ult i32 %1, %n
  br i1 %2, label %b1, label %b2
b2:
  ret i32 %1
}
)");
}

TEST(Builder, ReportsTheFirstWrongCall) {
  const std::pair<std::function<void(Builder&)>, std::string> kCases[] = {
      {[](Builder& b) { b.ret(b.binary(Op::Add, b.argument(0), b.argument(1))); }, "'add' needs 'i32', not 'float'"},
      {[](Builder& b) { b.ret(b.binary(Op::Add, b.argument(2), 77)); }, "the function has no such argument"},
      {[](Builder& b) { b.ret(77); }, "an operand is no value of this function"},
      {[](Builder& b) { b.binary(Op::Load, 0, 0); }, "the operation is not binary"},
      {[](Builder& b) { b.constant(Type::integer(200), 1); }, "no value can have this type"},
      {[](Builder& b) { b.branch(5); }, "a block is not one of this function"},
      {[](Builder& b) { b.branch(b.add_block()); }, "a target block is empty"},
      {[](Builder& b) { b.call(9, {}); }, "the module has no such function"},
      {[](Builder& b) { b.address_of(0); }, "the module has no such global"},
      {[](Builder& b) { b.ret(b.placeholder(kI32)); }, "an operand is never defined"},
      {[](Builder& b) { b.ret(b.ret(0)); }, "an operand is no value of this function"},
      {[](Builder& b) { b.ret(0), b.ret(0); }, "an instruction follows its block's terminator"},
      {[](Builder& b) { b.begin_body(0); }, "the last function body has not been ended"},
      {[](Builder&) {}, "the entry block is empty"},
  };
  for (const auto& [make_body, message] : kCases) EXPECT_EQ(build(make_body), "jit: error: " + message);
}

TEST(Types, FollowTheDataLayout) {
  TypeTable types;
  const Type triple = Type::vector(kI32, 3);
  const Type mixed = types.structure(std::array{kI8, kI128, triple, Type::pointer(AddressSpace::Local)});
  EXPECT_EQ(types.store_size(triple), 12);
  EXPECT_EQ(types.size(triple), 16);
  EXPECT_EQ(types.size(Type::integer(48)), 8);
  EXPECT_EQ(types.member_offset(mixed, 1), 8);
  EXPECT_EQ(types.member_offset(mixed, 2), 32);
  EXPECT_EQ(types.size(mixed), 64);
  EXPECT_EQ(types.size(types.structure(std::array{kI8, kI64}, /*packed=*/true)), 9);
  EXPECT_EQ(types.structure(std::array{kI64, kI1}), TypeTable::exchange_result(kI64));
}

}  // namespace
}  // namespace gcnisel::ir
