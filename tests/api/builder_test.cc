#include "gcnisel/builder.h"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <functional>
#include <random>

#include "gcnisel/compiler.h"
#include "gcnisel/simulator.h"

namespace gcnisel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Type kI32 = Type::integer(32);
constexpr Type kPointer = Type::pointer(AddressSpace::Global);

Builder kernel_builder() {
  Builder b;
  b.begin_body(b.add_kernel("k", {{kPointer, "out"}}));
  return b;
}

template <typename T>
std::vector<T> run(const Module& module, std::vector<T> data, uint32_t items) {
  const Result result = Compiler().compile(module, {.file_type = FileType::CodeObject, .verify_each = true});
  EXPECT_TRUE(result.ok()) << result.diagnostics.back().text;
  EXPECT_EQ(simulate(result.output, {"k", {items, 1, 1}, {items, 1, 1}, {LaunchArgument::buffer(data)}}).error, "");
  return data;
}

TEST(Builder, MakesCallsSwitchesAggregatesTablesAndAtomics) {
  Builder b;
  const Type pair = b.struct_type({kI32, Type::vector(kI32, 2)});
  const Function swap_and_sum = b.add_function("swap_and_sum", kI32, {{pair}});
  const int primes[] = {2, 3, 5};
  const Variable table =
      b.add_variable("table", AddressSpace::Constant, b.array_type(kI32, 4), std::as_bytes(std::span(primes)));

  b.begin_body(b.add_kernel("k", {{kPointer}}, {.work_group_size = {4, 1, 1}}));
  const Value id = b.work_item_id(0);
  const Value prime = b.load(kI32, b.gep(kI32, b.address_of(table), {id}));
  const Block entry = b.current_block(), special = b.add_block(), end = b.add_block();
  b.switch_on(id, end, {{1, special}, {3, special}});
  b.move_to(special);
  const Value lanes = b.aggregate(Type::vector(kI32, 2), {b.integer(kI32, -7), prime});
  const Value called = b.call(swap_and_sum, {b.aggregate(pair, {id, lanes})});
  b.branch(end);
  b.move_to(end);
  const Value value = b.phi(kI32);
  b.add_incoming(value, prime, entry);
  b.add_incoming(value, called, special);
  const Value old =
      b.compare_exchange(b.gep(kI32, b.argument(0), {id}), b.integer(kI32, 9), value, {.ordering = Ordering::AcqRel});
  EXPECT_EQ(b.type_of(old), b.struct_type({kI32, Type::integer(1)}));
  b.atomic_rmw(AtomicOp::Add, b.gep(kI32, b.argument(0), {b.integer(kI32, 4)}), b.extract_value(old, {0}));
  b.ret();

  b.begin_body(swap_and_sum);
  const Value vector = b.extract_value(b.argument(0), {1});
  const Value swapped = b.shuffle(vector, b.poison(b.type_of(vector)), {1, 0});
  const Value scaled = b.binary(BinaryOp::Mul, b.extract_element(swapped, b.zero(kI32)), b.integer(kI32, 100));
  b.ret(b.binary(
      BinaryOp::Add, scaled,
      b.extract_element(swapped, b.binary(BinaryOp::And, b.extract_value(b.argument(0), {0}), b.integer(kI32, 1)))));
  const Module module = b.finish();

  // Items 2 and 3 lose their exchanges.
  const std::vector<int> data = run<int>(module, {9, 9, 1, 0, 0}, 4);
  EXPECT_THAT(data, ElementsAre(2, 293, 1, 0, 19));
  EXPECT_EQ(Compiler().compile(Module::parse(module.text())).output, Compiler().compile(module).output);
}

TEST(Builder, ChecksTheRangeOfABuffer) {
  Builder b = kernel_builder();
  const Value id = b.work_item_id(0);
  const Value first_two = b.buffer(b.argument(0), b.integer(kI32, 8));
  const Value first_three = b.buffer(b.argument(0), b.integer(kI32, 12));
  const Value loaded = b.load(kI32, b.gep(kI32, first_two, {id}));
  b.store(b.binary(BinaryOp::Add, loaded, b.integer(kI32, 100)), b.gep(kI32, first_three, {id}));
  b.ret();
  EXPECT_THAT(run<int>(b.finish(), {1, 2, 3, 4}, 4), ElementsAre(101, 102, 100, 4));
}

