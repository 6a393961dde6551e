// The C++ for what a rule does once its pattern has matched.
#pragma once

#include <string>

#include "isel/rules/generate/candidates.h"

namespace gcnisel::rules {

// The functions that generated code calls, to stand at the top of a file.
extern const char* const kPrelude;

std::string cpp_op(const NodeDeclaration* node);  // Null is the constant.
std::string cpp_type(Type type);
std::string cpp_sort(Sort sort);
std::string cpp_literal(uint64_t value);

// The parameters and the body of a function that checks the guards, asks to fire `info` and builds the result. It takes
// the context, the root and the pattern's variables. Typings that differ only in the root's type give the same text.
std::string action_function(const Candidate& candidate, RuleSetKind kind, const std::string& info);

}  // namespace gcnisel::rules
