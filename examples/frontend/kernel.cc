#include "examples/frontend/kernel.h"

#include <cmath>
#include <vector>

#include "gcnisel/builder.h"

namespace arrays {
namespace {

using gcnisel::AddressSpace;
using gcnisel::BinaryOp;
using gcnisel::Block;
using gcnisel::Predicate;
using gcnisel::Type;
using gcnisel::Value;

constexpr Type kFloat = Type::f32();
constexpr Type kInt = Type::integer(32);
constexpr Type kArray = Type::pointer(AddressSpace::Global);

// No call is checked here: the builder keeps the first mistake for finish().
class KernelBuilder {
 public:
  KernelBuilder(const Program& program, const std::string& file, const std::string& source)
      : program_(program), b_(file, source) {}

  gcnisel::Module build() {
    begin_kernel();
    // Each work-item keeps its share of each reduction in a variable. The compiler turns these into registers.
    for (const Output& output : program_.outputs) {
      partials_.push_back(b_.stack_slot(kFloat));
      b_.store(b_.real(kFloat, output.kind == Output::kMax ? -INFINITY : 0), partials_.back());
    }
    loop_over_elements();
    for (size_t i = 0; i < program_.outputs.size(); ++i) {
      if (program_.outputs[i].kind != Output::kArray) reduce_over_grid(i);
    }
    b_.ret();
    return b_.finish();
  }

 private:
  Value output_array(size_t index) { return b_.argument(program_.inputs.size() + index); }
  Value scalar(size_t index) { return b_.argument(program_.inputs.size() + program_.outputs.size() + index); }
  Value element(Value array, Value index) {
    return b_.gep(kFloat, array, {b_.cast(gcnisel::CastOp::ZExt, index, Type::integer(64))}, gcnisel::Flags::InBounds);
  }

  template <typename Then>
  void if_below(Value index, uint32_t bound, Then then) {
    const Block inside = b_.add_block(), after = b_.add_block();
    b_.branch(b_.compare(Predicate::Ult, index, b_.integer(kInt, bound)), inside, after);
    b_.move_to(inside);
    then();
    b_.branch(after);
    b_.move_to(after);
  }

  void begin_kernel() {
    std::vector<gcnisel::Parameter> parameters(program_.inputs.size(),
                                               {.type = kArray, .no_alias = true, .read_only = true});
    parameters.insert(parameters.end(), program_.outputs.size(), {.type = kArray, .no_alias = true});
    parameters.insert(parameters.end(), program_.params.size(), {kFloat});
    parameters.insert(parameters.end(), {{kInt, "length"}, {kInt, "grid_size"}});
    shared_ = b_.add_variable("shared", AddressSpace::Local, b_.array_type(kFloat, kGroupSize));
    b_.begin_body(b_.add_kernel(kKernelName, parameters, {.work_group_size = {kGroupSize, 1, 1}}));
  }

  // for (i = global id; i < length; i += grid size)
  void loop_over_elements() {
    const Value group_start = b_.binary(BinaryOp::Mul, b_.work_group_id(0), b_.integer(kInt, kGroupSize));
    const Value first = b_.binary(BinaryOp::Add, group_start, b_.work_item_id(0));
    const Block entry = b_.current_block(), header = b_.add_block(), body = b_.add_block(), exit = b_.add_block();
    b_.branch(header);

    b_.move_to(header);
    const Value index = b_.phi(kInt);
    b_.add_incoming(index, first, entry);
    b_.branch(b_.compare(Predicate::Ult, index, scalar(program_.params.size())), body, exit);

    b_.move_to(body);
    for (const Expression& expression : program_.expressions) values_.push_back(lower(expression, index));
    for (size_t i = 0; i < program_.outputs.size(); ++i) {
      const Output& output = program_.outputs[i];
      b_.set_location(output.offset);
      if (output.kind == Output::kArray) {
        b_.store(values_[output.expression], element(output_array(i), index));
      } else {
        b_.store(combine(output, b_.load(kFloat, partials_[i]), values_[output.expression]), partials_[i]);
      }
    }
    b_.add_incoming(index, b_.binary(BinaryOp::Add, index, scalar(program_.params.size() + 1)), body);
    b_.branch(header);
    b_.move_to(exit);
  }

  Value lower(const Expression& expression, Value index) {
    b_.set_location(expression.offset);
    const auto [x, y, z, w] = expression.operands;
    switch (expression.kind) {
      case Expression::kNumber: break;
      case Expression::kInput: return b_.load(kFloat, element(b_.argument(x), index));
      case Expression::kParam: return scalar(x);
      case Expression::kAdd: return b_.binary(BinaryOp::FAdd, values_[x], values_[y]);
      case Expression::kSub: return b_.binary(BinaryOp::FSub, values_[x], values_[y]);
      case Expression::kMul: return b_.binary(BinaryOp::FMul, values_[x], values_[y]);
      case Expression::kDiv: return b_.binary(BinaryOp::FDiv, values_[x], values_[y]);
      case Expression::kNegate: return b_.fneg(values_[x]);
      case Expression::kAbs: return b_.intrinsic("llvm.fabs", kFloat, {values_[x]});
      case Expression::kSqrt: return b_.intrinsic("llvm.sqrt", kFloat, {values_[x]});
      case Expression::kMin: return b_.intrinsic("llvm.minnum", kFloat, {values_[x], values_[y]});
      case Expression::kMax: return b_.intrinsic("llvm.maxnum", kFloat, {values_[x], values_[y]});
      case Expression::kWhereLess:
        return b_.select(b_.compare(Predicate::FOlt, values_[x], values_[y]), values_[z], values_[w]);
    }
    return b_.real(kFloat, expression.number);
  }

  Value combine(const Output& output, Value x, Value y) {
    return output.kind == Output::kSum ? b_.binary(BinaryOp::FAdd, x, y) : b_.intrinsic("llvm.maxnum", kFloat, {x, y});
  }

  // A tree in LDS for each work-group, and then one atomic.
  void reduce_over_grid(size_t index) {
    const Output& output = program_.outputs[index];
    b_.set_location(output.offset);
    const Value item = b_.work_item_id(0);
    const Value mine = b_.gep(kFloat, b_.address_of(shared_), {item});
    b_.store(b_.load(kFloat, partials_[index]), mine);
    for (uint32_t half = kGroupSize / 2; half > 0; half /= 2) {
      b_.barrier();
      if_below(item, half, [&] {
        const Value other = b_.load(kFloat, b_.gep(kFloat, mine, {b_.integer(kInt, half)}));
        b_.store(combine(output, b_.load(kFloat, mine), other), mine);
      });
    }
    if_below(item, 1, [&] {
      b_.atomic_rmw(output.kind == Output::kSum ? gcnisel::AtomicOp::FAdd : gcnisel::AtomicOp::FMax,
                    output_array(index), b_.load(kFloat, mine),
                    {.ordering = gcnisel::Ordering::Monotonic, .scope = gcnisel::Scope::Agent});
    });
    b_.barrier();
  }

  const Program& program_;
  gcnisel::Builder b_;
  gcnisel::Variable shared_;
  std::vector<Value> values_;    // By expression.
  std::vector<Value> partials_;  // By output.
};

}  // namespace

gcnisel::Module build_kernel(const Program& program, const std::string& file, const std::string& source) {
  return KernelBuilder(program, file, source).build();
}

}  // namespace arrays
