#include "prove/claims/described.h"

#include <algorithm>
#include <iterator>

namespace gcnisel::prove {
namespace {

Term are_well_formed(const SymbolicFacts& facts) {
  return (((facts.zero | facts.one) & ~facts.mask()) == 0 && (facts.zero & facts.one) == 0 && facts.sign_bits >= 1 &&
          facts.sign_bits <= unsigned{facts.width})
      .term;
}

std::vector<Term> say_of_bits(const SymbolicFacts& facts, const Term& bits) {
  return {(bits & resize(facts.zero.term, width_of(bits))) == 0, (~bits & resize(facts.one.term, width_of(bits))) == 0};
}

std::vector<Term> say_of_sign(const SymbolicFacts& facts, const Term& bits) {
  std::vector<Term> statements;
  for (unsigned count = 2; count <= width_of(bits); ++count) {
    const Term copies_sign = is_set(bits, width_of(bits) - count) == is_negative(bits);
    statements.push_back(z3::implies(z3::uge(facts.sign_bits.term, static_cast<int>(count)), copies_sign));
  }
  return statements;
}

}  // namespace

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
  if (facts.width != value.width()) return truth(false);
  std::vector<Term> statements = say_of_bits(facts, value.bits);
  std::ranges::copy(say_of_sign(facts, value.bits), std::back_inserter(statements));
  return are_well_formed(facts) && (value.poison || all_of(statements));
}

std::vector<Step> steps_to_describe(const SymbolicFacts& facts, const Value& value) {
  return {{are_well_formed(facts)},
          {value.poison || all_of(say_of_bits(facts, value.bits))},
          {value.poison || all_of(say_of_sign(facts, value.bits))}};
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
