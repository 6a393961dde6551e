#include "isel/rules/main.h"
#include "tests/rules/toy.h"

int main(int argc, char** argv) { return gcnisel::rules::run_rule_compiler(argc, argv, gcnisel::toy::kInstrs); }
