// Attributes, which get the words of the text here and their meaning in the importer.
#include <bit>
#include <iterator>

#include "ir/bitcode/decoder.h"

namespace gcnisel::ir::bitcode {
namespace {

// By code, from 1, and ten to a line.
// clang-format off
constexpr std::string_view kWords[] = {
    "align", "alwaysinline", "byval", "inlinehint", "inreg", "minsize", "naked", "nest", "noalias", "nobuiltin",
    "nocapture", "noduplicate", "noimplicitfloat", "noinline", "nonlazybind", "noredzone", "noreturn", "nounwind", "optsize", "readnone",
    "readonly", "returned", "returns_twice", "signext", "alignstack", "ssp", "sspreq", "sspstrong", "sret", "sanitize_address",
    "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin", "cold", "optnone", "inalloca", "nonnull", "jumptable",
    "dereferenceable", "dereferenceable_or_null", "convergent", "safestack", "argmemonly", "swiftself", "swifterror", "norecurse", "inaccessiblememonly", "inaccessiblemem_or_argmemonly",
    "allocsize", "writeonly", "speculatable", "strictfp", "sanitize_hwaddress", "nocf_check", "optforfuzzing", "shadowcallstack", "speculative_load_hardening", "immarg",
    "willreturn", "nofree", "nosync", "sanitize_memtag", "preallocated", "nomerge", "null_pointer_is_valid", "noundef", "byref", "mustprogress",
    "nocallback", "hot", "noprofile", "vscale_range", "swiftasync", "nosanitize_coverage", "elementtype", "disable_sanitizer_instrumentation", "nosanitize_bounds", "allocalign",
    "allocptr", "allockind", "presplitcoroutine", "fn_ret_thunk_extern", "skipprofile", "memory", "nofpclass", "optdebug", "writable", "coro_only_destroy_when_complete",
    "dead_on_unwind", "range", "sanitize_numerical_stability", "initializes", "hybrid_patchable", "sanitize_realtime", "sanitize_realtime_blocking", "coro_elide_safe", "noext", "nodivergencesource",
    "sanitize_type", "captures", "dead_on_return", "sanitize_alloc_token", "nocreateundeforpoison",
};
// clang-format on

// What follows an attribute's code or name.
enum Shape : uint8_t {
  kWord = 0,
  kWithNumber = 1,
  kKey = 3,
  kKeyWithValue = 4,
  kWithoutType = 5,
  kWithType = 6,
  kWithRange = 7,
  kWithRanges = 8,
};

std::string take_terminated(Record& record) {
  std::string text;
  while (const uint64_t character = record.take()) text += static_cast<char>(character);
  return text;
}

}  // namespace

// A range of more than 64 bits starts with the numbers of words in its two bounds, and is dropped.
Range Decoder::read_range(uint64_t bits) {
  const uint64_t first = record_.take();
  if (bits > 64) {
    record_.skip_optional((first & UINT32_MAX) + (first >> 32));
    return {};
  }
  const auto mask = static_cast<uint64_t>(low_mask(bits));
  return {signed_field(first) & mask, signed_field(record_.take()) & mask};
}

Decoder::Attribute Decoder::read_attribute() {
  Attribute attribute;
  const uint64_t shape = record_.take();
  if (shape == kKey || shape == kKeyWithValue) {
    attribute.is_string = true;
    attribute.name = take_terminated(record_);
    if (shape == kKeyWithValue) attribute.text = take_terminated(record_);
    return attribute;
  }
  const uint64_t code = record_.take();
  code - 1 < std::size(kWords) ? void(attribute.name = kWords[code - 1]) : void(fail_unknown("an attribute", code));
  switch (shape) {
    case kWord:
    case kWithoutType: break;
    case kWithNumber: attribute.number = record_.take(); break;
    case kWithType: attribute.type = record_.take(); break;
    case kWithRange: attribute.range = read_range(record_.take()); break;
    case kWithRanges:
      for (uint64_t count = record_.take(), bits = record_.take(); count != 0 && record_.left() != 0; --count)
        read_range(bits);
      break;
    default: fail_unknown("a kind of attribute", shape);
  }
  return attribute;
}

void Decoder::read_attribute_group() {
  AttributeGroup& group = attribute_groups_[record_.take()];
  group.subject = static_cast<uint32_t>(record_.take());
  while (record_.left() != 0 && ok()) group.attributes.push_back(read_attribute());
}

void Decoder::apply_group(const AttributeGroup& group, Place words, Place strings, const Subject& subject) {
  for (const Attribute& attribute : group.attributes) {
    const Place place = attribute.is_string ? strings : words;
    const Notion* notion = importer_.find(place, attribute.name);
    if (notion != nullptr && notion->treatment == Treatment::Harmless) continue;
    Statement statement{.name = attribute.name, .location = record_.location, .range = attribute.range};
    if (attribute.is_string) statement.value = {.kind = Metadata::Kind::String, .text = attribute.text};
    const WordArgument wanted = notion != nullptr ? notion->argument : WordArgument::None;
    if (wanted == WordArgument::Type) statement.value.type = sized_type_at(attribute.type.value_or(UINT64_MAX));
    if (wanted == WordArgument::Range) statement.value.type = subject.parameter->type.element();
    if (wanted == WordArgument::Effects) statement.value.bits = attribute.number << 8;  // Without its version.
    if (wanted == WordArgument::Alignment)
      statement.value.bits = importer_.alignment(attribute.number, record_.location);
    importer_.apply(place, statement, subject);
  }
}

void Decoder::apply_to_parameters(uint64_t list, Parameter& result, std::span<Parameter> parameters) {
  for_each_group(list, [&](const AttributeGroup& group) {
    if (group.subject > parameters.size()) return;
    Parameter& parameter = group.subject == AttributeGroup::kOfResult ? result : parameters[group.subject - 1];
    apply_group(group, Place::ParameterWord, Place::ParameterString, {.parameter = &parameter});
  });
}

}  // namespace gcnisel::ir::bitcode
