// A function of machine instructions, from selection to emission.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <span>
#include <vector>

#include "isel/machine/block_list.h"
#include "isel/machine/instr.h"

namespace gcnisel::machine {

inline constexpr BlockId kNoBlock = ~BlockId{0};

// A function has two sets of edges over the same blocks: those that one lane follows, and those that the whole wave
// follows, which the branch instructions spell out. They are equal until control flow is linearized.
enum Edges : uint8_t { kLaneEdges, kWaveEdges };

struct Phi {
  Operand result;
  uint32_t first_input = 0;  // For Function::input: one for each predecessor along the edges of the result's bank.
};

struct Block {
  std::vector<Phi> phis;
  std::vector<Instr> instrs;              // A block that ends with no jump or return falls into the next.
  std::array<BlockList, 2> predecessors;  // By Edges.
  std::array<BlockList, 2> successors;
  BlockId loop = kNoBlock;         // The header of the innermost loop around it; a header names itself.
  BlockId parent_loop = kNoBlock;  // Of a header: the header of the next loop out.
  BlockId loop_end = 0;            // Of a header: one past its loop's last block.
  bool needs_lanes = false;        // Running it with no lanes is not the same as skipping it, whatever it holds.

  // Takes a pass's new instructions, and leaves some buffer in their place. A short block keeps its own, so that large
  // buffers don't pile up in the blocks, and neighbours stay close in memory.
  void take_instrs(std::vector<Instr>& rewritten) {
    const bool suits = rewritten.size() >= 64 && rewritten.capacity() <= 2 * rewritten.size();
    suits ? instrs.swap(rewritten) : instrs.assign(rewritten.begin(), rewritten.end());
  }
  void erase_instrs(std::span<const uint32_t> falling_indices);
  // An instruction straddles two cache lines, so this goes one past the last that it wants.
  void prefetch() const {
    for (size_t i = 0; i <= std::min<size_t>(instrs.size(), 6); ++i) __builtin_prefetch(instrs.data() + i);
  }
};

// Puts the instruction at `order[i]` in place i, with no second buffer. It uses up the order.
void permute(std::span<Instr> instrs, std::span<uint32_t> order);

// In a large function each block's instructions miss the cache, and the processor can't guess where they lie. So each
// step of a walk fetches those of a later block.
inline constexpr int kBlocksAhead = 8;

// The ids of the blocks from `first` up to `end`, one way or the other.
template <int kStep>
class BlockWalk {
 public:
  BlockWalk(const std::vector<Block>& blocks, BlockId first, BlockId end)
      : blocks_(&blocks), id_(kStep > 0 ? first : end - 1), left_(end - first) {}

  BlockWalk begin() const { return *this; }
  std::default_sentinel_t end() const { return {}; }
  bool operator==(std::default_sentinel_t) const { return left_ == 0; }
  BlockId operator*() const { return id_; }
  void operator++() {
    id_ += kStep;
    if (--left_ <= kBlocksAhead) return;
    ahead(kBlocksAhead).prefetch();
    if (left_ <= kFarAhead) return;
    __builtin_prefetch(&ahead(kFarAhead).instrs);
    __builtin_prefetch(&ahead(kFarAhead).loop);
  }

 private:
  // Finding a block's instructions reads the block, so both of its cache lines are fetched earlier still.
  static constexpr int kFarAhead = 4 * kBlocksAhead;

  const Block& ahead(int steps) const { return (*blocks_)[id_ + steps * kStep]; }

  const std::vector<Block>* blocks_;
  BlockId id_, left_;
};

// The blocks themselves, forward.
template <typename B>
auto walk_blocks(std::span<B> blocks) {
  return std::views::transform(std::views::iota(size_t{0}, blocks.size()), [blocks](size_t id) -> B& {
    if (id + kBlocksAhead < blocks.size()) blocks[id + kBlocksAhead].prefetch();
    return blocks[id];
  });
}

// Blocks stand in layout order: topological but for back edges, with each loop contiguous.
class Function {
 public:
  auto blocks() { return walk_blocks(std::span(blocks_.data(), num_blocks_)); }
  auto blocks() const { return walk_blocks(std::span(blocks_.data(), num_blocks_)); }
  Block& block(BlockId id) { return blocks_[id]; }
  const Block& block(BlockId id) const { return blocks_[id]; }
  BlockId num_blocks() const { return num_blocks_; }
  BlockWalk<1> forward(BlockId first, BlockId end) const { return {blocks_, first, end}; }
  BlockWalk<1> forward() const { return {blocks_, 0, num_blocks_}; }
  BlockWalk<-1> backward() const { return {blocks_, 0, num_blocks_}; }
  // Whether any instruction passes the test.
  bool has_any(const auto& matches) const {
    return std::ranges::any_of(blocks(),
                               [&](const Block& block) { return std::ranges::any_of(block.instrs, matches); });
  }

  // The header of the outermost loop around a block, or the block itself if it is in none.
  BlockId outermost_loop(BlockId id) const;

  BlockId add_block();
  void reserve_blocks(size_t count) { blocks_.reserve(count); }
  void add_edge(Edges edges, BlockId from, BlockId to);
  // Adds an empty block on the edge, and makes the branches of `from` go there.
  BlockId split_edge(Edges edges, BlockId from, BlockId to);

  // Keeps only the blocks in `order`, in that order, and renumbers edges, loops and branch operands. Nothing that is
  // kept may name a dropped block, but for `loop` and `parent_loop`: such a loop is forgotten.
  void reorder_blocks(std::span<const BlockId> order);

  Operand new_register(Bank bank, unsigned words = 1) {
    used_banks_ |= 1u << bank;
    return Operand::virtual_reg(bank, std::exchange(num_words_, num_words_ + words), words);
  }
  Word num_words() const { return num_words_; }
  bool uses_bank(Bank bank) const { return (used_banks_ >> bank & 1) != 0; }

  // Adds a phi whose inputs are all unset.
  Phi add_phi(BlockId block, Operand result, size_t num_inputs);
  Operand& input(const Phi& phi, size_t predecessor) { return phi_inputs_[phi.first_input + predecessor]; }
  const Operand& input(const Phi& phi, size_t predecessor) const { return phi_inputs_[phi.first_input + predecessor]; }

  // Empties the function and keeps its storage for the next.
  void clear();

  // Whether it has a kCall, or needs a stack for another reason. If not, calls cost the passes nothing.
  bool needs_stack = false;
  // Whether its control flow keeps a number for each lane, for which the target sets a register aside.
  bool numbers_waiting_lanes = false;

 private:
  void move_blocks(std::span<const BlockId> order);

  std::vector<Block> blocks_;  // Those past num_blocks_ are spare.
  BlockId num_blocks_ = 0;
  std::vector<BlockId> new_ids_, found_at_, occupants_;
  Word num_words_ = 0;
  unsigned used_banks_ = 0;
  std::vector<Operand> phi_inputs_;
};

}  // namespace gcnisel::machine