TEST(Builder, RoundsRealsToTheNearestEven) {
  std::mt19937_64 random(1);
  std::vector<double> values = {0.0,   -0.0,    INFINITY,  1e300,     1e-320,   65519.9,
                                65520, 0x1p-25, 0x1.8p-24, 0x1.002p0, 0x1.006p0};
  while (values.size() < 400)
    values.push_back(std::ldexp(static_cast<double>(random() >> 38), static_cast<int>(random() % 310) - 180));
  for (const auto& [type, precision, least, most] :
       {std::tuple{Type::f32(), 24, -126, 127}, {Type::half(), 11, -14, 15}, {Type::bfloat(), 8, -126, 127}}) {
    Builder b = kernel_builder();
    std::vector<uint64_t> expected;
    for (const double value : values) {
      const Value place = b.gep(Type::f64(), b.argument(0), {b.integer(kI32, std::ssize(expected))});
      b.store(b.cast(CastOp::FPExt, b.real(type, value), Type::f64()), place);
      const double step = std::ldexp(1, std::clamp(std::ilogb(value), least, most) - precision + 1);
      const double rounded = std::nearbyint(value / step) * step;
      expected.push_back(std::bit_cast<uint64_t>(rounded >= std::ldexp(2, most) ? double{INFINITY} : rounded));
    }
    b.ret();
    EXPECT_EQ(run(b.finish(), std::vector<uint64_t>(values.size()), 1), expected) << precision;
  }
}

TEST(Builder, AWrongCallIsADiagnostic) {
  Builder other = kernel_builder();
  const Value foreign = other.argument(0);
  const Type foreign_type = other.array_type(kI32, 2);
  const std::pair<const char*, std::function<void(Builder&)>> cases[] = {
      {"needs 'i32', not 'float'", [](Builder& b) { b.binary(BinaryOp::Add, b.zero(kI32), b.zero(Type::f32())); }},
      {"handle is empty", [](Builder& b) { b.freeze({}); }},
      {"from another builder", [&](Builder& b) { b.load(kI32, foreign); }},
      {"from another builder", [&](Builder& b) { b.zero(foreign_type); }},
      {"no such argument", [](Builder& b) { b.argument(1); }},
      {"1 to 128 bits", [](Builder& b) { b.zero(Type::integer(288)); }},
      {"a vector has", [](Builder& b) { b.zero(Type::vector(Type::vector(kI32, 2), 2)); }},
      {"no such address space", [](Builder& b) { b.zero(Type::pointer(static_cast<AddressSpace>(2))); }},
      {"too large", [](Builder& b) { b.array_type(kI32, uint64_t{1} << 60); }},
      {"none of its names", [](Builder& b) { b.cast(static_cast<CastOp>(99), b.zero(kI32), kI32); }},
      {"power of two", [](Builder& b) { b.load(kI32, b.argument(0), {.alignment = 3}); }},
      {"no intrinsic", [](Builder& b) { b.intrinsic("llvm.fly", kI32); }},
      {"'llvm.sqrt'", [](Builder& b) { b.intrinsic("llvm.sqrt", kI32, {b.zero(kI32)}); }},
      {"0, 1 or 2", [](Builder& b) { b.work_item_id(3); }},
      {"'k' is defined twice", [](Builder& b) { b.add_variable("k", AddressSpace::Global, kI32); }},
      {"work-group size",
       [](Builder& b) {
         b.add_kernel("l", {}, {.work_group_size = {64, 0, 0}});
       }},
      {"follows its block's terminator", [](Builder& b) { b.ret(); }},
      {"target block is empty",
       [](Builder& b) {
         const Block next = b.add_block();
         b.branch(b.add_block());
         b.move_to(next);
       }},
      {"another function",
       [](Builder& b) {
         const Value value = b.argument(0);
         b.ret();
         b.begin_body(b.add_kernel("l", {{kPointer}}));
         b.load(kI32, value);
       }},
  };
  for (const auto& [message, mistake] : cases) {
    Builder b = kernel_builder();
    mistake(b);
    b.ret();
    const Result result = Compiler().compile(b.finish());
    ASSERT_FALSE(result.ok()) << message;
    EXPECT_THAT(result.diagnostics[0].message, testing::AllOf(HasSubstr(message), HasSubstr("found by Builder::")));
  }
}

