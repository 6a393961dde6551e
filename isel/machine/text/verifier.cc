#include "isel/machine/text/verifier.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace gcnisel::machine {
namespace {

// Along one set of edges. Blocks are in topological order but for back edges, which never change dominance.
class Dominance {
 public:
  Dominance(const Function& function, Edges edges) : spans_(function.num_blocks()) {
    std::vector<BlockId> parents(function.num_blocks(), kNoBlock);
    parents[0] = 0;
    for (BlockId id = 1; id < function.num_blocks(); ++id) {
      BlockId& parent = parents[id];
      for (BlockId other : function.block(id).predecessors[edges]) {
        if (other >= id || parents[other] == kNoBlock) continue;
        if (parent == kNoBlock) parent = other;
        while (parent != other) (parent > other ? parent : other) = parents[std::max(parent, other)];
      }
    }
    for (BlockId id = function.num_blocks(); id-- > 0;) {
      if (parents[id] == kNoBlock) continue;
      ++spans_[id].size;
      if (id != 0) spans_[parents[id]].size += spans_[id].size;
    }
    std::vector<uint32_t> used(function.num_blocks(), 1);
    for (BlockId id = 1; id < function.num_blocks(); ++id) {
      if (parents[id] == kNoBlock) continue;
      spans_[id].first = spans_[parents[id]].first + used[parents[id]];
      used[parents[id]] += spans_[id].size;
    }
  }

  bool reaches(BlockId id) const { return spans_[id].size != 0; }
  bool dominates(BlockId a, BlockId b) const { return spans_[b].first - spans_[a].first < spans_[a].size; }

 private:
  struct Subtree {  // In a preorder of the dominator tree.
    uint32_t first = 0;
    uint32_t size = 0;
  };
  std::vector<Subtree> spans_;
};

class Verifier {
 public:
  Verifier(const Function& function, Stage stage, const Dialect& dialect)
      : function_(function),
        stage_(stage),
        dialect_(dialect),
        target_(dialect.target),
        banks_(function.num_words()),
        definitions_(function.num_words()) {}

  absl::Status run() {
    for (block_ = 0; block_ < function_.num_blocks(); ++block_) check_edges();
    if (!status_.ok()) return status_;
    for_each([&](const Phi& phi) { check_phi(phi); }, [&](const Instr& instr) { check_instr(instr); });
    for (block_ = 0; block_ < function_.num_blocks(); ++block_) check_branches();
    if (!status_.ok()) return status_;

    dominance_ = {Dominance(function_, kLaneEdges), Dominance(function_, kWaveEdges)};
    for_each([&](const Phi& phi) { check_phi_uses(phi); },
             [&](const Instr& instr) {
               for (const Operand& source : instr.sources()) check_use(source, {block_, position_});
             });
    return status_;
  }

 private:
  struct Place {
    BlockId block = kNoBlock;
    uint32_t position = 0;  // Phis are at 0.
  };

  bool require(bool holds, std::string_view problem) {
    if (holds || !status_.ok()) return holds;
    const std::string where = instr_ != nullptr ? absl::StrCat(", at '", print(*instr_, dialect_), "'")
                              : phi_ != nullptr ? absl::StrCat(", at the phi of word ", phi_->result.value)
                                                : "";
    status_ = absl::InternalError(absl::StrCat("in bb", block_, where, ": ", std::string(problem)));
    return false;
  }

  template <typename OnPhi, typename OnInstr>
  void for_each(OnPhi on_phi, OnInstr on_instr) {
    for (block_ = 0; block_ < function_.num_blocks(); ++block_) {
      position_ = 0;
      for (const Phi& phi : function_.block(block_).phis) on_phi(*(phi_ = &phi));
      phi_ = nullptr;
      for (const Instr& instr : function_.block(block_).instrs) {
        ++position_;
        on_instr(*(instr_ = &instr));
      }
      instr_ = nullptr;
    }
  }

  void check_edges() {
    const Block& block = function_.block(block_);
    const auto mirrors = [&](BlockId other, const BlockList& own, auto Block::*lists, Edges edges) {
      return other < function_.num_blocks() &&
             std::ranges::count((function_.block(other).*lists)[edges], block_) == std::ranges::count(own, other);
    };
    for (const Edges edges : {kLaneEdges, kWaveEdges}) {
      for (const BlockId from : block.predecessors[edges]) {
        require(mirrors(from, block.predecessors[edges], &Block::successors, edges), "a predecessor doesn't lead here");
      }
      for (const BlockId to : block.successors[edges]) {
        if (!require(mirrors(to, block.successors[edges], &Block::predecessors, edges),
                     "a successor doesn't list it")) {
          continue;
        }
        const Block& header = function_.block(to);
        require(to > block_ || (header.loop == to && block_ < header.loop_end),
                "a back edge leads to no loop around it");
      }
    }
  }

  // Where the wave goes is spelled out by the Block operands and by falling through.
  void check_branches() {
    const Block& block = function_.block(block_);
    const BlockList& successors = block.successors[kWaveEdges];
    BlockList targets;
    bool has_terminator = false;
    for (const Instr& instr : block.instrs) {
      const bool is_terminator = target_.info(instr).has(kTerminator);
      require(is_terminator || !has_terminator, "an instruction follows a terminator");
      has_terminator |= is_terminator;
      for (const Operand& source : instr.sources()) {
        if (source.kind == Operand::Kind::Block) targets.push_back(source.value);
      }
    }
    const bool has_next = std::ranges::count(successors, block_ + 1) != 0;
    require(has_terminator || has_next, "it falls through without an edge");
    for (const BlockId to : targets) require(std::ranges::count(successors, to) != 0, "a branch has no edge");
    for (const BlockId to : successors) {
      require(to == block_ + 1 || std::ranges::count(targets, to) != 0, "an edge has no branch");
    }
  }

