#include <algorithm>

#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

using Operands = Inserter::Operands;

// No order could both keep dominated blocks together and put the return last, if some block never reached it.
bool add_exits_to_endless_loops(Context& context) {
  Function& function = context.function;
  const Cfg& cfg = context.cfg();
  const LoopNest& loops = context.loops();
  EdgeMoves moves(context);
  bool changed = false;
  for (LoopId loop = 0; loop < loops.num_loops(); ++loop) {
    const auto leaves = [&](BlockId block) {
      const std::span<const BlockId> targets = cfg.successors(block);
      return !loops.contains(loop, targets.front()) || !loops.contains(loop, targets.back());
    };
    const std::span<const BlockId> blocks = loops.blocks(loop);
    if (loops.parent(loop) != kNoLoop || std::any_of(blocks.begin(), blocks.end(), leaves)) continue;
    const BlockId header = loops.header(loop);
    const std::span<const BlockId> sources = cfg.predecessors(header);
    const BlockId latch =
        *std::find_if(sources.begin(), sources.end(), [&](BlockId from) { return loops.contains(loop, from); });
    Inserter at(function);
    at.set_location(function[function.terminator(latch)].location);
    const BlockId test = at.add_block();
    const BlockId exit = at.add_block();
    retarget(function, latch, header, test);
    moves.add(header, latch, test);
    at.move_to(test);
    at.branch(at.unary(Op::Freeze, function.constant(kI1, 1)), header, exit);
    at.move_to(exit);
    at.emit(Op::Unreachable, kVoid, {});
    changed = true;
  }
  moves.apply();
  if (changed) context.edges_changed();
  return changed;
}

bool join_returns(Context& context) {
  Function& function = context.function;
  Scratch<BlockId> ends = context.list<BlockId>();
  for (BlockId block : context.cfg().order()) {
    if (function.successors(block).empty()) ends.push_back(block);
  }
  if (ends.size() == 1 && function[function.terminator(ends[0])].op == Op::Ret) return false;

  Inserter at(function);
  at.set_location(function[function.terminator(ends.back())].location);
  at.move_to(function.add_block());
  const Type type = function.signature.result.type;
  Scratch<ValueId> results = context.list<ValueId>();
  for (BlockId end : ends) {
    const ValueId last = function.terminator(end);
    if (!type.is_void())
      results.push_back(function[last].op == Op::Ret ? function.operand(last, 0) : function.poison(type));
    branch_instead(function, end, at.block());
  }
  type.is_void() ? at.emit(Op::Ret, kVoid, {})
                 : at.emit(Op::Ret, kVoid, Operands{at.phi(at.block(), type, results, ends)});
  context.edges_changed();
  return true;
}

class EdgeSplitter {
 public:
  explicit EdgeSplitter(Context& context)
      : context_(context), function_(context.function), moves_(context), sources_(context.list<BlockId>()) {}

  bool run() {
    const Cfg& cfg = context_.cfg();
    const LoopNest& loops = context_.loops();
    const BlockId old_num_blocks = function_.num_blocks();
    for (BlockId block : cfg.order()) {
      const std::span<const BlockId> all = cfg.predecessors(block);
      if (all.size() < 2) continue;
      if (!loops.is_header(block)) {
        split(block, all);
        continue;
      }
      for (bool is_inside : {false, true}) {
        sources_.clear();
        for (BlockId from : all) {
          if (loops.contains(loops.loop_of(block), from) == is_inside) sources_.push_back(from);
        }
        split(sources_.size() == 1 ? block : gather(block), sources_);
      }
    }
    moves_.apply();
    if (function_.num_blocks() == old_num_blocks) return false;
    context_.edges_changed();
    return true;
  }

 private:
  BlockId add_block_before(BlockId target, BlockId source) {
    Inserter at(function_);
    at.set_location(function_[function_.terminator(source)].location);
    at.move_to(function_.add_block(function_.block(target).location));
    at.branch(target);
    return at.block();
  }

  void split(BlockId target, std::span<const BlockId> sources) {
    for (BlockId from : sources) {
      if (function_.successors(from).size() == 1) continue;
      const BlockId middle = add_block_before(target, from);
      retarget(function_, from, target, middle);
      moves_.add(target, from, middle);
    }
  }

  // Leads the edges from sources_, which are sorted, through one new block.
  BlockId gather(BlockId target) {
    const BlockId middle = add_block_before(target, sources_[0]);
    for (BlockId from : sources_) retarget(function_, from, target, middle);
    Scratch<ValueId> inputs[] = {context_.list<ValueId>(), context_.list<ValueId>()};
    Scratch<BlockId> blocks[] = {context_.list<BlockId>(), context_.list<BlockId>()};
    enum { kKept, kGathered };
    for_each_phi(function_, target, [&](ValueId phi) {
      for (int side : {kKept, kGathered}) {
        inputs[side].clear();
        blocks[side].clear();
      }
      for (uint32_t i = 0; i < function_[phi].num_operands; ++i) {
        const BlockId from = function_.extras(phi)[i];
        const int side = std::binary_search(sources_.begin(), sources_.end(), from) ? kGathered : kKept;
        inputs[side].push_back(function_.operand(phi, i));
        blocks[side].push_back(from);
      }
      const Scratch<ValueId>& gathered = inputs[kGathered];
      const bool all_same = std::count(gathered.begin(), gathered.end(), gathered[0]) == std::ssize(gathered);
      Inserter at(function_);
      at.set_location(function_[phi].location);
      inputs[kKept].push_back(all_same ? gathered[0]
                                       : at.phi(middle, function_.type_of(phi), gathered, blocks[kGathered]));
      blocks[kKept].push_back(middle);
      function_.set_operands(phi, inputs[kKept], blocks[kKept]);
    });
    return middle;
  }

  Context& context_;
  Function& function_;
  EdgeMoves moves_;
  Scratch<BlockId> sources_;
};

}  // namespace

bool shape_loops(Context& context) {
  if (context.has_loop_form) return false;
  bool changed = add_exits_to_endless_loops(context);
  changed |= join_returns(context);
  changed |= EdgeSplitter(context).run();
  context.has_loop_form = true;
  return changed;
}

}  // namespace gcnisel::ir
