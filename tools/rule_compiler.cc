// Compiles node declarations and combine rules. A target builds its own compiler for select rules.

#include "isel/rules/main.h"

int main(int argc, char** argv) { return gcnisel::rules::run_rule_compiler(argc, argv, {}); }
