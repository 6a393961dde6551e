// llc's code in the simulator, against values that are computed elsewhere: by LLVM's constant folder or by plain loops.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <random>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "target/amdgpu/sim/meanings/half.h"
#include "tests/sim/programs.h"
#include "tests/support/shell.h"

namespace gcnisel::amdgpu::sim {
namespace {

using Strings = std::vector<std::string>;

constexpr unsigned kSamples = 64;

struct TypeFacts {
  unsigned element_bits;
  unsigned elements;
  unsigned fraction_bits;  // 0 for an integer.

  unsigned bits() const { return element_bits * elements; }
};

const std::map<std::string, TypeFacts> kTypes = {
    {"i16", {16, 1, 0}},       {"i32", {32, 1, 0}},         {"i64", {64, 1, 0}},
    {"<2 x i16>", {16, 2, 0}}, {"half", {16, 1, 10}},       {"float", {32, 1, 23}},
    {"double", {64, 1, 52}},   {"<2 x half>", {16, 2, 10}}, {"<2 x float>", {32, 2, 23}}};

// Favours the ends of the range, and floats near 1. A NaN is quiet.
uint64_t sample_element(const TypeFacts& type, std::mt19937_64& random) {
  uint64_t ones = ~uint64_t{0} >> (64 - type.element_bits), sign = ones / 2 + 1, any = random() & ones;
  if (type.fraction_bits == 0) {
    return std::array{any, any, any, any >> random() % type.element_bits, ones, sign, sign - 1, any % 3}[random() % 8];
  }
  uint64_t unit = uint64_t{1} << type.fraction_bits, infinity = sign - unit, one = infinity / 2 & infinity;
  uint64_t near_one = one - 2 * unit + any % (6 * unit), finite = any % infinity;
  std::array magnitudes = {near_one,
                           near_one,
                           near_one,
                           near_one & -(unit / 8),
                           finite,
                           finite,
                           finite,
                           any % unit,
                           unit + any % unit,
                           infinity - 1 - any % unit,
                           uint64_t{0},
                           random() % 2 ? infinity : infinity + unit / 2};
  return magnitudes[random() % magnitudes.size()] | (random() & sign);
}

// Any NaN equals any other.
uint64_t without_payloads(uint64_t bits, const TypeFacts& type) {
  for (unsigned shift = 0; type.fraction_bits != 0 && shift < type.bits(); shift += type.element_bits) {
    uint64_t ones = ~uint64_t{0} >> (64 - type.element_bits);
    if ((bits >> shift & ones / 2) > (ones / 2 >> type.fraction_bits << type.fraction_bits)) bits |= ones << shift;
  }
  return bits;
}

struct Expression {
  std::string oldest_gpu;
  std::string text;
  TypeFacts result;
  std::string body;                               // From the i64s %ia, %ib and %ic to the i64 %out.
  std::vector<uint64_t> inputs;                   // Three for each sample.
  std::vector<std::optional<uint64_t>> expected;  // Nothing where the result is poison.
};

Expression make_expression(const Strings& columns, const std::string& type, std::mt19937_64& random) {
  std::string result = columns[2] == "T" ? type : columns[2];
  Expression expression{columns[0], absl::StrReplaceAll(columns[3], {{"T", type}}), kTypes.at(result), "", {}, {}};
  const TypeFacts& facts = kTypes.at(type);
  for (const char* name : {"a", "b", "c"}) {
    expression.body += absl::Substitute("%n$0 = $1 i64 %i$0 to i$2\n%$0 = bitcast i$2 %n$0 to $3\n", name,
                                        facts.bits() == 64 ? "bitcast" : "trunc", facts.bits(), type);
  }
  expression.body += absl::Substitute("$0\n%bits = bitcast $1 %r to i$2\n%out = $3 i$2 %bits to i64\n",
                                      absl::StrReplaceAll(expression.text, {{"; ", "\n"}}), result,
                                      expression.result.bits(), expression.result.bits() == 64 ? "bitcast" : "zext");
  for (unsigned i = 0; i < 3 * kSamples; ++i) {
    uint64_t low = sample_element(facts, random);
    expression.inputs.push_back(facts.elements == 1 ? low : low | sample_element(facts, random) << facts.element_bits);
  }
  return expression;
}

void fold_with_llvm(std::vector<Expression>& expressions) {
  std::string module;
  for (const Expression& expression : expressions) {
    for (unsigned i = 0; i < 3 * kSamples; i += 3) {
      module += absl::Substitute(
          "define i64 @f$0() {\n%ia = add i64 0, $1\n%ib = add i64 0, $2\n%ic = add i64 0, $3\n$4ret i64 %out\n}\n",
          module.size(), expression.inputs[i], expression.inputs[i + 1], expression.inputs[i + 2], expression.body);
    }
  }
  Strings results = absl::StrSplit(
      output_of("opt-22 -S -mtriple=amdgcn -passes='instcombine<no-verify-fixpoint>' | sed -n 's/^ *ret i64 //p'",
                module),
      '\n', absl::SkipEmpty());
  ASSERT_EQ(results.size(), expressions.size() * kSamples);
  for (size_t i = 0; i < results.size(); ++i) {
    int64_t value = 0;
    expressions[i / kSamples].expected.push_back(absl::SimpleAtoi(results[i], &value) ? std::optional<uint64_t>(value)
                                                                                      : std::nullopt);
  }
}

const std::vector<Expression>& folded_expressions() {
  static const std::vector<Expression> kExpressions = [] {
    std::mt19937_64 random;
    std::vector<Expression> expressions;
    for (const std::string& line : read_cases("folded.cases")) {
      Strings columns = absl::StrSplit(line, " | ");
      for (const std::string& type : Strings(absl::StrSplit(columns[1], ", ")))
        expressions.push_back(make_expression(columns, type, random));
    }
    fold_with_llvm(expressions);
    return expressions;
  }();
  return kExpressions;
}

// With the work-item's id the expression goes to the vector unit, and with the group's to the scalar unit if it can.
constexpr char kExpressionKernel[] = R"(
define amdgpu_kernel void @$0$1(ptr addrspace(1) %results, ptr addrspace(4) %inputs) {
  %id = call i32 @llvm.amdgcn.$0.id.x()
  %from = getelementptr [3 x i64], ptr addrspace(4) %inputs, i32 %id
  %all = load [3 x i64], ptr addrspace(4) %from
  %ia = extractvalue [3 x i64] %all, 0
  %ib = extractvalue [3 x i64] %all, 1
  %ic = extractvalue [3 x i64] %all, 2
  $2
  %to = getelementptr i64, ptr addrspace(1) %results, i32 %id
  store i64 %out, ptr addrspace(1) %to
  ret void
})";

void expect_folded_values(const CodeObject& object, const std::string& kernel, const Expression& expression) {
  SCOPED_TRACE(kernel + ": " + expression.text);
  uint32_t group = kernel.starts_with("workitem") ? kSamples : 1;
  auto result = run_launch(
      object, one_dimensional(kernel, kSamples, group, {Argument::zeros(8 * kSamples), buffer_of(expression.inputs)}));
  ASSERT_TRUE(result.ok()) << result.status();
  ASSERT_LT(std::ranges::count(expression.expected, std::optional<uint64_t>()), kSamples / 2) << "LLVM folds too few";
  std::vector<uint64_t> values = values_in<uint64_t>(*result, 0);
  for (size_t i = 0; i < kSamples; ++i) {
    uint64_t expected = expression.expected[i].value_or(values[i]);
    ASSERT_EQ(without_payloads(values[i], expression.result), without_payloads(expected, expression.result))
        << std::hex << values[i] << " for " << expected << " from " << expression.inputs[3 * i] << " "
        << expression.inputs[3 * i + 1] << " " << expression.inputs[3 * i + 2];
  }
}

class FoldedTest : public ::testing::TestWithParam<const char*> {};

TEST_P(FoldedTest, LlcsCodeGivesWhatLlvmFolds) {
  const std::vector<Expression>& expressions = folded_expressions();
  std::string module;
  std::map<std::string, const Expression*> kernels;
  for (size_t i = 0; i < expressions.size(); ++i) {
    if (expressions[i].oldest_gpu > GetParam()) continue;
    for (const char* id : {"workitem", "workgroup"}) {
      module += absl::Substitute(kExpressionKernel, id, i, expressions[i].body);
      kernels[absl::StrCat(id, i)] = &expressions[i];
    }
  }
  CodeObject object = load(compile_with_llc(GetParam(), module));
  for (const auto& [kernel, expression] : kernels) expect_folded_values(object, kernel, *expression);
}

INSTANTIATE_TEST_SUITE_P(EachGeneration, FoldedTest,
                         ::testing::Values("gfx600", "gfx700", "gfx803", "gfx900", "gfx942"),
                         [](const auto& gpu) { return gpu.param; });

std::vector<int> small_numbers(size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<int> numbers(count);
  for (int& number : numbers) number = static_cast<int>(random() % 31) - 15;
  return numbers;
}

// Small integers are exact in each of these types.
Argument buffer_as(const std::string& element, const std::vector<int>& numbers) {
  Bytes bytes;
  for (int number : numbers) {
    auto single = std::bit_cast<uint32_t>(static_cast<float>(number));
    auto [bits, size] = std::map<std::string, std::pair<uint64_t, int>>{
        {"float", {single, 4}},
        {"bfloat", {single >> 16, 2}},
        {"half", {std::bit_cast<uint16_t>(Half(number)), 2}},
        {"double", {std::bit_cast<uint64_t>(static_cast<double>(number)), 8}},
        {"i32", {number, 4}},
        {"i16", {number, 2}},
        {"i8", {number, 1}}}.at(element);
    for (int i = 0; i < size; ++i) bytes.push_back(static_cast<uint8_t>(bits >> 8 * i));
  }
  return Argument::buffer(bytes);
}

struct MatrixShape {
  std::string intrinsic;
  unsigned size;
  unsigned depth;
  std::string element;
  std::string factor_type;
  Strings gpus;
};

// A is stored by rows, and B, C and D by columns. The addresses follow the lane layout that AMD publishes: lane l holds
// row l % size of A, and that column of the rest; of A and B the run l / size of it, and of C and D in each 4 registers
// the 4 rows from 4 * (l / size) on.
std::string matrix_kernel(const MatrixShape& shape, const std::string& sum) {
  unsigned registers = shape.size * shape.size / 64, run = shape.depth * shape.size / 64;
  std::string ir = absl::Substitute(R"(
define amdgpu_kernel void @k(ptr addrspace(1) %c, ptr addrspace(1) %a, ptr addrspace(1) %b) "amdgpu-flat-work-group-size"="64,64" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %line = urem i32 %lane, $0
  %part = udiv i32 %lane, $0
  %pa = getelementptr [$1 x [$2 x $3]], ptr addrspace(1) %a, i32 %line, i32 %part
  %pb = getelementptr [$1 x [$2 x $3]], ptr addrspace(1) %b, i32 %line, i32 %part
  %va = load $4, ptr addrspace(1) %pa
  %vb = load $4, ptr addrspace(1) %pb
  %c0 = freeze <$5 x $6> poison
)",
                                    shape.size, 64 / shape.size, run, shape.element, shape.factor_type, registers, sum);
  std::string stores;
  for (unsigned i = 0; i < registers; ++i) {
    ir += absl::Substitute(R"(
  %p$0 = getelementptr [$2 x [$3 x [4 x $4]]], ptr addrspace(1) %c, i32 %line, i32 $5, i32 %part, i32 $6
  %e$0 = load $4, ptr addrspace(1) %p$0
  %c$1 = insertelement <$7 x $4> %c$0, $4 %e$0, i32 $0
)",
                           i, i + 1, registers / 4, 64 / shape.size, sum, i / 4, i % 4, registers);
    stores += absl::Substitute("%d$0 = extractelement <$1 x $2> %d, i32 $0\nstore $2 %d$0, ptr addrspace(1) %p$0\n", i,
                               registers, sum);
  }
  return ir + absl::Substitute(
                  "%d = call <$0 x $1> @llvm.amdgcn.mfma.$2($3 %va, $3 %vb, <$0 x $1> %c$0, i32 0, i32 0, i32 "
                  "0)\n$4ret void\n}",
                  registers, sum, shape.intrinsic, shape.factor_type, stores);
}

