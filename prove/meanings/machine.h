// One lane of a wave, as the instructions of a select rule see it, and the operands that the selector gives them.
//
// This file is trusted: it restates how the simulator fetches sources and writes results, and what the selector's
// functions promise.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "prove/meanings/nodes.h"

namespace gcnisel::prove {

struct Operand {
  // The selector may have put some of the value into modifiers, so that only an instruction which applies them reads
  // it.
  enum class Modifiers : uint8_t { None, Signs16, Signs32, Signs64, Packed, Mixed };

  Term bits;
  Term is_uniform = truth(true);
  bool is_immediate = false;
  Modifiers modifiers = Modifiers::None;
  bool is_mask = false;  // It has 64 bits, of which a narrow wave has only the low half.
};

class Machine {
 public:
  // `is_scalar` is the bank of the root.
  Machine(const Setting& setting, const Term& is_scalar, unsigned root_width)
      : setting_(setting), is_scalar_(is_scalar), root_width_(root_width) {}

  // Runs an instruction and returns its results.
  std::vector<Operand> emit(unsigned opcode, const std::vector<Operand>& sources, uint64_t controls);

  Operand use(const Value& node);
  // The selector's functions, by their C++ names. They throw an Obstacle for others.
  Operand operand_of_node(const std::string& function, const Value& node);
  Operand operand_of_operands(const std::string& function, const std::vector<Operand>& operands);
  // What the register of an i16 holds beside it.
  Term high_half(const Value& node);

  // What an operand says as the register of a node of this width, and whether it is a proper one.
  struct Reading {
    Term bits;
    Term is_proper;
  };
  Reading read_as_node(const Operand& operand, unsigned width) const;
  const Term& scc() const { return scc_; }
  // Whether the instruction flushes a denormal source, or result, of this width.
  Term flushes(unsigned opcode, unsigned width, bool is_result) const;

 private:
  Term fetch(unsigned opcode, unsigned index, const Operand& operand) const;
  std::vector<Operand> run_scalar(unsigned opcode, std::vector<Term> sources);
  std::vector<Operand> run_vector(unsigned opcode, std::vector<Term> sources, bool clamps);
  Term lane_bit(const Term& mask) const;
  Operand mask_of(const Term& condition) const;

  const Setting& setting_;
  Term is_scalar_;
  unsigned root_width_;
  std::vector<std::pair<Term, Term>> high_halves_;  // By the bits of the node.
  Term any_lane_ = any_bits("lane", 6);
  Term lane_ = z3::ite(setting_.has_narrow_masks(), any_lane_ & 31, any_lane_);
  Term scc_ = any_truth("scc");
  Term vcc_ = any_bits("vcc", 64);
};

}  // namespace gcnisel::prove
