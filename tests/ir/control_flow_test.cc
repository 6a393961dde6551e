// Random control flow, with Boost.Graph and a model of a wave as the oracles.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include <boost/graph/dominator_tree.hpp>

#include "ir/analysis/dominators.h"
#include "ir/analysis/graph_traits.h"
#include "ir/builder/builder.h"
#include "tests/ir/promises.h"

namespace gcnisel::ir {
namespace {

constexpr int kNumPrograms = 2000;
constexpr uint32_t kNumLanes = 8;
constexpr int kMaxSteps = 3000;

// Any graph. Each block mixes its number into a uniform and a divergent variable, and branches on a bit of either.
Module random_module(unsigned seed) {
  std::mt19937 random(seed);
  Module module;
  Builder b(module);
  Signature signature;
  signature.result.type = kI32;
  signature.parameters = {{.type = kI32, .in_register = true}, {.type = kI32}};
  b.begin_body(b.add_function(signature));
  const Access plain = b.natural_access(kI32);
  const std::array variables{b.stack_slot(kI32), b.stack_slot(kI32)};
  for (unsigned i : {0, 1}) b.store(variables[i], b.argument(i), plain);
  const BlockId last = 2 + random() % 14;
  for (BlockId block = 1; block <= last; ++block) b.add_block();
  b.branch(1);
  for (BlockId block = 1; block <= last; ++block) {
    b.move_to(block);
    std::array<ValueId, 2> values{};
    for (unsigned i : {0, 1}) {
      values[i] = b.load(kI32, variables[i], plain);
      if (random() % 3 == 0) continue;
      values[i] =
          b.binary(Op::Add, b.binary(Op::Mul, values[i], b.constant(kI32, 0x2c9277b5)), b.constant(kI32, block));
      b.store(variables[i], values[i], plain);
    }
    const auto target = [&] {
      return static_cast<BlockId>(random() % 5 == 0 ? 1 + random() % last
                                                    : std::min<uint64_t>(last, block + 1 + random() % 3));
    };
    if (block == last || random() % 12 == 0) {
      b.ret(b.binary(Op::Xor, values[0], values[1]));
    } else if (const BlockId first = target(); random() % 4 == 0) {
      b.branch(first);
    } else {
      const ValueId condition = b.compare(Predicate::Slt, values[random() % 3 == 0], b.zero(kI32));
      b.branch(condition, first, target());
    }
  }
  b.end_body();
  EXPECT_TRUE(b.ok()) << b.status();
  return module;
}

// One lane of such a program, before or after preparing.
class Lane {
 public:
  Lane(const Function& function, uint32_t number)
      : function_(&function), values_(function.num_values()), memory_(values_) {
    for (ValueId id = 0; id < function.num_values(); ++id) values_[id] = static_cast<uint32_t>(function[id].bits);
    values_[0] = 0x7654321;
    values_[1] = (number + 1) * 0x9e3779b9;
  }

  BlockId block() const { return block_; }
  uint32_t value(ValueId id) const { return values_[id]; }
  uint32_t result() const { return result_; }

  void run_block() {
    std::vector<std::pair<ValueId, uint32_t>> phis;
    const Function& function = *function_;
    for (ValueId id : function.instructions(block_)) {
      if (function[id].op == Op::Phi) phis.emplace_back(id, values_[function.phi_input(id, previous_)]);
    }
    for (const auto& [id, value] : phis) values_[id] = value;
    previous_ = block_;
    for (ValueId id : Function::InstructionRange(function, function.first_non_phi(block_))) values_[id] = execute(id);
  }

