#include "tools/random_programs/reducer.h"

#include <algorithm>

#include "ir/text/printer.h"
#include "ir/text/reader.h"
#include "target/amdgpu/dialect/dialect.h"

namespace gcnisel::random_programs {
namespace {

using ir::BlockId, ir::Function, ir::Op, ir::ValueId;

std::vector<ValueId> all_instructions(const Function& function) {
  std::vector<ValueId> ids;
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    for (ValueId id : function.instructions(block)) ids.push_back(id);
  }
  return ids;
}

// Tidying. It uses none of the compiler's passes, since any of them may be the one at fault.

std::vector<BlockId> reachable_blocks(const Function& function) {
  std::vector<BlockId> blocks = {0};
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (BlockId next : function.successors(blocks[i])) {
      if (std::ranges::count(blocks, next) == 0) blocks.push_back(next);
    }
  }
  std::ranges::sort(blocks);
  return blocks;
}

void drop_lost_inputs(Function& function, ValueId phi, std::vector<BlockId> predecessors) {
  std::vector<ValueId> inputs;
  for (BlockId from : predecessors) inputs.push_back(function.phi_input(phi, from));
  function.set_operands(phi, inputs, predecessors);
  if (inputs.size() == 1) function.replace(phi, inputs[0]);
}

void join_with_successor(Function& function, BlockId block, BlockId successor) {
  function.remove(function.terminator(block));
  for (ValueId id : function.instructions(successor)) {
    function.remove(id);
    function.insert(id, block);
  }
  for (BlockId next : function.successors(block)) {
    for (ValueId id : function.instructions(next)) {
      if (function[id].op == Op::Phi) std::ranges::replace(function.extras(id), successor, block);
    }
  }
}

std::vector<bool> find_live_instructions(const Function& function) {
  std::vector<bool> is_live(function.num_values());
  std::vector<ValueId> work = all_instructions(function);
  std::erase_if(work, [&](ValueId id) { return !has_effects(function[id]); });
  while (!work.empty()) {
    const ValueId id = work.back();
    work.pop_back();
    if (is_live[id] || !is_instruction(function[id].op)) continue;
    is_live[id] = true;
    work.insert(work.end(), function.operands(id).begin(), function.operands(id).end());
  }
  return is_live;
}

void remove_dead_code(Function& function) {
  const std::vector<bool> is_live = find_live_instructions(function);
  for (ValueId id : all_instructions(function)) {
    if (!is_live[id]) function.remove(id);
  }
}

Function tidied(Function function) {
  const std::vector<BlockId> blocks = reachable_blocks(function);
  std::vector<std::vector<BlockId>> predecessors(function.num_blocks());
  for (BlockId block : blocks) {
    for (BlockId next : function.successors(block)) predecessors[next].push_back(block);
  }
  for (ValueId id : all_instructions(function)) {
    const BlockId block = function[id].block;
    if (!std::ranges::binary_search(blocks, block)) {
      function.remove(id);
    } else if (function[id].op == Op::Phi) {
      drop_lost_inputs(function, id, predecessors[block]);
    }
  }
  function.resolve_forwards();
  for (BlockId block : blocks) {
    while (function.terminator(block) != ir::kNoValue && function[function.terminator(block)].op == Op::Br) {
      const BlockId next = function.successors(block)[0];
      if (predecessors[next].size() != 1) break;
      join_with_successor(function, block, next);
    }
  }
  remove_dead_code(function);
  Function result;
  std::vector<uint32_t> scratch;
  result.assign_compacted(function, reachable_blocks(function), scratch);
  result.signature = function.signature;
  return result;
}

// Edits. Each says whether it changed the instruction, and has a few variants.

bool remove_effect(Function& function, ValueId id, unsigned) {
  const ir::Value& value = function[id];
  // The interpreter takes the fences around a barrier for granted.
  const auto is_barrier = [&](ValueId other) {
    return other != ir::kNoValue && function[other].is(ir::Intrinsic::GroupBarrier);
  };
  if (value.op == Op::Fence && (is_barrier(value.previous) || is_barrier(value.next))) return false;
  if (!has_effects(value) || is_terminator(value.op)) return false;
  if (value.type.is_void()) {
    function.remove(id);
  } else {
    function.replace(id, function.zero(value.type));
  }
  return true;
}

bool fix_branch(Function& function, ValueId id, unsigned variant) {
  if (function[id].op != Op::CondBr && function[id].op != Op::Switch) return false;
  const BlockId target = variant == 0 ? function.extras(id).back() : function.extras(id).front();
  function[id].op = Op::Br;
  function.set_operands(id, {}, {&target, 1});
  return true;
}

