#include <algorithm>
#include <array>
#include <map>

#include "dag/node.h"
#include "prove/meanings/nodes.h"
#include "prove/terms/ieee.h"

namespace gcnisel::prove {
namespace {

using ieee::Rounding;

bool may_hold(const Term& condition) { return !condition.simplify().is_false(); }

// An operation's view of its operands and its result, under the denormal mode and its own liberties.
class FloatOperation {
 public:
  explicit FloatOperation(const Operation& operation) : operation_(operation) {}

  unsigned width() const { return operation_.width; }
  const std::string& name() const { return operation_.name; }
  Liberties& liberties() const { return operation_.liberties; }
  const Setting& setting() const { return operation_.setting; }
  Term has(unsigned flag) const { return operation_.has(flag); }
  const Value& operand(size_t i) const { return operation_.operands[i]; }
  const Term& bits(size_t i) const { return operand(i).bits; }

  Term read(const Term& x, const Term& keeps) const {
    return ieee::flush_if(setting().flushes_operands(width_of(x)) && !keeps, x);
  }
  Term write(const Term& x, const Term& keeps) const {
    return ieee::flush_if(setting().flushes_results(width_of(x)) && !keeps, x);
  }
  Term read(const Term& x) const { return read(x, liberties().keeps_operand(x)); }
  Term write(const Term& x) const { return write(x, liberties().keeps_result()); }
  Term in(size_t i) const {
    return operand(i).product ? read(bits(i), liberties().keeps_product_as_operand()) : read(bits(i));
  }

  // Of an operation whose first `num_floats` operands are floats.
  Value result(const Term& exact, size_t num_floats) const { return written_result(write(exact), num_floats); }
  Value written_result(Term x, size_t num_floats) const {
    Term signals = truth(false);
    for (size_t i = 0; i < num_floats; ++i) signals = signals || ieee::is_signaling(bits(i));
    if (may_hold(has(dag::kNoSignedZeros))) {
      x = z3::ite(has(dag::kNoSignedZeros) && liberties().flips_zero() && ieee::is_zero(x), ieee::negate(x), x);
    }
    const Term stays_signaling = ieee::is_nan(x) && signals && liberties().ignores_signaling();
    return any_nan_alike(z3::ite(stays_signaling, ieee::any_nan(width(), false), x));
  }

  static Value any_nan_alike(const Term& x) {
    return {.bits = x, .accepts = [x](const Term& other) {
              return other == x ||
                     (ieee::is_nan(x) && ieee::is_nan(other) && (ieee::is_signaling(x) || !ieee::is_signaling(other)));
            }};
  }

