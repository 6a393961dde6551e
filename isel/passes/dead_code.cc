#include "isel/passes/dead_code.h"

#include <algorithm>

namespace gcnisel::isel {

using namespace machine;

namespace {

// Each round follows a value once more round its loop. After these, every phi of the loop counts as needed.
constexpr unsigned kMaxRounds = 6;

}  // namespace

bool DeadCodeRemover::is_used(const Operand& result) const {
  if (!result.is_virtual()) return result.is_physical();
  for (unsigned i = 0; i < result.words; ++i) {
    if (is_used_[result.value + i]) return true;
  }
  return false;
}

// Returns whether that is news.
bool DeadCodeRemover::use(const Operand& source) {
  if (!source.is_virtual()) return false;
  bool is_news = false;
  for_each_word_of(source, [&](Word word) { is_news |= !std::exchange(is_used_[word], true); });
  return is_news;
}

// Returns whether it is needed. `flags_read` are the special registers that the instructions after it need.
inline bool DeadCodeRemover::visit(const Instr& instr, unsigned& flags_read) {
  const InstrInfo& info = target_->info(instr);
  const bool is_live = std::ranges::any_of(instr.results(), [&](const Operand& result) { return is_used(result); }) ||
                       info.has(kHasSideEffects | kStores | kTerminator) || (instr.memory & kOrderedMemory) != 0 ||
                       (info.implicit_writes & flags_read) != 0;
  if (info.implicit_writes != 0) flags_read = 0;
  if (!is_live) return false;
  flags_read |= instr.opcode == kBranch && instr.source(0).is_physical() ? ~0u : info.implicit_reads;
  for (const Operand& source : instr.sources()) use(source);
  return true;
}

void DeadCodeRemover::visit_instrs(BlockId block) {
  const std::span<const Instr> instrs = function_->block(block).instrs;
  unsigned flags_read = 0;
  bool hides_flags = true;
  for (auto index = static_cast<uint32_t>(instrs.size()); index-- > 0;) {
    if (visit(instrs[index], flags_read)) {
      hides_flags |= target_->info(instrs[index]).implicit_writes != 0;
    } else {
      doubts_.push_back({block, index, std::exchange(hides_flags, false), false});
    }
  }
}

// Returns whether a value has turned out to be needed that comes from further on.
bool DeadCodeRemover::visit_phis(const Block& block) {
  bool is_news = false;
  for (const Phi& phi : block.phis) {
    if (!is_used(phi.result)) continue;
    const BlockList& predecessors = block.predecessors[target_->banks[phi.result.bank].edges];
    for (size_t i = 0; i < predecessors.size(); ++i) {
      is_news |= use(function_->input(phi, i)) && &function_->block(predecessors[i]) >= &block;
    }
  }
  return is_news;
}

// Returns what visit_phis does, for any of the blocks.
bool DeadCodeRemover::revisit(BlockId first, BlockId last) {
  bool is_news = false;
  unsigned flags_read = 0;
  auto doubt = doubts_.begin();
  for (BlockId id = last + 1; id-- > first;) {
    const Block& block = function_->block(id);
    for (; doubt != doubts_.end() && doubt->block == id; ++doubt) {
      const Instr& instr = block.instrs[doubt->index];
      if (doubt->hides_flags || (doubt->is_settled && target_->info(instr).implicit_writes != 0)) flags_read = 0;
      doubt->is_settled = doubt->is_settled || visit(instr, flags_read);
    }
    is_news |= visit_phis(block);
  }
  return is_news;
}

void DeadCodeRemover::settle_loop(BlockId first, BlockId last) {
  for (unsigned round = 1; round < kMaxRounds; ++round) {
    if (!revisit(first, last)) return;
  }
  for (BlockId id = first; id <= last; ++id) {
    for (const Phi& phi : function_->block(id).phis) use(phi.result);
    visit_phis(function_->block(id));
  }
  revisit(first, last);
}

void DeadCodeRemover::remove_doubts() {
  for (auto doubt = doubts_.begin(); doubt != doubts_.end();) {
    const BlockId block = doubt->block;
    dead_.clear();
    for (; doubt != doubts_.end() && doubt->block == block; ++doubt) {
      if (!doubt->is_settled) dead_.push_back(doubt->index);
    }
    function_->block(block).erase_instrs(dead_);
  }
  doubts_.clear();
}

void DeadCodeRemover::run(Function& function, const TargetInfo& target) {
  function_ = &function;
  target_ = &target;
  is_used_.assign(function.num_words(), false);
  doubts_.clear();
  // Each step takes one outermost loop, or one block that is in none.
  for (BlockId end = function.num_blocks(); end > 0;) {
    const BlockId last = end - 1, first = end = function.outermost_loop(last);
    bool is_news = false;
    for (BlockId id = last + 1; id-- > first;) {
      if (id >= kBlocksAhead) function.block(id - kBlocksAhead).prefetch();
      visit_instrs(id);
      is_news |= visit_phis(function.block(id));
    }
    if (is_news) settle_loop(first, last);
    remove_doubts();
    for (BlockId id = first; id <= last; ++id)
      std::erase_if(function.block(id).phis, [&](const Phi& phi) { return !is_used(phi.result); });
  }
}

}  // namespace gcnisel::isel
