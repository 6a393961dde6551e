// Calls.
#include <utility>

#include "ir/bitcode/decoder.h"

namespace gcnisel::ir::bitcode {

Referent Decoder::find_callee(const Operand& callee) {
  if (callee.number >= values_.size() || values_[callee.number].kind != ValueEntry::OfSymbol)
    return importer_.callee_at(use(callee));
  SymbolEntry& symbol = symbols_[values_[callee.number].index];
  const Referent referent = referent_of(symbol, 0);
  if (ok()) importer_.check_callee(referent, symbol.name, record_.location);
  return referent;
}

// An argument of type `metadata` is written like a value, but its number is one of the metadata.
void Decoder::read_arguments(const TypeEntry& signature, const Referent& callee, ValueList& arguments, Call& call) {
  for (const uint64_t type : signature.parameters) {
    if (entry_at(types_, type).is_metadata) {
      const Statement word{
          .name = {}, .location = record_.location, .value = metadata_at(take_number()), .decoder = this};
      arguments.push_back(importer_.word_argument(callee, arguments.size(), word));
      call.described.push_back({kI32});
    } else {
      call.described.push_back({sized_type_at(type)});
      arguments.push_back(use(take_operand(call.described.back().type)));
    }
  }
  while (signature.is_variadic && record_.left() != 0) {
    const Operand argument = take_typed_operand();
    call.described.push_back({argument.type});
    arguments.push_back(use(argument));
  }
  call.arguments = arguments;
}

// No attribute of a call is used, so each group is applied only once, to see that nothing in it is refused.
void Decoder::check_call_attributes(uint64_t list) {
  for_each_group(list, [&](AttributeGroup& group) {
    if (group.subject != AttributeGroup::kOfFunction || group.suits_calls) return;
    apply_group(group, Place::FunctionWord, Place::FunctionString, {.function = &call_site_});
    group.suits_calls = ok();
  });
}

ValueId Decoder::read_call() {
  constexpr uint64_t kHasFlags = 1 << 17, kConventionShift = 1, kConventionMask = 1023;
  const uint64_t attributes = record_.take(), traits = record_.take();
  Call call;
  call.location = record_.location;
  if ((traits & kHasFlags) != 0) call.flags = fast_math_flags(record_.take());
  importer_.apply_calling_convention(traits >> kConventionShift & kConventionMask, call.location, call_site_);
  const TypeEntry& signature = entry_at(types_, record_.take());
  if (!signature.is_function) return fail_damaged("a call has no function's type");
  if (!signature.refusal.empty()) return fail(signature.refusal);
  call.result.type = signature.type;

  const Operand target = take_typed_operand();
  auto assembly = assembly_at(target.number);
  const Referent callee = assembly ? kAssemblyCallee : find_callee(target);
  for (const uint64_t tag : std::exchange(bundles_, {}))
    importer_.check_bundle(callee, entry_at(bundle_tags_, tag), call.location);
  ValueList arguments;
  if (ok() && !importer_.ignores_arguments(callee)) read_arguments(signature, callee, arguments, call);
  apply_to_parameters(attributes, call.result, call.described);
  for (size_t i = 0; i < 2 && i < call.described.size(); ++i) {
    if (call.described[i].alignment != 0) call.alignments[i] = call.described[i].alignment;
  }
  check_call_attributes(attributes);
  if (!ok()) return kNoValue;

  if (assembly) return importer_.call_assembly(std::move(assembly->first), assembly->second, call);
  const bool counts = callee.kind == Referent::Kind::Pointer && signature.is_variadic;
  const ValueId id = importer_.call(callee, call, counts ? std::optional(signature.parameters.size()) : std::nullopt);
  importer_.check_result(id, call, call.location);
  return id;
}

}  // namespace gcnisel::ir::bitcode
