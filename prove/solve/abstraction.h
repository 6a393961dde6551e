// Weaker forms of a formula, which the solver may find easier. If one of them has no model, the formula has none.
// A model of one of them shows nothing.
#pragma once

#include <optional>

#include "prove/terms/terms.h"

namespace gcnisel::prove {

// The laws of size and of comparison make a formula much larger.
enum class Laws : uint8_t { Few, All };

// Products, quotients and float arithmetic become unknown functions, which obey laws. Nothing if the formula has no
// such operation.
std::optional<Term> with_unknown_arithmetic(const Term& formula, Laws laws = Laws::Few);

// Bit-vectors become integers, in which products and quotients obey the laws of algebra. Most bitwise operations become
// unknown. Nothing if the formula has no product or quotient.
std::optional<Term> in_integers(const Term& formula);

// For a formula on integers: it becomes linear, and each product of variables unknown.
Term with_unknown_monomials(const Term& formula);

}  // namespace gcnisel::prove
