// Solver terms. A value of any type is a bit-vector, floats too; a condition is a Boolean term.
#pragma once

#include <z3++.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace gcnisel::prove {

using Term = z3::expr;

// The context of all terms that this thread builds. Generic code makes constants with no context at hand.
z3::context& context();

// Numbers the variables from the start again, so that one claim's terms don't depend on the claims before it.
void restart_names();

Term truth(bool value);
Term number(uint64_t value, unsigned width);
Term ones(unsigned width);
Term sign_bit(unsigned width);

// Each call gives a new variable.
Term any_bits(const std::string& name, unsigned width);
Term any_truth(const std::string& name);

// A function of which nothing is known.
Term uninterpreted(const std::string& name, const std::vector<Term>& arguments, unsigned width);

inline unsigned width_of(const Term& bits) { return bits.get_sort().bv_size(); }

// Truncates or extends.
Term resize(const Term& bits, unsigned width, bool is_signed = false);
// The index-th piece of `width` bits, from the low end.
Term piece(const Term& bits, unsigned index, unsigned width);
Term is_set(const Term& bits, unsigned index);
Term is_negative(const Term& bits);
Term as_bits(const Term& condition, unsigned width = 1);

// Counts have kCountWidth bits. For zero, the last two give the width.
inline constexpr unsigned kCountWidth = 8;
Term count_ones(const Term& bits);
Term leading_zeros(const Term& bits);
Term trailing_zeros(const Term& bits);

// Reverses the order of the pieces of `step` bits.
Term reverse(const Term& bits, unsigned step);

Term replace(const Term& whole, const Term& part, const Term& replacement);
Term all_of(const std::vector<Term>& conditions);

// Each distinct subterm once, operands first.
std::vector<Term> subterms(const Term& root);
// Makes the formula anew from its leaves up, and puts each new term through `change`.
Term rebuild(const Term& formula, const std::function<Term(const Term&)>& change);

}  // namespace gcnisel::prove
