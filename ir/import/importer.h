// Gives LLVM's notions their meaning. A reader decodes a file and feeds this; plain instructions go to its builder.
//
// The order is: the target, the module's metadata and the heads of all variables and functions; end_heads(); aliases
// and initial values, between begin_constants() and end_constants(); the bodies; finish(). A symbol's metadata may also
// come later than its head.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "ir/builder/builder.h"
#include "ir/import/dialect.h"

namespace gcnisel::ir {

// Of all variables together, up to their last bytes that are set.
inline constexpr uint64_t kMaxInitializerSize = uint64_t{1} << 28;

// Tokens only tie calls to LLVM's intrinsics for convergence. No pass here moves such a call, so they carry nothing.
inline constexpr Type kToken = kI1;

// For messages: a name is cut off after this many characters, and a symbol's is shown as '@name'.
inline constexpr size_t kLongestQuotation = 80;
std::string spelling_of_symbol(std::string_view name);
std::string refusal_of_address_space(uint64_t number);

// What a name that starts with '@' stands for, or else a pointer that is called.
struct Referent {
  enum class Kind : uint8_t { Variable, List, Function, Intrinsic, Substitute, Pointer };

  Kind kind = Kind::Variable;
  uint32_t id = 0;  // A GlobalId, a FunctionId, an Intrinsic, a ValueId, or the importer's own.
  AddressSpace space = AddressSpace::Generic;  // Of the name's type. A variable that states none is in global memory.
  bool is_replaceable_alias = false;
  bool has_body = false;  // Of a function, whether or not that has been read yet.
  int64_t offset = 0;     // Of an alias, from the variable's start.
  bool is_constrained_float = false;
  bool rounds_once = false;  // Of such an intrinsic: hardware has it as one instruction.
  bool changes_float_mode = false;

  bool is_real_callee() const { return kind == Kind::Function || kind == Kind::Pointer; }
};

inline constexpr Referent kAssemblyCallee{Referent::Kind::Intrinsic, static_cast<uint32_t>(Intrinsic::Assembly)};

class Importer {
 public:
  Importer(Module& module, const Dialect& dialect);

  Module& module() { return module_; }
  Builder& builder() { return builder_; }
  Function& function() { return *function_; }  // The one being built.
  // Makes this the error, unless there is one. Returns false.
  bool fail(Location location, std::string_view message);

  // importer.cc

  void set_triple(std::string_view triple, Location location);
  void set_data_layout(std::string_view layout, Location location);
  void add_assembly(std::string_view text, Location location);

  const Notion* find(Place place, std::string_view name) const { return dialect_.notions.find(place, name); }
  void apply(const Notion& notion, const Statement& statement, const Subject& subject);
  void apply(Place place, const Statement& statement, const Subject& subject);
  void apply_calling_convention(uint64_t number, Location location, Signature& function);

  // The variable's space is the one that it states.
  Referent add_variable(Global variable);
  void check_initial_value(const Global& variable, Location location);  // For one that is not undefined.
  Referent add_function(Signature signature, bool has_body);
  void end_heads();

  void begin_body(FunctionId id);
  // Flags that the function's attributes give to each atomicrmw of this kind.
  AccessFlags implied_flags(AtomicOp op, Type type) const;
  // Bodies may add functions past the first so many, inline assembly and addresses of blocks. This takes all of those
  // away again, and says whether there were any. It is for a module that only holds drafts.
  bool undo_additions(size_t num_functions);
  absl::Status finish();

  // For the rows of LLVM's lists.
  void keep_functions_in(const Global& list);
  bool add_structors(const Global& list, KernelRole role);

  // constants.cc. There are no constant expressions in the IR, so a reader makes instructions of them. Those of aliases
  // and initial values go into a function that is dropped afterwards, and are evaluated from there.

