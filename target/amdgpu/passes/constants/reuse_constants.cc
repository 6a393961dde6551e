#include "target/amdgpu/passes/constants/reuse_constants.h"

#include <algorithm>
#include <array>
#include <optional>

#include "isel/allocate/register_set.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

// A special register can change without an instruction that names it.
bool moves_constant(const Instr& instr, const Gpu& gpu) {
  const bool is_move = instr.opcode == op::s_mov_b32 ? instr.result().value < gpu.addressable_sgprs
                                                     : instr.opcode == op::v_mov_b32 && !rearranges_sources(instr);
  return is_move && instr.source(0).is_immediate();
}

bool fill_scalar_pair(const Instr& low, const Instr& high) {
  return low.opcode == op::s_mov_b32 && high.opcode == low.opcode && high.source(0).is_immediate() &&
         low.result().value % 2 == 0 && high.result().value == low.result().value + 1;
}

// Of the scalar and the vector bank. A vector register holds its constant in the active lanes.
class HeldConstants {
 public:
  bool is_repeated(const Instr& move) const { return holds(move.result(), move.source(0)); }

  std::optional<Operand> pair_that_holds(const Operand& low, const Operand& high) const {
    std::optional<Operand> found;
    known_[kScalar].for_each([&](isel::Register reg) {
      if (reg % 2 == 0 && holds(sgpr(reg), low) && holds(sgpr(reg + 1), high)) found = sgpr(reg).part(0, 2);
    });
    return found;
  }

  void note_move(const Instr& move) {
    known_[move.result().bank].insert(move.result().value);
    bits_[move.result().bank][move.result().value] = move.source(0).value;
    is_empty_ = false;
  }

  void forget_results_of(const Instr& instr) {
    if (is_empty_) return;
    // A call or a statement of assembly may write any register.
    if (info(instr.opcode).has(machine::kHasSideEffects) || (info(instr.opcode).implicit_writes & kExecBit) != 0)
      return forget_all();
    for (const Operand& result : instr.results()) {
      if (result.overlaps(kExec)) known_[kVector] = {};
      if (result.bank == kAccumulator) continue;
      machine::for_each_word_of(result, [&](isel::Register reg) { known_[result.bank].erase(reg); });
    }
  }

  void forget_all() {
    known_ = {};
    is_empty_ = true;
  }

 private:
  bool holds(const Operand& reg, const Operand& constant) const {
    return known_[reg.bank].contains(reg.value) && bits_[reg.bank][reg.value] == constant.value;
  }

  static_assert(kScalar < 2 && kVector < 2);
  std::array<isel::RegisterSet, 2> known_;
  std::array<std::array<uint32_t, isel::RegisterSet::kSize>, 2> bits_;
  bool is_empty_ = true;
};

void reuse_constants_in(std::vector<Instr>& instrs, const Gpu& gpu, HeldConstants& held) {
  auto kept = instrs.begin();
  for (auto instr = instrs.begin(); instr != instrs.end(); ++instr) {
    if (!moves_constant(*instr, gpu)) {
      held.forget_results_of(*instr);
    } else if (held.is_repeated(*instr)) {
      continue;
    } else {
      const auto high = instr + 1;
      const bool is_pair = high != instrs.end() && fill_scalar_pair(*instr, *high) && !held.is_repeated(*high);
      const std::optional<Operand> source =
          is_pair ? held.pair_that_holds(instr->source(0), high->source(0)) : std::nullopt;
      held.note_move(*instr);
      if (source) {
        held.note_move(*high);  // So it is dropped in its turn.
        instr->opcode = op::s_mov_b64;
        instr->result().words = 2;
        instr->source(0) = *source;
      }
    }
    if (kept != instr) *kept = *instr;
    ++kept;
  }
  instrs.erase(kept, instrs.end());
}

}  // namespace

void reuse_constants(machine::Function& function, const Gpu& gpu) {
  HeldConstants held;
  for (machine::Block& block : function.blocks()) {
    held.forget_all();
    reuse_constants_in(block.instrs, gpu, held);
  }
}

}  // namespace gcnisel::amdgpu
