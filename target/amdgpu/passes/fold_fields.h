// Lets instructions read a byte or a half of a register in place: by SDWA, or where that is gone by op_sel.
//
// Needs:    SSA form, with literals folded and no dead code.
// Promises: an extraction is folded into all its users and removed, or into none.
// Cost:     one walk.
#pragma once

#include <utility>
#include <vector>

#include "isel/machine/function.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel::amdgpu {

class FieldFolder {
 public:
  explicit FieldFolder(const Subtarget& subtarget) : subtarget_(subtarget) {}

  void run(machine::Function& function);

 private:
  // What a word was extracted from.
  struct Field {
    machine::Word whole = 0;
    machine::BlockId block = 0;
    Select select = Select::Dword;  // For a word that is no field, or that some user needs as it is.
    bool is_signed = false;
  };
  struct Use {
    machine::Instr* instr;
    unsigned source;
  };

  static Field field_made_by(const machine::Instr& instr, machine::BlockId block);
  bool takes_high_half(const machine::Instr& instr, unsigned source) const;
  bool takes_field(const machine::Instr& instr, unsigned source, const Field& field) const;
  void keep(const machine::Operand& operand);
  void keep_phi_inputs(const machine::Function& function);
  void remove_extractions(machine::Function& function);

  const Subtarget& subtarget_;
  std::vector<Field> fields_;  // By word.
  std::vector<Use> uses_;
  std::vector<std::pair<machine::BlockId, uint32_t>> extractions_;  // With their indices.
  std::vector<uint32_t> folded_;
};

}  // namespace gcnisel::amdgpu
