#include "prove/claims/described.h"

namespace gcnisel::prove {

Described::Described(const std::string& name, unsigned width)
    : value{.bits = any_bits(name, width), .poison = any_truth("poison"), .name = name},
      facts{Symbolic<uint64_t>(resize(any_bits("zero", width), 64)),
            Symbolic<uint64_t>(resize(any_bits("one", width), 64)), static_cast<uint8_t>(width),
            Symbolic<uint8_t>(any_bits("sign-bits", 8))} {}

Term Described::is_consistent() const { return describes(facts, value); }

void Described::show_in(Case& query) const {
  query.shown.push_back({value.name, value.bits, value.poison});
  show_facts(query, value.name, facts);
}

Term describes(const SymbolicFacts& facts, const Value& value) {
  const unsigned width = value.width();
  if (facts.width != width) return truth(false);
  const Truth is_well_formed = ((facts.zero | facts.one) & ~facts.mask()) == 0 && (facts.zero & facts.one) == 0 &&
                               facts.sign_bits >= 1 && facts.sign_bits <= width;
  const Term zero = resize(facts.zero.term, width), one = resize(facts.one.term, width);
  std::vector<Term> statements = {(value.bits & zero) == 0, (~value.bits & one) == 0};
  for (unsigned count = 2; count <= width; ++count) {
    const Term copies_sign = is_set(value.bits, width - count) == is_negative(value.bits);
    statements.push_back(z3::implies(z3::uge(facts.sign_bits.term, static_cast<int>(count)), copies_sign));
  }
  return is_well_formed.term && (value.poison || all_of(statements));
}

SymbolicFacts merge_facts(const std::function<SymbolicFacts()>& run) {
  uint8_t width = 0;
  const std::vector<Term> merged = merge_paths([&] {
    const SymbolicFacts facts = run();
    width = facts.width;
    return std::vector{facts.zero.term, facts.one.term, facts.sign_bits.term};
  });
  return {Symbolic<uint64_t>(merged[0]), Symbolic<uint64_t>(merged[1]), width, Symbolic<uint8_t>(merged[2])};
}

void show_facts(Case& query, const std::string& name, const SymbolicFacts& facts) {
  query.shown.push_back({"known zeros of " + name, facts.zero.term});
  query.shown.push_back({"known ones of " + name, facts.one.term});
  query.shown.push_back({"sign bits of " + name, facts.sign_bits.term});
}

}  // namespace gcnisel::prove
