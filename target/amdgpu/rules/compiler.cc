#include "isel/rules/main.h"
#include "target/amdgpu/isa/instr_table.h"

int main(int argc, char** argv) {
  return gcnisel::rules::run_rule_compiler(argc, argv, gcnisel::amdgpu::target_info().instrs);
}
