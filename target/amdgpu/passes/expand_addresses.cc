#include "target/amdgpu/passes/expand_addresses.h"

#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/passes/insertions.h"

namespace gcnisel::amdgpu {

using machine::Instr;
using machine::make_instr;
using machine::Operand;

void expand_addresses(machine::Function& function, std::span<const ir::Global> globals) {
  if (globals.empty()) return;
  Insertions insertions;
  for (machine::Block& block : function.blocks()) {
    for (size_t i = 0; i < block.instrs.size(); ++i) {
      Instr& instr = block.instrs[i];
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

      if (symbol.value < globals.size() && is_defined_elsewhere(globals[symbol.value])) {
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
