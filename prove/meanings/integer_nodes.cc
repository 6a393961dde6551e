#include <map>

#include "dag/node.h"
#include "prove/meanings/nodes.h"

namespace gcnisel::prove {
namespace {

// The first three operands, padded with the last.
struct Integers {
  Term a, b, c;
  unsigned width;  // Of the result.

  Term amount(const Term& given) const { return resize(given, width) & number(width - 1, width); }
};

Term high_product(const Integers& x, bool is_signed) {
  return piece(resize(x.a, 2 * x.width, is_signed) * resize(x.b, 2 * x.width, is_signed), 1, x.width);
}

Term on_halves(const Integers& x, Term (*operation)(const Term&, const Term&)) {
  return z3::concat(operation(piece(x.a, 1, 16), piece(x.b, 1, 16)), operation(piece(x.a, 0, 16), piece(x.b, 0, 16)));
}

Term sign_extend_low_bits(const Integers& x) {
  const Term unused = 32 - x.b;
  return z3::ashr(z3::shl(x.a, unused), unused);
}

Term saturated(const Term& a, const Term& b, bool adds, bool is_signed) {
  const unsigned width = width_of(a), room = width + 2;
  const Term exact = adds ? resize(a, room, is_signed) + resize(b, room, is_signed)
                          : resize(a, room, is_signed) - resize(b, room, is_signed);
  const Term highest = number((uint64_t{1} << (width - is_signed)) - 1, room);
  const Term lowest = is_signed ? ~highest : number(0, room);
  return resize(z3::ite(exact < lowest, lowest, z3::ite(exact > highest, highest, exact)), width);
}

using IntegerFunction = Term (*)(const Integers&);

const std::map<std::string, IntegerFunction>& integer_functions() {
  using X = const Integers&;
  using T = const Term&;
  static const std::map<std::string, IntegerFunction> functions = {
      {"pair", [](X x) { return z3::concat(x.b, x.a); }},
      {"pack", [](X x) { return z3::concat(x.b, x.a); }},
      {"lo", [](X x) { return piece(x.a, 0, 32); }},
      {"hi", [](X x) { return piece(x.a, 1, 32); }},
      {"zext", [](X x) { return resize(x.a, x.width); }},
      {"sext", [](X x) { return resize(x.a, x.width, true); }},
      {"trunc", [](X x) { return resize(x.a, x.width); }},
      {"sext-inreg", sign_extend_low_bits},
      {"freeze", [](X x) { return x.a; }},
      {"select", [](X x) { return z3::ite(x.a == 1, x.b, x.c); }},
      {"add", [](X x) { return x.a + x.b; }},
      {"add-carry", [](X x) { return x.a + x.b; }},
      {"sub", [](X x) { return x.a - x.b; }},
      {"sub-borrow", [](X x) { return x.a - x.b; }},
      {"mul", [](X x) { return x.a * x.b; }},
      {"umulhi", [](X x) { return high_product(x, false); }},
      {"smulhi", [](X x) { return high_product(x, true); }},
      {"udiv", [](X x) { return z3::udiv(x.a, x.b); }},
      {"sdiv", [](X x) { return x.a / x.b; }},
      {"urem", [](X x) { return z3::urem(x.a, x.b); }},
      {"srem", [](X x) { return z3::srem(x.a, x.b); }},
      {"and", [](X x) { return x.a & x.b; }},
      {"or", [](X x) { return x.a | x.b; }},
      {"xor", [](X x) { return x.a ^ x.b; }},
      {"shl", [](X x) { return z3::shl(x.a, x.amount(x.b)); }},
      {"lshr", [](X x) { return z3::lshr(x.a, x.amount(x.b)); }},
      {"ashr", [](X x) { return z3::ashr(x.a, x.amount(x.b)); }},
      {"fshr", [](X x) { return resize(z3::lshr(z3::concat(x.a, x.b), resize(x.amount(x.c), 2 * x.width)), x.width); }},
      {"smin", [](X x) { return z3::ite(x.a < x.b, x.a, x.b); }},
      {"smax", [](X x) { return z3::ite(x.a < x.b, x.b, x.a); }},
      {"umin", [](X x) { return z3::ite(z3::ult(x.a, x.b), x.a, x.b); }},
      {"umax", [](X x) { return z3::ite(z3::ult(x.a, x.b), x.b, x.a); }},
      {"abs", [](X x) { return z3::ite(is_negative(x.a), -x.a, x.a); }},
      {"ctpop", [](X x) { return resize(count_ones(x.a), x.width); }},
      {"ctlz", [](X x) { return resize(leading_zeros(x.a), x.width); }},
      {"cttz", [](X x) { return resize(trailing_zeros(x.a), x.width); }},
      {"bswap", [](X x) { return reverse(x.a, 8); }},
      {"bitreverse", [](X x) { return reverse(x.a, 1); }},
      {"eq", [](X x) { return as_bits(x.a == x.b); }},
      {"ne", [](X x) { return as_bits(x.a != x.b); }},
      {"ult", [](X x) { return as_bits(z3::ult(x.a, x.b)); }},
      {"ule", [](X x) { return as_bits(z3::ule(x.a, x.b)); }},
      {"slt", [](X x) { return as_bits(x.a < x.b); }},
      {"sle", [](X x) { return as_bits(x.a <= x.b); }},
      {"packed-add", [](X x) { return on_halves(x, [](T a, T b) { return a + b; }); }},
      {"packed-sub", [](X x) { return on_halves(x, [](T a, T b) { return a - b; }); }},
      {"packed-mul", [](X x) { return on_halves(x, [](T a, T b) { return a * b; }); }},
      {"packed-smin", [](X x) { return on_halves(x, [](T a, T b) { return z3::ite(a < b, a, b); }); }},
      {"packed-smax", [](X x) { return on_halves(x, [](T a, T b) { return z3::ite(a < b, b, a); }); }},
      {"packed-umin", [](X x) { return on_halves(x, [](T a, T b) { return z3::ite(z3::ult(a, b), a, b); }); }},
      {"packed-umax", [](X x) { return on_halves(x, [](T a, T b) { return z3::ite(z3::ult(a, b), b, a); }); }},
      {"packed-shl", [](X x) { return on_halves(x, [](T a, T b) { return z3::shl(a, b & 15); }); }},
      {"packed-lshr", [](X x) { return on_halves(x, [](T a, T b) { return z3::lshr(a, b & 15); }); }},
      {"packed-ashr", [](X x) { return on_halves(x, [](T a, T b) { return z3::ashr(a, b & 15); }); }},
      {"packed-sadd-sat", [](X x) { return on_halves(x, [](T a, T b) { return saturated(a, b, true, true); }); }},
      {"packed-ssub-sat", [](X x) { return on_halves(x, [](T a, T b) { return saturated(a, b, false, true); }); }},
      {"packed-uadd-sat", [](X x) { return on_halves(x, [](T a, T b) { return saturated(a, b, true, false); }); }},
      {"packed-usub-sat", [](X x) { return on_halves(x, [](T a, T b) { return saturated(a, b, false, false); }); }},
      {"sadd-sat", [](X x) { return saturated(x.a, x.b, true, true); }},
      {"ssub-sat", [](X x) { return saturated(x.a, x.b, false, true); }},
      {"uadd-sat", [](X x) { return saturated(x.a, x.b, true, false); }},
      {"usub-sat", [](X x) { return saturated(x.a, x.b, false, false); }},
  };
  return functions;
}

// Whether the operation gives another number when it has room enough.
Term wraps(const std::string& name, const Integers& x, bool is_signed) {
  const unsigned room = name == "add" || name == "sub" ? x.width + 1 : 2 * x.width;
  const Term b = name == "shl" ? resize(x.amount(x.b), room) : resize(x.b, room, is_signed);
  const Term a = resize(x.a, room, is_signed);
  const Term exact = name == "add" ? a + b : name == "sub" ? a - b : name == "mul" ? a * b : z3::shl(a, b);
  return exact != resize(resize(exact, x.width), room, is_signed);
}

Term breaks_flags(const Operation& operation, const Integers& x) {
  const std::string& name = operation.name;
  if (name != "add" && name != "sub" && name != "mul" && name != "shl") return truth(false);
  Term broken = operation.has(dag::kNoUnsignedWrap) && wraps(name, x, false);
  broken = broken || (operation.has(dag::kNoSignedWrap) && wraps(name, x, true));
  if (name != "add") return broken;
  const std::string object = "object" + std::to_string(x.width);
  const Term first = uninterpreted(object, {x.a}, 8);
  return broken || (operation.has(dag::kInBounds) && first != uninterpreted(object, {x.a + x.b}, 8));
}

Term poison_of(const Operation& operation, const Integers& x) {
  const std::string& name = operation.name;
  const std::vector<Value>& in = operation.operands;
  const Term inherited = operation.has_poison_operand();
  if (name == "select") return in[0].poison || z3::ite(x.a == 1, in[1].poison, in[2].poison);
  if (x.width == 1 && (name == "and" || name == "or")) {
    const auto decides = [&](const Value& operand) { return !operand.poison && operand.bits == int{name == "or"}; };
    return inherited && !decides(in[0]) && !decides(in[1]);
  }
  if (name == "udiv" || name == "sdiv" || name == "urem" || name == "srem") return inherited || x.b == 0;
  if (name == "sext-inreg") return inherited || x.b == 0 || z3::ugt(x.b, 31);
  return inherited || breaks_flags(operation, x);
}

}  // namespace

std::optional<Value> integer_meaning(const Operation& operation) {
  const auto found = integer_functions().find(operation.name);
  if (found == integer_functions().end()) return std::nullopt;
  const auto operand = [&](size_t i) { return operation.operands[std::min(i, operation.operands.size() - 1)].bits; };
  const Integers x{operand(0), operand(1), operand(2), operation.width};
  Value value{found->second(x), poison_of(operation, x)};
  if (operation.name == "freeze") return Value{z3::ite(value.poison, any_bits("frozen", x.width), value.bits)};
  if (operation.name == "pack") {
    value.accepts = [low = operation.operands[0], high = operation.operands[1]](const Term& other) {
      return low.is_met_by(other.extract(15, 0)) && high.is_met_by(other.extract(31, 16));
    };
  }
  if (operation.name == "add-carry") value.second = wraps("add", x, false);
  if (operation.name == "sub-borrow") value.second = wraps("sub", x, false);
  return value;
}

}  // namespace gcnisel::prove
