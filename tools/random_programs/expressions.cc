// The order in which a call's arguments are evaluated is open, so no call here has two arguments that draw or emit.
#include "tools/random_programs/expressions.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"

namespace gcnisel::random_programs {
namespace {

using absl::StrCat;
using ir::kI1, ir::kI8, ir::kI16, ir::kI32, ir::kI64, ir::kF16, ir::kBF16, ir::kF32, ir::kF64;
using ir::low_mask, ir::Type, ir::Uint128;

constexpr unsigned kMaxVectorBits = 256;

unsigned fraction_bits(Type type) { return type == kF64 ? 52 : type == kF32 ? 23 : type == kF16 ? 10 : 7; }
Uint128 infinity(Type type) { return low_mask(type.bits() - 1) & ~low_mask(fraction_bits(type)); }
Uint128 quiet_nan(Type type) { return infinity(type) | infinity(type) >> 1; }

// Infinity if it is too large.
Uint128 power_of_two(Type type, int exponent) {
  const auto bias = static_cast<int>(infinity(type) >> fraction_bits(type) >> 1);
  return std::min(static_cast<Uint128>(std::max(bias + exponent, 0)) << fraction_bits(type), infinity(type));
}

}  // namespace

Expressions::Expressions(Random& random, const Features& features)
    : random_(random), features_(features), flag_percent_(random.pick({0u, 20u, 70u})) {
  types_ = {kI32, kI1};
  for (unsigned i = random_.between(1, 5); i != 0; --i) types_.push_back(draw_type());
  flushes_f32_ = std::ranges::count(types_, kF32, &Type::element) != 0 && random_.percent(40);
}

std::string Expressions::float_attributes() const {
  return flushes_f32_ ? R"( "denormal-fp-math-f32"="preserve-sign,preserve-sign")" : "";
}

Type Expressions::draw_type() {
  Type type = random_.pick({kI8, kI16, kI16, kI32, kI32, kI64, kI64});
  if (random_.percent(15)) type = Type::integer(random_.pick({1u, 24u, 33u, 48u, 128u, random_.between(2, 128)}));
  if (random_.percent(22)) type = random_.pick({kF16, kF16, kBF16, kF32, kF32, kF32, kF64, kF64});
  if (random_.percent(8)) {
    const Type element = random_.pick({kI16, kF16, kF32});
    return Type::vector(element, random_.pick({2u, 2u, 4u}));
  }
  const unsigned lanes = random_.pick({2u, 2u, 2u, 3u, 4u, 4u, 5u, 8u});
  return random_.percent(20) && lanes * type.bits() <= kMaxVectorBits ? Type::vector(type, lanes) : type;
}

Type Expressions::any_element(bool is_float) {
  const Type type = (random_.percent(75) ? any_type() : draw_type()).element();
  if (type.is_float() == is_float && type != kI1) return type;
  return is_float ? random_.pick({kF16, kF32, kF32, kF64}) : random_.pick({kI8, kI16, kI32, kI32, kI64});
}

std::string Expressions::scalar_text(Type type, Uint128 bits) const {
  const auto low = static_cast<uint64_t>(bits);
  if (type == kI1) return low % 2 != 0 ? "true" : "false";
  if (type.is_integer()) {
    std::string digits;
    for (bits &= low_mask(type.bits()); digits.empty() || bits != 0; bits /= 10) {
      digits.insert(digits.begin(), static_cast<char>('0' + bits % 10));
    }
    return digits;
  }
  if (type.bits() == 16) return StrCat(type == kF16 ? "0xH" : "0xR", absl::Hex(low, absl::kZeroPad4));
  const double widened = std::bit_cast<float>(static_cast<uint32_t>(low));
  return StrCat("0x", absl::Hex(type == kF64 ? low : std::bit_cast<uint64_t>(widened), absl::kZeroPad16));
}

Term Expressions::number(Type type, Uint128 bits) const {
  const std::string text = scalar_text(type.element(), bits);
  return {type.is_vector() ? StrCat("splat (", name(type.element()), " ", text, ")") : text, type};
}

Uint128 Expressions::float_bits(Type type) {
  const Uint128 sign = Uint128{random_.percent(30)} << (type.bits() - 1);
  const Uint128 fraction = random_.boundary(fraction_bits(type));
  const Uint128 simple = power_of_two(type, static_cast<int>(random_.below(5)) - 2);
  const Uint128 large = std::min(power_of_two(type, static_cast<int>(random_.below(66))) | fraction, infinity(type));
  if (random_.percent(10)) return sign | random_.pick({infinity(type), infinity(type) - 1, quiet_nan(type), fraction});
  return sign | random_.pick({Uint128{0}, power_of_two(type, 0), simple, simple, simple | fraction, large});
}

Term Expressions::constant(Type type) {
  const Type element = type.element();
  const auto draw = [&] { return type.is_float() ? float_bits(element) : random_.boundary(element.bits()); };
  if (!type.is_vector() || random_.percent(50)) return number(type, draw());
  std::string text;
  for (unsigned i = 0; i < type.lanes(); ++i) text += (i == 0 ? "<" : ", ") + typed(number(element, draw()));
  return {text + ">", type};
}

std::string Expressions::typed(Terms terms) const {
  std::string text;
  for (const Term& term : terms) text += (text.empty() ? "" : ", ") + typed(term);
  return text;
}

Term Expressions::emit(Type type, const std::string& instruction, Terms inputs) {
  Term result{fresh_name(), type, std::ranges::all_of(inputs, &Term::is_uniform)};
  lines.push_back(StrCat("  ", result.text, " = ", instruction));
  return result;
}

Term Expressions::binary(const std::string& op, const Term& a, const Term& b) {
  return emit(a.type, StrCat(op, " ", typed(a), ", ", b.text), {a, b});
}

Term Expressions::compare(const std::string& predicate, const Term& a, const Term& b) {
  Term result = binary((a.type.is_float() ? "fcmp " : "icmp ") + predicate, a, b);
  result.type = a.type.with_element(kI1);
  return result;
}

Term Expressions::select(const Term& condition, const Term& a, const Term& b) {
  return emit(a.type, "select " + typed({condition, a, b}), {condition, a, b});
}

Term Expressions::cast(const std::string& op, const Term& x, Type to) {
  return x.type == to ? x : emit(to, StrCat(op, " ", typed(x), " to ", name(to)), {x});
}

Term Expressions::call(const std::string& intrinsic, Type type, Terms arguments) {
  return emit(type, StrCat("call ", name(type), " @llvm.", intrinsic, "(", typed(arguments), ")"), arguments);
}

// A pair's term has the type of its first field.
Term Expressions::field(const Term& pair, unsigned index, Type type) {
  const std::string fields = StrCat("{", name(pair.type), ", ", name(pair.type.with_element(kI1)), "} ");
  return emit(type, StrCat("extractvalue ", fields, pair.text, ", ", index), {pair});
}

std::string Expressions::flags(std::initializer_list<const char*> choices) {
  std::string text;
  for (const char* flag : choices) text += random_.percent(flag_percent_) ? StrCat(" ", flag) : "";
  return text;
}

Term Expressions::canonical(const Term& x) {
  if (flushes_f32_ && x.type.element() == kF32) {
    const Term is_tiny = compare("ult", call("fabs", x.type, {x}), number(x.type, power_of_two(kF32, -24)));
    return select(is_tiny, number(x.type, power_of_two(kF32, 0)), x);
  }
  return x.type.is_float() ? select(compare("uno", x, x), number(x.type, quiet_nan(x.type.element())), x) : x;
}

Term Expressions::float_to_integer(const Term& x, Type to) {
  const bool is_signed = random_.percent(50);
  if (random_.percent(40)) return call(is_signed ? "fptosi.sat" : "fptoui.sat", to, {x});
  const Term size = call("fabs", x.type, {x});
  const Term end = number(x.type, power_of_two(x.type.element(), static_cast<int>(to.element_bits() - is_signed)));
  const Term fits = compare("olt", size, end);
  const Term converted = is_signed ? cast("fptosi", x, to) : cast("fptoui", size, to);
  return select(fits, converted, constant(to));
}

// Changes the number of lanes to that of `to`.
Term Expressions::reshape(const Term& x, Type to) {
  const Type type = to.with_element(x.type.element());
  if (!x.type.is_vector()) {
    const Term lane = number(kI32, random_.below(to.lanes()));
    return emit(type, "insertelement " + typed({constant(type), x, lane}), {x});
  }
  if (!to.is_vector())
    return emit(type, "extractelement " + typed({x, number(kI32, random_.below(x.type.lanes()))}), {x});
  const Term other = second(x.type, x.is_uniform, 0);
  std::string mask;
  for (unsigned i = 0; i < to.lanes(); ++i)
    mask += StrCat(i == 0 ? "<" : ", ", "i32 ", random_.below(2 * x.type.lanes()));
  return emit(type, StrCat("shufflevector ", typed({x, other}), ", <", to.lanes(), " x i32> ", mask, ">"), {x, other});
}

Term Expressions::convert(Term x, Type to) {
  if (x.type == to) return x;
  if (x.type.bits() == to.bits() && random_.percent(60)) return canonical(cast("bitcast", canonical(x), to));
  if (x.type.lanes() != to.lanes()) {
    if (!to.is_vector() && x.type.bits() <= ir::kMaxIntegerBits && random_.percent(40)) {
      return convert(cast("bitcast", canonical(x), Type::integer(x.type.bits())), to);
    }
    if (!x.type.is_vector() && to.bits() <= ir::kMaxIntegerBits && random_.percent(60)) {
      return canonical(cast("bitcast", convert(x, Type::integer(to.bits())), to));
    }
    return convert(reshape(x, to), to);
  }
  const bool widens = x.type.bits() < to.bits();
  if (x.type.is_float() && to.is_float()) {
    if (x.type.bits() == to.bits()) x = cast("fpext", x, to.with_element(kF32));
    return cast(widens ? "fpext" : "fptrunc", x, to);
  }
  if (x.type.is_float()) return float_to_integer(x, to);
  if (to.is_float()) return cast(random_.pick({"sitofp", "uitofp"}), x, to);
  if (!widens) return cast("trunc" + flags({"nuw", "nsw"}), x, to);
  return cast(random_.percent(50) ? "sext" : "zext" + flags({"nneg"}), x, to);
}

Term Expressions::leaf(Type type, bool uniform) {
  for (unsigned tries = 0;; ++tries) {
    const size_t recent = std::min<size_t>(temporaries.size(), 6);
    const Term x = variables.size() > num_hidden && random_.percent(55)
                       ? variables[random_.between(num_hidden, variables.size() - 1)]
                   : random_.percent(60) ? temporaries[temporaries.size() - 1 - random_.below(recent)]
                                         : random_.pick(temporaries);
    if (uniform && !x.is_uniform) continue;
    if (x.type == type || tries >= (x.type == kI1 ? 12 : 5)) return convert(x, type);
  }
}

// A second operand, which is often constant or uniform.
Term Expressions::second(Type type, bool uniform, unsigned depth) {
  return random_.percent(35) ? constant(type) : any(type, uniform || random_.percent(20), depth);
}

Term Expressions::any(Type type, bool uniform, unsigned depth) {
  if (depth == 0 || random_.percent(12)) return leaf(type, uniform);
  --depth;
  Term result;
  const unsigned choice = random_.below(100);
  if (choice < 9) {
    const Type of_condition = random_.percent(50) ? kI1 : type.with_element(kI1);
    const Term condition = any(of_condition, uniform || random_.percent(25), depth);
    const Term a = second(type, uniform, depth);
    result = select(condition, a, second(type, uniform, depth));
  } else if (choice < 20) {
    const Type from = random_.percent(50) ? any_type() : type.with_element(any_element(type.is_float()));
    result = convert(any(from, uniform, depth), type);
  } else if (choice < (type.is_vector() ? 35 : 22)) {
    result = of_lanes(type, uniform, depth);
  } else if (type.is_float()) {
    result = floating(type, uniform, depth);
  } else {
    result = type.element() == kI1 && choice < 96 ? boolean(type, uniform, depth) : integer(type, uniform, depth);
  }
  temporaries.push_back(result);
  return result;
}

Term Expressions::of_lanes(Type type, bool uniform, unsigned depth) {
  const Type vector = type.is_vector() ? type : Type::vector(type, random_.between(2, 4));
  const Term x = any(vector, uniform, depth);
  if (type.is_vector() && random_.percent(40)) return reshape(x, type);
  if (type.is_vector() && random_.percent(40)) return build_vector(type, uniform, depth);
  if (!type.is_vector() && type.is_integer() && random_.percent(40)) {
    const char* op = random_.pick({"add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin"});
    return call(StrCat("vector.reduce.", op), type, {x});
  }
  const Term index = binary("urem", second(kI32, uniform, 0), number(kI32, vector.lanes()));
  if (!type.is_vector()) return emit(type, "extractelement " + typed({x, index}), {x, index});
  const Term element = second(type.element(), uniform, depth);
  return emit(type, "insertelement " + typed({x, element, index}), {x, element, index});
}

// As frontends do it: from poison, lane by lane or as a splat.
Term Expressions::build_vector(Type type, bool uniform, unsigned depth) {
  Term vector{"poison", type};
  const bool is_splat = random_.percent(40);
  for (unsigned lane = 0; lane < (is_splat ? 1 : type.lanes()); ++lane) {
    const Term element = second(type.element(), uniform, std::min(depth, 1u));
    vector = emit(type, "insertelement " + typed({vector, element, number(kI32, lane)}), {vector, element});
  }
  if (!is_splat) return vector;
  return emit(type, "shufflevector " + typed({vector, {"poison", type}, number(type.with_element(kI32), 0)}), {vector});
}

Term Expressions::boolean(Type type, bool uniform, unsigned depth) {
  if (random_.percent(25)) {
    const Term a = any(type, uniform, depth);
    const Term b = random_.percent(15) ? number(type, 1) : any(type, uniform || random_.percent(30), depth);
    return binary(random_.pick({"and", "or", "xor"}), a, b);
  }
  const bool is_float = any_type().is_float();
  const bool is_wide = !is_float && !type.is_vector() && random_.percent(6);
  const Term a =
      any(type.with_element(is_wide ? Type::integer(random_.pick({128u, 128u, 96u, 65u})) : any_element(is_float)),
          uniform, depth);
  if (is_float && random_.percent(15)) {
    const unsigned classes = random_.below(256) << 2;
    return call("is.fpclass", type, {a, number(kI32, classes | random_.pick({0u, 3u}))});
  }
  if (!is_float && random_.percent(6)) {
    const bool is_negative = random_.percent(50);
    return compare(is_negative ? "slt" : "sgt", a, number(a.type, is_negative ? 0 : ~Uint128{0}));
  }
  if (!is_float && random_.percent(25)) {
    const Term bit = binary("and", a, number(a.type, Uint128{1} << random_.below(std::min(a.type.element_bits(), 4u))));
    return compare(random_.pick({"eq", "ne"}), bit, number(a.type, 0));
  }
  const Term b =
      !is_float && random_.percent(is_wide ? 70 : 20) ? neighbour(a, uniform) : second(a.type, uniform, depth);
  if (!is_float && random_.percent(10)) return checked(a, b, 1);
  const unsigned predicate = is_float ? random_.below(16) : random_.between(16, 25);
  const std::string fast = is_float ? flags({"nnan", "ninf"}) : "";
  return compare(fast + " " + std::string(name_of(static_cast<ir::Predicate>(predicate))), a, b);
}

// It differs only in some bits, so that a comparison leaves the decision to each part of the two in turn.
Term Expressions::neighbour(const Term& x, bool uniform) {
  const unsigned words = (x.type.element_bits() + 31) / 32;
  if (words == 1 || random_.percent(30)) return binary("xor", x, constant(x.type));
  const Term low_words = leaf(x.type.with_element(Type::integer(32 * random_.between(1, words - 1))), uniform);
  return binary("xor", x, cast("zext", low_words, x.type));
}

Term Expressions::checked(const Term& a, const Term& b, unsigned result) {
  const Type booleans = a.type.with_element(kI1);
  const char* op = random_.pick({"sadd", "uadd", "uadd", "ssub", "usub", "smul", "umul"});
  const std::string callee = StrCat("{", name(a.type), ", ", name(booleans), "} @llvm.", op, ".with.overflow");
  const Term pair = emit(a.type, StrCat("call ", callee, "(", typed({a, b}), ")"), {a, b});
  const Term fields[] = {field(pair, 0, a.type), field(pair, 1, booleans)};
  temporaries.push_back(fields[1 - result]);
  return fields[result];
}

// Gives it known bits or sign bits, about as many as the narrow multiplications and divisions ask for.
Term Expressions::narrowed(const Term& x) {
  const unsigned width = x.type.element_bits();
  const unsigned kept = random_.pick({8u, 16u, 23u, 24u, 25u, 31u, 32u, 33u, random_.between(1, width)});
  if (kept >= width) return x;
  switch (random_.below(5)) {
    case 0: return binary("and", x, number(x.type, low_mask(kept)));
    case 1: return binary("lshr", x, number(x.type, width - kept));
    case 2: return binary("ashr", x, number(x.type, width - kept));
    case 3: return binary("ashr", binary("shl", x, number(x.type, width - kept)), number(x.type, width - kept));
    default: {
      const Term low = cast("trunc", x, x.type.with_element(Type::integer(kept)));
      return cast(random_.pick({"zext", "sext"}), low, x.type);
    }
  }
}

Term Expressions::shift(const Term& x, bool uniform, unsigned depth) {
  const unsigned width = x.type.element_bits();
  std::string op = random_.pick({"shl", "lshr", "ashr"});
  op += op == "shl" ? flags({"nuw", "nsw"}) : flags({"exact"});
  if (width == 1 || random_.percent(65)) {
    const unsigned amount =
        random_.pick({1u, 8u, 16u, 24u, 32u, width - 1, random_.below(width), random_.below(width)});
    return binary(op, x, number(x.type, amount % width));
  }
  Term amount = any(x.type, uniform || random_.percent(30), depth);
  if (random_.percent(15)) {
    const Term fits = compare("ult", amount, number(x.type, width));
    return select(fits, binary(op, x, amount), number(x.type, 0));
  }
  amount = random_.percent(25) ? binary("urem", amount, number(x.type, width))
                               : binary("and", amount, number(x.type, std::bit_floor(width) - 1));
  if (random_.percent(8)) return call(random_.pick({"sshl.sat", "ushl.sat"}), x.type, {x, amount});
  return binary(op, x, amount);
}

Term Expressions::divide(const Term& x, bool uniform, unsigned depth) {
  const Type type = x.type;
  const unsigned width = type.element_bits();
  if (width == 1) return x;
  const std::string op = random_.pick({"udiv", "urem", "sdiv", "srem"});
  if (random_.percent(60)) {
    const Uint128 divisor = random_.boundary(width);
    return binary(op, x, number(type, divisor == 0 || divisor == low_mask(width) ? 1 : divisor));
  }
  Term divisor = any(type, uniform, depth);
  if (random_.percent(50)) divisor = narrowed(divisor);
  Term is_unsafe = compare("eq", divisor, number(type, 0));
  if (op[0] == 's') {
    const Term is_least = compare("eq", x, number(type, Uint128{1} << (width - 1)));
    is_unsafe = binary("or", is_unsafe, binary("and", is_least, compare("eq", divisor, number(type, low_mask(width)))));
  }
  return binary(op, x, select(is_unsafe, number(type, 1), divisor));
}

Term Expressions::integer(Type type, bool uniform, unsigned depth) {
  const unsigned choice = random_.below(100);
  Term a = any(type, uniform, depth);
  if (choice < 8) return narrowed(a);
  if (choice < 24) return shift(a, uniform, depth);
  if (choice < 27) return divide(random_.percent(50) ? narrowed(a) : a, uniform, depth);
  if (choice < 30) return call(random_.pick({"abs", "ctlz", "cttz"}), type, {a, number(kI1, 0)});
  if (choice < 33)
    return call(random_.pick({"ctpop", "bitreverse", type.element_bits() % 16 == 0 ? "bswap" : "ctpop"}), type, {a});
  if (choice < 34) return emit(type, "freeze " + typed(a), {a});

  Term b = second(type, uniform, depth);
  if (choice < 40) {
    a = narrowed(a);
    b = narrowed(b);
    if (type.element_bits() > 64 || random_.percent(75)) return binary("mul" + flags({"nuw", "nsw"}), a, b);
    const Type wide = type.with_element(Type::integer(2 * type.element_bits()));
    const char* extension = random_.pick({"zext", "sext"});
    a = cast(extension, a, wide);
    const Term product = binary("mul", a, cast(extension, b, wide));
    return cast("trunc", binary("lshr", product, number(wide, type.element_bits())), type);
  }
  if (random_.percent(15)) std::swap(a, b);
  if (type == kI32 && random_.percent(5)) return gpu_integer(a, b, uniform);
  if (choice < 44 && type.element_bits() >= 8) return choice < 42 ? beside_the_sign(a, b) : guarded_poison(a, b);
  if (choice < 62) {
    const char* op = random_.pick({"add", "add", "add", "sub", "sub", "mul"});
    return binary(op + flags({"nuw", "nsw"}), a, b);
  }
  if (choice < 68) return binary("or" + flags({"disjoint"}), a, b);
  if (choice < 81) return binary(random_.pick({"and", "xor"}), a, b);
  if (choice < 84) return bit_idiom(a, b, second(type, uniform, 0));
  if (choice < 89) return call(random_.pick({"smin", "smax", "umin", "umax"}), type, {a, b});
  if (choice < 91) {
    const std::string sign = random_.pick({"s", "u"});
    const bool is_reversed = random_.percent(30);
    const Term bounded =
        call(sign + (is_reversed ? "min" : "max"), type, {a, random_.percent(50) ? b : constant(type)});
    return call(sign + (is_reversed ? "max" : "min"), type,
                {bounded, random_.percent(50) ? second(type, uniform, 0) : constant(type)});
  }
  if (choice < 94) return call(random_.pick({"sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"}), type, {a, b});
  if (choice < 96) return checked(a, b, 0);
  if (choice < 97 && type.element() != kI1) return call(random_.pick({"scmp", "ucmp"}), type, {a, b});
  const Term amount = second(type, uniform, 0), low = random_.percent(30) ? a : b;
  return call(random_.pick({"fshl", "fshr"}), type, {a, low, amount});
}

// The ways to write a merge of bits, a majority, and an inverted operation.
Term Expressions::bit_idiom(const Term& a, const Term& b, const Term& c) {
  const Term ones = number(a.type, ~Uint128{0});
  const char* either = random_.pick({"or", "xor"});
  switch (random_.below(4)) {
    case 0: return binary("xor", binary("and", binary("xor", a, b), c), b);
    case 1: return binary("xor", binary(random_.pick({"and", "or", "xor"}), a, b), ones);
    case 2: {
      const Term both = binary("and", a, b);
      return binary(either, both, binary("and", binary(either, a, b), c));
    }
    default: {
      const Term kept = binary("and", a, c);
      return binary(either, kept, binary("and", b, binary("xor", c, ones)));
    }
  }
}

Term Expressions::gpu_integer(const Term& a, const Term& b, bool uniform) {
  const unsigned choice = random_.below(100);
  if (choice < 30)
    return call(StrCat("amdgcn.", random_.pick({"mul.u24", "mul.i24", "mulhi.u24", "mulhi.i24"})), kI32, {a, b});
  if (choice < 35) return call("amdgcn.sffbh", kI32, {a});
  if (choice < 55 && features_.has_permutes) {
    const Term selectors = random_.percent(70) ? number(kI32, random_.next() & 0x0f0f0f0f) : leaf(kI32, uniform);
    return call("amdgcn.perm", kI32, {a, b, selectors});
  }
  const Term c = second(kI32, uniform, 0);
  return call(random_.pick({"amdgcn.ubfe", "amdgcn.sbfe", "amdgcn.alignbyte"}), kI32, {a, b, c});
}

Term Expressions::floating(Type type, bool uniform, unsigned depth) {
  const unsigned choice = random_.below(100);
  const Term a = any(type, uniform, depth);
  if (choice < 10) return emit(type, "fneg " + typed(a), {a});
  if (choice < 18) return call("fabs", type, {a});
  if (choice < 28) {
    return call(random_.pick({"floor", "ceil", "trunc", "round", "roundeven", "sqrt", "canonicalize"}), type, {a});
  }
  if (choice < 31)
    return call("ldexp", type,
                {a, narrowed(second(type.with_element(random_.pick({kI32, kI32, kI16, kI64})), uniform, 0))});
  const Term b = second(type, uniform, depth);
  if (choice < 32 && !type.is_vector() && type != kF64) return binary("frem", a, b);
  if (choice < 68) {
    const char* op = random_.pick({"fadd", "fadd", "fsub", "fsub", "fmul", "fmul", "fmul", "fdiv"});
    return binary(op + flags({"nnan", "ninf"}), a, b);
  }
  if (choice < 76) return call("fma", type, {a, b, second(type, uniform, depth)});
  if (choice < 80) return call("copysign", type, {a, canonical(b)});
  if (choice < 85) return select(compare(random_.pick({"olt", "ogt", "ole", "ult", "uge"}), a, b), a, b);
  if (choice < 89) {
    const bool is_unit = random_.percent(50);
    const Term at_least = call("maxnum", type, {a, is_unit ? number(type, 0) : b});
    return call("minnum", type, {at_least, is_unit ? number(type, power_of_two(type.element(), 0)) : constant(type)});
  }
  return call(random_.pick({"minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"}), type, {a, b});
}

}  // namespace gcnisel::random_programs
