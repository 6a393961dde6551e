#include "target/amdgpu/passes/registers/assign_vcc.h"

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

using machine::Block;
using machine::BlockId;
using machine::Instr;
using machine::Operand;

bool VccAssigner::is_short_with_vcc(const Instr& instr, unsigned operand) const {
  return row(instr.opcode).types[operand] == OperandType::Mask && subtarget_.has_e32(instr.opcode);
}

void VccAssigner::survey(const machine::Function& function) {
  words_.clear();
  words_.resize(function.num_words());
  const bool counts_vectors = !subtarget_.has_long_literals;  // For the constants that may lose their last use.
  for (const BlockId id : function.forward()) {
    const Block& block = function.block(id);
    const auto note = [&](const Operand& source, uint32_t index, bool suits_vcc) {
      for (unsigned i = 0; i < source.words; ++i) {
        WordState& state = words_[source.value + i];
        state.is_spread |= !suits_vcc || source.words != mask_.words || (state.uses != 0 && state.block != id);
        ++state.uses;
        state.block = id;
        state.last_use = index;
      }
    };
    for (const machine::Phi& phi : block.phis) {
      const size_t inputs = block.predecessors[target_info().banks[phi.result.bank].edges].size();
      for (size_t i = 0; i < inputs; ++i) {
        if (function.input(phi, i).is_virtual()) note(function.input(phi, i), 0, false);
      }
    }
    for (uint32_t index = 0; index < block.instrs.size(); ++index) {
      const Instr& instr = block.instrs[index];
      constants_.note(instr);
      for (unsigned i = instr.num_results; i < instr.num_operands; ++i) {
        const Operand& source = instr.operands[i];
        if (counts_vectors && source.is_virtual(kVector))
          for_each_word_of(source, [&](machine::Word word) { ++words_[word].uses; });
        if (!source.is_virtual() || source.bank == kVector) continue;
        const Unit unit = row(instr.opcode).unit;
        const bool fills_vcc = instr.opcode == machine::kCopy && instr.result() == mask_.vcc;
        // The allocator can only tie virtual registers.
        const bool is_tied = static_cast<int>(i - instr.num_results) == info(instr.opcode).tied_source;
        note(source, index, !is_tied && (unit == Unit::Salu || unit == Unit::Valu || fills_vcc));
        if (source.words == mask_.words) words_[source.value].gains |= fills_vcc || is_short_with_vcc(instr, i);
      }
    }
  }
}

// Of masks that overlap, the one that ends first wins, which serves the most of them.
void VccAssigner::choose(const Block& block, BlockId id) {
  spans_.clear();
  carries_.clear();
  WordState* holder = nullptr;
  uint32_t busy_until = 0;
  bool is_reserved = false;
  for (uint32_t index = 0; index < block.instrs.size(); ++index) {
    const Instr& instr = block.instrs[index];
    if (is_reserved && (info(instr.opcode).implicit_reads & kVccBit) != 0) is_reserved = false;
    if ((instr.opcode == machine::kCall || instr.opcode == op::p_assembly) && busy_until > index) {
      holder->in_vcc = false;
      busy_until = 0;
    }
    if (instr.num_results == 0) continue;
    const unsigned last = instr.num_results - 1u;
    const Operand& result = instr.result(last);
    if (result.bank != kScalar) continue;
    if (subtarget_.has_null_register && last == 1) carries_.push_back(index);
    if (result == mask_.vcc) {
      if (busy_until > index) holder->in_vcc = false;
      busy_until = 0;
      is_reserved = true;
    }
    if (is_reserved || !result.is_virtual() || result.words != mask_.words) continue;
    WordState& state = words_[result.value];
    const bool is_dead = state.uses == 0;
    const bool is_arithmetic = row(instr.opcode).unit == Unit::Salu || row(instr.opcode).unit == Unit::Valu;
    const bool is_tied = last == 0 && info(instr.opcode).tied_source >= 0;
    if (!is_arithmetic || is_tied || state.is_spread || words_[result.value + mask_.words - 1].is_spread ||
        (!is_dead && state.block != id) || !(state.gains || is_short_with_vcc(instr, last))) {
      continue;
    }
    const uint32_t end = is_dead ? index : state.last_use;
    if (busy_until > index) {
      if (end >= busy_until) continue;
      holder->in_vcc = false;
    }
    holder = &state;
    state.in_vcc = true;
    busy_until = end;
    if (!spans_.empty() && spans_.back().second >= index) {
      spans_.back().second = std::max(spans_.back().second, end);
    } else {
      spans_.emplace_back(index, end);
    }
  }
}

// Nothing then waits for the register.
void VccAssigner::discard_if_unused(Operand& carry) const {
  if (!carry.is_virtual(kScalar) || words_[carry.value].in_vcc) return;
  if (words_[carry.value].uses == 0 && words_[carry.value + carry.words - 1].uses == 0) carry = kNull;
}

// Returns whether a constant has lost its last use.
bool VccAssigner::rewrite(Instr& instr) {
  bool changed = false;
  for (Operand& operand : instr.operands) {
    if (!operand.is_virtual(kScalar) || operand.words != mask_.words || !words_[operand.value].in_vcc) continue;
    operand = mask_.vcc.with_modifiers(operand.modifiers);
    changed = true;
  }
  if (!changed || row(instr.opcode).unit != Unit::Valu) return false;
  const Operand replaced = constants_.fold_into_vector_instr(instr);
  return !replaced.is_none() && --words_[replaced.value].uses == 0;
}

void VccAssigner::run(machine::Function& function) {
  constants_.start(function);
  survey(function);
  bool frees_constant = false;
  for (const BlockId id : function.forward()) {
    std::vector<Instr>& instrs = function.block(id).instrs;
    choose(function.block(id), id);
    for (const uint32_t index : carries_) discard_if_unused(instrs[index].result(1));
    for (const auto& [first, last] : spans_) {
      for (uint32_t index = first; index <= last; ++index) frees_constant |= rewrite(instrs[index]);
    }
  }
  if (!frees_constant) return;
  for (Block& block : function.blocks()) {
    std::erase_if(block.instrs, [&](const Instr& instr) {
      const Operand& result = instr.result();
      return instr.opcode == machine::kCopy && result.is_virtual() && result.words == 1 &&
             instr.source(0).is_immediate() && words_[result.value].uses == 0;
    });
  }
}

}  // namespace gcnisel::amdgpu
