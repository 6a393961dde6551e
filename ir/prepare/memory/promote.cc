// Each slot is cut wherever an access to it begins or ends. The pieces become variables, which get phis at the iterated
// dominance frontiers of their stores and are renamed in one walk down the dominator tree.
#include <algorithm>
#include <optional>

#include "ir/analysis/groups.h"
#include "ir/prepare/edit.h"
#include "ir/prepare/memory/bytes.h"
#include "ir/prepare/memory/slots.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

// Frontiers and phis can be quadratic in contrived functions, whose slots then stay in memory.
constexpr int64_t kLeastBudget = 1'000'000;
constexpr int64_t kBudgetForEachValue = 16;

class Promoter {
 public:
  Promoter(Context& context, Slots& slots)
      : context_(context),
        function_(context.function),
        cfg_(context.cfg()),
        dominators_(context.dominators()),
        slots_(slots),
        at_(function_),
        uses_(context.list<Use>()),
        cuts_(context.list<Place>()),
        variables_(context.list<Variable>()),
        undo_(context.list<Undo>()),
        parts_(context.list<ValueId>()) {}

  bool run() {
    find_uses();
    if (std::none_of(slots_.slots.begin(), slots_.slots.end(), is_promotable)) return false;
    find_variables();
    if (!place_phis()) return false;
    rename();
    for (ValueId id : slots_.addresses) {
      if (is_promotable(slots_.slots[slots_.pointer(id).slot])) function_.remove(id);
    }
    context_.contents.allocas = !std::all_of(slots_.slots.begin(), slots_.slots.end(), is_promotable);
    return true;
  }

 private:
  using Place = uint64_t;  // A slot in the high half, and an offset in the low.

  // A load or store, of the variables from `begin` to `end`.
  struct Use {
    ValueId id;
    uint32_t begin = 0, end = 0;
  };
  // The bytes from one cut to the next.
  struct Variable {
    Type type;
    ValueId value = kNoValue;
    BlockId last_stored_in = kNoBlock;
    bool is_read_across_blocks = false;
    // Its first store, if that dominates all other accesses. It is dead outside, and needs no phi there.
    BlockId home = kNoBlock;
    bool is_seen = false;
    bool is_part = false;  // Of some wider access.
  };
  struct Undo {
    BlockId block;
    uint32_t variable;
    ValueId value;
  };

  Place place_of(ValueId id) const {
    const Slots::Pointer pointer = slots_.pointer(function_.operand(id, 0));
    return Place{pointer.slot} << 32 | pointer.offset;
  }

  void find_uses() {
    const auto slot_of = [&](ValueId id) -> Slots::Slot& { return slots_.slots[place_of(id) >> 32]; };
    // Splitting one slot's copies can make another promotable, whose own are still whole. It waits for the next round.
    for (ValueId id : slots_.accesses) {
      if (function_[id].op != Op::Intrinsic) continue;
      for (const ValueId operand : function_.operands(id)) {
        if (const uint32_t slot = slots_.pointer(operand).slot; slot != Slots::kNone) slots_.slots[slot].escapes = true;
      }
    }
    std::erase_if(slots_.accesses, [&](ValueId id) {
      return function_[id].op == Op::Intrinsic ||
             !is_promotable(slots_.slots[slots_.pointer(function_.operand(id, 0)).slot]);
    });
    for (ValueId id : slots_.accesses) slot_of(id).escapes |= !has_byte_form(accessed_type(function_, id));
    for (ValueId id : slots_.accesses) {
      if (!is_promotable(slot_of(id))) continue;
      uses_.push_back({id});
      cuts_.push_back(place_of(id));
      cuts_.push_back(place_of(id) + bytes_of(accessed_type(function_, id)));
    }
    std::sort(cuts_.begin(), cuts_.end());
    cuts_.erase(std::unique(cuts_.begin(), cuts_.end()), cuts_.end());
  }

  void find_variables() {
    variables_.resize(cuts_.size());
    for (Use& use : uses_) {
      const Type type = accessed_type(function_, use.id);
      use.begin = use.end =
          static_cast<uint32_t>(std::lower_bound(cuts_.begin(), cuts_.end(), place_of(use.id)) - cuts_.begin());
      while (cuts_[use.end] != cuts_[use.begin] + bytes_of(type)) note_access(use.end++, use.id);
      // An i1 has no room for what a store of a whole byte leaves.
      Type& chosen = variables_[use.begin].type;
      if (use.end == use.begin + 1 && (chosen.is_void() || chosen.bits() < type.bits())) chosen = type;
      if (use.end != use.begin + 1) {
        for (uint32_t i = use.begin; i < use.end; ++i) variables_[i].is_part = true;
      }
    }
    for (uint32_t i = 0; i < variables_.size(); ++i) {
      Variable& variable = variables_[i];
      if (!variable.is_seen) continue;
      const auto size = static_cast<unsigned>(cuts_[i + 1] - cuts_[i]);
      if (variable.type.is_void() || (variable.is_part && variable.type.bits() != 8 * size)) {
        variable.type = size <= 8       ? Type::integer(8 * size)
                        : size % 4 == 0 ? Type::vector(kI32, size / 4)
                                        : Type::vector(kI8, size);
      }
      variable.value = function_.undef(variable.type);
    }
    stores_.finish(static_cast<uint32_t>(variables_.size()));
  }

