#include "ir/text/printer.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/import/dialect.h"

namespace gcnisel::ir {
namespace {

using absl::StrAppend;
using absl::StrCat;

template <typename Enum>
std::string word(Enum value) {
  return std::string(name_of(value));
}

std::string identifier(const char* sigil, const std::string& name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '$' || c == '-'; };
  const bool is_bare =
      !name.empty() && !absl::ascii_isdigit(name[0]) && std::all_of(name.begin(), name.end(), is_plain);
  return sigil + (is_bare ? name : quote(name));
}

std::string decimal(Int128 value) {
  std::string digits;
  for (Uint128 rest = value < 0 ? -static_cast<Uint128>(value) : value; digits.empty() || rest != 0; rest /= 10) {
    digits.insert(digits.begin(), static_cast<char>('0' + rest % 10));
  }
  return value < 0 ? '-' + digits : digits;
}

std::string float_literal(Type type, uint64_t bits) {
  if (type.bits() == 16) return absl::StrFormat("0x%c%04X", type == kF16 ? 'H' : 'R', bits);
  if (type == kF32) {
    // Converting a NaN would make it quiet.
    const bool is_finite = (bits >> 23 & 0xff) != 0xff;
    bits = is_finite ? std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(bits))})
                     : bits >> 31 << 63 | uint64_t{0x7ff} << 52 | (bits & 0x7fffff) << 29;
  }
  const double value = std::bit_cast<double>(bits);
  const bool is_short = value > -1e6 && value < 1e6 && value * 4 == static_cast<int>(value * 4);
  return is_short ? absl::StrFormat("%.2f", value) : absl::StrFormat("0x%016X", bits);
}

std::string flag_words(const Value& value) {
  static constexpr std::pair<Flags, const char*> kWords[] = {{kInBounds, " inbounds"},
                                                             {kNuw, " nuw"},
                                                             {kNsw, " nsw"},
                                                             {kExact, " exact"},
                                                             {kDisjoint, " disjoint"},
                                                             {kNonNegative, " nneg"},
                                                             {kFastMath, " fast"},
                                                             {kAllowReassoc, " reassoc"},
                                                             {kNoNans, " nnan"},
                                                             {kNoInfs, " ninf"},
                                                             {kNoSignedZeros, " nsz"},
                                                             {kAllowReciprocal, " arcp"},
                                                             {kAllowContract, " contract"},
                                                             {kApproximate, " afn"}};
  Flags flags = value.flags;
  if (value.has(kInBounds)) flags &= ~kNsw;
  std::string text;
  for (const auto& [mask, spelling] : kWords) {
    if ((flags & mask) != mask) continue;
    text += mask == kNsw && value.op == Op::Gep ? " nusw" : spelling;
    flags &= ~mask;
  }
  return text;
}

// `external` is the word for a declaration that is not weak.
std::string symbol_words(const Symbol& symbol, bool is_declaration = false, const char* external = "") {
  static constexpr const char* kLinkages[] = {
      "", "weak ", "weak_odr ", "linkonce ", "linkonce_odr ", "available_externally ", "internal ", "private "};
  static constexpr const char* kVisibilities[] = {"", "hidden ", "protected "};
  const char* linkage = !is_declaration    ? kLinkages[static_cast<int>(symbol.linkage)]
                        : symbol.is_weak() ? "extern_weak "
                                           : external;
  return StrCat(linkage, kVisibilities[static_cast<int>(symbol.visibility)]);
}

std::string ordering_words(const Access& access) {
  if (access.ordering == Ordering::NotAtomic) return "";
  std::string scope = word(access.scope);
  if (access.has(kOneAddressSpace)) scope += scope.empty() ? "one-as" : "-one-as";
  return StrCat(scope.empty() ? "" : StrCat(" syncscope(\"", scope, "\")"), " ", word(access.ordering));
}

