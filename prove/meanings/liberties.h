// What a float operation is free to do or not. A pattern may choose; a result must be right whatever is chosen.
#pragma once

#include <vector>

#include "prove/terms/terms.h"

namespace gcnisel::prove {

class Liberties {
 public:
  struct Entry {
    Term subject;
    Term is_taken;
  };

  // To leave a denormal as it is, though the mode would flush it. An operand and its negation fare alike.
  Term keeps_operand(const Term& bits) {
    const bool is_negation = bits.decl().decl_kind() == Z3_OP_BXOR && z3::eq(bits.arg(1), sign_bit(width_of(bits)));
    return about(is_negation ? bits.arg(0) : bits);
  }
  Term keeps_product_as_operand() { return named("keeps-product-as-operand"); }
  Term keeps_product() { return named("keeps-product"); }
  Term keeps_result() { return named("keeps-result"); }

  Term ignores_signaling() { return named("ignores-signaling"); }
  Term fuses() { return named("fuses"); }
  Term flips_zero() { return named("flips-zero"); }

  // Those that have been asked for.
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  Term named(const char* name) { return about(context().bool_const(name)); }
  Term about(const Term& subject) {
    for (const Entry& entry : entries_) {
      if (z3::eq(entry.subject, subject)) return entry.is_taken;
    }
    entries_.push_back({subject, any_truth("liberty")});
    return entries_.back().is_taken;
  }

  std::vector<Entry> entries_;
};

}  // namespace gcnisel::prove
