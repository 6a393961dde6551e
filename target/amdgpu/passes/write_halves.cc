#include "target/amdgpu/passes/write_halves.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "isel/passes/use_counts.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

constexpr Operand kBothLowHalves = Operand::immediate(0x05040100);  // For v_perm_b32.

bool is_plain_conversion(const Instr& instr) {
  return instr.opcode == op::v_cvt_f16_f32 && instr.encoding == kGeneral && instr.controls == 0 &&
         instr.source(0).is_virtual(kVector);
}

class HalfWriter {
 public:
  explicit HalfWriter(const machine::Function& function)
      : uses_(isel::count_uses(function, target_info(), kVector)), definitions_(function.num_words()) {}

  bool rewrite(std::span<Instr> instrs) {
    bool has_changed = false;
    for (Instr& instr : instrs) {
      if (instr.num_results != 0 && instr.result().is_virtual()) definitions_[instr.result().value] = &instr;
      // It may change the rounding mode.
      if (info(instr.opcode).has(machine::kHasSideEffects) || &instr == instrs.data()) first_in_reach_ = &instr;
      const Operand* low = low_half_packed_by(instr);
      if (low == nullptr || !has_one_use(*low) || !has_one_use(instr.source(0))) continue;
      const Instr* high = definitions_[instr.source(0).value];
      if (high == nullptr || !is_plain_conversion(*high) || !is_in_reach(high, &instr)) continue;
      Instr joined = machine::make_instr(op::p_cvt_f16_f32_high, {instr.result()}, {high->source(0), *low});
      joined.origin = high->origin;
      instr = joined;
      has_changed = true;
    }
    return has_changed;
  }

 private:
  bool has_one_use(const Operand& word) const { return word.is_virtual(kVector) && uses_[word.value] == 1; }
  bool is_in_reach(const Instr* earlier, const Instr* now) const {
    return std::less_equal()(first_in_reach_, earlier) && std::less()(earlier, now);
  }

  bool is_constant(const Operand& operand, const Operand& constant) const {
    const Instr* copy = operand.is_virtual() ? definitions_[operand.value] : nullptr;
    return (copy != nullptr && copy->opcode == machine::kCopy ? copy->source(0) : operand) == constant;
  }

  // The first source is the high half.
  const Operand* low_half_packed_by(const Instr& instr) const {
    const bool packs =
        instr.opcode == op::v_perm_b32 && instr.encoding == kGeneral && is_constant(instr.source(2), kBothLowHalves);
    return packs ? &instr.source(1) : nullptr;
  }

  const std::vector<uint32_t> uses_;
  std::vector<const Instr*> definitions_;  // By first word.
  const Instr* first_in_reach_ = nullptr;
};

}  // namespace

bool write_halves(machine::Function& function, const Subtarget& subtarget) {
  if (!subtarget.has_sdwa || !function.has_any(is_plain_conversion)) return false;
  HalfWriter writer(function);
  bool has_changed = false;
  for (machine::Block& block : function.blocks()) has_changed |= writer.rewrite(block.instrs);
  return has_changed;
}

}  // namespace gcnisel::amdgpu
