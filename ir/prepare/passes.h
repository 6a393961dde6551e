// The preparing passes. Each returns whether it changed the function, and costs about one walk over it.
//
// A pass may leave operands that name replaced values. They are resolved before the next one, unless that is simplify.
//
// After lower_switches and remove_unreachable there is at most one edge from one block to another, and an unreachable
// block is empty. All later passes need that and keep it.
#pragma once

#include "ir/prepare/context.h"

namespace gcnisel::ir {

// lower/: what the DAG builder has no form for.

// Inlines the calls that the CallPlan chooses. Too much growth is an error.
bool inline_calls(Context& context);
// Turns each switch into a balanced tree of comparisons, with short chains for sparse cases.
bool lower_switches(Context& context);
// A work-item id is 0 in a dimension whose required size is 1.
bool fold_work_item_ids(Context& context);
// Lets all products and sums fuse, or splits each fmuladd, as PrepareOptions::contraction says.
bool apply_contraction(Context& context);
// Turns memcpy, memmove and memset into loads and stores: straight-line code for a short constant length, else loops.
bool expand_memory_intrinsics(Context& context);
// Turns masked loads, stores, gathers and scatters into a branch and an access for each lane.
bool expand_masked_accesses(Context& context);
// Turns atomics that the target lacks into loops around a cmpxchg of 32 or 64 bits, and private ones into plain code.
// Where the instruction for a generic pointer doesn't serve every kind of memory, it tests for the kind first.
bool expand_atomics(Context& context);
// Lets the target take each buffer pointer apart into a resource and an offset.
inline bool lower_buffer_pointers(Context& context) {
  if (!context.contents.buffer_pointers) return false;
  if (context.options.target != nullptr) return context.options.target->lower_buffer_pointers(context);
  return context.fail(context.function.signature.location, "this target has no buffer pointers");
}
// Expands division, remainder and float conversions of integers wider than 64 bits.
bool expand_wide_integers(Context& context);
// Lets each 64-bit division by a variable test whether a 32-bit one will do.
bool bypass_long_divisions(Context& context);
// Turns frem into a loop that gives the exact remainder.
bool expand_float_remainders(Context& context);
// Puts a loop around each call whose arguments must be uniform and are not, and lets the target expand its own. Without
// Context::uniformity, all but constants count as divergent.
bool expand_wave_operations(Context& context);
bool has_wave_operations(const Module& module, const PreparedFunction& prepared);
// Lets one lane do the atomics of a whole wave on one address. It needs Context::uniformity and a target.
bool combine_atomics(Context& context);
bool has_atomics_to_combine(const PreparedFunction& prepared);

// shape/: the form of the CFG.

// Turns a small switch that only picks values into selects.
bool select_cases(Context& context);
// Folds branches whose way is known, and empties the blocks that nothing reaches.
bool remove_unreachable(Context& context);
// Also joins blocks that follow each other and, when optimising, turns small ifs into selects, and `&&` and `||` into
// one branch.
bool simplify_cfg(Context& context);
// Gives each cycle with several entries one header, which dispatches to them. Loops nested too deeply are an error.
bool make_reducible(Context& context);
// Needs a reducible CFG. Promises loop form: one ret, which every block reaches; a preheader and one back edge for each
// loop; one predecessor for each target of a conditional branch.
bool shape_loops(Context& context);
// Needs loop form. Promises that values leave loops only through phis in exit blocks, and no other phi has one input.
bool close_loops(Context& context);

// scalar/

// Folds constants, identities and branches, and merges equal instructions and loads.
bool simplify(Context& context);
bool remove_dead_code(Context& context);
// Needs loop form. Moves a pure instruction or a load from group memory into the one branch target that uses it, and
// the work on a load under a branch past the next such loads.
bool sink(Context& context);

// memory/

// Reads constant memory in place of an alloca that only holds a copy of it.
bool forward_constant_copies(Context& context);
// Splits allocas that are only accessed at constant offsets into SSA values.
bool promote_allocas(Context& context);
// Rewrites small arrays with variable indices as whole-vector accesses, for promote_allocas.
bool vectorize_allocas(Context& context);
// Needs a reducible CFG. Moves allocas to the entry block. One that may outlive a loop's iteration grows the stack.
bool hoist_allocas(Context& context);
// Runs after that. Keeps lanes that cut the stack back from freeing what other lanes of the wave still hold.
bool track_stack_tops(Context& context);
// Needs loop form. Joins allocas whose addresses are only accessed, if one's last access comes before the other's
// first.
bool share_allocas(Context& context);
// Accesses memory through pointers of a known address space in place of generic ones.
bool infer_address_spaces(Context& context);
// Moves the constants in an address to its last Gep, so that neighbouring accesses share the rest.
bool separate_offsets(Context& context);
// Needs loop form. Sets each access's object, kNoClobber and kNeverWritten.
bool annotate_accesses(Context& context);
// Needs those annotations. Joins loads or stores of bytes and halves within a block, where they fill whole words.
bool merge_narrow_accesses(Context& context);

// loops/: all need loop form.

// Unrolls loops with a small constant trip count completely, one level of a nest at a time.
bool unroll_loops(Context& context);
// Repeats the body of a short loop that loads, and whose trip count is constant, so that its loads overlap and merge.
bool widen_loops(Context& context);
// Moves a loop's test from its top to its bottom, behind a guard.
bool rotate_loops(Context& context);
// Moves pure instructions and loads that give the same value in each iteration to the preheader.
bool hoist_invariants(Context& context);
// Gives an address that moves by the same step in each iteration a phi of its own.
bool reduce_strength(Context& context);

}  // namespace gcnisel::ir
