#include "target/amdgpu/assembler/constraints.h"

#include <algorithm>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "target/amdgpu/assembler/written_operand.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

std::optional<machine::Operand> register_in_braces(std::string_view code) {
  Scanner text(code);
  const std::optional<machine::Operand> named = text.accept("{") ? accept_register(text) : std::nullopt;
  return text.accept("}") && text.at_end() ? named : std::nullopt;
}

// Where the letters allow several banks, the vector one takes any value.
bool read_letters(std::string_view letters, Constraint& constraint) {
  for (const char letter : letters) {
    if (letter == 'v' || letter == 'V' || letter == 'X') {
      constraint.bank = kVector;
    } else if (letter == 's' || letter == 'r' || letter == 'a') {
      constraint.bank = constraint.bank.value_or(letter == 'a' ? kAccumulator : kScalar);
    } else if (std::string_view("inIJABCD").find(letter) != std::string_view::npos) {
      constraint.takes_constant = true;
      constraint.zero_extends = letter != 'i' && letter != 'n';
    } else if (letter != '|' && letter != '%' && letter != '^') {
      return false;
    }
  }
  // "VA" is a vector register or an accumulator, and no constant.
  if (letters.find("VA") != std::string_view::npos) constraint.takes_constant = false;
  return constraint.bank || constraint.takes_constant;
}

bool read_constraint(std::string_view code, Constraints& all) {
  if (code.starts_with('~')) {
    if (const std::optional<machine::Operand> named = register_in_braces(code.substr(1)))
      all.clobbers.push_back(*named);
    return true;
  }
  const bool is_output = code.starts_with('=');
  Constraint& constraint = (is_output ? all.outputs : all.inputs).emplace_back();
  constraint.is_early = is_output && code.starts_with("=&");
  code.remove_prefix(is_output + constraint.is_early);
  if (code.starts_with('{')) {
    constraint.named = register_in_braces(code);
    if (constraint.named) constraint.bank = constraint.named->bank;
    return constraint.named.has_value();
  }
  if (size_t output = 0; !is_output && absl::SimpleAtoi(std::string(code), &output)) {
    const bool is_taken = std::ranges::count(all.inputs, std::optional(output), &Constraint::tied_to) != 0;
    constraint.tied_to = output;
    return output < all.outputs.size() && !is_taken;
  }
  return read_letters(code, constraint) && (!is_output || constraint.bank);
}

}  // namespace

absl::StatusOr<Constraints> read_constraints(std::string_view text) {
  Constraints all;
  for (const absl::string_view code :
       absl::StrSplit(absl::string_view(text.data(), text.size()), ',', absl::SkipEmpty())) {
    if (read_constraint({code.data(), code.size()}, all)) continue;
    return absl::InvalidArgumentError(
        "the constraint '" + std::string(code) + "' is not supported\n" +
        "note: there are v, s, a, those for constants, {REGISTER} and an output's number");
  }
  return all;
}

bool has_uniform_outputs(std::string_view constraints) {
  const absl::StatusOr<Constraints> all = read_constraints(constraints);
  return all.ok() && std::ranges::all_of(all->outputs, [](const Constraint& output) { return output.bank == kScalar; });
}

}  // namespace gcnisel::amdgpu