TEST(Builder, ADiagnosticPointsIntoTheFrontendsSource) {
  Builder b("a.src", "x = 1\ny = x + 2.0\n");
  b.begin_body(b.add_kernel("k", {}));
  b.set_location(12);
  b.binary(BinaryOp::Add, b.integer(kI32, 1), b.real(Type::f32(), 2));
  b.ret();
  EXPECT_EQ(b.finish().error()->text, R"(a.src:2:7: error: 'add' needs 'i32', not 'float'
y = x + 2.0
      ^
  note: found by Builder::binary, in 'k')");
}

TEST(Builder, IsSpentAfterFinishing) {
  Builder b = kernel_builder();
  b.ret();
  EXPECT_TRUE(b.finish().ok());
  b.add_block();
  EXPECT_THAT(b.finish().error()->message, HasSubstr("already"));
}

// Each round keeps the calls that were right, so it gets far. Whatever verifies must then compile or be refused.
TEST(Builder, RandomCallsNeverCrash) {
  const Type types[] = {Type(),   Type::integer(1),     kI32, kI32, Type::integer(64), Type::f32(),
                        kPointer, Type::vector(kI32, 2)};
  const auto call = [&](Builder& b, uint64_t seed, std::vector<Value>& values) {
    std::minstd_rand random(seed);
    const auto pick = [&](unsigned count) { return static_cast<unsigned>(random() / 7 % count); };
    const Value x = values[pick(values.size())], y = values[pick(values.size())], z = values[pick(values.size())];
    const Type type = types[pick(std::size(types))];
    const auto flags = static_cast<Flags>(pick(4) == 0 ? 1 << pick(16) : 0);
    const MemoryAccess access{.ordering = static_cast<Ordering>(pick(2) * pick(8)),
                              .scope = static_cast<Scope>(pick(6))};
    switch (pick(15)) {
      case 0: return values.push_back(b.binary(static_cast<BinaryOp>(pick(19)), x, y, flags));
      case 1: return values.push_back(b.cast(static_cast<CastOp>(pick(14)), x, type, flags));
      case 2: return values.push_back(b.compare(static_cast<Predicate>(pick(27)), x, y, flags));
      case 3: return values.push_back(b.select(x, y, z, flags));
      case 4: return values.push_back(b.load(type, x, access));
      case 5: return b.store(x, y, access);
      case 6: return values.push_back(b.gep(type, x, {y}, flags));
      case 7: return values.push_back(b.atomic_rmw(static_cast<AtomicOp>(pick(22)), x, y, access));
      case 8: return values.push_back(b.compare_exchange(x, y, z, access));
      case 9: return values.push_back(b.stack_slot(type));
      case 10: return values.push_back(b.aggregate(b.struct_type({b.type_of(x), b.type_of(y)}), {x, y}));
      case 11: return values.push_back(b.extract_value(x, {pick(3)}));
      case 12: return values.push_back(b.shuffle(x, y, {pick(5), pick(5)}));
      case 13: return values.push_back(b.insert_element(x, y, z));
      default: return values.push_back(b.insert_value(x, y, {pick(3)}));
    }
  };
  Compiler compiler;
  size_t accepted = 0;
  for (uint64_t round = 0; round < 10; ++round) {
    std::vector<uint64_t> right_calls;
    for (uint64_t seed = round * 200 + 1; seed <= round * 200 + 200; ++seed) {
      Builder b = kernel_builder();
      std::vector<Value> values = {b.argument(0), b.work_item_id(0), b.real(Type::f32(), 1.5)};
      right_calls.push_back(seed * 48271);
      for (const uint64_t earlier : right_calls) call(b, earlier, values);
      b.ret();
      const Module module = b.finish();
      if (!module.ok()) {
        right_calls.pop_back();
        continue;
      }
      const Result result = compiler.compile(module, {.verify_each = true});
      EXPECT_TRUE(result.ok()) << result.diagnostics.back().text << "\n" << module.text();
      ++accepted;
    }
  }
  EXPECT_GT(accepted, 200);
}

}  // namespace
}  // namespace gcnisel