 private:
  uint32_t execute(ValueId id) {
    const Function& function = *function_;
    const auto in = [&](size_t index) { return values_[function.operand(id, index)]; };
    switch (function[id].op) {
      case Op::Add: return in(0) + in(1);
      case Op::Mul: return in(0) * in(1);
      case Op::Xor: return in(0) ^ in(1);
      case Op::Freeze: return in(0);
      case Op::Select: return in(0) != 0 ? in(1) : in(2);
      case Op::Alloca: return id;
      case Op::Load: return memory_[in(0)];
      case Op::Store: return memory_[in(0)] = in(1);
      case Op::Br: return block_ = function.extras(id)[0];
      case Op::CondBr: block_ = function.extras(id)[in(0) == 0]; return in(0);
      case Op::Ret: block_ = kNoBlock; return result_ = in(0);
      default: break;
    }
    EXPECT_EQ(function[id].op, Op::ICmp);
    switch (function[id].predicate()) {
      case Predicate::Slt: return static_cast<int32_t>(in(0)) < static_cast<int32_t>(in(1));
      case Predicate::Ult: return in(0) < in(1);
      default: EXPECT_EQ(function[id].predicate(), Predicate::Eq); return in(0) == in(1);
    }
  }

  const Function* function_;
  std::vector<uint32_t> values_;
  std::vector<uint32_t> memory_;
  BlockId block_ = 0;
  BlockId previous_ = kNoBlock;
  uint32_t result_ = 0;
};

// A wave runs the first block at which any lane waits, with all the lanes that wait there. It has finished if they all
// have.
std::vector<Lane> run_wave(const PreparedFunction& prepared) {
  std::vector<Lane> lanes;
  for (uint32_t number = 0; number < kNumLanes; ++number) lanes.emplace_back(prepared.function, number);
  for (int step = 0; step < kMaxSteps; ++step) {
    const BlockId block = std::ranges::min_element(lanes, {}, &Lane::block)->block();
    if (block == kNoBlock) break;
    const Lane* first = nullptr;
    for (Lane& lane : lanes) {
      if (lane.block() != block) continue;
      lane.run_block();
      if (first == nullptr) first = &lane;
      for (ValueId id : prepared.function.instructions(block)) {
        if (prepared.uniformity.is_divergent(id) || lane.value(id) == first->value(id)) continue;
        ADD_FAILURE() << "value " << id << " is said to be uniform";
        return {};
      }
    }
  }
  return lanes;
}

TEST(ControlFlow, PreparingKeepsResultsAndUniformValuesAreUniform) {
  Preparer preparer;
  int num_finished = 0;
  for (unsigned seed = 0; seed < kNumPrograms && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Module module = random_module(seed);
    VerifyEach observer(module);
    PrepareOptions options;
    options.observer = &observer;
    const absl::Status status = preparer.prepare(module, module.functions[0], options);
    ASSERT_TRUE(status.ok()) << status;
    ASSERT_EQ(find_broken_promise(module, preparer.result()), "");

    const std::vector<Lane> wave = run_wave(preparer.result());
    for (uint32_t number = 0; number < wave.size(); ++number) {
      if (wave[number].block() != kNoBlock) continue;
      Lane original(module.functions[0], number);
      for (int step = 0; step < 10 * kMaxSteps && original.block() != kNoBlock; ++step) original.run_block();
      EXPECT_EQ(original.block(), kNoBlock);
      EXPECT_EQ(original.result(), wave[number].result());
      ++num_finished;
    }
  }
  EXPECT_GT(num_finished, kNumPrograms * kNumLanes / 2);
}

TEST(ControlFlow, DominatorsAgreeWithBoost) {
  Cfg cfg;
  Dominators dominators;
  for (unsigned seed = 0; seed < kNumPrograms; ++seed) {
    cfg.compute(random_module(seed).functions[0]);
    dominators.compute(cfg);
    std::vector<BlockId> expected(cfg.num_blocks(), kNoBlock);
    boost::lengauer_tarjan_dominator_tree(
        cfg, 0, boost::make_iterator_property_map(expected.begin(), get(boost::vertex_index, cfg)));
    for (BlockId block : cfg.order()) ASSERT_EQ(dominators.idom(block), expected[block]) << "seed " << seed;
  }
}

}  // namespace
}  // namespace gcnisel::ir
