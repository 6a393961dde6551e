#include "target/amdgpu/passes/control/wave_plan.h"

#include <algorithm>
#include <functional>
#include <queue>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

using machine::BlockId;
using machine::kLaneEdges;
using machine::kNoBlock;

namespace {

// A mask for each waiting block costs one instruction at an edge and one at a gate, and a number twice that. But beyond
// this many, the masks take half of the scalar registers, and soon spill.
constexpr uint32_t kMostWaitingBlocks = 24;

}  // namespace

bool is_divergent(const machine::Instr& terminator) {
  return terminator.opcode == machine::kBranch && terminator.source(0) != kScc;
}

void WavePlan::compute(const machine::Function& function) {
  function_ = &function;
  reset(function);
  find_anchors();
  while (!is_crowded_ && follow_wave()) {
  }
  while (is_crowded_ && follow_crowded_wave()) {
  }
}

// Dominator subtrees are contiguous, so a block's dominators are among those of the block before it.
void WavePlan::find_anchors() {
  struct Dominator {
    BlockId block;
    BlockId reach;  // The furthest target of an edge from it or from the blocks after it so far.
  };
  std::vector<Dominator> stack;
  for (const BlockId id : function_->forward()) {
    const machine::Block& block = function_->block(id);
    if (id != 0) {
      const BlockId first = std::ranges::min(block.predecessors[kLaneEdges]);
      const auto has_ended = [&](BlockId loop) { return loop != kNoBlock && function_->block(loop).loop_end <= id; };
      while (stack.back().block > first || has_ended(function_->block(stack.back().block).loop)) {
        const BlockId reach = stack.back().reach;
        stack.pop_back();
        stack.back().reach = std::max(stack.back().reach, reach);
      }
      blocks_[id].anchor = stack.back().block;
      blocks_[id].reunites = stack.back().reach <= id;
    }
    stack.push_back({id, block.successors[kLaneEdges].empty() ? id : std::ranges::max(block.successors[kLaneEdges])});
  }
}

WavePlan::List WavePlan::prepend(BlockId block, List rest) {
  links_.push_back({block, rest, links_[rest].length + 1});
  is_crowded_ |= links_.back().length > kMostWaitingBlocks;
  return static_cast<List>(links_.size() - 1);
}

// Returns `a` itself if `b` adds nothing, so that lists go on sharing.
WavePlan::List WavePlan::unite(List a, List b) {
  const List whole = a;
  bool grows = false;
  merged_.clear();
  while (a != b && a != 0 && b != 0) {
    const BlockId first = std::min(links_[a].block, links_[b].block);
    merged_.push_back(first);
    grows |= links_[a].block != first;
    if (links_[a].block == first) a = links_[a].rest;
    if (links_[b].block == first) b = links_[b].rest;
  }
  if (!grows && (a == b || b == 0)) return whole;
  List list = a != 0 ? a : b;
  for (auto block = merged_.rbegin(); block != merged_.rend(); ++block) list = prepend(*block, list);
  return list;
}

// Lanes leave from `from` for `to`. Returns whether that shows a further loop to go on without them.
bool WavePlan::mark_divergent_loops(BlockId from, BlockId to, BlockId wave_goes_to) {
  bool found = false;
  for (BlockId loop = function_->block(from).loop; loop != kNoBlock && function_->block(loop).loop_end <= to;
       loop = function_->block(loop).parent_loop) {
    if (wave_goes_to >= function_->block(loop).loop_end || blocks_[loop].heads_divergent_loop) continue;
    blocks_[loop].heads_divergent_loop = found = true;
  }
  return found;
}

// Returns whether it must run again: a loop's header was passed before the loop was known to be divergent.
bool WavePlan::follow_wave() {
  links_.assign(1, {kNoBlock, 0, 0});
  waiting_.assign(function_->num_blocks(), 0);
  bool found_divergent_loop = false;
  for (const BlockId id : function_->forward()) {
    if (is_crowded_) break;
    Block& plan = blocks_[id];
    List waiting = waiting_[id];
    plan.is_gated = links_[waiting].block == id;
    if (plan.is_gated) waiting = links_[waiting].rest;
    if (plan.heads_divergent_loop) waiting = with_loop_exits(id, waiting);
    plan.next_waiting = links_[waiting].block;

    // A gate that may find no lanes skips to the next one.
    if (plan.is_gated && !plan.reunites && waiting != 0) arrive(plan.next_waiting, waiting);
    found_divergent_loop |= is_divergent(function_->block(id).instrs.back()) ? follow_divergent_branch(id, waiting)
                                                                             : follow_uniform_edges(id, waiting);
  }
  return found_divergent_loop;
}

// Lanes that left in an earlier iteration may wait at any exit.
WavePlan::List WavePlan::with_loop_exits(BlockId header, List waiting) {
  const BlockId end = function_->block(header).loop_end;
  for (BlockId inner = header; inner < end && !is_crowded_; ++inner) {
    for (const BlockId exit : function_->block(inner).successors[kLaneEdges]) {
      if (exit >= end) waiting = unite(waiting, prepend(exit, 0));
    }
  }
  return waiting;
}

// Some lanes wait at the later target. The wave takes the others to the next block, or skips ahead if there are none.
bool WavePlan::follow_divergent_branch(BlockId from, List waiting) {
  const BlockId later = function_->block(from).successors[kLaneEdges][1];
  waiting = unite(waiting, prepend(later, 0));
  arrive(from + 1, waiting);
  arrive(std::min(later, blocks_[from].next_waiting), waiting);
  return mark_divergent_loops(from, later, from + 1);
}

// The wave follows its lanes, unless others wait before their target. It then goes there, and leaves its own to wait.
bool WavePlan::follow_uniform_edges(BlockId from, List waiting) {
  const BlockId next = blocks_[from].next_waiting;
  bool found_divergent_loop = false;
  for (const BlockId successor : function_->block(from).successors[kLaneEdges]) {
    if (successor <= from) continue;
    arrive(std::min(successor, next), successor <= next ? waiting : unite(waiting, prepend(successor, 0)));
    found_divergent_loop |= mark_divergent_loops(from, successor, std::min(successor, next));
  }
  return found_divergent_loop;
}

// Lanes may wait at every block that any earlier one has left some for, whether or not the wave came that way.
bool WavePlan::follow_crowded_wave() {
  std::priority_queue<BlockId, std::vector<BlockId>, std::greater<>> waiting;
  waiting.push(kNoBlock);
  bool found_divergent_loop = false;
  for (const BlockId id : function_->forward()) {
    const machine::Block& block = function_->block(id);
    Block& plan = blocks_[id];
    plan.is_gated = waiting.top() == id;
    while (waiting.top() == id) waiting.pop();
    for (BlockId inner = id; plan.heads_divergent_loop && inner < block.loop_end; ++inner) {
      for (const BlockId exit : function_->block(inner).successors[kLaneEdges]) {
        if (exit >= block.loop_end) waiting.push(exit);
      }
    }
    plan.next_waiting = waiting.top();

    const BlockId furthest = is_divergent(block.instrs.back()) ? id + 1 : plan.next_waiting;  // That the wave may go.
    for (const BlockId successor : block.successors[kLaneEdges]) {
      if (successor <= furthest) continue;
      waiting.push(successor);
      found_divergent_loop |= mark_divergent_loops(id, successor, furthest);
    }
  }
  return found_divergent_loop;
}

}  // namespace gcnisel::amdgpu