TEST(MatrixProducts, EqualPlainLoops) {
  const Strings all = {"gfx908", "gfx90a", "gfx942"}, older = {"gfx908", "gfx90a"}, newer = {"gfx90a", "gfx942"};
  const MatrixShape shapes[] = {{"f32.32x32x2f32", 32, 2, "float", "float", all},
                                {"f32.16x16x4f32", 16, 4, "float", "float", all},
                                {"f32.32x32x8f16", 32, 8, "half", "<4 x half>", all},
                                {"f32.16x16x16f16", 16, 16, "half", "<4 x half>", all},
                                {"f32.32x32x4bf16", 32, 4, "bfloat", "<2 x i16>", older},
                                {"f32.16x16x8bf16", 16, 8, "bfloat", "<2 x i16>", older},
                                {"f32.32x32x8bf16.1k", 32, 8, "bfloat", "<4 x i16>", newer},
                                {"f32.16x16x16bf16.1k", 16, 16, "bfloat", "<4 x i16>", newer},
                                {"i32.32x32x8i8", 32, 8, "i8", "i32", older},
                                {"i32.16x16x16i8", 16, 16, "i8", "i32", older},
                                {"i32.32x32x16.i8", 32, 16, "i8", "i64", {"gfx942"}},
                                {"i32.16x16x32.i8", 16, 32, "i8", "i64", {"gfx942"}}};
  for (const MatrixShape& shape : shapes) {
    const size_t size = shape.size, depth = shape.depth;
    std::string sum = shape.element == "i8" ? "i32" : "float";
    std::vector<int> a = small_numbers(size * depth, 1), b = small_numbers(size * depth, 2),
                     c = small_numbers(size * size, 3), d = c;
    for (size_t i = 0; i < d.size(); ++i) {
      for (size_t k = 0; k < depth; ++k) d[i] += a[i % size * depth + k] * b[i / size * depth + k];
    }
    for (const std::string& gpu : shape.gpus) {
      auto result = run_launch(
          load(compile_with_llc(gpu, matrix_kernel(shape, sum))),
          one_dimensional("k", 64, 64, {buffer_as(sum, c), buffer_as(shape.element, a), buffer_as(shape.element, b)}));
      ASSERT_TRUE(result.ok()) << shape.intrinsic << " on " << gpu << ": " << result.status();
      EXPECT_TRUE(result->buffers[0] == buffer_as(sum, d).bytes) << shape.intrinsic << " on " << gpu;
    }
  }
}