  bool check_register(const Operand& operand) {
    if (!require(operand.bank < target_.banks.size() && operand.words != 0, "a register has no bank or no size")) {
      return false;
    }
    if (!operand.is_virtual()) return true;
    bool valid = require(stage_ == Stage::Ssa, "a virtual register is left") &&
                 require(operand.value + operand.words <= function_.num_words(), "a virtual register was never made");
    for (unsigned i = 0; valid && i < operand.words; ++i) {
      std::optional<Bank>& bank = banks_[operand.value + i];
      valid = require(std::exchange(bank, operand.bank).value_or(operand.bank) == operand.bank,
                      "a word is named with two banks");
    }
    return valid;
  }

  void define(const Operand& result) {
    if (!require(result.is_register(), "a result is no register") || !check_register(result)) return;
    for (unsigned i = 0; result.is_virtual() && i < result.words; ++i) {
      Place& definition = definitions_[result.value + i];
      require(definition.block == kNoBlock, "a word is defined twice");
      definition = {block_, position_};
    }
  }

  const BlockList& predecessors_of(const Phi& phi) const {
    return function_.block(block_).predecessors[target_.banks[phi.result.bank].edges];
  }

  void check_phi(const Phi& phi) {
    require(stage_ != Stage::Final, "a phi is left");
    define(phi.result);
    for (size_t i = 0; status_.ok() && i < predecessors_of(phi).size(); ++i) {
      const Operand& input = function_.input(phi, i);
      if (input.is_register() && check_register(input))
        require(input.words == phi.result.words, "an input's size differs");
    }
  }

  void check_operand(const Operand& operand, const OperandInfo& wanted) {
    if (operand.is_register()) {
      if (!check_register(operand)) return;
      require(wanted.takes(operand.bank), "an operand is in a bank that it cannot take");
      require(
          wanted.words == 0 || wanted.words == operand.words || (wanted.is_lane_mask && operand.words < wanted.words),
          "an operand has the wrong size");
    } else if (operand.is_none()) {
      require(wanted.optional || is_generic(instr_->opcode), "an operand is missing");
    } else {
      require(wanted.takes_immediate || wanted.banks == 0, "an operand must be a register");
    }
  }

  // The allocator frees the register when the argument dies.
  void check_argument(const Instr& argument) {
    const std::vector<Instr>& instrs = function_.block(block_).instrs;
    for (const Instr& earlier : std::span(instrs).first(position_ - 1) | std::views::reverse) {
      if (earlier.opcode == kCall) return;
      require(earlier.opcode != kArgument || !earlier.source(0).overlaps(argument.source(0)),
              "two arguments name one register");
    }
  }

  void check_instr(const Instr& instr) {
    const InstrInfo& info = target_.info(instr);
    require(!is_generic(instr.opcode) || stage_ != Stage::Final, "a generic instruction is left");
    if (!require(instr.num_results == info.num_results && instr.num_sources() == info.num_sources,
                 "it has the wrong number of operands")) {
      return;
    }
    for (unsigned i = 0; i < instr.num_operands; ++i) check_operand(instr.operands[i], info.operands[i]);
    for (const Operand& result : instr.results()) {
      define(result);
      if (!info.has(kEarlyClobber) && !instr.may_fault_half_way()) continue;
      for (unsigned i = 0; i < instr.num_sources(); ++i) {
        require(int(i) == info.tied_source || !result.overlaps(instr.source(i)), "an early result overlaps a source");
      }
    }
    if (instr.opcode == kCopy && instr.source(0).is_register()) {
      require(instr.result().words == instr.source(0).words, "a copy changes the size");
    }
    if (instr.opcode == kArgument) check_argument(instr);
    if (is_generic(instr.opcode) || !status_.ok() || !dialect_.find_fault) return;
    const std::string_view fault = dialect_.find_fault(instr, stage_);
    require(fault.empty(), fault);
  }

  void check_use(const Operand& operand, Place use) {
    if (!operand.is_virtual()) return;
    const Dominance& dominance = dominance_[target_.banks[operand.bank].edges];
    for (Word word = operand.value; word < operand.value + operand.words; ++word) {
      const Place definition = definitions_[word];
      if (!require(definition.block != kNoBlock, "a word is never defined") || !dominance.reaches(use.block)) continue;
      require(definition.block == use.block ? definition.position < use.position
                                            : dominance.dominates(definition.block, use.block),
              "a word's definition doesn't dominate this use");
    }
  }

  void check_phi_uses(const Phi& phi) {
    const BlockList& predecessors = predecessors_of(phi);
    for (size_t i = 0; i < predecessors.size(); ++i) check_use(function_.input(phi, i), {predecessors[i], UINT32_MAX});
  }

  const Function& function_;
  Stage stage_;
  const Dialect& dialect_;
  const TargetInfo& target_;
  std::vector<std::optional<Bank>> banks_;  // By word.
  std::vector<Place> definitions_;          // By word.
  std::vector<Dominance> dominance_;        // By Edges.
  absl::Status status_;
  BlockId block_ = 0;
  uint32_t position_ = 0;
  const Instr* instr_ = nullptr;
  const Phi* phi_ = nullptr;
};

}  // namespace

absl::Status verify(const Function& function, Stage stage, const Dialect& dialect) {
  if (function.num_blocks() == 0) return absl::InternalError("the function has no block");
  return Verifier(function, stage, dialect).run();
}

}  // namespace gcnisel::machine
