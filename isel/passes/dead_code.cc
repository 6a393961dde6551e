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

void DeadCodeRemover::visit_instrs(Block& block, bool removes) {
  dead_.clear();
  unsigned flags_read = 0;
  for (auto index = static_cast<uint32_t>(block.instrs.size()); index-- > 0;) {
    const Instr& instr = block.instrs[index];
    const InstrInfo& info = target_->info(instr);
    const bool is_live = std::ranges::any_of(instr.results(), [&](const Operand& result) { return is_used(result); }) ||
                         info.has(kHasSideEffects | kStores | kTerminator) || (instr.memory & kOrderedMemory) != 0 ||
                         (info.implicit_writes & flags_read) != 0;
    if (info.implicit_writes != 0) flags_read = 0;
    if (!is_live) {
      dead_.push_back(index);
      continue;
    }
    flags_read |= instr.opcode == kBranch && instr.source(0).is_physical() ? ~0u : info.implicit_reads;
    for (const Operand& source : instr.sources()) use(source);
  }
  if (removes) block.erase_instrs(dead_);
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

void DeadCodeRemover::settle_loop(BlockId header) {
  const std::span<Block> blocks(&function_->block(header), function_->block(header).loop_end - header);
  for (unsigned round = 0; round < kMaxRounds; ++round) {
    bool is_news = false;
    for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
      visit_instrs(*block, false);
      is_news |= visit_phis(*block);
    }
    if (!is_news) return;
  }
  for (const Block& block : blocks) {
    for (const Phi& phi : block.phis) use(phi.result);
    visit_phis(block);
  }
}

void DeadCodeRemover::run(Function& function, const TargetInfo& target) {
  function_ = &function;
  target_ = &target;
  is_used_.assign(function.num_words(), false);
  BlockId settled_from = function.num_blocks();
  for (const BlockId id : function.backward()) {
    Block& block = function.block(id);
    if (block.loop != kNoBlock && id < settled_from) {
      settled_from = function.outermost_loop(id);
      settle_loop(settled_from);
    }
    visit_instrs(block, true);
    visit_phis(block);
    std::erase_if(block.phis, [&](const Phi& phi) { return !is_used(phi.result); });
  }
}

}  // namespace gcnisel::isel
