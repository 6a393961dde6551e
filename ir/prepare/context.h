// What a preparing pass works with: the function, its analyses, and scratch memory.
#pragma once

#include <memory_resource>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "ir/analysis/cfg.h"
#include "ir/analysis/dominators.h"
#include "ir/analysis/loops.h"
#include "ir/module.h"
#include "ir/prepare/prepare.h"

namespace gcnisel::ir {

// Lives until the pass ends.
template <typename T>
using Scratch = std::pmr::vector<T>;

// What the function may hold. A pass with nothing to do returns without a look at it.
struct Contents {
  bool calls = false;
  bool switches = false;
  bool allocas = false;
  bool stack_marks = false;
  bool generic_pointers = false;
  bool memory_intrinsics = false;
  bool masked_accesses = false;
  bool buffer_pointers = false;
  bool atomics = false;
  bool wave_operations = false;  // Intrinsics with kNeedsUniform or kExpandedByTarget.
  bool wide_integers = false;
  bool float_remainders = false;
  bool long_divisions = false;
};

// Storage that outlives a function.
struct Analyses {
  Cfg cfg;
  Dominators dominators;
  LoopNest loops;
};

class Context {
 public:
  Context(const Module& in, Function& target, const PrepareOptions& chosen, Analyses& analyses,
          std::pmr::memory_resource& memory)
      : module(in), function(target), options(chosen), analyses_(analyses), memory_(memory) {
    survey();
  }

  const Module& module;
  Function& function;
  const PrepareOptions& options;
  Contents contents;
  bool has_loop_form = false;              // Whether what shape_loops promises still holds.
  const Uniformity* uniformity = nullptr;  // Known only to the last passes.
  ValueId num_simplified = 0;              // The values below are as simplify has left them, for all that it cares.
  bool has_new_addresses = false;          // They may equal some of those.
  uint64_t unrolled_size = 0;              // The instructions that unrolling has made.

  void survey();

  // Each is computed on demand. A pass may go on reading one while it changes edges, and calls edges_changed() last.
  const Cfg& cfg();
  const Dominators& dominators();
  const LoopNest& loops();
  void edges_changed() { has_cfg_ = has_dominators_ = has_loops_ = has_loop_form = false; }

  template <typename T>
  Scratch<T> list() const {
    return Scratch<T>(&memory_);
  }
  template <typename T>
  Scratch<T> table(size_t size, const T& initial = T()) const {
    return Scratch<T>(size, initial, &memory_);
  }

  // Returns false, for a pass to return.
  bool fail(Location location, std::string_view message) {
    if (status_.ok()) status_ = module.source.error(function.lines.in_source(location), message);
    return false;
  }
  const absl::Status& status() const { return status_; }

 private:
  Analyses& analyses_;
  std::pmr::memory_resource& memory_;
  bool has_cfg_ = false;
  bool has_dominators_ = false;
  bool has_loops_ = false;
  absl::Status status_;
};

}  // namespace gcnisel::ir
