// Calls, and the intrinsics of LLVM that the IR has no need of.
#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "ir/import/importer.h"

namespace gcnisel::ir {
namespace {

ValueId first_argument(const Call& call, Importer&) { return call.argument(0); }

ValueId always_false(const Call&, Importer& importer) { return importer.builder().constant(kI1, 0); }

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

template <Intrinsic kRound>
ValueId round_to_integer(const Call& call, Importer& importer) {
  Builder& builder = importer.builder();
  const Type type = call.arguments.empty() ? kVoid : importer.function().type_of(call.argument(0));
  return builder.cast(Op::FPToSI, builder.intrinsic(kRound, type, call.arguments), call.result.type);
}

}  // namespace

std::vector<Substitute> llvm_substitutes() {
  return {
      {"llvm.annotation", first_argument},
      {"llvm.assume"},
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
      {"llvm.experimental.noalias.scope.decl"},
      {"llvm.fake.use"},
      {"llvm.invariant.end"},
      {"llvm.invariant.start"},
      {"llvm.is.constant", always_false},
      {"llvm.launder.invariant.group", first_argument},
      {"llvm.lifetime.end"},
      {"llvm.lifetime.start"},
      {"llvm.llrint", round_to_integer<Intrinsic::RoundEven>},
      {"llvm.llround", round_to_integer<Intrinsic::Round>},
      {"llvm.lrint", round_to_integer<Intrinsic::RoundEven>},
      {"llvm.lround", round_to_integer<Intrinsic::Round>},
      {"llvm.objectsize", unknown_size},
      {"llvm.prefetch"},
      {"llvm.ptr.annotation", first_argument},
      {"llvm.sideeffect"},
      {"llvm.ssa.copy", first_argument},
      {"llvm.strip.invariant.group", first_argument},
      {"llvm.var.annotation"},
  };
}

std::optional<Referent> Importer::find_intrinsic(std::string_view name, Location location) {
  if (const std::optional<Intrinsic> intrinsic = dialect_.intrinsics->find(name)) {
    return Referent{Referent::Kind::Intrinsic, static_cast<uint32_t>(*intrinsic)};
  }
  for (uint32_t i = 0; i < dialect_.substitutes.size(); ++i) {
    if (has_stem(name, dialect_.substitutes[i].stem)) return Referent{Referent::Kind::Substitute, i};
  }
  for (const auto& [prefix, message] : dialect_.refused_intrinsics) {
    if (name.starts_with(prefix)) fail(location, message);
  }
  fail(location, name.starts_with("llvm.") ? "the intrinsic " + spelling_of_symbol(name) + " is not supported"
                                           : spelling_of_symbol(name) + " is not defined");
  return std::nullopt;
}

bool Importer::check_callee(const Referent& callee, std::string_view name, Location location) {
  if (callee.kind == Referent::Kind::VariadicFunction) {
    return fail(location,
                "functions with variable arguments, such as " + spelling_of_symbol(name) + ", are not supported");
  }
  if (callee.kind == Referent::Kind::Variable || callee.kind == Referent::Kind::List) {
    return fail(location, spelling_of_symbol(name) + " is no function");
  }
  if (callee.is_replaceable_alias) address_of(callee, name, location);
  return builder_.ok();
}

bool Importer::ignores_arguments(const Referent& callee) const {
  return callee.kind == Referent::Kind::Substitute && dialect_.substitutes[callee.id].make == nullptr;
}

// It is a string, or a node that holds one, and becomes the number of that word among those that the intrinsic takes.
ValueId Importer::word_argument(const Referent& callee, size_t index, const Statement& argument) {
  const std::vector<Metadata> operands = argument.operands();
  const std::string_view text = operands.empty() ? argument.value.text : operands.front().text;
  const IntrinsicTable::Words words = callee.kind == Referent::Kind::Intrinsic
                                          ? dialect_.intrinsics->words_of(static_cast<Intrinsic>(callee.id), index)
                                          : IntrinsicTable::Words();
  const auto found = std::ranges::find(words, text);
  if (found == words.end()) {
    fail(argument.location, "the intrinsic doesn't take " + quote(text.substr(0, kLongestQuotation)) + " here");
  }
  return builder_.constant(kI32, found - words.begin());
}

ValueId Importer::call(const Referent& callee, const Call& call) {
  if (callee.kind == Referent::Kind::Function) return builder_.call(callee.id, call.arguments, call.flags);
  if (ignores_arguments(callee)) return call.result.type.is_void() ? kNoValue : builder_.poison(call.result.type);
  if (callee.kind == Referent::Kind::Substitute) return dialect_.substitutes[callee.id].make(call, *this);

  const auto intrinsic = static_cast<Intrinsic>(callee.id);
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

}  // namespace gcnisel::ir
