// A kernel is a list of statements over a set of variables, which are all stored at its end. The phis are placed while
// it is written. A work-item writes only memory of its own, but for atomics that commute, and reads that of others only
// between two barriers.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tools/random_programs/expressions.h"
#include "tools/random_programs/generator.h"

namespace gcnisel::random_programs {

inline constexpr unsigned kAreaBytes = 64;  // Of each work-item's part of a memory.
inline constexpr unsigned kAreaAlignment = 16;
inline constexpr unsigned kInputBytes = 512;
inline constexpr unsigned kMaxLoopDepth = 3;
inline constexpr unsigned kMaxIterations = 6;
inline constexpr const char* kCommutingAtomics[] = {"add", "sub", "and", "or", "xor", "max", "min", "umax", "umin"};
inline constexpr unsigned kCounterBytes = 16;  // For each of those: a 64-bit cell and a 32-bit one.

struct Label {
  struct Edge {
    std::string from;
    std::vector<Term> variables;
  };

  std::string name;
  size_t num_variables;
  std::vector<Edge> edges = {};
  bool is_divergent = false;
  // Of a loop's header, whose phis are written when all its edges are known.
  size_t line = 0;
  std::vector<Term> phis = {};
};

// A loop's counter takes at most kMaxIterations steps.
struct Counter {
  size_t variable;
  int64_t start = 0;
  int step = 1;
  Term limit = {};
  const char* predicate = "ne";  // While it holds, the loop goes on.
};

// The hidden variables. The first is poison unless the second is true. The third points to one of the own areas. Only
// the last is stored.
enum Hidden : size_t { kMaybePoison, kIsSet, kArea, kChecksum, kNumHidden };

struct Address {
  Term pointer;
  unsigned alignment;
};

class KernelWriter {
 public:
  KernelWriter(Random& random, const Features& features) : random_(random), e_(random, features), features_(features) {}

  Program run();

 private:
  using Type = ir::Type;

  // What the statements around a place allow there.
  struct Scope {
    std::vector<size_t> assignable;  // Variables.
    std::vector<Label*> targets = {};
    bool is_converged = false;  // All work-items of the group get here together.
  };

  // generator.cc
  void choose_launch();
  Term flat_id(const std::string& intrinsic, const ir::interpret::Triple& sizes);
  std::string declare_arguments();
  std::string kernel_attributes();
  void set_up_memory();
  unsigned store_variables();
  ir::interpret::Bytes random_bytes(size_t size);

  // statements.cc
  void statements(const Scope& scope, unsigned budget);
  void simple_statement(const Scope& scope);
  void assign(const Scope& scope, const Term* source = nullptr);
  void add_to_checksum(const Term& value);
  void pick_by_switch(const Scope& scope);
  void conditional(Scope scope, unsigned budget);
  void jump_away(const Scope& scope);
  void counted_loop(Scope scope, unsigned budget);
  void tangled_loop(Scope scope, unsigned budget);
  void use_hidden_variables(const Scope& scope);
  void enter_loop(Scope& scope);
  Term count_iteration();
  Term condition(bool must_be_uniform = false);

  // calls.cc
  struct Helper {
    std::string result;
    std::string name;
    std::string parameters;  // They serve as the arguments too.

    std::string heading(const std::string& callee) const { return result + " " + callee + "(" + parameters + ")"; }
  };
  void outline(Scope scope, unsigned budget);
  Term call_helper(const Helper& helper, bool is_converged);
  std::string write_recursion(const Helper& helper);

  // blocks.cc
  Label* new_label() { return &labels_.emplace_back(Label{"b" + std::to_string(labels_.size()), e_.variables.size()}); }
  std::string edge_to(Label* label);
  void jump(Label* label) { line("br " + edge_to(label)); }
  void branch(const Term& condition, Label* if_true, Label* if_false);
  void branch_among(const std::vector<Label*>& labels);
  void place(Label* label);
  void place_header(Label* label, const Scope& scope);
  void finish_header(const Label& label);
  std::string phi(const Label& label, size_t variable) const;

  // accesses.cc
  Term offset(const Term& pointer, const Term& index, unsigned stride);
  Term wrap_around(const Term& pointer);
  Term own_area();
  Term affine_index(const Counter& counter);
  Address address_in(Term area, unsigned size, unsigned least_alignment = 1);
  Type memory_type();
  Term load(Type type, const Address& address);
  void store(const Term& value, const Address& address);
  void access_run(const Scope& scope);
  void narrow_runs(const Scope& scope);
  void transfer(const Term& to, const Term& from);
  void masked_access(const Scope& scope);
  void compare_pointers(const Scope& scope);
  void own_atomic(const Scope& scope);
  void float_atomic(const Scope& scope);
  void shared_atomic();
  void exchange(const Scope& scope);
  void barrier();
  std::string ordering();

  // buffers.cc
  void buffer_run(const Scope& scope);

  // lanes.cc
  void cross_lanes(const Scope& scope);
  Term move_between_lanes(const Term& x);

  void line(const std::string& text) { e_.lines.push_back("  " + text); }
  bool uniformly() { return random_.percent(uniform_percent_); }
  Term word(unsigned value) const { return e_.number(ir::kI32, value); }

  Random& random_;
  Expressions e_;
  const Features features_;
  const unsigned uniform_percent_ = random_.pick({10u, 40u, 60u, 90u});
  const unsigned control_percent_ = random_.pick({0u, 15u, 30u, 50u});
  const unsigned memory_percent_ = random_.pick({0u, 10u, 25u, 50u});
  const unsigned hidden_percent_ = random_.pick({0u, 10u, 30u});
  const unsigned checksum_percent_ = random_.pick({0u, 0u, 20u, 70u});
  const unsigned depth_ = random_.pick({1u, 2u, 2u, 3u, 4u});
  // Accesses of one type at their own alignment let private arrays live in registers.
  const bool is_tidy_ = random_.percent(35);
  const bool has_barriers_ = memory_percent_ != 0 && random_.percent(40);
  const unsigned lanes_percent_ = random_.pick({0u, 0u, 0u, 10u, 35u});
  const unsigned call_percent_ = random_.pick({0u, 0u, 0u, 8u});

  ir::interpret::Launch launch_;
  unsigned group_size_ = 0;
  std::string helpers_;  // The text of the other functions.
  std::deque<Label> labels_;
  std::vector<Counter> counters_;  // Of the loops around the place being written.
  std::string block_ = "entry";
  std::vector<bool> stays_uniform_ = std::vector<bool>(kNumHidden);  // By variable.
  std::vector<Term> group_values_;                                   // Sure to be the same in the whole group.
  std::vector<Term> own_areas_;
  std::vector<Term> group_areas_;  // The first work-item's.
  Term item_, global_item_;
  Term table_;         // A private copy of the start of the input, which is only read.
  Term pointer_slot_;  // Private memory for one pointer.
  const Term shared_cells_{"%counters", Type::pointer(ir::AddressSpace::Global)};
  const Term input_{"%in", Type::pointer(random_.pick({ir::AddressSpace::Global, ir::AddressSpace::Constant}))};
};

}  // namespace gcnisel::random_programs
