#include "prove/terms/terms.h"

#include <unordered_map>
#include <unordered_set>

namespace gcnisel::prove {
namespace {

unsigned& num_names() {
  thread_local unsigned count = 0;
  return count;
}

std::string new_name(const std::string& stem) { return stem + "." + std::to_string(num_names()++); }

void collect_subterms(const Term& term, std::unordered_set<unsigned>& seen, std::vector<Term>& found) {
  if (!seen.insert(term.id()).second) return;
  for (unsigned i = 0; i < term.num_args(); ++i) collect_subterms(term.arg(i), seen, found);
  found.push_back(term);
}

}  // namespace

z3::context& context() {
  thread_local z3::context shared;
  return shared;
}

void restart_names() { num_names() = 0; }

Term truth(bool value) { return context().bool_val(value); }
Term number(uint64_t value, unsigned width) { return context().bv_val(value, width); }
Term ones(unsigned width) { return context().bv_val(-1, width); }
Term sign_bit(unsigned width) { return number(uint64_t{1} << (width - 1), width); }

Term any_bits(const std::string& name, unsigned width) { return context().bv_const(new_name(name).c_str(), width); }
Term any_truth(const std::string& name) { return context().bool_const(new_name(name).c_str()); }

Term uninterpreted(const std::string& name, const std::vector<Term>& arguments, unsigned width) {
  z3::sort_vector domain(context());
  z3::expr_vector values(context());
  for (const Term& argument : arguments) {
    domain.push_back(argument.get_sort());
    values.push_back(argument);
  }
  return context().function(name.c_str(), domain, context().bv_sort(width))(values);
}

Term resize(const Term& bits, unsigned width, bool is_signed) {
  const unsigned given = width_of(bits);
  if (width <= given) return width == given ? bits : bits.extract(width - 1, 0);
  return is_signed ? z3::sext(bits, width - given) : z3::zext(bits, width - given);
}

Term piece(const Term& bits, unsigned index, unsigned width) {
  return bits.extract((index + 1) * width - 1, index * width);
}

Term is_set(const Term& bits, unsigned index) { return piece(bits, index, 1) == number(1, 1); }
Term is_negative(const Term& bits) { return is_set(bits, width_of(bits) - 1); }
Term as_bits(const Term& condition, unsigned width) { return z3::ite(condition, number(1, width), number(0, width)); }

// By halves, the shape in which the solver most easily compares it with other ways to count.
Term count_ones(const Term& bits) {
  const unsigned width = width_of(bits);
  if (width == 1) return resize(bits, kCountWidth);
  const Term low = count_ones(bits.extract(width / 2 - 1, 0));
  return low + count_ones(bits.extract(width - 1, width / 2));
}

Term leading_zeros(const Term& bits) {
  const unsigned width = width_of(bits);
  Term count = number(width, kCountWidth);
  for (unsigned i = 0; i < width; ++i) count = z3::ite(is_set(bits, i), number(width - 1 - i, kCountWidth), count);
  return count;
}

Term trailing_zeros(const Term& bits) {
  Term count = number(width_of(bits), kCountWidth);
  for (unsigned i = width_of(bits); i-- > 0;) count = z3::ite(is_set(bits, i), number(i, kCountWidth), count);
  return count;
}

Term reverse(const Term& bits, unsigned step) {
  Term reversed = piece(bits, 0, step);
  for (unsigned i = 1; i < width_of(bits) / step; ++i) reversed = z3::concat(reversed, piece(bits, i, step));
  return reversed;
}

Term replace(const Term& whole, const Term& part, const Term& replacement) {
  z3::expr_vector from(whole.ctx()), to(whole.ctx());
  from.push_back(part);
  to.push_back(replacement);
  return Term(whole).substitute(from, to);
}

Term all_of(const std::vector<Term>& conditions) {
  Term all = truth(true);
  for (const Term& condition : conditions) all = all && condition;
  return all;
}

Term rebuild(const Term& formula, const std::function<Term(const Term&)>& change) {
  std::unordered_map<unsigned, Term> rebuilt;
  for (const Term& term : subterms(formula)) {
    z3::expr_vector operands(formula.ctx());
    for (unsigned i = 0; i < term.num_args(); ++i) operands.push_back(rebuilt.at(term.arg(i).id()));
    rebuilt.emplace(term.id(), change(operands.empty() ? term : term.decl()(operands)));
  }
  return rebuilt.at(formula.id());
}

std::vector<Term> subterms(const Term& root) {
  std::unordered_set<unsigned> seen;
  std::vector<Term> found;
  collect_subterms(root, seen, found);
  return found;
}

}  // namespace gcnisel::prove
