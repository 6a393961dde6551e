// What a target adds to LLVM's IR: its triple, its intrinsics, and its attributes and metadata.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ir/import/notions.h"
#include "ir/intrinsic_table.h"

namespace gcnisel::ir {

// A call as a reader has decoded it.
struct Call {
  Parameter result;
  std::span<const ValueId> arguments;
  Flags flags = 0;
  Location location = kNoLocation;
  uint32_t alignments[2] = {1, 1};   // Those stated on the first two arguments.
  std::vector<Parameter> described;  // The arguments with their attributes, unless an intrinsic is called.

  ValueId argument(size_t index) const { return index < arguments.size() ? arguments[index] : kNoValue; }
};

// An intrinsic that the IR has no need of, such as a hint or an old spelling of an instruction.
struct Substitute {
  std::string_view stem;  // Its name, without the suffixes that name types.
  // Null for a call that comes to nothing, whose arguments need not be read.
  ValueId (*make)(const Call& call, Importer& importer) = nullptr;
  IntrinsicTable::Words words = {};  // Those that its metadata arguments may be.
  bool reads_arguments = true;       // If not, `make` may get none.
};

std::vector<Substitute> llvm_substitutes();

struct RefusedIntrinsics {
  std::string_view prefix;
  std::string_view message;
};

struct Dialect {
  // That of no target. It takes any triple.
  static const Dialect& generic();

  std::string_view triple;
  std::string_view kernel_convention = "spir_kernel";  // As it is printed,
  uint32_t kernel_convention_number = 76;              // and as bitcode has it.
  // The kernels that run a module's constructors and destructors. A target without these names refuses both.
  std::string_view initializer_name;
  std::string_view finalizer_name;
  std::string_view printf_advice;  // Lines that follow the refusal of OpenCL's printf.

  const IntrinsicTable* intrinsics = &IntrinsicTable::generic();
  std::vector<Substitute> substitutes = llvm_substitutes();
  std::vector<RefusedIntrinsics> refused_intrinsics;  // Those that deserve more than "not supported".
  std::vector<std::string_view> float_mode_writers;   // The stems of the intrinsics that may change it.
  std::string_view identity_constraints;              // Of an empty `asm` statement that gives its float back.
  // Whether inline assembly with these constraints gives all lanes the same results. Null if it never does.
  bool (*assembly_is_uniform)(std::string_view constraints) = nullptr;
  Notions notions = llvm_notions();
};

}  // namespace gcnisel::ir
