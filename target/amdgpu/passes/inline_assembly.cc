#include "target/amdgpu/passes/inline_assembly.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::BlockId;
using machine::Instr;
using machine::kNoBlock;
using machine::kWaveEdges;
using machine::Operand;

bool is_assembly(const Instr& instr) { return instr.opcode == op::p_assembly; }
bool goes_to_label(const Instr& instr) { return instr.operands[0].kind == Operand::Kind::Block; }

void count_registers_of(const AssemblyStatement& statement, FunctionInfo& function_info) {
  function_info.num_sgprs = std::max(function_info.num_sgprs, statement.clobbered_counts[kScalar]);
  function_info.num_vgprs = std::max(function_info.num_vgprs, statement.clobbered_counts[kVector]);
  function_info.num_agprs = std::max(function_info.num_agprs, statement.clobbered_counts[kAccumulator]);
  for (const Instr& instr : statement.body) {
    function_info.uses_vcc |= ((info(instr.opcode).implicit_reads | info(instr.opcode).implicit_writes) & kVccBit) != 0;
    for (const Operand& operand : instr.operands) {
      function_info.uses_vcc |= operand.overlaps(kVcc);
      function_info.uses_flat_scratch |= operand.overlaps(kFlatScratch);
    }
  }
}

class AssemblyExpander {
 public:
  explicit AssemblyExpander(machine::Function& function) : function_(function) {}

  void run(std::span<const AssemblyStatement> statements) {
    const BlockId count = function_.num_blocks();
    for (BlockId id = 0; id < count; ++id) {
      order_.push_back(id);
      if (std::ranges::any_of(function_.block(id).instrs, is_assembly)) expand_block(id, statements);
    }
    if (order_.size() != count) function_.reorder_blocks(order_);
  }

 private:
  std::vector<Instr>& current() { return function_.block(order_.back()).instrs; }

  // The block's last piece takes over its edges.
  void expand_block(BlockId id, std::span<const AssemblyStatement> statements) {
    const std::vector<Instr> instrs = std::exchange(function_.block(id).instrs, {});
    const machine::BlockList successors = std::exchange(function_.block(id).successors[kWaveEdges], {});
    for (const Instr& instr : instrs)
      is_assembly(instr) ? expand(statements[instr.offset].body, instr.origin) : current().push_back(instr);
    function_.block(order_.back()).successors[kWaveEdges] = successors;
    for (const BlockId next : successors)
      std::ranges::replace(function_.block(next).predecessors[kWaveEdges], id, order_.back());
  }

  // For each place in the body, and for its end, the new block that starts there, if one must.
  std::vector<BlockId> make_blocks(std::span<const Instr> body) {
    std::vector<BlockId> starts(body.size() + 1, kNoBlock);
    const auto start_block_at = [&](size_t index) {
      if (starts[index] == kNoBlock) starts[index] = function_.add_block();
    };
    for (size_t i = 0; i < body.size(); ++i) {
      if (info(body[i].opcode).has(machine::kTerminator)) start_block_at(i + 1);
      if (goes_to_label(body[i])) start_block_at(body[i].source(0).value);
    }
    return starts;
  }

  // Loops must nest, so each counts as reaching to the statement's last backward branch.
  void mark_loops(std::span<const Instr> body, std::span<const BlockId> starts) {
    std::vector<bool> is_header(starts.size());
    size_t end = 0;
    for (size_t i = 0; i < body.size(); ++i) {
      if (!goes_to_label(body[i]) || body[i].source(0).value > i) continue;
      is_header[body[i].source(0).value] = true;
      end = i + 1;
    }
    const BlockId outer = function_.block(order_.back()).loop;
    BlockId innermost = outer;
    for (size_t i = 0; i < starts.size(); ++i) {
      if (starts[i] == kNoBlock) continue;
      machine::Block& block = function_.block(starts[i]);
      if (is_header[i]) block.parent_loop = std::exchange(innermost, starts[i]);
      block.loop = i < end ? innermost : outer;
    }
  }

  void add_edge_to(BlockId target) {
    if (std::ranges::count(function_.block(order_.back()).successors[kWaveEdges], target) == 0)
      function_.add_edge(kWaveEdges, order_.back(), target);
  }

  void expand(std::span<const Instr> body, uint32_t origin) {
    const std::vector<BlockId> starts = make_blocks(body);
    mark_loops(body, starts);
    for (size_t i = 0; i <= body.size(); ++i) {
      if (starts[i] != kNoBlock) {
        if (i == 0 || (body[i - 1].opcode != op::s_branch && body[i - 1].opcode != op::s_endpgm))
          add_edge_to(starts[i]);
        order_.push_back(starts[i]);
      }
      if (i == body.size()) break;
      Instr& instr = current().emplace_back(body[i]);
      instr.origin = origin;
      if (!goes_to_label(instr)) continue;
      instr.source(0).value = starts[instr.source(0).value];
      add_edge_to(instr.source(0).value);
    }
  }

  machine::Function& function_;
  std::vector<BlockId> order_;  // So far. Instructions go into the last.
};

}  // namespace

void bind_assembly(const machine::Function& function, FunctionInfo& info) {
  if (info.assembly.empty()) return;
  for (const machine::Block& block : function.blocks()) {
    for (const Instr& owner : block.instrs) {
      if (!is_assembly(owner)) continue;
      AssemblyStatement& statement = info.assembly[owner.offset];
      const Instr* const slots = &owner - statement.slots.size();
      for (Instr& instr : statement.body) {
        for (Operand& operand : instr.operands) {
          if (!operand.is_virtual()) continue;
          const Operand& slot = slots[AssemblyStatement::slot_of(operand)].operands[0];
          operand = slot.part(AssemblyStatement::offset_of(operand), operand.words).with_modifiers(operand.modifiers);
        }
      }
    }
  }
}

void expand_assembly(machine::Function& function, FunctionInfo& info) {
  if (info.assembly.empty()) return;
  AssemblyExpander(function).run(info.assembly);
  for (const AssemblyStatement& statement : info.assembly) count_registers_of(statement, info);
  info.assembly.clear();
}

}  // namespace gcnisel::amdgpu