TEST(DotProducts, EqualPlainLoops) {
  constexpr char kKernel[] = R"(
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x i32>, ptr addrspace(1) %p, i32 %lane
  %v = load {$1, $1, $2}, ptr addrspace(1) %at
  %a = extractvalue {$1, $1, $2} %v, 0
  %b = extractvalue {$1, $1, $2} %v, 1
  %c = extractvalue {$1, $1, $2} %v, 2
  %r = call $2 @llvm.amdgcn.$0($1 %a, $1 %b, $2 %c, i1 $3)
  store $2 %r, ptr addrspace(1) %at
  ret void
})";
  std::vector<uint32_t> words(4 * kSamples);
  std::ranges::generate(words, std::mt19937());
  for (size_t i = 2; i < words.size(); i += 8) words[i] = i % 16 == 2 ? INT32_MAX - 9 : UINT32_MAX - 9;
  std::vector<int> numbers = small_numbers(8 * kSamples, 4);
  for (const char* gpu : {"gfx906", "gfx908", "gfx942"}) {
    for (std::string name : {"sdot2", "udot2", "sdot4", "udot4", "sdot8", "udot8"}) {
      for (bool clamps : {false, true}) {
        unsigned bits = 32 / (name.back() - '0');
        auto element = [&](uint32_t word, unsigned shift, unsigned width) -> int64_t {
          word = word >> shift << (32 - width);
          return name[0] == 's' ? int64_t{static_cast<int32_t>(word) >> (32 - width)} : word >> (32 - width);
        };
        std::vector<uint32_t> expected = words;
        for (size_t i = 0; i < words.size(); i += 4) {
          int64_t sum = element(words[i + 2], 0, 32), least = name[0] == 's' ? INT32_MIN : 0;
          for (unsigned shift = 0; shift < 32; shift += bits)
            sum += element(words[i], shift, bits) * element(words[i + 1], shift, bits);
          expected[i] = clamps ? std::clamp(sum, least, least + UINT32_MAX) : sum;
        }
        Bytes code =
            compile_with_llc(gpu, absl::Substitute(kKernel, name, bits == 16 ? "<2 x i16>" : "i32", "i32", clamps));
        auto result = run_launch(load(code), one_dimensional("k", kSamples, kSamples, {buffer_of(words)}));
        ASSERT_TRUE(result.ok()) << result.status();
        EXPECT_EQ(values_in<uint32_t>(*result, 0), expected) << name << " on " << gpu;
      }
    }
    // The addend's bits are those of a zero half and then of 2.0: 2.0 as a float.
    for (size_t i = 0; i < numbers.size(); i += 8) numbers[i + 4] = 0, numbers[i + 5] = 2;
    auto result =
        run_launch(load(compile_with_llc(gpu, absl::Substitute(kKernel, "fdot2", "<2 x half>", "float", false))),
                   one_dimensional("k", kSamples, kSamples, {buffer_as("half", numbers)}));
    ASSERT_TRUE(result.ok()) << result.status();
    for (size_t i = 0; i < numbers.size(); i += 8) {
      EXPECT_EQ(values_in<float>(*result, 0)[i / 2], numbers[i] * numbers[i + 2] + numbers[i + 1] * numbers[i + 3] + 2)
          << gpu;
    }
  }
}

