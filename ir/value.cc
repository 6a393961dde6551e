#include "ir/value.h"

#include <iterator>

namespace gcnisel::ir {

// clang-format off
std::string_view name_of(Op op) {
  static constexpr std::string_view kNames[] = {
      "constant", "zeroinitializer", "undef", "poison", "aggregate", "global", "argument", "forward",
      "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
      "fadd", "fsub", "fmul", "fdiv", "frem", "icmp", "fcmp",
      "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint", "inttoptr",
      "bitcast", "addrspacecast", "fneg", "freeze",
      "select", "getelementptr", "extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue",
      "phi", "alloca", "load", "store", "atomicrmw", "cmpxchg", "fence", "call", "call",
      "br", "br", "switch", "ret", "unreachable"};
  static_assert(std::size(kNames) == static_cast<size_t>(Op::Unreachable) + 1);
  return kNames[static_cast<size_t>(op)];
}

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