class Printer {
 public:
  explicit Printer(const Module& module)
      : module_(module),
        types_(module.types),
        dialect_(module.dialect != nullptr ? *module.dialect : Dialect::generic()) {
    for (const Notion& notion : dialect_.notions.rows()) {
      if (notion.print) printed_notions_[notion.place].push_back(&notion);
    }
  }

  std::string triple() const {
    return dialect_.triple.empty() ? "" : StrCat("target triple = ", quote(dialect_.triple), "\n");
  }

  std::string global(const Global& global);
  std::string alias(const Alias& alias) const;
  std::string function(const Function& function);
  std::string declarations() const;
  std::string module_metadata();

 private:
  std::string statements(Place place, const PrintedSubject& subject);
  Type pointer_to(SymbolId id) const {
    return Type::pointer(is_function(id) ? AddressSpace::Generic : module_.globals[id].space);
  }
  std::string address(SymbolId id, int64_t offset) const;
  std::string distance(const Relocation& relocation) const;
  std::string type(Type type) const { return types_.name(type); }
  std::string value(ValueId id) const;
  std::string typed(ValueId id) const { return type(function_->type_of(id)) + " " + value(id); }
  std::string typed_list(std::span<const ValueId> ids) const {
    return absl::StrJoin(ids, ", ", [&](std::string* out, ValueId id) { *out += typed(id); });
  }
  std::string label(BlockId block) const { return StrCat("%", block_prefix_, block); }
  std::string scalar(ValueId id) const;
  std::string parameter_attributes(const Parameter& parameter) const;
  void number_values();
  std::string instruction(ValueId id);
  std::string memory_access(ValueId id) const;
  std::string call(ValueId id);
  std::string assembly(ValueId id) const;
  std::string terminator(ValueId id) const;
  std::string metadata(ValueId id) const;

  const Module& module_;
  const TypeTable& types_;
  const Dialect& dialect_;
  std::map<Place, std::vector<const Notion*>> printed_notions_;
  std::map<std::string, std::string> intrinsics_;  // Declarations, by name.
  const Function* function_ = nullptr;
  std::vector<std::string> names_;
  std::string block_prefix_;
};

// The string attributes or the metadata that the dialect's rows give back.
std::string Printer::statements(Place place, const PrintedSubject& subject) {
  std::string text;
  for (const Notion* notion : printed_notions_[place]) {
    for (const std::string& value : notion->print(subject)) {
      if (place == Place::FunctionString) {
        StrAppend(&text, " ", quote(notion->name), value.empty() ? "" : "=" + quote(value));
      } else {
        StrAppend(&text, place == Place::FunctionMetadata ? " !" : ", !", std::string(notion->name), " ", value);
      }
    }
  }
  return text;
}

std::string Printer::address(SymbolId id, int64_t offset) const {
  const std::string name = identifier("@", module_.symbol(id).name);
  return offset == 0 ? name : StrCat("getelementptr (i8, ", type(pointer_to(id)), " ", name, ", i64 ", offset, ")");
}

std::string Printer::distance(const Relocation& relocation) const {
  const auto number = [&](SymbolId id, int64_t offset) {
    return StrCat("i64 ptrtoint (", type(pointer_to(id)), " ", address(id, offset), " to i64)");
  };
  const std::string difference = StrCat("sub (", number(relocation.target, relocation.addend), ", ",
                                        number(relocation.origin.value_or(0), 0), ")");
  return relocation.size == 8 ? difference : StrCat("trunc (i64 ", difference, " to i32)");
}

std::string Printer::alias(const Alias& alias) const {
  return StrCat(identifier("@", alias.name), " = ", symbol_words(alias), "alias ",
                is_function(alias.target) ? "void ()" : StrCat("[", alias.size, " x i8]"), ", ",
                alias.offset == 0 ? type(pointer_to(alias.target)) + " " : "", address(alias.target, alias.offset),
                "\n");
}

