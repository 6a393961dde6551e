#include "isel/passes/dead_code.h"

#include <algorithm>
#include <array>
#include <bit>

namespace gcnisel::isel {

using namespace machine;

void DeadCodeRemover::mark(uint32_t item) {
  if (item == kNone || items_[item].is_live) return;
  items_[item].is_live = true;
  worklist_.push_back(item);
}

void DeadCodeRemover::run(Function& function, const TargetInfo& target) {
  items_.clear();
  definitions_.assign(function.num_words(), kNone);
  const auto define = [&](const Operand& result) {
    if (!result.is_virtual()) return;
    std::fill_n(definitions_.begin() + result.value, result.words, static_cast<uint32_t>(items_.size()));
  };

  for (const Block& block : function.blocks()) {
    for (const Phi& phi : block.phis) {
      define(phi.result);
      const size_t inputs = block.predecessors[target.banks[phi.result.bank].edges].size();
      items_.push_back({&function.input(phi, 0), static_cast<uint32_t>(inputs)});
    }
    uint32_t flag_setter = kNone;
    unsigned flags_set = 0;
    for (const Instr& instr : block.instrs) {
      const InstrInfo& info = target.info(instr);
      const auto item = static_cast<uint32_t>(items_.size());
      bool is_root = info.has(kHasSideEffects | kStores | kTerminator) || (instr.memory & kOrderedMemory) != 0;
      for (const Operand& result : instr.results()) {
        define(result);
        is_root |= result.is_physical();
      }
      const bool reads_flag =
          (info.implicit_reads & flags_set) != 0 || (instr.opcode == kBranch && instr.source(0).is_physical());
      items_.push_back({instr.sources().data(), instr.num_sources(), reads_flag ? flag_setter : kNone});
      if (info.implicit_writes != 0) {
        flag_setter = item;
        flags_set = info.implicit_writes;
      }
      if (is_root) mark(item);
    }
  }

  while (!worklist_.empty()) {
    const Item item = items_[worklist_.back()];
    worklist_.pop_back();
    mark(item.flag_setter);
    for (const Operand& source : std::span(item.sources, item.num_sources)) {
      if (!source.is_virtual()) continue;
      for (unsigned i = 0; i < source.words; ++i) mark(definitions_[source.value + i]);
    }
  }

  const Item* first = items_.data();
  const auto sweep = [&](auto& list) {
    const auto* const base = list.data();
    const size_t size = list.size();
    std::erase_if(list, [&](const auto& entry) { return !first[&entry - base].is_live; });
    first += size;
  };
  for (Block& block : function.blocks()) {
    sweep(block.phis);
    sweep(block.instrs);
  }
}

}  // namespace gcnisel::isel
