// Calls, and the intrinsics of LLVM that the IR has no need of.
#include <algorithm>
#include <array>
#include <bit>

#include "absl/strings/str_cat.h"
#include "ir/import/expansion.h"
#include "ir/import/importer.h"

namespace gcnisel::ir {
namespace {

constexpr std::string_view kRoundingOnce[] = {
    "llvm.experimental.constrained.fadd", "llvm.experimental.constrained.fsub", "llvm.experimental.constrained.fmul",
    "llvm.experimental.constrained.fma"};

ValueId first_argument(const Call& call, Importer&) { return call.argument(0); }

template <unsigned kBits>
ValueId always(const Call& call, Importer& importer) {
  return importer.builder().constant(call.result.type, kBits);
}

// The table holds each target's distance from the table's start.
ValueId load_relative(Expansion& e) {
  const ValueId entry = e.builder.gep(kI8, e[0], std::array{e[1]});
  return e.builder.gep(kI8, e[0], std::array{e.builder.load(kI32, entry, e.builder.natural_access(kI32))});
}

ValueId stack_top(Expansion& e) { return e.intrinsic(Intrinsic::StackSave, e.result, {}); }

// The second argument says whether the caller wants a lower bound.
ValueId unknown_size(const Call& call, Importer& importer) {
  const bool wants_upper = call.arguments.size() > 1 && importer.function().is_constant_equal(call.argument(1), 0);
  return importer.builder().constant(call.result.type, wants_upper ? ~Uint128{0} : 0);
}

ValueId from_half_bits(const Call& call, Importer& importer) {
  Builder& builder = importer.builder();
  return builder.cast(Op::FPExt, builder.cast(Op::Bitcast, call.argument(0), kF16), call.result.type);
}

ValueId to_half_bits(const Call& call, Importer& importer) {
  Builder& builder = importer.builder();
  return builder.cast(Op::Bitcast, builder.cast(Op::FPTrunc, call.argument(0), kF16), call.result.type);
}

ValueId start_list(const Call& call, Importer& importer) {
  return importer.start_variable_arguments(call.argument(0), call.location);
}

ValueId copy_list(const Call& call, Importer& importer) {
  return importer.copy_variable_arguments(call.argument(0), call.argument(1));
}

template <Intrinsic kRound>
ValueId round_to_integer(const Call& call, Importer& importer) {
  Builder& builder = importer.builder();
  const Type type = call.arguments.empty() ? kVoid : importer.function().type_of(call.argument(0));
  return builder.cast(Op::FPToSI, builder.intrinsic(kRound, type, call.arguments), call.result.type);
}

// Before LLVM 22, the alignment was an argument that followed the address.
ValueId old_masked_access(Intrinsic intrinsic, const Call& call, Importer& importer) {
  const size_t address = call.result.type.is_void() ? 1 : 0;
  std::vector<ValueId> arguments(call.arguments.begin(), call.arguments.end());
  const ValueId alignment = arguments[address + 1];
  arguments.erase(arguments.begin() + static_cast<ptrdiff_t>(address) + 1);
  const ValueId id = importer.builder().intrinsic(intrinsic, call.result.type, arguments, call.flags);
  if (!importer.builder().ok() || importer.function()[alignment].op != Op::Constant) return id;
  const auto bytes = static_cast<uint32_t>(importer.function()[alignment].bits);
  importer.function()[id].call.align_log2[address] = static_cast<uint8_t>(bytes == 0 ? 0 : std::countr_zero(bytes));
  return id;
}

// Whether the call passes an argument in a way that the callee's signature doesn't state.
bool states_own_convention(const Call& call, const Function& callee) {
  const Signature& signature = callee.signature;
  const size_t fixed = signature.parameters.size() - signature.is_variadic;
  for (size_t i = 0; i < std::min(fixed, call.described.size()); ++i) {
    const Parameter& argument = call.described[i];
    const Parameter& parameter = signature.parameters[i];
    if ((argument.in_register && !parameter.in_register && !signature.is_kernel) ||
        (argument.passing == Passing::ByVal && parameter.passing != Passing::ByVal) ||
        (argument.extension != Extension::None && parameter.extension == Extension::None)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Substitute> llvm_substitutes() {
  std::vector<Substitute> substitutes = {
      {"llvm.allow.runtime.check", always<1>, {}, false},
      {"llvm.allow.ubsan.check", always<1>},
      {"llvm.annotation", first_argument},
      {"llvm.assume"},
      {"llvm.codeview.annotation"},
      {"llvm.convert.from.fp16", from_half_bits},
      {"llvm.convert.to.fp16", to_half_bits},
      {"llvm.dbg.addr"},
      {"llvm.dbg.assign"},
      {"llvm.dbg.declare"},
      {"llvm.dbg.label"},
      {"llvm.dbg.value"},
      {"llvm.donothing"},
      {"llvm.expect", first_argument},
      {"llvm.expect.with.probability", first_argument},
      {"llvm.experimental.convergence.anchor"},
      {"llvm.experimental.convergence.entry"},
      {"llvm.experimental.convergence.loop"},
      {"llvm.experimental.noalias.scope.decl"},
      {"llvm.experimental.widenable.condition", always<1>},
      {"llvm.fake.use"},
      {"llvm.get.dynamic.area.offset", always<0>},
      {"llvm.invariant.end"},
      {"llvm.invariant.start"},
      {"llvm.is.constant", always<0>},
      {"llvm.launder.invariant.group", first_argument},
      {"llvm.lifetime.end"},
      {"llvm.lifetime.start"},
      {"llvm.llrint", round_to_integer<Intrinsic::RoundEven>},
      {"llvm.llround", round_to_integer<Intrinsic::Round>},
      {"llvm.load.relative", expand<load_relative>},
      {"llvm.lrint", round_to_integer<Intrinsic::RoundEven>},
      {"llvm.lround", round_to_integer<Intrinsic::Round>},
      {"llvm.objectsize", unknown_size},
      {"llvm.prefetch"},
      {"llvm.pseudoprobe"},
      {"llvm.ptr.annotation", first_argument},
      {"llvm.public.type.test", always<1>, {}, false},
      {"llvm.returnaddress", always<0>},  // Null says that it is unknown.
      {"llvm.sideeffect"},
      {"llvm.ssa.copy", first_argument},
      {"llvm.stackaddress", expand<stack_top>},
      {"llvm.strip.invariant.group", first_argument},
      {"llvm.type.test", always<1>, {}, false},
      {"llvm.va_copy", copy_list},
      {"llvm.va_end"},
      {"llvm.va_start", start_list},
      {"llvm.var.annotation"},
  };
  add_arithmetic_substitutes(substitutes);
  add_vector_substitutes(substitutes);
  add_predicated_substitutes(substitutes);
  return substitutes;
}

std::optional<Referent> Importer::find_intrinsic(std::string_view name, Location location) {
  const auto is_stem = [&](std::string_view stem) { return has_stem(name, stem); };
  const auto referent = [&](Referent::Kind kind, uint32_t id) {
    return Referent{.kind = kind,
                    .id = id,
                    .is_constrained_float = name.starts_with("llvm.experimental.constrained."),
                    .rounds_once = std::ranges::any_of(kRoundingOnce, is_stem),
                    .changes_float_mode = std::ranges::any_of(dialect_.float_mode_writers, is_stem)};
  };
  if (const std::optional<Intrinsic> intrinsic = dialect_.intrinsics->find(name))
    return referent(Referent::Kind::Intrinsic, static_cast<uint32_t>(*intrinsic));
  for (uint32_t i = 0; i < dialect_.substitutes.size(); ++i) {
    if (is_stem(dialect_.substitutes[i].stem)) return referent(Referent::Kind::Substitute, i);
  }
  for (const auto& [prefix, message] : dialect_.refused_intrinsics) {
    if (name.starts_with(prefix)) fail(location, message);
  }
  fail(location, name.starts_with("llvm.") ? "the intrinsic " + spelling_of_symbol(name) + " is not supported"
                                           : spelling_of_symbol(name) + " is not defined");
  return std::nullopt;
}

Referent Importer::callee_at(ValueId pointer) {
  constexpr Type kCode = Type::pointer(AddressSpace::Generic);
  const bool is_generic = builder_.ok() && function_->type_of(pointer) == kCode;
  return {Referent::Kind::Pointer, is_generic ? pointer : builder_.cast(Op::AddrSpaceCast, pointer, kCode)};
}

bool Importer::check_callee(const Referent& callee, std::string_view name, Location location) {
  if (callee.kind == Referent::Kind::Function && name == "printf" && !callee.has_body) {
    return fail(location, absl::StrCat("OpenCL's 'printf' must be lowered first", std::string(dialect_.printf_advice)));
  }
  if (callee.kind == Referent::Kind::Variable || callee.kind == Referent::Kind::List) {
    return fail(location, spelling_of_symbol(name) + " is no function");
  }
  if (callee.is_replaceable_alias) address_of(callee, name, location);
  return builder_.ok();
}

void Importer::check_bundle(const Referent& callee, std::string_view tag, Location location) {
  if (callee.kind != Referent::Kind::Substitute && tag != "convergencectrl")
    fail(location, "the operand bundle " + quote(tag.substr(0, kLongestQuotation)) + " is not supported");
}

bool Importer::ignores_arguments(const Referent& callee) const {
  if (callee.kind != Referent::Kind::Substitute) return false;
  const Substitute& substitute = dialect_.substitutes[callee.id];
  return substitute.make == nullptr || !substitute.reads_arguments;
}

// It is a string, or a node that holds one, and becomes the number of that word among those that the intrinsic takes.
ValueId Importer::word_argument(const Referent& callee, size_t index, const Statement& argument) {
  const std::vector<Metadata> operands = argument.operands();
  const std::string_view text = operands.empty() ? argument.value.text : operands.front().text;
  const IntrinsicTable::Words words =
      callee.kind == Referent::Kind::Intrinsic ? dialect_.intrinsics->words_of(static_cast<Intrinsic>(callee.id), index)
      : callee.kind == Referent::Kind::Substitute ? dialect_.substitutes[callee.id].words
                                                  : IntrinsicTable::Words();
  const auto found = std::ranges::find(words, text);
  if (found == words.end()) {
    fail(argument.location, "the intrinsic doesn't take " + quote(text.substr(0, kLongestQuotation)) + " here");
  }
  return builder_.constant(kI32, found - words.begin());
}

FunctionId Importer::prototype_for(const Call& call, std::optional<size_t> num_fixed) {
  Signature signature;
  signature.location = call.location;
  signature.is_prototype = true;
  signature.is_variadic = num_fixed.has_value();
  signature.result = call.result;
  signature.parameters = call.described;
  signature.parameters.resize(std::min(call.described.size(), num_fixed.value_or(SIZE_MAX)));

  std::vector<uint32_t> key = {signature.is_variadic, call.result.type.id()};
  for (const Parameter& each : signature.parameters) {
    key.insert(key.end(), {each.type.id(), each.pointee.id(), each.passing == Passing::ByVal ? each.alignment : 0,
                           uint32_t(each.passing), uint32_t(each.extension), each.in_register});
  }
  const auto [known, is_new] = prototypes_.try_emplace(std::move(key));
  if (is_new) known->second = add_function(std::move(signature), /*has_body=*/false).id;
  return known->second;
}

ValueId Importer::call_function(const Referent& callee, const Call& call, std::optional<size_t> num_fixed) {
  const bool is_indirect = callee.kind == Referent::Kind::Pointer;
  const FunctionId id = is_indirect ? prototype_for(call, num_fixed) : callee.id;
  const Signature& signature = module_.functions[id].signature;
  std::vector<ValueId> operands(call.arguments.begin(), call.arguments.end());
  if (const size_t fixed = signature.parameters.size() - 1; signature.is_variadic && fixed <= operands.size()) {
    operands.resize(fixed);
    operands.push_back(
        pack_variable_arguments(std::span(call.described).subspan(fixed), call.arguments.subspan(fixed)));
  }
  if (is_indirect) operands.push_back(callee.id);
  return builder_.call(id, operands, call.flags);
}

// llc passes each argument as either the call or the callee says. Only a call through a pointer has a convention of its
// own here, so it becomes one.
ValueId Importer::call_by_own_convention(FunctionId callee, Call call) {
  const Signature& signature = module_.functions[callee].signature;
  const size_t fixed = signature.parameters.size() - signature.is_variadic;
  for (size_t i = 0; i < std::min(fixed, call.described.size()); ++i) {
    Parameter& argument = call.described[i];
    const Parameter& parameter = signature.parameters[i];
    argument.in_register |= parameter.in_register;
    if (argument.extension == Extension::None) argument.extension = parameter.extension;
    if (argument.passing == Passing::ByVal || parameter.passing != Passing::ByVal) continue;
    argument.passing = Passing::ByVal;
    argument.pointee = parameter.pointee;
    argument.alignment = parameter.alignment;
  }
  return call_function({Referent::Kind::Pointer, builder_.address_of_function(callee)}, call,
                       signature.is_variadic ? std::optional(fixed) : std::nullopt);
}

ValueId Importer::growing_stack_slot(Type element, ValueId count, uint32_t alignment) {
  if (!builder_.ok()) return kNoValue;
  count = builder_.resize(count, kI32);
  const ValueId bytes = builder_.binary(Op::Mul, count, builder_.constant(kI32, module_.types.size(element)));
  if (alignment == 0) alignment = module_.types.alignment(element);
  return builder_.intrinsic(Intrinsic::GrowStack, Type::pointer(AddressSpace::Private),
                            std::array{bytes, builder_.constant(kI32, alignment)});
}

// The same value, but made in order with all effects, and unknown to every pass.
ValueId Importer::pin(ValueId value) {
  if (!builder_.ok()) return kNoValue;
  Call identity;
  identity.result.type = function_->type_of(value);
  identity.arguments = {&value, 1};
  return call_assembly({"", std::string(dialect_.identity_constraints)}, true, identity);
}

// It becomes a plain operation. If that is a single instruction, pinning its operands and its result keeps it where the
// float mode is the one that it was written under. Any other can't be in a module that changes the mode.
ValueId Importer::call_constrained(const Referent& callee, Call call) {
  const auto make = dialect_.substitutes[callee.id].make;
  const Type type = call.result.type;
  if (!callee.rounds_once || dialect_.identity_constraints.empty() || (type != kF16 && type != kF32 && type != kF64)) {
    Location& first = function_->signature.first_constrained_float;
    first = std::min(first, call.location);
    return make(call, *this);
  }
  std::vector<ValueId> arguments;
  for (const ValueId argument : call.arguments)
    arguments.push_back(builder_.ok() && function_->type_of(argument) == type ? pin(argument) : argument);
  call.arguments = arguments;
  return pin(make(call, *this));
}

ValueId Importer::call(const Referent& callee, const Call& call, std::optional<size_t> num_fixed) {
  if (callee.kind == Referent::Kind::Function && states_own_convention(call, module_.functions[callee.id]))
    return call_by_own_convention(callee.id, call);
  if (callee.is_real_callee()) return call_function(callee, call, num_fixed);
  if (callee.is_constrained_float) return call_constrained(callee, call);
  if (Location& first = function_->signature.first_float_mode_change; callee.changes_float_mode)
    first = std::min(first, call.location);
  if (callee.kind == Referent::Kind::Substitute) {
    if (const auto make = dialect_.substitutes[callee.id].make) return make(call, *this);
    return call.result.type.is_void() ? kNoValue : builder_.poison(call.result.type);
  }

  const auto intrinsic = static_cast<Intrinsic>(callee.id);
  if (has_trait(intrinsic, kIsMasked) && call.arguments.size() == 4) return old_masked_access(intrinsic, call, *this);
  const ValueId id = builder_.intrinsic(intrinsic, call.result.type, call.arguments, call.flags);
  if (!builder_.ok()) return kNoValue;
  if (call.result.range) builder_.set_range(id, *call.result.range);
  if (has_trait(intrinsic, kTakesAlignments)) {
    for (const int i : {0, 1}) {
      (*function_)[id].call.align_log2[i] = static_cast<uint8_t>(std::countr_zero(call.alignments[i]));
    }
  }
  return id;
}

void Importer::check_result(ValueId result, const Call& call, Location location) {
  const Type type = result == kNoValue ? kVoid : function_->type_of(result);
  if (type == call.result.type) return;
  fail(location,
       "the function returns '" + module_.types.name(type) + "', not '" + module_.types.name(call.result.type) + "'");
}

// As in LLVM, a statement that is volatile or has no output may do anything. Any other is dropped if nothing uses it.
ValueId Importer::call_assembly(InlineAssembly assembly, bool is_volatile, const Call& call) {
  const bool has_effects =
      is_volatile || call.result.type.is_void() || assembly.constraints.find("~{memory}") != std::string::npos;
  const bool is_uniform = dialect_.assembly_is_uniform != nullptr && dialect_.assembly_is_uniform(assembly.constraints);
  const uint32_t traits =
      (has_effects ? kHasEffects | kMayStop | kReadsMemory | kWritesMemory : 0) | (is_uniform ? kUniform : kDivergent);
  std::vector<ValueId> arguments = {builder_.constant(kI32, module_.assemblies.size())};
  arguments.insert(arguments.end(), call.arguments.begin(), call.arguments.end());
  module_.assemblies.push_back(std::move(assembly));
  return builder_.intrinsic(static_cast<Intrinsic>(static_cast<uint32_t>(Intrinsic::Assembly) | traits),
                            call.result.type, arguments);
}

}  // namespace gcnisel::ir
