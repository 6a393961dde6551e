// Finds every way to give types to the nodes of one rule.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/rules/program.h"

namespace gcnisel::rules {

class TypeSolver {
 public:
  TypeSlot add_slot(const Location& where);
  // The slots added so far are the pattern's. Their types must decide those of all later ones.
  void end_pattern() { num_pattern_slots_ = slots_.size(); }

  void require(TypeSlot slot, Type type);
  void require_constant(TypeSlot slot, bool is_float);
  // The type is needed, so it may not remain Any.
  void require_known(TypeSlot slot);
  void require_same(TypeSlot a, TypeSlot b);
  void require_signature(const NodeDeclaration& node, const std::vector<TypeSlot>& operands, TypeSlot result);

  // Reports an error and returns nothing when there is no typing, or an ambiguous one.
  std::vector<Typing> solve(const Rule& rule, Errors& errors);

 private:
  struct Slot {
    Location where;
    TypeSlot same_as;  // An earlier slot, or itself.
    bool constrained = false;
  };
  // The slots must take the types of one of the rows.
  struct Table {
    std::vector<TypeSlot> slots;
    std::vector<std::vector<Type>> rows;
  };

  TypeSlot leader(TypeSlot slot) const;
  void require_one_of(TypeSlot slot, std::initializer_list<Type> types);
  bool allows(const Typing& partial) const;
  void extend(Typing& partial, std::vector<Typing>& found) const;

  std::vector<Slot> slots_;
  std::vector<Table> tables_;
  size_t num_pattern_slots_ = 0;
};

}  // namespace gcnisel::rules