// Every lane updates one word of global memory, and one of LDS that is then copied out. Where the GPU has no such
// instruction, llc makes a loop of compare-and-swap.
constexpr char kAtomicKernel[] = R"(
@shared$3 = internal addrspace(3) global $1 poison
define amdgpu_kernel void @k$3(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr $1, ptr addrspace(1) %in, i32 %lane
  %v = load $1, ptr addrspace(1) %at
  store $1 zeroinitializer, ptr addrspace(3) @shared$3
  atomicrmw $0 ptr addrspace(1) %out, $1 %v syncscope("agent") monotonic, $2
  atomicrmw $0 ptr addrspace(3) @shared$3, $1 %v syncscope("workgroup") seq_cst
  %total = load volatile $1, ptr addrspace(3) @shared$3
  %second = getelementptr $1, ptr addrspace(1) %out, i32 1
  store $1 %total, ptr addrspace(1) %second
  ret void
})";

TEST(FloatAtomics, EqualPlainLoops) {
  constexpr char kPromises[] = "!amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}";
  const std::pair<std::string, std::string> kinds[] = {{"fadd", "float"},     {"fmin", "float"},  {"fmax", "float"},
                                                       {"fadd", "double"},    {"fmin", "double"}, {"fmax", "double"},
                                                       {"fadd", "<2 x half>"}};
  for (std::string gpu : kMainGpus) {
    std::string module;
    for (size_t i = 0; i < std::size(kinds); ++i) {
      // With the promises, llc crashes on gfx700's f64 minimum and maximum.
      module += absl::Substitute(kAtomicKernel, kinds[i].first, kinds[i].second,
                                 gpu == "gfx700" ? "!none !{}" : kPromises, i);
    }
    CodeObject object = load(compile_with_llc(gpu + " -amdgpu-atomic-optimizer-strategy=None", module));

    for (size_t i = 0; i < std::size(kinds); ++i) {
      const auto& [operation, type] = kinds[i];
      size_t width = type == "<2 x half>" ? 2 : 1;
      std::string element = width == 2 ? "half" : type;
      std::vector<int> inputs = small_numbers(kSamples * width, 5), totals(2 * width);
      for (size_t k = 0; k < inputs.size(); ++k) {
        int& total = totals[k % width];
        total = operation == "fadd"   ? total + inputs[k]
                : operation == "fmin" ? std::min(total, inputs[k])
                                      : std::max(total, inputs[k]);
        totals[width + k % width] = total;
      }
      auto result = run_launch(
          object, one_dimensional(absl::StrCat("k", i), kSamples, kSamples,
                                  {buffer_as(element, std::vector<int>(2 * width)), buffer_as(element, inputs)}));
      ASSERT_TRUE(result.ok()) << gpu << ": " << result.status();
      EXPECT_EQ(result->buffers[0], buffer_as(element, totals).bytes) << operation << " " << type << " on " << gpu;
    }
  }
}

