#include "target/amdgpu/passes/expand_pseudos.h"

#include "isel/machine/insertions.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {

using machine::Instr;
using machine::make_instr;
using machine::Operand;

bool is_reached_through_got(const ir::Module& module, ir::SymbolId id) {
  // The emitters protect the module's own variables, but a function keeps the visibility that it states.
  if (!ir::is_function(id)) return module.is_defined_elsewhere(id);
  const ir::Symbol& function = module.symbol(id);
  const bool may_be_null = function.is_weak() && module.is_defined_elsewhere(id);
  return may_be_null || (!function.is_local() && function.visibility == ir::Visibility::Default);
}

void expand_pseudos(machine::Function& function, const ir::Module* module, const Gpu& gpu) {
  machine::Insertions insertions;
  for (machine::Block& block : function.blocks()) {
    for (size_t i = 0; i < block.instrs.size(); ++i) {
      Instr& instr = block.instrs[i];
      if (instr.opcode == op::p_trap_with_queue) {  // It never returns, so s[0:1] need not be free.
        insertions.add(i, make_instr(op::s_mov_b64, {sgpr(0, 2)}, {instr.source(1)}));
        instr = make_instr(op::s_trap, {}, {instr.source(0)});
      }
      if (instr.opcode == op::p_permlane16_swap || instr.opcode == op::p_permlane32_swap) {
        instr.opcode = instr.opcode == op::p_permlane16_swap ? op::v_permlane16_swap_b32 : op::v_permlane32_swap_b32;
        instr.operands = {instr.result().part(0), instr.result().part(1)};
        instr.num_results = 2;
      }
      if (instr.opcode != op::p_global_address) continue;
      const Operand address = instr.result();
      const Operand symbol = instr.source(0);
      const auto add = [&](const Operand& amount, int32_t symbol_offset) {
        for (const unsigned half : {0, 1}) {
          const Operand word = address.part(half);
          Instr sum = make_instr(half == 0 ? op::s_add_u32 : op::s_addc_u32, {word}, {word, amount.part(half)});
          sum.offset = symbol_offset;
          insertions.add(i + 1, sum);
        }
      };

      if (gpu.getpc_needs_sign_extension)
        insertions.add(i + 1, make_instr(op::s_sext_i32_i16, {address.part(1)}, {address.part(1)}));
      if (module != nullptr && module->contains(symbol.value) && is_reached_through_got(*module, symbol.value)) {
        add(symbol, 0);
        insertions.add(i + 1, make_instr(op::s_load_dwordx2, {address}, {address, Operand{}}));
        if (instr.offset != 0) add(Operand::immediate(instr.offset), 0);
      } else {
        add(symbol, instr.offset);
      }
      instr = make_instr(op::s_getpc_b64, {address}, {});
    }
    insertions.apply(block.instrs);
  }
}

}  // namespace gcnisel::amdgpu
