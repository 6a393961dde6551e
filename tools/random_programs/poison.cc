// The expressions in which flags such as nsw matter most.
#include "absl/strings/str_cat.h"
#include "tools/random_programs/expressions.h"

namespace gcnisel::random_programs {

// A sum whose flag holds only thanks to bits that nothing demands. A compiler that changes those must drop the flag.
Term Expressions::beside_the_sign(const Term& a, const Term& b) {
  const unsigned bits = a.type.element_bits();
  const Term sign = number(a.type, ir::Uint128{1} << (bits - 1)), one = number(a.type, 1);
  const Term first = binary("lshr", a, one);
  const Term second = binary(random_.pick({"lshr", "lshr", "ashr"}), b, one);
  const Term sum = binary("add nsw", binary(random_.pick({"or", "xor"}), first, sign), second);
  if (random_.percent(50)) return binary("and", sum, number(a.type, ir::low_mask(bits - 1)));
  return binary("lshr", binary("shl", sum, one), number(a.type, random_.between(1, 4)));
}

// An operation that may give poison, a use of it, and a select that takes another value wherever it does.
Term Expressions::guarded_poison(const Term& a, const Term& b) {
  const unsigned bits = a.type.element_bits();
  const Type flag = a.type.with_element(ir::kI1);
  Term risky, fails;
  if (random_.percent(25)) {
    const Term amount = binary("and", b, number(b.type, 2 * bits - 1));
    risky = binary(random_.pick({"shl", "lshr", "ashr"}), a, amount);
    fails = compare("uge", amount, number(b.type, bits));
  } else {
    const char* sign = random_.pick({"s", "s", "u"});
    const char* op = random_.pick({"add", "add", "sub", "mul"});
    const Term x = random_.percent(50) ? binary("lshr", a, number(a.type, 1)) : a;
    const Term y = random_.percent(50) ? binary("lshr", b, number(b.type, 1)) : b;
    risky = binary(absl::StrCat(op, " n", sign, "w"), x, y);
    const std::string pair = absl::StrCat("{", name(a.type), ", ", name(flag), "}");
    fails = field(
        emit(a.type, absl::StrCat("call ", pair, " @llvm.", sign, op, ".with.overflow(", typed({x, y}), ")"), {x, y}),
        1, flag);
  }
  if (random_.percent(60)) {
    const char* op = random_.pick({"lshr", "ashr", "and", "add"});
    risky = binary(op, risky, number(a.type, random_.between(1, bits - 1)));
  }
  return select(fails, random_.percent(50) ? constant(a.type) : a, risky);
}

}  // namespace gcnisel::random_programs