// The variable's type is gone, so it is printed as runs of bytes between pointers.
std::string Printer::global(const Global& global) {
  std::vector<std::string> field_types, fields;
  const auto add = [&](const std::string& field_type, const std::string& field) {
    field_types.push_back(field_type);
    fields.push_back(field_type + " " + field);
  };
  uint64_t offset = 0;
  const auto add_bytes = [&](uint64_t end) {
    if (const uint64_t set = std::min<uint64_t>(end, global.bytes.size()); set > offset) {
      const std::string bytes(global.bytes.begin() + offset, global.bytes.begin() + set);
      add(StrCat("[", set - std::exchange(offset, set), " x i8]"), "c" + quote(bytes));
    }
    if (end > offset) add(StrCat("[", end - offset, " x i8]"), "zeroinitializer");
  };
  for (const Relocation& relocation : global.relocations) {
    add_bytes(relocation.offset);
    relocation.origin ? add(type(Type::integer(8 * relocation.size)), distance(relocation))
                      : add(type(pointer_to(relocation.target)), address(relocation.target, relocation.addend));
    offset = relocation.offset + relocation.size;
  }
  add_bytes(global.size);

  std::string contents = StrCat("[", global.size, " x i8]");
  if (!global.is_declaration) {
    contents = global.space == AddressSpace::Local ? contents + " poison"
               : fields.size() == 1
                   ? fields[0]
                   : StrCat("<{ ", absl::StrJoin(field_types, ", "), " }> <{ ", absl::StrJoin(fields, ", "), " }>");
  }
  return StrCat(identifier("@", global.name), " = ", symbol_words(global, global.is_declaration, "external "),
                "addrspace(", static_cast<int>(global.space), ") ",
                global.is_externally_initialized ? "externally_initialized " : "",
                global.is_constant ? "constant " : "global ", contents,
                global.section.empty() ? "" : ", section " + quote(global.section), ", align ", global.alignment,
                statements(Place::VariableMetadata, {.module = module_, .variable = &global}), "\n");
}

std::string Printer::scalar(ValueId id) const {
  const Value& constant = (*function_)[id];
  if (constant.type == kI1) return constant.bits != 0 ? "true" : "false";
  if (constant.type.is_float()) return float_literal(constant.type, constant.bits);
  std::string number = decimal(function_->signed_constant(id));
  if (constant.type.is_integer()) return number;
  if (constant.bits == 0) return "null";
  return StrCat("inttoptr (", type(constant.type.as_integer()), " ", number, " to ", type(constant.type), ")");
}

std::string Printer::value(ValueId id) const {
  const Value& value = (*function_)[id];
  switch (value.op) {
    case Op::Constant: return scalar(id);
    case Op::Zero:
    case Op::Undef:
    case Op::Poison: return word(value.op);
    case Op::FunctionAddress: return identifier("@", module_.functions[value.global].signature.name);
    case Op::GlobalAddress: return identifier("@", module_.globals[value.global].name);
    case Op::Aggregate: {
      const std::string members = typed_list(function_->operands(id));
      if (value.type.is_vector()) return "<" + members + ">";
      if (value.type.kind() == TypeKind::Array) return "[" + members + "]";
      return types_.is_packed(value.type) ? "<{ " + members + " }>" : "{ " + members + " }";
    }
    default: return names_[id];
  }
}

std::string Printer::parameter_attributes(const Parameter& parameter) const {
  static constexpr const char* kPassings[] = {"", " byval(", " byref(", " sret("};
  static constexpr const char* kExtensions[] = {"", " zeroext", " signext"};
  std::string text = StrCat(kExtensions[static_cast<int>(parameter.extension)], parameter.in_register ? " inreg" : "",
                            parameter.no_alias ? " noalias" : "", parameter.read_only ? " readonly" : "",
                            parameter.write_only ? " writeonly" : "");
  if (parameter.passing != Passing::Direct) {
    StrAppend(&text, kPassings[static_cast<int>(parameter.passing)], type(parameter.pointee), ")");
  }
  if (parameter.alignment != 0) StrAppend(&text, " align ", parameter.alignment);
  if (parameter.range && parameter.type.is_integer()) {
    const unsigned bits = parameter.type.element_bits();
    StrAppend(&text, " range(i", bits, " ", decimal(sign_extend(parameter.range->lower, bits)), ", ",
              decimal(sign_extend(parameter.range->upper, bits)), ")");
  }
  return text;
}