TEST(Dispatch, GivesIdsHiddenArgumentsDynamicLdsAndRelocatedData) {
  constexpr char kKernel[] = R"(
@number = addrspace(1) global i32 41
@pointer = addrspace(1) global ptr addrspace(1) @number
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) align 16 %local, i16 %value) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %sizes = load <6 x i32>, ptr addrspace(4) %hidden, align 8
  %target = load volatile ptr addrspace(1), ptr addrspace(1) @pointer
  %number = load i32, ptr addrspace(1) %target
  %address = ptrtoint ptr addrspace(3) %local to i32
  %wide = zext i16 %value to i32
  %v0 = insertvalue {i32, i32, i32, i32, i32, i32, i32} poison, i32 %x, 0
  %v1 = insertvalue {i32, i32, i32, i32, i32, i32, i32} %v0, i32 %y, 1
  %v2 = insertvalue {i32, i32, i32, i32, i32, i32, i32} %v1, i32 %z, 2
  %v3 = insertvalue {i32, i32, i32, i32, i32, i32, i32} %v2, i32 %group, 3
  %v4 = insertvalue {i32, i32, i32, i32, i32, i32, i32} %v3, i32 %number, 4
  %v5 = insertvalue {i32, i32, i32, i32, i32, i32, i32} %v4, i32 %address, 5
  %v6 = insertvalue {i32, i32, i32, i32, i32, i32, i32} %v5, i32 %wide, 6
  store {i32, i32, i32, i32, i32, i32, i32} %v6, ptr addrspace(1) %out
  %rest = getelementptr i32, ptr addrspace(1) %out, i32 7
  store <6 x i32> %sizes, ptr addrspace(1) %rest, align 4
  ret void
})";
  const Launch launch = {.kernel = "k",
                         .grid = {5, 8, 4},
                         .group = {5, 3, 4},
                         .dynamic_lds_bytes = 20,
                         .arguments = {Argument::zeros(52), Argument::local(8), Argument::value({7, 1})}};
  for (const char* gpu : kMainGpus) {
    auto result = run_launch(load(compile_with_llc(gpu, kKernel)), launch);
    ASSERT_TRUE(result.ok()) << gpu << ": " << result.status();
    // The last work-item of the last, partial group stores last.
    EXPECT_THAT(values_in<uint32_t>(*result, 0),
                ::testing::ElementsAre(4, 1, 3, 2, 41, 32, 0x107, 1, 2, 1, 0x30005, 4, 2))
        << gpu;
  }
}

}  // namespace
}  // namespace gcnisel::amdgpu::sim
