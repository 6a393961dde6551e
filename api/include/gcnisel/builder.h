// Builds a module call by call, with no text in between. docs/library.md is the guide.
//
// Every call is checked. The first wrong one becomes the module's error, and all later ones do nothing, so a frontend
// needs to look only once, after finish().
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gcnisel/module.h"
#include "gcnisel/types.h"
#include "gcnisel/version.h"

namespace gcnisel {

// Names something that a Builder has made. Values and blocks belong to one function.
template <typename Tag>
class Handle {
  friend class Builder;
  const void* owner_ = nullptr;
  uint32_t function_ = 0;
  uint32_t id_ = 0;
};
using Value = Handle<struct ValueTag>;
using Block = Handle<struct BlockTag>;
using Function = Handle<struct FunctionTag>;
using Variable = Handle<struct VariableTag>;

struct Parameter {
  Type type;
  std::string name = {};
  // Promises about a pointer. With them, uniform loads can go through the scalar cache.
  bool no_alias = false;
  bool read_only = false;
  uint32_t alignment = 0;
};

// A zero leaves the default.
struct KernelAttributes {
  std::array<uint32_t, 3> work_group_size = {};  // The only one with which it may be launched.
  uint32_t max_work_group_size = 0;
  uint32_t min_waves = 0;
  uint32_t max_vgprs = 0;
  uint32_t max_sgprs = 0;
  bool flush_f32_denormals = false;
};

class GCNISEL_API Builder {
 public:
  // `source` may be the frontend's own text. Diagnostics and -explain then point into it: see set_location.
  explicit Builder(std::string name = "<builder>", std::string source = {}) noexcept;
  Builder(Builder&&) noexcept;
  Builder& operator=(Builder&&) noexcept;
  ~Builder();

  bool ok() const noexcept;
  // Verifies the module and hands it over. The builder is then spent.
  Module finish() noexcept;

  // The byte of the source that all following calls come from.
  void set_location(size_t offset) noexcept;

  // Types.

  Type array_type(Type element, uint64_t length) noexcept;
  Type struct_type(const std::vector<Type>& fields, bool packed = false) noexcept;
  Type type_of(Value value) noexcept;

  // Functions and variables.

  Function add_kernel(std::string name, const std::vector<Parameter>& parameters,
                      const KernelAttributes& attributes = {}) noexcept;
  // It is inlined into its callers, and has no symbol.
  Function add_function(std::string name, Type result, const std::vector<Parameter>& parameters) noexcept;
  // In Global, Constant or Local memory. It starts with `bytes`, and then zeros; LDS has no initial value, and is
  // dynamic if it is empty. An alignment of 0 is the type's own.
  Variable add_variable(std::string name, AddressSpace space, Type type, std::span<const std::byte> bytes = {},
                        uint32_t alignment = 0) noexcept;

  // Ends the body at hand, begins this one, and moves to its entry block.
  Block begin_body(Function function) noexcept;
  Block add_block() noexcept;
  // Instructions go to the end of this block.
  void move_to(Block block) noexcept;
  Block current_block() noexcept;
  Value argument(unsigned index) noexcept;

  // Constants. For a vector type, each lane gets the value.

  Value integer(Type type, int64_t value) noexcept;  // Cut or sign-extended to the type's width.
  Value real(Type type, double value) noexcept;      // Rounded to the nearest.
  Value zero(Type type) noexcept;
  Value poison(Type type) noexcept;
  Value address_of(Variable variable) noexcept;
  // A vector, an array or a struct of any values, constant or not.
  Value aggregate(Type type, const std::vector<Value>& members) noexcept;

  // Arithmetic.

  Value binary(BinaryOp op, Value left, Value right, Flags flags = {}) noexcept;
  Value fneg(Value value, Flags flags = {}) noexcept;
  Value freeze(Value value) noexcept;
  Value compare(Predicate predicate, Value left, Value right, Flags flags = {}) noexcept;
  Value cast(CastOp op, Value value, Type type, Flags flags = {}) noexcept;
  Value select(Value condition, Value if_true, Value if_false, Flags flags = {}) noexcept;

  Value extract_element(Value vector, Value index) noexcept;
  Value insert_element(Value vector, Value element, Value index) noexcept;
  Value shuffle(Value left, Value right, const std::vector<uint32_t>& mask) noexcept;
  Value extract_value(Value aggregate, const std::vector<uint32_t>& path) noexcept;
  Value insert_value(Value aggregate, Value member, const std::vector<uint32_t>& path) noexcept;

  // Memory.

  // A private pointer, as from `alloca` in the entry block. Slots that are only loaded and stored become registers, so
  // a frontend may keep its variables in them and make no phis.
  Value stack_slot(Type type) noexcept;
  // A BufferPointer to the first of `bytes` bytes, an i32, at the global address `base`. Beyond them, a load through it
  // gives zero and a store does nothing.
  Value buffer(Value base, Value bytes) noexcept;
  Value gep(Type element, Value base, const std::vector<Value>& indices, Flags flags = {}) noexcept;
  Value load(Type type, Value address, const MemoryAccess& access = {}) noexcept;
  void store(Value value, Value address, const MemoryAccess& access = {}) noexcept;
  Value atomic_rmw(AtomicOp op, Value address, Value value, const MemoryAccess& access = {}) noexcept;
  // Gives { the old value, i1 success }.
  Value compare_exchange(Value address, Value expected, Value replacement, const MemoryAccess& access = {}) noexcept;
  void fence(Ordering ordering, Scope scope) noexcept;

  // Calls.

  Value call(Function callee, const std::vector<Value>& arguments) noexcept;
  // Any that docs/ir.md lists, such as "llvm.fma" or "llvm.amdgcn.ballot". The suffixes for types may be left off.
  Value intrinsic(std::string_view name, Type result, const std::vector<Value>& arguments = {},
                  Flags flags = {}) noexcept;
  Value work_item_id(unsigned dimension) noexcept;  // Both are i32.
  Value work_group_id(unsigned dimension) noexcept;
  // Waits for the whole work-group, and makes its writes visible to it.
  void barrier() noexcept;

  // Control flow.

  Value phi(Type type) noexcept;
  void add_incoming(Value phi, Value input, Block predecessor) noexcept;
  void branch(Block target) noexcept;
  void branch(Value condition, Block if_true, Block if_false) noexcept;
  void switch_on(Value value, Block otherwise, const std::vector<std::pair<int64_t, Block>>& cases) noexcept;
  void ret() noexcept;
  void ret(Value value) noexcept;
  void unreachable() noexcept;

 private:
  class [[gnu::visibility("hidden")]] State;
  std::unique_ptr<State> state_;
};

}  // namespace gcnisel
