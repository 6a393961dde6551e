// The rule compiler, with the instructions that select.rules names.
#include "examples/riscv/isa.h"
#include "isel/rules/main.h"

int main(int argc, char** argv) { return gcnisel::rules::run_rule_compiler(argc, argv, gcnisel::riscv::kInstrs); }
