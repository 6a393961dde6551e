// What lies behind a Builder: the IR's own builder, and the checks that turn public handles and types into its ids.
#pragma once

#include <new>
#include <source_location>
#include <type_traits>

#include "absl/container/inlined_vector.h"
#include "gcnisel/builder.h"
#include "ir/builder/builder.h"
#include "ir/hash_map.h"
#include "target/amdgpu/dialect/dialect.h"

namespace gcnisel {

class Builder::State {
 public:
  explicit State(ir::Source source) {
    module.source = std::move(source);
    module.dialect = &amdgpu::dialect();
    module.intrinsics = module.dialect->intrinsics;
  }

  // Runs one call of the public builder, unless an earlier one has failed. Without memory, the state is given up.
  template <typename Work>
  static auto run(std::unique_ptr<State>& state, Work work,
                  std::source_location call = std::source_location::current()) noexcept {
    using Made = std::invoke_result_t<Work, State&>;
    if (state == nullptr || !state->builder.ok()) return Made();
    try {
      state->last_call = call.function_name();
      return work(*state);
    } catch (const std::bad_alloc&) {
      state.reset();
      return Made();
    }
  }

  // The same for a call that makes a value.
  template <typename Work>
  static Value emit(std::unique_ptr<State>& state, Work work,
                    std::source_location call = std::source_location::current()) noexcept {
    return run(
        state, [&](State& s) { return s.handle<ValueTag>(work(s)); }, call);
  }

  void refuse(std::string_view message) { builder.fail(location, message); }
  // With the call and the function in which it came.
  Diagnostic error() const;
  void end_body();
  void claim_name(const std::string& name);
  ir::Signature signature(std::string name, const std::vector<Parameter>& parameters);

  template <typename Tag>
  Handle<Tag> handle(uint32_t id) const {
    Handle<Tag> made;
    made.owner_ = this;
    made.function_ = function;
    made.id_ = id;
    return made;
  }

  // These refuse what is not theirs, and then give something harmless.
  template <typename Tag>
  uint32_t id(Handle<Tag> handle) {
    constexpr bool kIsLocal = std::is_same_v<Tag, ValueTag> || std::is_same_v<Tag, BlockTag>;
    if (handle.owner_ != this) refuse("a handle is empty, or comes from another builder");
    if (kIsLocal && handle.function_ != function) refuse("a value or a block belongs to another function");
    return builder.ok() ? handle.id_ : ir::kNoValue;
  }
  absl::InlinedVector<ir::ValueId, 8> ids(const std::vector<Value>& values);
  ir::Type type(Type type);
  ir::Type sized_type(Type type);
  ir::Type type_of(Value value);
  uint32_t alignment(uint32_t stated, ir::Type type);
  ir::Access access(const MemoryAccess& access, ir::Type type, bool is_atomic);

  // The public enums have the IR's numbers, from `first` on.
  template <typename Public, typename Internal>
  Internal convert(Public value, Internal first, Internal last) {
    const unsigned number = static_cast<unsigned>(value) + static_cast<unsigned>(first);
    if (number > static_cast<unsigned>(last)) refuse("an enum has a value that is none of its names");
    return builder.ok() ? static_cast<Internal>(number) : first;
  }

  Type to_public(ir::Type type);

  static constexpr ir::FunctionId kNoFunction = ~ir::FunctionId{0};

  ir::Module module;
  ir::Builder builder{module};
  ir::FunctionId function = kNoFunction;  // Whose body is being built.
  ir::Location location = ir::kNoLocation;
  const char* last_call = "";

 private:
  std::vector<ir::Type> aggregates_;
  HashMap<uint32_t, uint32_t> aggregate_numbers_;
  HashSet<std::string> names_;
};

}  // namespace gcnisel