  void note_access(uint32_t index, ValueId id) {
    Variable& variable = variables_[index];
    const BlockId block = function_[id].block;
    const bool is_store = function_[id].op == Op::Store;
    if (!std::exchange(variable.is_seen, true) && is_store) variable.home = block;
    if (variable.home != kNoBlock && !dominators_.dominates(variable.home, block)) variable.home = kNoBlock;
    if (variable.last_stored_in == block) return;
    if (is_store) stores_.add(index, variable.last_stored_in = block);
    variable.is_read_across_blocks |= !is_store;
  }

  Groups<BlockId> find_frontiers() {
    Groups<BlockId> frontiers;
    Scratch<BlockId> last_added = context_.table<BlockId>(cfg_.num_blocks(), kNoBlock);
    for (BlockId join : cfg_.order()) {
      for (BlockId block : cfg_.predecessors(join)) {
        for (; block != dominators_.idom(join) && last_added[block] != join && --budget_ > 0;
             block = dominators_.idom(block)) {
          frontiers.add(block, last_added[block] = join);
        }
      }
    }
    frontiers.finish(cfg_.num_blocks());
    return frontiers;
  }

  bool place_phis() {
    budget_ = kLeastBudget + kBudgetForEachValue * function_.num_values();
    Scratch<std::pair<BlockId, uint32_t>> wanted = context_.list<std::pair<BlockId, uint32_t>>();
    const Groups<BlockId> frontiers = find_frontiers();
    Scratch<uint32_t> last_phi = context_.table<uint32_t>(cfg_.num_blocks(), Slots::kNone);
    Scratch<BlockId> pending = context_.list<BlockId>();
    for (uint32_t index = 0; index < variables_.size(); ++index) {
      const Variable& variable = variables_[index];
      if (variable.is_read_across_blocks) pending.assign(stores_[index].begin(), stores_[index].end());
      while (!pending.empty() && budget_ > 0) {
        const BlockId block = pending.back();
        pending.pop_back();
        for (BlockId join : frontiers[block]) {
          if (variable.home != kNoBlock && (join == variable.home || !dominators_.dominates(variable.home, join)))
            continue;
          if (std::exchange(last_phi[join], index) == index) continue;
          budget_ -= std::ssize(cfg_.predecessors(join));
          wanted.emplace_back(join, index);
          pending.push_back(join);
        }
      }
    }
    if (budget_ <= 0) return false;
    for (const auto& [join, index] : wanted) {
      parts_.assign(cfg_.predecessors(join).size(), variables_[index].value);
      at_.set_location(function_[function_.block(join).first].location);
      phis_.add(join, {index, at_.phi(join, variables_[index].type, parts_, cfg_.predecessors(join))});
    }
    phis_.finish(cfg_.num_blocks());
    return true;
  }

  void assign(BlockId block, uint32_t variable, ValueId value) {
    undo_.push_back({block, variable, std::exchange(variables_[variable].value, value)});
  }

  void rename() {
    auto use = uses_.begin();
    for (BlockId block : dominators_.order()) {
      for (; !undo_.empty() && !dominators_.dominates(undo_.back().block, block); undo_.pop_back()) {
        variables_[undo_.back().variable].value = undo_.back().value;
      }
      for (const auto& [variable, phi] : phis_[block]) assign(block, variable, phi);
      for (; use != uses_.end() && function_[use->id].block == block; ++use) rewrite(*use, block);
      for (BlockId next : cfg_.successors(block)) {
        const std::span<const BlockId> sources = cfg_.predecessors(next);
        const size_t edge = std::lower_bound(sources.begin(), sources.end(), block) - sources.begin();
        for (const auto& [variable, phi] : phis_[next]) function_.operands(phi)[edge] = variables_[variable].value;
      }
    }
  }

  void rewrite(const Use& use, BlockId block) {
    at_.move_before(use.id);
    if (function_[use.id].op == Op::Load) {
      parts_.clear();
      for (uint32_t i = use.begin; i < use.end; ++i) parts_.push_back(variables_[i].value);
      function_.replace(use.id, join_bytes(at_, parts_, function_.type_of(use.id)));
      return;
    }
    for (uint32_t i = use.begin; i < use.end; ++i) {
      const auto offset = static_cast<unsigned>(cuts_[i] - cuts_[use.begin]);
      assign(block, i, extract_bytes(at_, function_.operand(use.id, 1), offset, variables_[i].type));
    }
    function_.remove(use.id);
  }

  Context& context_;
  Function& function_;
  const Cfg& cfg_;
  const Dominators& dominators_;
  Slots& slots_;
  Inserter at_;
  Scratch<Use> uses_;
  Scratch<Place> cuts_;
  Scratch<Variable> variables_;                // By the cut at which each begins.
  Groups<BlockId> stores_;                     // By variable.
  Groups<std::pair<uint32_t, ValueId>> phis_;  // By block, with their variables.
  Scratch<Undo> undo_;
  Scratch<ValueId> parts_;
  int64_t budget_ = 0;
};

}  // namespace

bool promote_allocas(Context& context) {
  if (!context.contents.allocas) return false;
  std::optional<Slots> slots(std::in_place, context);
  const bool was_split = split_slot_accesses(context, *slots);
  if (was_split) slots.emplace(context);
  return Promoter(context, *slots).run() || was_split;
}

}  // namespace gcnisel::ir
