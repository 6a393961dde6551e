// Brings a function into the form that the DAG builder needs, and does the few optimisations that raw IR lacks.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "ir/analysis/cfg.h"
#include "ir/analysis/layout.h"
#include "ir/analysis/uniformity.h"
#include "ir/module.h"
#include "ir/prepare/target.h"

namespace gcnisel::ir {

class CallPlan;

// Decides which optimisations run, and is told of each pass that does. An error ends the preparation.
class PassObserver {
 public:
  virtual ~PassObserver() = default;
  virtual bool is_disabled(std::string_view /*name*/) const { return false; }
  // Its operands may still name values that have been replaced. See Function::resolved.
  virtual absl::Status after_pass(std::string_view name, const Function& function) = 0;
};

// Which products and sums may be fused: those that the IR allows; all; or only those with the flag `contract`.
enum class Contraction : uint8_t { On, Fast, Off };

struct PrepareOptions {
  bool optimize = true;
  Contraction contraction = Contraction::On;
  bool has_unaligned_global_access = false;
  NativeAtomics atomics;
  const Target* target = nullptr;
  const CallPlan* calls = nullptr;  // Without one, all calls are inlined that can be.
  PassObserver* observer = nullptr;
};

// What holds for a prepared function:
//
// Instructions
// - The values are the arguments, then the instructions in layout order, then constants. None is dead.
// - No call is one that the plan inlines, or to memcpy, memmove or memset. A pointer that is called is uniform.
// - Allocas are in the entry block.
// - No value is a buffer pointer.
// - No intrinsic is masked or left for the target to expand, and arguments that must be uniform are.
// - An atomicrmw is one that the target has. It and cmpxchg work on 32 or 64 bits, and not on private memory.
// - No division, remainder or conversion to or from a float has an integer wider than 64 bits.
// - A kernel's pointer arguments keep their types; a generic one is used through an addrspacecast to global memory.
// - Loads carry kNoClobber and kNeverWritten where these hold, and accesses their object.
//
// Control flow
// - The last block returns, and every block reaches it. Others end in br, or in a conditional br that has two different
//   targets and no constant condition. An endless loop has an exit that is never taken, on a frozen constant.
// - Each target of a conditional br has one predecessor. Each loop has one entry, a preheader and one back edge.
// - A phi's inputs are in the order of Cfg::predecessors. A value from a loop is used outside it only by a phi in an
//   exit block, and these are the only phis with one input.
struct PreparedFunction {
  Function function;
  Cfg cfg;
  Layout layout;
  Uniformity uniformity;
};

// Holds the storage that preparing needs, to reuse it for the next function. One for each thread; they only read the
// module.
class Preparer {
 public:
  Preparer();
  ~Preparer();

  // Prepares a copy of `function`, a verified definition in `module`.
  absl::Status prepare(const Module& module, const Function& function, const PrepareOptions& options);
  // Valid until the next call.
  const PreparedFunction& result() const;

  // Runs one pass on a copy of `function`. Only result().function is valid afterwards.
  absl::Status run_pass(std::string_view name, const Module& module, const Function& function,
                        const PrepareOptions& options);
  static std::span<const std::string_view> pass_names();
  static bool is_optimization(std::string_view pass);

  // An observer hears of this after all passes, with the function in its final form.
  static constexpr std::string_view kLayOut = "lay-out";

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gcnisel::ir
