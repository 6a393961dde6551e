#include "prove/claims/transfer_claims.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "dag/node.h"
#include "dag/operation_transfer.h"
#include "prove/meanings/evaluator.h"
#include "prove/meanings/operations.h"
#include "target/amdgpu/lower/operation_transfer.h"

namespace gcnisel::prove {
namespace {

using Bits = Symbolic<uint64_t>;
using rules::NodeDeclaration;

// A signature in bits. A node whose second operand is always a constant has a shape for each.
struct Shape {
  std::vector<unsigned> operands;
  unsigned result;
  std::optional<unsigned> constant = {};

  std::string label(const NodeDeclaration& node) const {
    std::string text = absl::StrCat("(", node.name, ".i", result);
    for (size_t i = 0; i < operands.size(); ++i) {
      absl::StrAppend(&text, " ",
                      i == 1 && constant ? absl::StrCat(*constant) : absl::StrCat(operand_name(i), ".i", operands[i]));
    }
    return text + ")";
  }
  static std::string operand_name(size_t i) { return {static_cast<char>('a' + i)}; }
};

std::vector<Shape> shapes_of(const NodeDeclaration& node) {
  std::vector<Shape> shapes;
  for (const rules::Signature& signature : node.signatures) {
    Shape shape{{}, rules::width_of(signature.result)};
    for (const rules::Type type : signature.operands) shape.operands.push_back(rules::width_of(type));
    if (shape.result == 0 || std::ranges::count(shape.operands, 0) != 0) continue;
    if (node.name != "sext-inreg") shapes.push_back(shape);
    for (shape.constant = 1; node.name == "sext-inreg" && shape.constant < 32; ++*shape.constant)
      shapes.push_back(shape);
  }
  return shapes;
}

// Only a node whose operands and result are all alike exists at every width.
Statement at_each_shape(const NodeDeclaration& node, const std::function<Case(const Shape&)>& state) {
  Statement statement;
  const std::vector<Shape> shapes = shapes_of(node);
  for (const Shape& shape : shapes) statement.cases.push_back(state(shape));
  const auto is_alike = [](const Shape& shape) { return shape.operands == std::vector(2, shape.result); };
  if (shapes.size() == 2 && std::ranges::all_of(shapes, is_alike)) {
    statement.narrower.push_back(state({{kNarrowWidth, kNarrowWidth}, kNarrowWidth}));
  }
  return statement;
}

Value value_of(const NodeDeclaration& node, const Shape& shape, const std::vector<Value>& operands, const Term& flags) {
  Scene scene;
  Liberties liberties;
  return meaning_of(scene, node, {node.name, shape.result, operands, flags, liberties, scene.setting});
}

// ---- Facts

// For a wide multiply-add. Once the facts of the product are proved, the rest is about a sum of any two values.
std::vector<Step> steps_to_wide_product(bool is_signed, const std::vector<Value>& values,
                                        const std::vector<SymbolicFacts>& facts, const Value& result) {
  const auto extend = is_signed ? dag::facts::sext<SymbolicFacts> : dag::facts::zext<SymbolicFacts>;
  const SymbolicFacts inferred = dag::facts::mul(extend(facts[0], 64), extend(facts[1], 64));
  const Value product = {result.bits.arg(0), values[0].poison || values[1].poison};
  std::vector<Step> steps = steps_to_describe(inferred, product);
  steps.back().hides = {product.bits, inferred.zero.term, inferred.sign_bits.term};
  return steps;
}

Case transfer_case(const NodeDeclaration& node, const Shape& shape, const Transfer& transfer) {
  Case query{shape.label(node), truth(true), truth(true)};
  std::vector<Value> values;
  std::vector<SymbolicFacts> facts;
  for (size_t i = 0; i < shape.operands.size(); ++i) {
    Described operand(Shape::operand_name(i), shape.operands[i]);
    if (i == 1 && shape.constant) {
      operand.value.bits = number(*shape.constant, shape.operands[i]);
      operand.facts = SymbolicFacts::constant(shape.operands[i], *shape.constant);
    }
    query.premise = query.premise && operand.is_consistent();
    operand.show_in(query);
    values.push_back(operand.value);
    facts.push_back(operand.facts);
  }
  const Term no_signed_wrap = any_truth("no-signed-wrap");
  const Term flags = z3::ite(no_signed_wrap, number(dag::kNoSignedWrap, kFlagsWidth), number(0, kFlagsWidth));
  const Value result = value_of(node, shape, values, flags);
  const SymbolicFacts inferred = merge_facts([&] { return transfer(facts, shape.result, Truth(no_signed_wrap)); });
  query.goal = describes(inferred, result);
  if (node.name.starts_with("mul-add-wide")) {
    query.steps = steps_to_wide_product(node.name.ends_with("signed"), values, facts, result);
  }
  std::ranges::copy(steps_to_describe(inferred, result), std::back_inserter(query.steps));
  query.shown.push_back({.name = "without signed wrap", .value = no_signed_wrap, .matters = no_signed_wrap});
  query.shown.push_back({"the result", result.bits, result.poison});
  show_facts(query, "the result", inferred);
  return query;
}

Transfer compilers_transfer(dag::Op op) {
  return [op](const std::vector<SymbolicFacts>& operands, unsigned width, const Truth& no_signed_wrap) {
    const auto in = [&](unsigned i) { return operands.at(i); };
    return dag::is_generic(op) ? dag::facts_of_operation<SymbolicFacts>(op, width, in, no_signed_wrap)
                               : amdgpu::facts_of_target_operation<SymbolicFacts>(op, width, in);
  };
}

// A function that finds nothing even in operands that are the constant 1 has no case for this node, and needs no claim.
bool infers_anything(const Shape& shape, const Transfer& transfer) {
  std::vector<SymbolicFacts> operands;
  for (const unsigned width : shape.operands) operands.push_back(SymbolicFacts::constant(width, 1));
  const SymbolicFacts inferred = transfer(operands, shape.result, false);
  return bool((inferred.zero | inferred.one) != 0);
}

// `either` is what a phi knows of its inputs, and `both` joins what two passes know of one value.
Statement state_phi_facts() {
  Statement statement;
  for (const unsigned width : {1, 16, 32, 64}) {
    const Described a("a", width), b("b", width);
    const Term is_same = a.value.bits == b.value.bits && a.value.poison == b.value.poison;
    const SymbolicFacts either = dag::facts::either(a.facts, b.facts);
    Case query{absl::StrCat("a phi of i", width), a.is_consistent() && b.is_consistent(),
               describes(either, a.value) && describes(either, b.value) &&
                   z3::implies(is_same, describes(dag::facts::both(a.facts, b.facts), a.value))};
    a.show_in(query);
    b.show_in(query);
    statement.cases.push_back(query);
  }
  return statement;
}

// ---- Demanded bits

Term demand_on(dag::Op op, const Shape& shape, unsigned operand, const Term& demanded,
               const std::optional<Bits>& constant) {
  if (!dag::is_generic(op)) return number(amdgpu::demanded_by_target_operation(op), 64);
  return merge_paths([&] {
    return std::vector{dag::demanded_by_operation(op, shape.result, operand, Bits(resize(demanded, 64)), [&] {
                         return constant;
                       }).term};
  })[0];
}

// The combiner may change all bits of an operand that are not demanded, unless it is a constant.
Case demand_case(const NodeDeclaration& node, dag::Op op, const Shape& shape) {
  const Term demanded = any_bits("demanded", shape.result);
  Case query{shape.label(node), truth(true), truth(true), {{"demanded", demanded}}};
  std::vector<Value> before;
  for (const unsigned width : shape.operands) before.push_back({any_bits("operand", width)});
  if (shape.constant) before[1].bits = number(*shape.constant, shape.operands[1]);
  const Value original = value_of(node, shape, before, number(0, kFlagsWidth));

  for (const bool has_constant : {false, true}) {
    if (has_constant ? before.size() < 2 : shape.constant.has_value()) continue;
    const auto constant = has_constant ? std::optional(Bits(resize(before[1].bits, 64))) : std::nullopt;
    std::vector<Value> after = before;
    for (unsigned i = 0; i < after.size(); ++i) {
      if (has_constant && i == 1) continue;
      const Term kept = resize(demand_on(op, shape, i, demanded, constant), shape.operands[i]);
      after[i].bits = (before[i].bits & kept) | (any_bits("other", shape.operands[i]) & ~kept);
      query.shown.push_back({Shape::operand_name(i), before[i].bits});
      query.shown.push_back({Shape::operand_name(i) + " afterwards", after[i].bits});
    }
    const Value changed = value_of(node, shape, after, number(0, kFlagsWidth));
    const Term keeps_demanded = ((original.bits ^ changed.bits) & demanded) == 0;
    query.goal = query.goal && !changed.poison && keeps_demanded;
    query.steps.push_back({keeps_demanded});
  }
  query.premise = !original.poison;
  query.splits = {leading_zeros(resize(demanded, 64))};
  return query;
}

// Likewise, one probe tells whether there is anything to claim: only the lowest bit is demanded.
bool demands_less_than_all(dag::Op op, const Shape& shape) {
  for (unsigned i = 0; i < shape.operands.size(); ++i) {
    const Term demand = demand_on(op, shape, i, number(1, shape.result), Bits(1));
    if ((demand != ones(64)).simplify().is_true()) return true;
  }
  return false;
}

}  // namespace

Statement state_transfer(const NodeDeclaration& node, const Transfer& transfer) {
  return at_each_shape(node, [&](const Shape& shape) { return transfer_case(node, shape, transfer); });
}

std::vector<Claim> transfer_claims(const rules::Program& program) {
  std::vector<Claim> claims = {{Subject::Transfer, "facts-of-phi", "dag/fact_operations.h", state_phi_facts}};
  for (const NodeDeclaration& node : program.nodes) {
    const std::optional<dag::Op> op = op_named(node.name);
    const std::vector<Shape> shapes = shapes_of(node);
    if (!op || shapes.empty()) continue;
    const std::string place =
        absl::StrCat(dag::is_generic(*op) ? "dag" : "target/amdgpu/lower", "/operation_transfer.h");
    if (infers_anything(shapes[0], compilers_transfer(*op))) {
      claims.push_back({Subject::Transfer, "facts-of-" + node.name, place,
                        [&node, op] { return state_transfer(node, compilers_transfer(*op)); }});
    }
    if (demands_less_than_all(*op, shapes[0])) {
      claims.push_back({Subject::Transfer, "demands-of-" + node.name, place, [&node, op] {
                          return at_each_shape(node, [&](const Shape& shape) { return demand_case(node, *op, shape); });
                        }});
    }
  }
  return claims;
}

}  // namespace gcnisel::prove