  ValueId address_of(const Referent& referent, std::string_view name, Location location);
  void begin_constants();
  void end_constants();
  Referent add_alias(Symbol alias, uint64_t size, ValueId aliasee);
  Global& variable_of(const Referent& referent);
  void store(Global& variable, uint64_t offset, ValueId constant, Location location);
  void store_bits(Global& variable, uint64_t offset, Uint128 bits, uint64_t size);
  void store_limbs(Global& variable, uint64_t offset, std::span<const uint64_t> limbs, Type long_integer);

  // instructions.cc

  AddressSpace address_space(uint64_t number, Location location);
  uint32_t alignment(uint64_t bytes, Location location);
  void check_stack_space(AddressSpace space, Location location);
  void set_scope(Access& access, std::string_view name, Location location);
  void add_incoming(ValueId phi, std::span<ValueId> inputs, std::span<const BlockId> predecessors);
  ValueId shuffle(ValueId left, ValueId right, ValueId mask, Location location);

  // calls.cc

  // For a name that the module doesn't define. Fails if it is no intrinsic either.
  std::optional<Referent> find_intrinsic(std::string_view name, Location location);
  Referent callee_at(ValueId pointer);
  bool check_callee(const Referent& callee, std::string_view name, Location location);
  void check_bundle(const Referent& callee, std::string_view tag, Location location);
  bool ignores_arguments(const Referent& callee) const;
  // An intrinsic's argument of type `metadata`.
  ValueId word_argument(const Referent& callee, size_t index, const Statement& argument);
  // For a call through a pointer to a variadic function, `num_fixed` counts the arguments before the variable ones.
  ValueId call(const Referent& callee, const Call& call, std::optional<size_t> num_fixed = {});
  void check_result(ValueId result, const Call& call, Location location);
  ValueId call_assembly(InlineAssembly assembly, bool is_volatile, const Call& call);
  ValueId growing_stack_slot(Type element, ValueId count, uint32_t alignment);

  // indirect_branches.cc. A label is any text by which the reader tells a function's blocks apart.

  ValueId block_address(const Referent& function, std::string_view label, Location location);
  ValueId indirect_branch(ValueId address, std::span<const BlockId> targets, std::span<const std::string> labels);

  // variadic.cc. A list is the address of a va_list.

  ValueId start_variable_arguments(ValueId list, Location location);
  ValueId copy_variable_arguments(ValueId to, ValueId from);
  ValueId next_variable_argument(ValueId list, Type type);

 private:
  // A constant that is the sum of `addend` and the value `base`.
  struct Sum {
    ValueId base;
    uint64_t addend = 0;
  };

  void remove_name_escapes();
  ValueId pin(ValueId value);
  ValueId call_constrained(const Referent& callee, Call call);
  ValueId call_function(const Referent& callee, const Call& call, std::optional<size_t> num_fixed);
  ValueId call_by_own_convention(FunctionId callee, Call call);
  FunctionId prototype_for(const Call& call, std::optional<size_t> num_fixed);
  ValueId pack_variable_arguments(std::span<const Parameter> described, std::span<const ValueId> arguments);
  uint64_t number_of_block(FunctionId function, std::string_view label);
  Sum split_sum(ValueId constant) const;
  bool store_distance(Global& variable, uint64_t offset, ValueId constant);
  void store_lanes(Global& variable, uint64_t offset, ValueId vector, Location location);

  Module& module_;
  const Dialect& dialect_;
  Builder builder_;
  Function* function_ = nullptr;
  FunctionId function_id_ = 0;
  std::optional<FunctionId> holder_of_constants_;  // Between begin_constants() and end_constants().
  std::string data_layout_;
  Location data_layout_location_ = kNoLocation;
  std::deque<Global> lists_;  // LLVM's own, such as @llvm.used. They are not among the module's variables.
  uint64_t initializer_bytes_ = 0;
  std::map<std::vector<uint32_t>, FunctionId> prototypes_;  // By all that a call's code depends on.
  std::map<FunctionId, std::map<std::string, uint64_t>> block_numbers_;
};

}  // namespace gcnisel::ir