void Printer::number_values() {
  const Function& function = *function_;
  names_.assign(std::max(function.num_values(), function.num_arguments()), "%undefined");
  block_prefix_ = "b";
  unsigned next = 0;
  std::set<std::string> taken;
  for (ValueId id = 0; id < function.num_arguments(); ++id) {
    const std::string& name = function.signature.parameters[id].name;
    names_[id] = name.empty() || !taken.insert(name).second ? StrCat("%", next++) : identifier("%", name);
  }
  const auto clashes = [&](const std::string& name) {
    return name.starts_with(block_prefix_) && absl::ascii_isdigit(name[block_prefix_.size()]);
  };
  while (std::any_of(taken.begin(), taken.end(), clashes)) block_prefix_ += 'b';
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    for (ValueId id : function.instructions(block)) {
      if (!function.type_of(id).is_void()) names_[id] = StrCat("%", next++);
    }
  }
}

std::string Printer::function(const Function& function) {
  function_ = &function;
  number_values();
  const Signature& signature = function.signature;
  std::vector<std::string> parameters;
  parameters.reserve(signature.parameters.size());
  for (const Parameter& parameter : signature.parameters) {
    parameters.push_back(StrCat(type(parameter.type), parameter_attributes(parameter), " ", names_[parameters.size()]));
  }
  const std::string result = parameter_attributes(signature.result) + " " + type(signature.result.type);
  std::string text =
      StrCat(function.is_declaration() ? "declare " : "define ", symbol_words(signature, function.is_declaration()),
             signature.is_kernel ? std::string(dialect_.kernel_convention) + " " : "", result.substr(1), " ",
             identifier("@", signature.name), "(", absl::StrJoin(parameters, ", "), ")");
  const PrintedSubject subject{.module = module_, .function = &signature};
  if (function.is_declaration()) {
    const bool is_pure = signature.attributes.touches_no_memory && signature.attributes.always_returns;
    return StrCat(text, is_pure ? " willreturn memory(none)" : "",
                  signature.attributes.ban_on_calls ? statements(Place::FunctionString, subject) : "", "\n");
  }

  static constexpr const char* kInliningWords[] = {"", " alwaysinline", " noinline"};
  StrAppend(&text, kInliningWords[static_cast<int>(signature.attributes.inlining)],
            statements(Place::FunctionString, subject),
            signature.section.empty() ? "" : " section " + quote(signature.section),
            signature.alignment != 0 ? StrCat(" align ", signature.alignment) : "",
            statements(Place::FunctionMetadata, subject), " {\n");
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    if (function.terminator(block) != kNoValue) StrAppend(&text, label(block).substr(1), ":\n");
    for (ValueId id : function.instructions(block)) {
      StrAppend(&text, "  ", function.type_of(id).is_void() ? "" : names_[id] + " = ", instruction(id),
                statements(Place::InstructionMetadata, {.module = module_, .instruction = &function[id]}), metadata(id),
                "\n");
    }
  }
  return text + "}\n";
}

