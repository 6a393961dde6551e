#include "ir/operations.h"

namespace gcnisel::ir {

std::string_view name_of(Op op) {
  static constexpr std::string_view kNames[] = {
#define OPERATION(id, name, ...) name,
#include "ir/operations.def"
#undef OPERATION
  };
  return kNames[static_cast<size_t>(op)];
}

Flags allowed_flags(Op op) {
  static constexpr Flags kFlags[] = {
#define OPERATION(id, name, traits, flags) flags,
#include "ir/operations.def"
#undef OPERATION
  };
  return kFlags[static_cast<size_t>(op)];
}

Predicate swapped(Predicate predicate) {
  if (is_equality(predicate)) return predicate;
  // Greater and less come in pairs that lie two apart.
  const int index = static_cast<int>(predicate) - static_cast<int>(Predicate::Ugt);
  return static_cast<Predicate>(static_cast<int>(Predicate::Ugt) + (index ^ 2));
}

std::optional<Predicate> integer_predicate(uint64_t llvm_number) {
  constexpr uint64_t kEqual = 32, kSignedLessOrEqual = 41;
  if (llvm_number < kEqual || llvm_number > kSignedLessOrEqual) return std::nullopt;
  return static_cast<Predicate>(llvm_number - kEqual + static_cast<unsigned>(Predicate::Eq));
}

// clang-format off
std::string_view name_of(Predicate predicate) {
  static constexpr std::string_view kNames[] = {
      "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
      "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
  return kNames[static_cast<size_t>(predicate)];
}

std::string_view name_of(AtomicOp op) {
  static constexpr std::string_view kNames[kNumAtomicOps] = {
      "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
      "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum"};
  return kNames[static_cast<size_t>(op)];
}

std::string_view name_of(Ordering ordering) {
  static constexpr std::string_view kNames[] = {"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"};
  return kNames[static_cast<size_t>(ordering)];
}

std::string_view name_of(Scope scope) {
  static constexpr std::string_view kNames[] = {"singlethread", "wavefront", "workgroup", "agent", ""};
  return kNames[static_cast<size_t>(scope)];
}
// clang-format on

}  // namespace gcnisel::ir