bool make_constant(Function& function, ValueId id, unsigned variant) {
  const ir::Type type = function.type_of(id);
  if (!type.is_integer() && !type.is_float()) return false;
  function.replace(id, function.constant(type, variant));
  return true;
}

bool use_operand(Function& function, ValueId id, unsigned variant) {
  if (variant >= function[id].num_operands) return false;
  const ValueId operand = function.resolve(function.operand(id, variant));
  if (operand == id || function.type_of(operand) != function.type_of(id)) return false;
  function.replace(id, operand);
  return true;
}

bool drop_flags(Function& function, ValueId id, unsigned) { return std::exchange(function[id].flags, 0) != 0; }

class Reducer {
 public:
  using Edit = bool (*)(Function&, ValueId, unsigned variant);

  Reducer(Program program, const std::function<bool(const Program&)>& still_fails)
      : best_(std::move(program)), still_fails_(still_fails) {}

  Program run() {
    absl::StatusOr<ir::Module> module = ir::read_module({"program", best_.text}, amdgpu::dialect());
    if (!module.ok()) return best_;
    module_ = *std::move(module);
    for (std::string before; before != best_.text;) {
      before = best_.text;
      current_ = 0;
      try_without(&ir::FunctionAttributes::required_work_group_size);
      try_without(&ir::FunctionAttributes::max_vector_registers);
      try_without(&ir::FunctionAttributes::max_scalar_registers);
      shrink_launch();
      for (; current_ < module_.functions.size(); ++current_) {
        sweep(remove_effect, 1);
        sweep(fix_branch, 2);
        sweep(make_constant, 2);
        sweep(use_operand, 3);
        sweep(drop_flags, 1);
      }
    }
    return best_;
  }

 private:
  Function& function() { return module_.functions[current_]; }

  bool try_program(Program program) {
    if (!still_fails_(program)) return false;
    best_ = std::move(program);
    return true;
  }

  bool try_function(Function candidate) {
    std::swap(function(), candidate);
    if (try_program({ir::print(module_), best_.launch})) return true;
    std::swap(function(), candidate);
    return false;
  }

  template <typename T>
  void try_without(T ir::FunctionAttributes::*limit) {
    Function candidate = function();
    if (std::exchange(candidate.signature.attributes.*limit, {}) != T{}) try_function(std::move(candidate));
  }

  void shrink_launch() {
    for (uint32_t size = 1; size < best_.launch.num_items(); size *= 2) {
      try_program({best_.text, {{size, 1, 1}, {size, 1, 1}, best_.launch.arguments}});
    }
    for (size_t i = 0; i < function().num_arguments(); ++i) {
      if (!function().type_of(i).is_pointer()) continue;
      for (Program program = best_; program.launch.arguments[i].size() >= 8;) {
        program.launch.arguments[i].resize(program.launch.arguments[i].size() / 8 * 4);
        if (!try_program(program)) break;
      }
    }
  }

  // Goes backwards, so that what an edit leaves dead is never tried. The step grows while edits succeed.
  void sweep(Edit edit, unsigned variants) {
    for (unsigned variant = 0; variant < variants; ++variant) {
      size_t done = 0, step = 1;
      for (std::vector<ValueId> ids = all_instructions(function()); done < ids.size();) {
        Function candidate = function();
        size_t edits = 0, next = done;
        for (; next < ids.size() && edits < step; ++next) edits += edit(candidate, ids[ids.size() - 1 - next], variant);
        if (edits == 0) break;
        candidate.resolve_forwards();
        if (try_function(tidied(std::move(candidate)))) {
          ids = all_instructions(function());
          step *= 2;
        } else if (edits == 1) {
          done = next;
          step = 1;
        } else {
          step = edits / 2;
        }
      }
    }
  }

  Program best_;
  const std::function<bool(const Program&)>& still_fails_;
  ir::Module module_;
  ir::FunctionId current_ = 0;  // The function that is being edited.
};

}  // namespace

Program reduce(Program program, const std::function<bool(const Program&)>& still_fails) {
  return Reducer(std::move(program), still_fails).run();
}

size_t count_live_instructions(const Function& function) {
  const std::vector<bool> is_live = find_live_instructions(function);
  return std::count(is_live.begin(), is_live.end(), true);
}

}  // namespace gcnisel::random_programs
