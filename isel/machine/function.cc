#include "isel/machine/function.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace gcnisel::machine {
namespace {

// Member by member, which spares std::swap's temporary and its destructors.
void swap_blocks(Block& a, Block& b) {
  a.phis.swap(b.phis);
  a.instrs.swap(b.instrs);
  a.predecessors.swap(b.predecessors);
  a.successors.swap(b.successors);
  std::swap(a.loop, b.loop);
  std::swap(a.parent_loop, b.parent_loop);
  std::swap(a.loop_end, b.loop_end);
  std::swap(a.needs_lanes, b.needs_lanes);
}

// Branches stand last and have no results.
template <typename Visit>
void for_each_target(Block& block, const Visit& visit) {
  for (auto instr = block.instrs.rbegin(); instr != block.instrs.rend() && instr->num_results == 0; ++instr) {
    for (Operand& operand : instr->sources()) {
      if (operand.kind == Operand::Kind::Block) visit(operand.value);
    }
  }
}

}  // namespace

void Block::erase_instrs(std::span<const uint32_t> falling_indices) {
  if (falling_indices.empty()) return;
  auto kept = instrs.begin() + falling_indices.back();
  for (size_t i = falling_indices.size(); i-- > 0;) {
    const auto end = i == 0 ? instrs.end() : instrs.begin() + falling_indices[i - 1];
    kept = std::copy(instrs.begin() + falling_indices[i] + 1, end, kept);
  }
  instrs.erase(kept, instrs.end());
}

void permute(std::span<Instr> instrs, std::span<uint32_t> order) {
  for (uint32_t start = 0; start < order.size(); ++start) {
    if (order[start] == start) continue;
    const Instr first = instrs[start];
    uint32_t place = start;
    for (; order[place] != start; place = std::exchange(order[place], place)) instrs[place] = instrs[order[place]];
    instrs[place] = first;
    order[place] = place;
  }
}

BlockId Function::outermost_loop(BlockId id) const {
  BlockId outermost = id;
  for (BlockId loop = blocks_[id].loop; loop != kNoBlock; loop = blocks_[loop].parent_loop) outermost = loop;
  return outermost;
}

BlockId Function::add_block() {
  if (num_blocks_ == blocks_.size()) blocks_.emplace_back();
  Block& block = blocks_[num_blocks_];
  block.phis.clear();
  // Reordering passes buffers around, so in time every block would hold one of the largest size.
  constexpr size_t kSmallBlock = 16;
  if (block.instrs.capacity() > 4 * std::max(block.instrs.size(), kSmallBlock)) block.instrs = std::vector<Instr>();
  block.instrs.clear();
  for (const Edges edges : {kLaneEdges, kWaveEdges}) {
    block.predecessors[edges].clear();
    block.successors[edges].clear();
  }
  block.loop = block.parent_loop = kNoBlock;
  block.loop_end = 0;
  block.needs_lanes = false;
  return num_blocks_++;
}

void Function::add_edge(Edges edges, BlockId from, BlockId to) {
  blocks_[from].successors[edges].push_back(to);
  blocks_[to].predecessors[edges].push_back(from);
}

BlockId Function::split_edge(Edges edges, BlockId from, BlockId to) {
  const BlockId middle = add_block();
  blocks_[middle].predecessors[edges] = {from};
  blocks_[middle].successors[edges] = {to};
  std::ranges::replace(blocks_[from].successors[edges], to, middle);
  std::ranges::replace(blocks_[to].predecessors[edges], from, middle);
  for_each_target(blocks_[from], [&](BlockId& target) { target = target == to ? middle : target; });
  return middle;
}

// Fills the places in turn, and not cycle by cycle: most blocks keep their order, so this walks memory in a few runs.
void Function::move_blocks(std::span<const BlockId> order) {
  found_at_.resize(num_blocks_);
  std::iota(found_at_.begin(), found_at_.end(), 0);
  occupants_ = found_at_;
  for (BlockId place = 0; place < order.size(); ++place) {
    const BlockId from = found_at_[order[place]];
    if (from == place) continue;
    swap_blocks(blocks_[place], blocks_[from]);
    occupants_[from] = occupants_[place];
    found_at_[occupants_[place]] = from;
  }
  num_blocks_ = static_cast<BlockId>(order.size());
}

void Function::reorder_blocks(std::span<const BlockId> order) {
  std::vector<BlockId>& new_id = new_ids_;
  new_id.assign(num_blocks_, kNoBlock);
  for (BlockId i = 0; i < order.size(); ++i) new_id[order[i]] = i;
  const auto kept_loop = [&](BlockId header) {
    while (header != kNoBlock && new_id[header] == kNoBlock) header = blocks_[header].parent_loop;
    return header == kNoBlock ? kNoBlock : new_id[header];
  };
  bool has_loops = false;
  for (size_t place = 0; place < order.size(); ++place) {
    if (place + kBlocksAhead < order.size()) blocks_[order[place + kBlocksAhead]].prefetch();
    Block& block = blocks_[order[place]];
    for (const Edges edges : {kLaneEdges, kWaveEdges}) {
      for (BlockId& other : block.predecessors[edges]) other = new_id[other];
      for (BlockId& other : block.successors[edges]) other = new_id[other];
    }
    for_each_target(block, [&](BlockId& target) { target = new_id[target]; });
    block.loop = kept_loop(block.loop);
    block.parent_loop = kept_loop(block.parent_loop);
    block.loop_end = 0;
    has_loops |= block.loop != kNoBlock;
  }

  move_blocks(order);
  for (BlockId id = num_blocks_; has_loops && id-- > 0;) {
    for (BlockId header = blocks_[id].loop; header != kNoBlock && blocks_[header].loop_end == 0;
         header = blocks_[header].parent_loop) {
      blocks_[header].loop_end = id + 1;
    }
  }
}

Phi Function::add_phi(BlockId block, Operand result, size_t num_inputs) {
  const Phi phi{result, static_cast<uint32_t>(phi_inputs_.size())};
  phi_inputs_.resize(phi_inputs_.size() + num_inputs);
  blocks_[block].phis.push_back(phi);
  return phi;
}

void Function::clear() {
  needs_stack = numbers_waiting_lanes = false;
  num_blocks_ = 0;
  num_words_ = used_banks_ = 0;
  phi_inputs_.clear();
}

}  // namespace gcnisel::machine
