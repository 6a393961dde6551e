// The builder's life, and its types, functions, variables and blocks.
#include <algorithm>

#include "api/builder/state.h"
#include "api/contents.h"

namespace gcnisel {
namespace {

constexpr uint32_t kLargestWorkGroup = 1024;

// Null, unless the sizes can't be.
const char* set_attributes(const KernelAttributes& wanted, ir::FunctionAttributes& attributes) {
  attributes.min_waves_per_eu = wanted.min_waves;
  attributes.max_vector_registers = wanted.max_vgprs;
  attributes.max_scalar_registers = wanted.max_sgprs;
  attributes.denormals_f32 = {wanted.flush_f32_denormals, wanted.flush_f32_denormals};
  attributes.states_denormals_f32 = wanted.flush_f32_denormals;
  if (wanted.max_work_group_size > kLargestWorkGroup) return "a work-group has at most 1024 work-items";
  if (wanted.max_work_group_size != 0) attributes.max_work_group_size = wanted.max_work_group_size;
  if (wanted.work_group_size == std::array<uint32_t, 3>{}) return nullptr;

  const auto [x, y, z] = wanted.work_group_size;
  const ir::Uint128 size = ir::Uint128{x} * y * z;
  if (size == 0 || size > attributes.max_work_group_size) {
    return "a work-group size is three numbers whose product is at least 1, and at most the largest size";
  }
  attributes.required_work_group_size = wanted.work_group_size;
  attributes.min_work_group_size = attributes.max_work_group_size = static_cast<uint32_t>(size);
  return nullptr;
}

}  // namespace

Builder::Builder(std::string name, std::string source) noexcept {
  try {
    state_ = std::make_unique<State>(ir::Source{std::move(name), std::move(source)});
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): finish() reports a builder that has no state.
  }
}

Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(Builder&&) noexcept = default;
Builder::~Builder() = default;

bool Builder::ok() const noexcept { return state_ != nullptr && state_->builder.ok(); }

Module Builder::finish() noexcept {
  State::run(state_, [](State& s) { s.end_body(); });
  if (state_ == nullptr) return Module(nullptr);
  try {
    if (!ok()) return Module(std::make_shared<Module::Contents>(Module::Contents{{}, state_->error()}));
    Module module(std::make_shared<Module::Contents>(Module::Contents{std::move(state_->module), std::nullopt}));
    state_->builder.fail(ir::kNoLocation, "the builder has handed its module over already");
    return module;
  } catch (const std::bad_alloc&) {
    return Module(nullptr);
  }
}

void Builder::set_location(size_t offset) noexcept {
  State::run(state_, [&](State& s) {
    const bool is_inside = offset <= s.module.source.text.size() && offset < ir::kNoLocation;
    if (!is_inside) return s.refuse("the location lies beyond the source");
    s.builder.set_location(s.location = static_cast<ir::Location>(offset));
  });
}

Type Builder::array_type(Type element, uint64_t length) noexcept {
  return State::run(state_, [&](State& s) { return s.to_public(s.module.types.array(s.sized_type(element), length)); });
}

Type Builder::struct_type(const std::vector<Type>& fields, bool packed) noexcept {
  return State::run(state_, [&](State& s) {
    std::vector<ir::Type> types(fields.size());
    std::ranges::transform(fields, types.begin(), [&](Type field) { return s.sized_type(field); });
    return s.to_public(s.module.types.structure(types, packed));
  });
}

Type Builder::type_of(Value value) noexcept {
  return State::run(state_, [&](State& s) { return s.to_public(s.type_of(value)); });
}

Function Builder::add_kernel(std::string name, const std::vector<Parameter>& parameters,
                             const KernelAttributes& attributes) noexcept {
  return State::run(state_, [&](State& s) {
    ir::Signature signature = s.signature(std::move(name), parameters);
    signature.is_kernel = true;
    if (const char* fault = set_attributes(attributes, signature.attributes)) s.refuse(fault);
    return s.handle<FunctionTag>(s.builder.add_function(std::move(signature)));
  });
}

Function Builder::add_function(std::string name, Type result, const std::vector<Parameter>& parameters) noexcept {
  return State::run(state_, [&](State& s) {
    ir::Signature signature = s.signature(std::move(name), parameters);
    signature.linkage = ir::Linkage::Internal;
    signature.result.type = s.type(result);
    return s.handle<FunctionTag>(s.builder.add_function(std::move(signature)));
  });
}

Variable Builder::add_variable(std::string name, AddressSpace space, Type type, std::span<const std::byte> bytes,
                               uint32_t alignment) noexcept {
  return State::run(state_, [&](State& s) {
    s.claim_name(name);
    const ir::Type contents = s.sized_type(type);
    ir::Global global;
    global.name = std::move(name);
    global.location = s.location;
    global.space = s.type(Type::pointer(space)).address_space();
    global.size = s.module.types.size(contents);
    global.alignment = s.alignment(alignment, contents);
    global.is_constant = space == AddressSpace::Constant;
    const auto* first = reinterpret_cast<const uint8_t*>(bytes.data());
    global.bytes.assign(first, first + bytes.size());
    if (space == AddressSpace::Local) {
      if (!bytes.empty()) s.refuse("a variable in group memory cannot have an initial value");
      global.is_declaration = global.size == 0;
    }
    return s.handle<VariableTag>(s.builder.add_global(std::move(global)));
  });
}

Block Builder::begin_body(Function function) noexcept {
  return State::run(state_, [&](State& s) {
    s.end_body();
    const ir::FunctionId id = s.id(function);
    s.builder.begin_body(id);
    if (s.builder.ok()) s.function = id;
    return s.handle<BlockTag>(0);
  });
}

Block Builder::add_block() noexcept {
  return State::run(state_, [&](State& s) { return s.handle<BlockTag>(s.builder.add_block()); });
}

void Builder::move_to(Block block) noexcept {
  State::run(state_, [&](State& s) { s.builder.move_to(s.id(block)); });
}

Block Builder::current_block() noexcept {
  return State::run(state_, [&](State& s) { return s.handle<BlockTag>(s.builder.current_block()); });
}

}  // namespace gcnisel