 private:
  const Operation& operation_;
};

// ---- The sign bit alone

Value negation(const FloatOperation& x) {
  const Value& operand = x.operand(0);
  Value value{ieee::negate(operand.bits)};
  value.accepts = [operand](const Term& other) { return operand.is_met_by(ieee::negate(other)); };
  if (operand.product)
    value.product = {ieee::negate(operand.product->a), operand.product->b, operand.product->may_fuse};
  return value;
}

Value with_sign_of_second(const FloatOperation& x) {
  return {ieee::magnitude(x.bits(0)) | (x.bits(1) & sign_bit(x.width()))};
}

// ---- Sums and products

Term rounded_product(const FloatOperation& x) {
  return x.write(ieee::multiply(x.in(0), x.in(1)), x.liberties().keeps_product());
}

Value product_of_two(const FloatOperation& x) {
  Value value = x.written_result(rounded_product(x), 2);
  value.product = {x.bits(0), x.bits(1), x.has(dag::kContract)};
  return value;
}

Value fused(const FloatOperation& x) { return x.result(ieee::fma(x.in(0), x.in(1), x.in(2)), 3); }

Value fused_or_not(const FloatOperation& x) {
  const Term apart = ieee::add(x.read(rounded_product(x), x.liberties().keeps_product_as_operand()), x.in(2));
  return x.result(z3::ite(x.liberties().fuses(), ieee::fma(x.in(0), x.in(1), x.in(2)), apart), 3);
}

Value sum_of_two(const FloatOperation& x) {
  Term sum = ieee::add(x.in(0), x.in(1));
  const std::optional<Product>& product = x.operand(0).product;
  if (product && may_hold(x.has(dag::kContract) && product->may_fuse)) {
    const Term fuses = x.liberties().fuses() && x.has(dag::kContract) && product->may_fuse;
    sum = z3::ite(fuses, ieee::fma(x.read(product->a), x.read(product->b), x.in(1)), sum);
  }
  return x.result(sum, 2);
}

Term flushed(const Term& x) { return ieee::flush_if(truth(true), x); }

Value flushing_multiply_add(const FloatOperation& x) {
  const Term product = flushed(ieee::multiply(flushed(x.bits(0)), flushed(x.bits(1))));
  return FloatOperation::any_nan_alike(flushed(ieee::add(product, flushed(x.bits(2)))));
}

Value legacy_product(const FloatOperation& x) {
  const Term has_zero = ieee::is_zero(x.in(0)) || ieee::is_zero(x.in(1));
  return x.result(z3::ite(has_zero, number(0, x.width()), ieee::multiply(x.in(0), x.in(1))), 2);
}

// ---- Order and class

template <bool kIsMax>
Value extreme_of_two(const FloatOperation& x) {
  const Term a = x.in(0), b = x.in(1);
  const Term a_is_less = ieee::less(a, b) || (ieee::equal(a, b) && is_negative(a));
  const Term signals = (ieee::is_signaling(a) || ieee::is_signaling(b)) && !x.liberties().ignores_signaling();
  const Term chosen = z3::ite(ieee::is_nan(b) || (!ieee::is_nan(a) && a_is_less != truth(kIsMax)), a, b);
  return x.result(z3::ite(signals || ieee::is_nan(chosen), ieee::any_nan(x.width(), true), chosen), 2);
}

Value ordering_test(const FloatOperation& x) {
  const Term a = x.in(0), b = x.in(1);
  const std::array outcomes = {ieee::equal(a, b), ieee::less(b, a), ieee::less(a, b),
                               ieee::is_nan(a) || ieee::is_nan(b)};
  Term holds = truth(false);
  for (unsigned i = 0; i < outcomes.size(); ++i) holds = holds || (is_set(x.bits(2), i) && outcomes[i]);
  return {as_bits(holds)};
}

Value class_test(const FloatOperation& x) {
  const Term& a = x.bits(0);
  const auto wanted = [&](unsigned bit) { return is_set(x.bits(1), bit); };
  const std::array sizes = {ieee::is_zero(a), ieee::is_tiny(a) && !ieee::is_zero(a),
                            ieee::is_finite(a) && !ieee::is_tiny(a), !ieee::is_finite(a) && !ieee::is_nan(a)};
  Term holds = ieee::is_nan(a) && z3::ite(ieee::is_signaling(a), wanted(0), wanted(1));
  for (unsigned i = 0; i < sizes.size(); ++i) {
    holds = holds || (sizes[i] && z3::ite(is_negative(a), wanted(5 - i), wanted(6 + i)));
  }
  return {as_bits(holds)};
}

// It alone must flush its result and quiet a NaN.
Value canonical(const FloatOperation& x) {
  const Term number = ieee::flush_if(x.setting().flushes_results(x.width()), x.in(0));
  return FloatOperation::any_nan_alike(z3::ite(ieee::is_nan(number), ieee::any_nan(x.width(), true), number));
}

// ---- Parts of a number, and conversions

template <Rounding kRounding>
Value whole_part(const FloatOperation& x) {
  return x.result(ieee::round_to_whole(x.in(0), kRounding), 1);
}

Value mantissa_of(const FloatOperation& x) {
  return x.result(ieee::ldexp(x.in(0), -ieee::binary_exponent(x.in(0))), 1);
}
Value exponent_of(const FloatOperation& x) { return {ieee::binary_exponent(x.in(0))}; }

template <Value (*kMeaning)(const FloatOperation&)>
Value with_fract_bug(const FloatOperation& x) {
  Value value = kMeaning(x);
  value.poison = x.setting().gpu_is(&amdgpu::Gpu::has_fract_f64_bug) && !ieee::is_finite(x.bits(0));
  return value;
}

Value other_format(const FloatOperation& x) { return x.result(ieee::convert(x.in(0), x.width()), 1); }

// Where f32 denormals are flushed, what would be one may be any.
Value rounded_to_odd(const FloatOperation& x) {
  const Term truncated = ieee::convert(x.in(0), 32, Rounding::TowardZero);
  const Term is_exact = ieee::is_nan(truncated) || ieee::equal(ieee::convert(truncated, 64), x.in(0));
  const Term odd = z3::ite(is_exact, truncated, truncated | 1);
  const Term is_loose = ieee::is_tiny(odd) && (x.setting().flushes_operands(32) || x.setting().flushes_results(32));
  const Value strict = x.result(odd, 1);
  const Term any_tiny = (odd & sign_bit(32)) | resize(any_bits("denormal", 23), 32);
  return {.bits = z3::ite(is_loose, any_tiny, strict.bits), .accepts = [=](const Term& other) {
            return strict.is_met_by(other) || (is_loose && is_negative(other) == is_negative(odd) &&
                                               z3::ule(ieee::magnitude(other), ieee::least_normal(32)));
          }};
}

template <bool kIsSigned>
Value truncated_to_integer(const FloatOperation& x) {
  return {ieee::to_integer(x.bits(0), x.width()), !ieee::fits_integer(x.bits(0), kIsSigned, x.width())};
}

template <bool kIsSigned>
Value converted_integer(const FloatOperation& x) {
  return {ieee::from_integer(x.bits(0), kIsSigned, x.width())};
}

// ---- What only the hardware defines

Value hardware_function(const FloatOperation& x) { return {x.write(ieee::hardware(x.name(), {x.in(0)}))}; }

Value flushing_hardware_function(const FloatOperation& x) {
  if (x.width() != 32) return hardware_function(x);
  return {flushed(ieee::hardware(x.name() == "rcp-for-integers" ? "rcp" : x.name(), {flushed(x.bits(0))}))};
}

Value division_step(const FloatOperation& x) {
  const std::vector<Term> operands = {x.in(0), x.in(1), x.in(2)};
  Value value{x.write(ieee::hardware(x.name(), operands))};
  if (x.name() == "div-scale") value.second = ieee::hardware_flag(x.name(), operands);
  return value;
}

Value fused_and_scaled(const FloatOperation& x) {
  const Term scaled = ieee::hardware(x.name(), {x.bits(0), x.bits(1), x.bits(2)});
  return FloatOperation::any_nan_alike(
      x.write(z3::ite(x.bits(3) == 1, scaled, ieee::fma(x.bits(0), x.bits(1), x.bits(2)))));
}

using FloatFunction = Value (*)(const FloatOperation&);

const std::map<std::string, FloatFunction>& float_functions() {
  using X = const FloatOperation&;
  static const std::map<std::string, FloatFunction> functions = {
      {"fneg", negation},
      {"fabs", [](X x) { return Value{ieee::magnitude(x.bits(0))}; }},
      {"fcopysign", with_sign_of_second},
      {"fadd", sum_of_two},
      {"fmul", product_of_two},
      {"fma", fused},
      {"fmuladd", fused_or_not},
      {"fmad", flushing_multiply_add},
      {"fmul-legacy", legacy_product},
      {"fdiv", [](X x) { return x.result(ieee::divide(x.in(0), x.in(1)), 2); }},
      {"fsqrt", [](X x) { return x.result(ieee::square_root(x.in(0)), 1); }},
      {"fmin", extreme_of_two<false>},
      {"fmax", extreme_of_two<true>},
      {"fcmp", ordering_test},
      {"fclass", class_test},
      {"fcanonicalize", canonical},
      {"ffloor", whole_part<Rounding::Down>},
      {"fceil", whole_part<Rounding::Up>},
      {"ftrunc", whole_part<Rounding::TowardZero>},
      {"frint", whole_part<Rounding::NearestEven>},
      {"fround", whole_part<Rounding::NearestAway>},
      {"fldexp", [](X x) { return x.result(ieee::ldexp(x.in(0), x.bits(1)), 1); }},
      {"fmantissa", mantissa_of},
      {"fexponent", exponent_of},
      {"hw-mantissa", with_fract_bug<mantissa_of>},
      {"hw-exponent", with_fract_bug<exponent_of>},
      {"f16-to-f32", other_format},
      {"f32-to-f64", other_format},
      {"f32-to-f16", other_format},
      {"f64-to-f32", other_format},
      {"f64-to-f32-odd", rounded_to_odd},
      {"fptosi", truncated_to_integer<true>},
      {"fptoui", truncated_to_integer<false>},
      {"sitofp", converted_integer<true>},
      {"uitofp", converted_integer<false>},
      {"fract", hardware_function},
      {"hw-sin", hardware_function},
      {"hw-cos", hardware_function},
      {"rcp", flushing_hardware_function},
      {"rcp-for-integers", flushing_hardware_function},
      {"rsq", flushing_hardware_function},
      {"hw-sqrt", flushing_hardware_function},
      {"hw-exp2", flushing_hardware_function},
      {"hw-log2", flushing_hardware_function},
      {"div-scale", division_step},
      {"div-fixup", division_step},
      {"div-fmas", fused_and_scaled},
  };
  return functions;
}

// ---- Two lanes at once

constexpr std::string_view kPackedPrefix = "packed-";

Value lane_of(const Operation& packed, FloatFunction function, unsigned lane) {
  Operation half = packed;
  half.width /= 2;
  for (Value& operand : half.operands) {
    operand.bits = piece(operand.bits, lane, half.width);
    if (std::optional<Product>& product = operand.product) {
      product = {piece(product->a, lane, half.width), piece(product->b, lane, half.width), product->may_fuse};
    }
  }
  return function(FloatOperation(half));
}

Value on_lanes(const Operation& packed, FloatFunction function) {
  const Value low = lane_of(packed, function, 0);
  const Value high = lane_of(packed, function, 1);
  Value value{z3::concat(high.bits, low.bits)};
  value.accepts = [=](const Term& other) {
    return low.is_met_by(piece(other, 0, low.width())) && high.is_met_by(piece(other, 1, low.width()));
  };
  if (low.product) value.product = {packed.operands[0].bits, packed.operands[1].bits, low.product->may_fuse};
  return value;
}

}  // namespace

std::optional<Value> float_meaning(const Operation& operation) {
  const bool is_packed = operation.name.starts_with(kPackedPrefix);
  const auto found = float_functions().find(operation.name.substr(is_packed ? kPackedPrefix.size() : 0));
  if (found == float_functions().end()) return std::nullopt;
  Value value = is_packed ? on_lanes(operation, found->second) : found->second(FloatOperation(operation));
  value.poison = value.poison || operation.has_poison_operand();
  return value;
}

bool is_approximate(const std::string& name) {
  constexpr std::array<FloatFunction, 4> kKinds = {hardware_function, flushing_hardware_function, division_step,
                                                   fused_and_scaled};
  const auto found = float_functions().find(name);
  return found != float_functions().end() && std::ranges::count(kKinds, found->second) != 0;
}

}  // namespace gcnisel::prove
