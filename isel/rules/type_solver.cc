#include "isel/rules/type_solver.h"

#include <algorithm>

namespace gcnisel::rules {
namespace {

constexpr size_t kMaxTypings = 4096;
constexpr auto kAllTypes = {Type::I1, Type::I16, Type::I32, Type::I64, Type::Wide, Type::Chain};

}  // namespace

TypeSlot TypeSolver::add_slot(const Location& where) {
  const auto slot = static_cast<TypeSlot>(slots_.size());
  slots_.push_back({where, slot});
  return slot;
}

TypeSlot TypeSolver::leader(TypeSlot slot) const {
  while (slots_[slot].same_as != slot) slot = slots_[slot].same_as;
  return slot;
}

void TypeSolver::require_one_of(TypeSlot slot, std::initializer_list<Type> types) {
  Table& table = tables_.emplace_back(Table{{slot}, {}});
  for (const Type type : types) table.rows.push_back({type});
}

void TypeSolver::require(TypeSlot slot, Type type) { require_one_of(slot, {type}); }

void TypeSolver::require_constant(TypeSlot slot, bool is_float) {
  require_one_of(slot, {is_float ? Type::I16 : Type::I1, Type::I16, Type::I32, Type::I64});
}

void TypeSolver::require_known(TypeSlot slot) { require_one_of(slot, kAllTypes); }

void TypeSolver::require_same(TypeSlot a, TypeSlot b) {
  a = leader(a);
  b = leader(b);
  slots_[std::max(a, b)].same_as = std::min(a, b);
}

void TypeSolver::require_signature(const NodeDeclaration& node, const std::vector<TypeSlot>& operands,
                                   TypeSlot result) {
  Table& table = tables_.emplace_back(Table{operands, {}});
  table.slots.push_back(result);
  for (const Signature& signature : node.signatures) {
    table.rows.emplace_back(signature.operands).push_back(signature.result);
  }
}

bool TypeSolver::allows(const Typing& partial) const {
  return std::ranges::all_of(tables_, [&](const Table& table) {
    return std::ranges::any_of(table.rows, [&](const std::vector<Type>& row) {
      return std::ranges::equal(table.slots, row, [&](TypeSlot slot, Type type) {
        return slot >= partial.size() || type == Type::Any || type == partial[slot];
      });
    });
  });
}

void TypeSolver::extend(Typing& partial, std::vector<Typing>& found) const {
  if (partial.size() == slots_.size()) {
    found.push_back(partial);
    return;
  }
  const auto next = static_cast<TypeSlot>(partial.size());
  const auto attempt = [&](Type type) {
    partial.push_back(type);
    if (found.size() <= kMaxTypings && allows(partial)) extend(partial, found);
    partial.pop_back();
  };
  if (leader(next) != next) {
    attempt(partial[leader(next)]);
  } else if (slots_[next].constrained) {
    std::ranges::for_each(kAllTypes, attempt);
  } else {
    attempt(Type::Any);
  }
}

std::vector<Typing> TypeSolver::solve(const Rule& rule, Errors& errors) {
  for (Table& table : tables_) {
    for (size_t i = 0; i < table.slots.size(); ++i) {
      table.slots[i] = leader(table.slots[i]);
      for (const auto& row : table.rows) slots_[table.slots[i]].constrained |= row[i] != Type::Any;
    }
  }
  Typing partial;
  std::vector<Typing> found;
  extend(partial, found);

  if (found.empty()) errors.add(rule.where, "'", rule.name, "' is ill-typed: no types fit its pattern and its result");
  if (found.size() > kMaxTypings) {
    errors.add(rule.where, "'", rule.name, "' has more than ", kMaxTypings, " typings; add suffixes such as '.i32'");
    return {};
  }
  // The typings are in lexical order, so two that agree on the pattern are neighbours.
  for (size_t i = 1; i < found.size(); ++i) {
    const auto [one, other] = std::ranges::mismatch(found[i - 1], found[i]);
    const auto slot = static_cast<size_t>(other - found[i].begin());
    if (slot < num_pattern_slots_) continue;
    errors.add(slots_[slot].where, "this could be ", type_name(*one), " or ", type_name(*other),
               "; give it a suffix such as '.", type_name(*other), "'");
    return {};
  }
  return found;
}

}  // namespace gcnisel::rules
