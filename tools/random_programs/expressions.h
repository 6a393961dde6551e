// Writes random expressions as IR text. None has undefined behaviour or gives poison, if its flags are ignored.
// Poison may arise within one, where a select discards it.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "ir/type.h"
#include "tools/random_programs/features.h"
#include "tools/random_programs/random.h"

namespace gcnisel::random_programs {

struct Term {
  std::string text;
  ir::Type type;
  bool is_uniform = true;  // A guess that steers choices. Nothing depends on its being right.
};

class Expressions {
 public:
  using Type = ir::Type;
  using Terms = std::initializer_list<Term>;

  // Draws the few types that this program favours, so that its operations meet each other without casts between them.
  Expressions(Random& random, const Features& features);

  std::vector<std::string> lines;
  std::vector<Term> variables;    // Their values at the place being written.
  size_t num_hidden = 0;          // The first variables, which no expression reads.
  std::vector<Term> temporaries;  // Other values that dominate that place. One at least must be uniform.

  Type any_type() { return random_.pick(types_); }
  Term any(Type type, bool uniform, unsigned depth);
  Term convert(Term x, Type to);
  Term constant(Type type);
  Term number(Type type, ir::Uint128 bits) const;
  // Replaces a NaN by a known one, so that its bits may be looked at. Where denormals are flushed, tiny numbers go too.
  Term canonical(const Term& x);
  std::string float_attributes() const;

  std::string fresh_name() { return "%v" + std::to_string(names_++); }
  std::string name(Type type) const { return table_.name(type); }
  std::string typed(const Term& x) const { return name(x.type) + " " + x.text; }
  std::string typed(Terms terms) const;
  Term emit(Type type, const std::string& instruction, Terms inputs);
  Term binary(const std::string& op, const Term& a, const Term& b);
  Term compare(const std::string& predicate, const Term& a, const Term& b);
  Term select(const Term& condition, const Term& a, const Term& b);
  Term cast(const std::string& op, const Term& x, Type to);
  Term call(const std::string& intrinsic, Type type, Terms arguments);
  Term field(const Term& pair, unsigned index, Type type);
  std::string flags(std::initializer_list<const char*> choices);

 private:
  Type draw_type();
  Type any_element(bool is_float);
  Term leaf(Type type, bool uniform);
  Term second(Type type, bool uniform, unsigned depth);
  Term boolean(Type type, bool uniform, unsigned depth);
  Term integer(Type type, bool uniform, unsigned depth);
  Term bit_idiom(const Term& a, const Term& b, const Term& c);
  Term beside_the_sign(const Term& a, const Term& b);
  Term guarded_poison(const Term& a, const Term& b);
  Term gpu_integer(const Term& a, const Term& b, bool uniform);
  Term neighbour(const Term& x, bool uniform);
  Term floating(Type type, bool uniform, unsigned depth);
  Term of_lanes(Type type, bool uniform, unsigned depth);
  Term build_vector(Type type, bool uniform, unsigned depth);
  Term narrowed(const Term& x);
  Term shift(const Term& x, bool uniform, unsigned depth);
  Term divide(const Term& x, bool uniform, unsigned depth);
  Term checked(const Term& a, const Term& b, unsigned result);
  Term reshape(const Term& x, Type to);
  Term float_to_integer(const Term& x, Type to);
  std::string scalar_text(Type type, ir::Uint128 bits) const;
  ir::Uint128 float_bits(Type type);

  Random& random_;
  ir::TypeTable table_;
  std::vector<Type> types_;
  const Features features_;
  unsigned flag_percent_;
  bool flushes_f32_ = false;
  unsigned names_ = 0;
};

}  // namespace gcnisel::random_programs
