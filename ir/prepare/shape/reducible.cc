// The roots of a cycle are those of its blocks that none of the others dominates. Its entries are among them, so it is
// reducible only if it has one. If it has several, the edges that reach a root from outside, or lead back to it from
// under another, go to a new header, which a phi tells where to go on. Forward edges stay, so that one trip passes
// several roots, and so do a root's own loops. What is left of the cycle without the header lies under single roots, so
// there are only as many rounds as such cycles nest.
//
// What dominates one root dominates them all, so no definition loses its dominance and no code is copied.
#include <algorithm>
#include <iterator>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "ir/analysis/components.h"
#include "ir/hash_map.h"
#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

constexpr uint64_t kMaxDispatchInputs = 4'000'000;

bool fail_too_deep(Context& context, BlockId block) {
  const Function& function = context.function;
  return context.fail(function[function.block(block).first].location,
                      absl::StrCat("loops may be nested at most ", kMaxLoopDepth, " deep"));
}

// `stays(from, entry)` picks the edges that keep their target.
bool add_dispatch(Context& context, const Cfg& cfg, std::span<const BlockId> entries,
                  absl::FunctionRef<bool(BlockId, BlockId)> stays) {
  Function& function = context.function;
  Inserter at(function);
  at.set_location(function[function.terminator(entries[0])].location);
  const BlockId header = function.add_block(function.block(entries[0]).location);

  // Each edge gets a block, because one block may have edges to two entries.
  Scratch<BlockId> edges = context.list<BlockId>();
  Scratch<BlockId> sources = context.list<BlockId>();
  Scratch<size_t> first_edge = context.table<size_t>(1, 0);
  Scratch<ValueId> inputs = context.list<ValueId>();
  Scratch<ValueId> cases = context.list<ValueId>();
  for (BlockId entry : entries) {
    cases.push_back(function.constant(kI32, cases.size()));
    for (BlockId from : cfg.predecessors(entry)) {
      if (stays(from, entry)) continue;
      sources.push_back(from);
      edges.push_back(function.add_block(function.block(entry).location));
      inputs.push_back(cases.back());
      retarget(function, from, entry, edges.back());
      at.move_to(edges.back());
      at.branch(header);
    }
    first_edge.push_back(edges.size());
  }

  // The first entry is the default, so its case gives way to the value that is tested.
  cases[0] = at.phi(header, kI32, inputs, edges);
  at.move_to(header);
  at.emit(Op::Switch, kVoid, cases, entries);

  // Only one entry's phis are live at a time, so the entries share the header's.
  HashMap<std::pair<uint32_t, uint32_t>, ValueId> shared_phis;  // By type, and rank among those of the type.
  Scratch<BlockId> kept_blocks = context.list<BlockId>();
  for (size_t index = 0; index < entries.size(); ++index) {
    HashMap<uint32_t, uint32_t> ranks;
    for_each_phi(function, entries[index], [&](ValueId phi) {
      if (shared_phis.size() * edges.size() > kMaxDispatchInputs) return;
      const Type type = function.type_of(phi);
      const auto [shared, is_new] = shared_phis.try_emplace({type.id(), ranks[type.id()]++});
      if (is_new) {
        inputs.assign(edges.size(), function.poison(type));
        shared->second = at.phi(header, type, inputs, edges);
      }
      inputs.assign(1, shared->second);
      kept_blocks.assign(1, header);
      for (uint32_t i = 0; i < function[phi].num_operands; ++i) {
        const BlockId from = function.extras(phi)[i];
        if (stays(from, entries[index])) {
          inputs.push_back(function.operand(phi, i));
          kept_blocks.push_back(from);
          continue;
        }
        const auto source =
            std::lower_bound(sources.data() + first_edge[index], sources.data() + first_edge[index + 1], from);
        function.operands(shared->second)[source - sources.data()] = function.operand(phi, i);
      }
      inputs.size() == 1 ? function.replace(phi, shared->second) : function.set_operands(phi, inputs, kept_blocks);
    });
  }
  return shared_phis.size() * edges.size() <= kMaxDispatchInputs ||
         context.fail(at.location(), "this cycle has too many entries and phis\nhelp: enter it through one block");
}

// Peels the nest of cycles level by level, and mends the outermost ones that have several entries. A cycle with one
// entry loses that block, and the rest of it is a region in which the next level looks for cycles.
bool mend_outermost_cycles(Context& context) {
  const Cfg& cfg = context.cfg();
  const Dominators& dominators = context.dominators();
  Scratch<uint32_t> regions = context.table<uint32_t>(cfg.num_blocks(), kNoRegion);
  Scratch<uint32_t> components = context.table<uint32_t>(cfg.num_blocks());
  Scratch<BlockId> open = context.list<BlockId>();
  Scratch<BlockId> entries = context.list<BlockId>();
  Scratch<uint32_t> first_position = context.list<uint32_t>();  // By component, in reverse postorder.
  open.assign(cfg.order().begin(), cfg.order().end());
  for (BlockId block : open) regions[block] = 0;

  for (uint32_t depth = 0; !open.empty(); ++depth) {
    if (depth > kMaxLoopDepth) return fail_too_deep(context, open[0]);
    first_position.assign(find_components(cfg, regions, components), ~uint32_t{0});
    for (BlockId block : open)
      first_position[components[block]] = std::min(first_position[components[block]], cfg.position(block));
    std::ranges::sort(open, {},
                      [&](BlockId block) { return std::pair(first_position[components[block]], cfg.position(block)); });

    for (auto begin = open.begin(), end = begin; begin != open.end(); begin = end) {
      const auto is_outside = [&, own = components[*begin]](BlockId block) { return components[block] != own; };
      end = std::find_if(begin, open.end(), is_outside);
      const auto stays = [&](BlockId from, BlockId root) {
        return !is_outside(from) && (cfg.position(from) < cfg.position(root) || dominators.dominates(root, from));
      };
      const auto needs_dispatch = [&](BlockId block) {
        return !std::ranges::all_of(cfg.predecessors(block), [&](BlockId from) { return stays(from, block); }) &&
               is_outside(dominators.idom(block));
      };
      entries.clear();
      std::copy_if(begin, end, std::back_inserter(entries), needs_dispatch);
      const bool needs_mending = entries.size() > 1;
      for (auto member = begin; member != end; ++member) {
        regions[*member] = needs_mending || member == begin ? kNoRegion : components[*member];
      }
      if (needs_mending && !add_dispatch(context, cfg, entries, stays)) return false;
    }
    std::erase_if(open, [&](BlockId block) { return regions[block] == kNoRegion; });
  }
  return true;
}

}  // namespace

bool make_reducible(Context& context) {
  uint32_t depth = 0;
  for (; !context.loops().is_reducible(); ++depth) {
    if (depth == kMaxLoopDepth) return fail_too_deep(context, 0);
    if (!mend_outermost_cycles(context)) return false;
    context.function.resolve_forwards();
    context.contents.switches = true;
    lower_switches(context);
  }
  if (const BlockId header = context.loops().too_deep_header(); header != kNoBlock)
    return fail_too_deep(context, header);
  return depth != 0;
}

}  // namespace gcnisel::ir