std::string Printer::instruction(ValueId id) {
  const Function& function = *function_;
  const Value& value = function[id];
  const std::span<const ValueId> operands = function.operands(id);
  const std::string head = word(value.op) + flag_words(value) + " ";
  if (is_binary(value.op) || is_comparison(value.op)) {
    const std::string predicate = is_comparison(value.op) ? word(value.predicate()) + " " : "";
    return StrCat(head, predicate, typed(operands[0]), ", ", this->value(operands[1]));
  }
  if (is_cast(value.op)) return StrCat(head, typed(operands[0]), " to ", type(value.type));
  if (accesses_memory(value.op)) return memory_access(id);
  if (is_terminator(value.op)) return terminator(id);
  switch (value.op) {
    case Op::Gep:
      return StrCat(head, value.stride == 1 ? "i8" : StrCat("[", value.stride, " x i8]"), ", ", typed_list(operands));
    case Op::Shuffle: {
      const auto lane = [](std::string* out, uint32_t index) {
        *out += index == kUndefLane ? "i32 poison" : StrCat("i32 ", index);
      };
      return StrCat(head, typed_list(operands), ", ", type(value.type.with_element(kI32)), " <",
                    absl::StrJoin(function.extras(id), ", ", lane), ">");
    }
    case Op::ExtractValue:
    case Op::InsertValue: return StrCat(head, typed_list(operands), ", ", absl::StrJoin(function.extras(id), ", "));
    case Op::Phi: {
      std::string text = head + type(value.type);
      for (size_t i = 0; i < operands.size(); ++i) {
        StrAppend(&text, i == 0 ? " [ " : ", [ ", this->value(operands[i]), ", ", label(function.extras(id)[i]), " ]");
      }
      return text;
    }
    case Op::Alloca:
      return StrCat(head, "[", value.slot.size, " x i8], align ", value.slot.alignment, ", addrspace(5)");
    case Op::Fence: return "fence" + ordering_words(value.access);
    case Op::Intrinsic:
    case Op::Call: return head + (value.calls_any(kIsAssembly) ? assembly(id) : call(id));
    default: return head + typed_list(operands);
  }
}

std::string Printer::memory_access(ValueId id) const {
  const Value& value = (*function_)[id];
  const Access& access = value.access;
  const std::span<const ValueId> operands = function_->operands(id);
  const bool says_atomic = !is_atomic_update(value.op) && access.ordering != Ordering::NotAtomic;
  std::string text = StrCat(word(value.op), says_atomic ? " atomic" : "", access.has(kVolatile) ? " volatile " : " ");
  if (value.op == Op::Load) StrAppend(&text, type(value.type), ", ");
  if (value.op == Op::AtomicRmw) StrAppend(&text, word(value.atomic_op()), " ");
  text += value.op == Op::Store ? typed(operands[1]) + ", " + typed(operands[0]) : typed_list(operands);
  return StrCat(text, ordering_words(access), value.op == Op::CmpXchg ? " " + word(access.failure_ordering) : "",
                ", align ", access.alignment());
}

std::string Printer::call(ValueId id) {
  const Value& value = (*function_)[id];
  const Signature* callee = value.op == Op::Call ? &module_.functions[value.call.callee].signature : nullptr;
  std::vector<Type> argument_types;
  std::vector<std::string> arguments, declared;
  const IntrinsicTable& intrinsics = *module_.intrinsics;
  const bool is_indirect = callee != nullptr && callee->is_prototype;
  for (ValueId argument : function_->operands(id).first(value.num_operands - is_indirect)) {
    const size_t index = arguments.size();
    Parameter parameter = callee != nullptr ? callee->parameters[index] : Parameter{function_->type_of(argument)};
    if (value.calls_any(kTakesAlignments) && parameter.type.is_pointer()) {
      parameter.alignment = 1u << value.call.align_log2[index];
    }
    argument_types.push_back(parameter.type);
    const auto words = callee == nullptr ? intrinsics.words_of(value.call.intrinsic, index) : IntrinsicTable::Words();
    declared.push_back(words.empty() ? type(parameter.type) : "metadata");
    arguments.push_back(words.empty()
                            ? StrCat(declared.back(), parameter_attributes(parameter), " ", this->value(argument))
                            : StrCat("metadata !\"", std::string(words[(*function_)[argument].bits]), "\""));
  }
  const std::string name = callee != nullptr
                               ? callee->name
                               : intrinsics.name_of(value.call.intrinsic) +
                                     intrinsics.row(value.call.intrinsic).suffixes(value.type, argument_types, types_);
  const std::string head = StrCat(
      type(value.type), " ", is_indirect ? this->value(function_->operands(id).back()) : identifier("@", name), "(");
  if (callee == nullptr) intrinsics_[name] = StrCat("declare ", head, absl::StrJoin(declared, ", "), ")\n");
  return StrCat(head, absl::StrJoin(arguments, ", "), ")");
}

