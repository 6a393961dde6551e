#include "target/amdgpu/passes/order_groups.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "ir/hash_map.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

bool is_wish(const Instr& instr) { return instr.opcode == op::p_group; }

unsigned kinds_of(const Instr& instr) {
  using enum GroupWish::Kind;
  const Row& facts = row(instr.opcode);
  const bool stores = info(instr.opcode).has(machine::kStores);
  switch (facts.unit) {
    case Unit::Salu: return kArithmetic | kScalarArithmetic;
    case Unit::Vmem: return kVectorAccess | (stores ? kVectorStore : kVectorLoad);
    case Unit::Ds: return kLdsAccess | (stores ? kLdsStore : kLdsLoad);
    case Unit::Valu:
      if (facts.form == Form::Mfma || facts.form == Form::Wmma) return kArithmetic | kProduct;
      return kArithmetic | (facts.has(kTranscendental) ? kTranscendentalFunction : kVectorArithmetic);
    default: return 0;
  }
}

class GroupOrder {
 public:
  explicit GroupOrder(std::span<const Instr> instrs) : instrs_(instrs), items_(instrs.size()) { find_dependencies(); }

  std::vector<Instr> take_order() {
    for (uint32_t first = 0, end = 0; first < instrs_.size(); first = end) {
      while (end + 1 < instrs_.size() && !info(instrs_[end].opcode).has(machine::kSchedulingBoundary)) ++end;
      ++end;
      cursors_.clear();
      for (const Instr& instr : instrs_.subspan(first, end - first)) {
        if (is_wish(instr)) grant(std::bit_cast<GroupWish>(instr.controls), end);
      }
      place_all_before(end);
    }
    return std::move(order_);
  }

 private:
  struct Item {
    absl::InlinedVector<uint32_t, 4> inputs;
    uint32_t first_movable = 0;  // All before that must have their places first.
    bool is_placed = false;
  };

  // A branch's flag is set just before it.
  bool holds_all_back(uint32_t index) const {
    const Instr& instr = instrs_[index];
    return (info(instr.opcode).has(machine::kHasSideEffects | machine::kTerminator) && !is_wish(instr)) ||
           instr.opcode == machine::kArgument || (instr.memory & machine::kOrderedMemory) != 0 ||
           std::ranges::any_of(instr.results(), &Operand::is_physical) || target_info().changes_lanes(instr) ||
           (instrs_.back().opcode == machine::kBranch && instrs_.back().source(0).is_physical() &&
            index + 2 == instrs_.size());
  }

  void find_dependencies() {
    HashMap<machine::Word, uint32_t> definitions;
    std::optional<uint32_t> last_with_flag;
    uint32_t first_movable = 0;
    for (uint32_t index = 0; index < instrs_.size(); ++index) {
      const Instr& instr = instrs_[index];
      Item& item = items_[index];
      item.first_movable = holds_all_back(index) ? index : first_movable;
      if (holds_all_back(index)) first_movable = index + 1;
      for (const Operand& source : instr.sources()) {
        for (unsigned i = 0; source.is_virtual() && i < source.words; ++i) {
          if (const auto found = definitions.find(source.value + i); found != definitions.end())
            item.inputs.push_back(found->second);
        }
      }
      for (const Operand& result : instr.results()) {
        for (unsigned i = 0; result.is_virtual() && i < result.words; ++i) definitions[result.value + i] = index;
      }
      const machine::InstrInfo& facts = info(instr.opcode);
      if (((facts.implicit_reads | facts.implicit_writes) & ~target_info().ambient_registers) != 0 ||
          std::ranges::any_of(instr.sources(), &Operand::is_physical)) {
        if (last_with_flag) item.inputs.push_back(*last_with_flag);
        last_with_flag = index;
      }
      if (facts.has(machine::kLoads | machine::kStores)) follow_accesses(index);
    }
  }

  // A load follows the last store to its memory, and a store also the loads since.
  void follow_accesses(uint32_t index) {
    const Instr& instr = instrs_[index];
    if ((instr.memory & machine::kInvariantMemory) != 0) return;
    const unsigned spaces = machine::spaces_of(instr.memory);
    for (size_t space = 0; space < memories_.size(); ++space) {
      if ((spaces >> space & 1) == 0) continue;
      Memory& memory = memories_[space];
      auto& inputs = items_[index].inputs;
      if (memory.last_store) inputs.push_back(*memory.last_store);
      if (!info(instr.opcode).has(machine::kStores)) {
        memory.loads.push_back(index);
        continue;
      }
      inputs.insert(inputs.end(), memory.loads.begin(), memory.loads.end());
      memory = {index, {}};
    }
  }

  void grant(GroupWish wish, uint32_t end) {
    do {
      for (unsigned i = 0; i < wish.size && place_next(wish.kinds, end); ++i) {
      }
    } while (wish.before_each_product && place_next(GroupWish::kProduct, end));
  }

  // Returns false if no instruction of these kinds is left.
  bool place_next(unsigned kinds, uint32_t end) {
    uint32_t& index = cursors_.try_emplace(kinds, first_open_).first->second;
    while (index < end && (items_[index].is_placed || (kinds_of(instrs_[index]) & kinds) == 0)) ++index;
    if (index == end) return false;
    place_all_before(items_[index].first_movable);
    std::vector<uint32_t> needed = {index};
    items_[index].is_placed = true;
    for (size_t next = 0; next < needed.size(); ++next) {
      for (const uint32_t input : items_[needed[next]].inputs) {
        if (!std::exchange(items_[input].is_placed, true)) needed.push_back(input);
      }
    }
    std::ranges::sort(needed);
    for (const uint32_t each : needed) order_.push_back(instrs_[each]);
    return true;
  }

  void place_all_before(uint32_t end) {
    for (; first_open_ < end; ++first_open_) {
      if (!std::exchange(items_[first_open_].is_placed, true) && !is_wish(instrs_[first_open_]))
        order_.push_back(instrs_[first_open_]);
    }
  }

  struct Memory {
    std::optional<uint32_t> last_store;
    std::vector<uint32_t> loads;
  };

  const std::span<const Instr> instrs_;
  std::vector<Item> items_;
  std::array<Memory, std::bit_width(unsigned{machine::kAnyMemory})> memories_;
  HashMap<unsigned, uint32_t> cursors_;  // By kinds: no instruction of them is left before this.
  uint32_t first_open_ = 0;
  std::vector<Instr> order_;
};

}  // namespace

void order_groups(machine::Function& function) {
  for (machine::Block& block : function.blocks()) {
    if (std::ranges::any_of(block.instrs, is_wish)) block.instrs = GroupOrder(block.instrs).take_order();
  }
}

}  // namespace gcnisel::amdgpu
