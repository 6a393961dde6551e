// What a function or a global is, apart from its contents.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/value.h"

namespace gcnisel::ir {

// The four after External are weak symbols, and an unused LinkOnce one may be dropped. Odr promises that every object
// defines it alike. A Weak declaration is `extern_weak`, and null if nothing defines it. Private has no symbol at all.
// AvailableExternally is only there to be inlined.
enum class Linkage : uint8_t { External, Weak, WeakOdr, LinkOnce, LinkOnceOdr, AvailableExternally, Internal, Private };
enum class Visibility : uint8_t { Default, Hidden, Protected };

// What is in this section is only there for LLVM's tools, and no object file holds it.
inline constexpr std::string_view kUnemittedSection = "llvm.metadata";

struct Symbol {
  std::string name;
  Location location = kNoLocation;
  Linkage linkage = Linkage::External;
  Visibility visibility = Visibility::Default;
  uint32_t alignment = 0;  // 0 on a function that states none.
  std::string section;     // Empty for the usual one.

  bool is_local() const { return linkage == Linkage::Internal || linkage == Linkage::Private; }
  // Whether the linker may put something different in its place, so that its contents here prove nothing.
  bool may_be_replaced() const { return linkage == Linkage::Weak || linkage == Linkage::LinkOnce; }
  bool is_weak() const { return may_be_replaced() || linkage == Linkage::WeakOdr || linkage == Linkage::LinkOnceOdr; }
  bool may_be_dropped() const {
    return linkage != Linkage::External && linkage != Linkage::Weak && linkage != Linkage::WeakOdr;
  }
};

enum class Passing : uint8_t { Direct, ByVal, ByRef, StructReturn };
enum class Extension : uint8_t { None, Zero, Sign };

// An argument, or a function's result.
struct Parameter {
  Type type = {};
  std::string name = {};  // Empty if it is only numbered.
  Passing passing = Passing::Direct;
  Type pointee = {};       // Unless it is passed directly.
  uint32_t alignment = 0;  // Of what it points to; 0 if not stated.
  Extension extension = Extension::None;
  bool no_alias = false;
  bool read_only = false;
  bool write_only = false;
  bool in_register = false;  // `inreg`: uniform, and in a scalar register.
  std::optional<Range> range = {};
};

// Whether denormal results and inputs are flushed to zero. A dynamic mode counts as IEEE.
struct DenormalMode {
  bool flush_results = false;
  bool flush_inputs = false;
  friend bool operator==(DenormalMode, DenormalMode) = default;
};

inline constexpr uint32_t kLargestWorkGroup = 1024;
inline constexpr uint32_t kAnyNumberOfGroups = ~uint32_t{0};

// The runtime launches the last two by itself, when it loads and unloads the code.
enum class KernelRole : uint8_t { Ordinary, Initializer, Finalizer };

// A kernel's argument as OpenCL C declares it. What the frontend doesn't say is empty.
struct SourceArgument {
  std::string name;
  std::string type;
  std::string base_type;   // With typedefs resolved.
  std::string access;      // Such as "read_only".
  std::string qualifiers;  // Such as "const restrict".
};

struct VectorTypeHint {
  Type type = kVoid;  // Void for none.
  bool is_signed = false;
};

enum class Inlining : uint8_t { AsItPays, Always, Never };

struct FunctionAttributes {
  Inlining inlining = Inlining::AsItPays;
  bool touches_no_memory = false;
  bool always_returns = false;
  std::optional<std::string> ban_on_calls;  // Why no call to it may be left after optimising.
  DenormalMode denormals_f32;
  DenormalMode denormals;  // Of the other float types.
  // Whether each has an attribute of its own. Without one, `denormals_f32` is a copy of `denormals`.
  bool states_denormals_f32 = false;
  bool states_denormals = false;
  // The modes that a kernel starts in. The code is right in either, but a target's own intrinsics may differ.
  bool heeds_signaling_nans = true;
  bool clamps_nan_to_zero = true;
  uint32_t min_work_group_size = 1;
  uint32_t max_work_group_size = kLargestWorkGroup;    // Narrowed by the required size.
  std::array<uint32_t, 3> required_work_group_size{};  // Zeros if there is none.
  bool uniform_work_group_size = false;
  uint32_t min_waves_per_eu = 0;  // These four are 0 if not stated.
  uint32_t max_waves_per_eu = 0;
  uint32_t max_vector_registers = 0;
  uint32_t max_scalar_registers = 0;
  std::optional<std::array<uint32_t, 2>> accumulators;  // The fewest that it needs, and the most that it may use.
  std::optional<uint32_t> implicit_argument_bytes;      // The size of the hidden arguments, if it is not the usual one.
  uint32_t reserved_group_bytes = 0;  // The start of group memory, which an earlier tool has laid out.
  bool has_unsafe_float_atomics = false;
  std::string target_cpu;
  std::string target_features;

  // These are only passed on to the runtime.
  KernelRole role = KernelRole::Ordinary;
  std::array<uint32_t, 3> max_work_groups = {kAnyNumberOfGroups, kAnyNumberOfGroups, kAnyNumberOfGroups};
  std::array<uint32_t, 3> work_group_size_hint{};  // Zeros if there is none.
  VectorTypeHint vector_type_hint;
  std::vector<SourceArgument> source_arguments;  // It may be shorter than the parameters.
};

struct Signature : Symbol {
  bool is_kernel = false;
  bool is_variadic = false;  // Its last parameter points to the variable arguments.
  // It is no function, but the type of those that are called through a pointer. That is such a call's last operand.
  bool is_prototype = false;
  bool is_referenced = false;  // Data, an alias or @llvm.used holds its address.
  // The first in its body of the constrained operations that are free to move, and of the calls that change the mode
  // that they would run in. No module may have both.
  Location first_constrained_float = kNoLocation;
  Location first_float_mode_change = kNoLocation;
  Parameter result;
  std::vector<Parameter> parameters;
  FunctionAttributes attributes;
};

}  // namespace gcnisel::ir