std::string Printer::assembly(ValueId id) const {
  const Value& value = (*function_)[id];
  const std::span<const ValueId> operands = function_->operands(id);
  const InlineAssembly& statement = module_.assemblies[(*function_)[operands[0]].bits];
  return StrCat(type(value.type), value.calls_any(kHasEffects) ? " asm sideeffect " : " asm ", quote(statement.text),
                ", ", quote(statement.constraints), "(", typed_list(operands.subspan(1)), ")");
}

std::string Printer::terminator(ValueId id) const {
  const Op op = (*function_)[id].op;
  const std::span<const ValueId> operands = function_->operands(id);
  const std::span<const BlockId> targets = function_->extras(id);
  switch (op) {
    case Op::Br: return "br label " + label(targets[0]);
    case Op::CondBr:
      return StrCat("br ", typed(operands[0]), ", label ", label(targets[0]), ", label ", label(targets[1]));
    case Op::Switch: {
      std::string text = StrCat("switch ", typed(operands[0]), ", label ", label(targets[0]), " [\n");
      for (size_t i = 1; i < operands.size(); ++i)
        StrAppend(&text, "    ", typed(operands[i]), ", label ", label(targets[i]), "\n");
      return text + "  ]";
    }
    case Op::Ret: return "ret " + (operands.empty() ? "void" : typed(operands[0]));
    default: return word(op);
  }
}

std::string Printer::metadata(ValueId id) const {
  const Value& value = (*function_)[id];
  if (const Range* range = function_->range_of(id)) {
    const auto bound = [&](uint64_t bits) {
      return type(value.type) + " " + decimal(sign_extend(bits, value.type.bits()));
    };
    return StrCat(", !range !{", bound(range->lower), ", ", bound(range->upper), "}");
  }
  if ((is_float_binary(value.op) || value.op == Op::Intrinsic) && value.max_ulps() != 0) {
    return absl::StrFormat(", !fpmath !{float %.2f}", value.max_ulps());
  }
  return "";
}

std::string Printer::declarations() const {
  std::string text;
  for (const auto& [name, declaration] : intrinsics_) text += declaration;
  return text;
}

// Unlike other metadata, the module's must have its nodes by number.
std::string Printer::module_metadata() {
  std::string names, nodes;
  unsigned count = 0;
  const auto add = [&](std::string_view name, const Notion::Texts& operands) {
    if (operands.empty()) return;
    std::vector<unsigned> numbers;
    for (const std::string& node : operands) StrAppend(&nodes, "!", numbers.emplace_back(count++), " = ", node, "\n");
    StrAppend(&names, "!", std::string(name), " = !{!", absl::StrJoin(numbers, ", !"), "}\n");
  };
  Notion::Texts flags;
  for (const Notion* notion : printed_notions_[Place::ModuleFlag]) {
    for (const std::string& value : notion->print({module_})) {
      flags.push_back(StrCat("!{i32 1, !", quote(notion->name), ", ", value, "}"));
    }
  }
  add("llvm.module.flags", flags);
  for (const Notion* notion : printed_notions_[Place::NamedMetadata]) add(notion->name, notion->print({module_}));
  return names + nodes;
}

}  // namespace

std::string print(const Module& module) {
  Printer printer(module);
  std::vector<std::string> parts{printer.triple(), ""};
  for (const Global& global : module.globals) parts.back() += printer.global(global);
  for (const Alias& alias : module.aliases) parts.back() += printer.alias(alias);
  for (const Function& function : module.functions) {
    if (!function.signature.is_prototype) parts.push_back(printer.function(function));
  }
  parts.push_back(printer.declarations());
  parts.push_back(printer.module_metadata());
  std::erase(parts, "");
  return absl::StrJoin(parts, "\n");
}

std::string print(const Module& module, const Function& function) { return Printer(module).function(function); }

}  // namespace gcnisel::ir
