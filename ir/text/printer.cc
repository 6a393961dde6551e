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

namespace gcnisel::ir {
namespace {

using absl::StrAppend;
using absl::StrCat;

template <typename Enum>
std::string word(Enum value) {
  return std::string(name_of(value));
}

std::string escaped(std::string_view text) {
  std::string result = "\"";
  for (unsigned char c : text) {
    result += absl::ascii_isprint(c) && c != '"' && c != '\\' ? std::string(1, c) : absl::StrFormat("\\%02X", c);
  }
  return result + '"';
}

std::string identifier(const char* sigil, const std::string& name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '$' || c == '-'; };
  const bool is_bare =
      !name.empty() && !absl::ascii_isdigit(name[0]) && std::all_of(name.begin(), name.end(), is_plain);
  return sigil + (is_bare ? name : escaped(name));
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

std::string symbol_words(const Symbol& symbol) {
  static constexpr const char* kLinkages[] = {
      "", "weak ", "weak_odr ", "linkonce ", "linkonce_odr ", "available_externally ", "internal ", "private "};
  static constexpr const char* kVisibilities[] = {"", "hidden ", "protected "};
  return StrCat(kLinkages[static_cast<int>(symbol.linkage)], kVisibilities[static_cast<int>(symbol.visibility)]);
}

std::string attribute_words(const FunctionAttributes& attributes) {
  std::string text;
  const auto add = [&](const char* key, const std::string& value) {
    StrAppend(&text, " \"", key, "\"=", escaped(value));
  };
  const auto mode = [](DenormalMode mode) {
    return StrCat(mode.flush_results ? "preserve-sign," : "ieee,", mode.flush_inputs ? "preserve-sign" : "ieee");
  };
  if (attributes.denormals != DenormalMode()) add("denormal-fp-math", mode(attributes.denormals));
  if (attributes.denormals_f32 != attributes.denormals) add("denormal-fp-math-f32", mode(attributes.denormals_f32));
  if (attributes.min_work_group_size != 1 ||
      attributes.max_work_group_size != FunctionAttributes().max_work_group_size) {
    add("amdgpu-flat-work-group-size", StrCat(attributes.min_work_group_size, ",", attributes.max_work_group_size));
  }
  if (attributes.uniform_work_group_size) add("uniform-work-group-size", "true");
  if (const uint32_t most = attributes.max_waves_per_eu; attributes.min_waves_per_eu != 0) {
    add("amdgpu-waves-per-eu", StrCat(attributes.min_waves_per_eu, most != 0 ? StrCat(",", most) : ""));
  }
  if (attributes.max_vgprs != 0) add("amdgpu-num-vgpr", StrCat(attributes.max_vgprs));
  if (attributes.max_sgprs != 0) add("amdgpu-num-sgpr", StrCat(attributes.max_sgprs));
  if (attributes.implicit_argument_bytes)
    add("amdgpu-implicitarg-num-bytes", StrCat(*attributes.implicit_argument_bytes));
  if (!attributes.target_cpu.empty()) add("target-cpu", attributes.target_cpu);
  if (!attributes.target_features.empty()) add("target-features", attributes.target_features);
  if (const auto [x, y, z] = attributes.required_work_group_size; x != 0) {
    StrAppend(&text, " !reqd_work_group_size !{i32 ", x, ", i32 ", y, ", i32 ", z, "}");
  }
  return text;
}

std::string ordering_words(const Access& access) {
  if (access.ordering == Ordering::NotAtomic) return "";
  std::string scope = word(access.scope);
  if (access.has(kOneAddressSpace)) scope += scope.empty() ? "one-as" : "-one-as";
  return StrCat(scope.empty() ? "" : StrCat(" syncscope(\"", scope, "\")"), " ", word(access.ordering));
}

std::string access_metadata(const Access& access) {
  return StrCat(access.has(kNonTemporal) ? ", !nontemporal !{i32 1}" : "",
                access.has(kInvariant) ? ", !invariant.load !{}" : "",
                access.has(kNoClobber) ? ", !amdgpu.noclobber !{}" : "",
                access.has(kCoarseGrained) ? ", !amdgpu.no.fine.grained.memory !{}" : "",
                access.has(kNotRemote) ? ", !amdgpu.no.remote.memory !{}" : "",
                access.has(kNotPrivate) ? ", !noalias.addrspace !{i32 5, i32 6}" : "",
                access.has(kIgnoreDenormals) ? ", !amdgpu.ignore.denormal.mode !{}" : "");
}

class Printer {
 public:
  explicit Printer(const Module& module) : module_(module), types_(module.types) {}

  std::string global(const Global& global) const;
  std::string function(const Function& function);
  std::string declarations() const;

 private:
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
  std::string terminator(ValueId id) const;
  std::string metadata(ValueId id) const;

  const Module& module_;
  const TypeTable& types_;
  std::map<std::string, std::string> intrinsics_;  // Declarations, by name.
  const Function* function_ = nullptr;
  std::vector<std::string> names_;
  std::string block_prefix_;
};

// The variable's type is gone, so it is printed as runs of bytes between pointers.
std::string Printer::global(const Global& global) const {
  std::vector<std::string> field_types, fields;
  const auto add = [&](const std::string& field_type, const std::string& field) {
    field_types.push_back(field_type);
    fields.push_back(field_type + " " + field);
  };
  uint64_t offset = 0;
  const auto add_bytes = [&](uint64_t end) {
    if (const uint64_t set = std::min<uint64_t>(end, global.bytes.size()); set > offset) {
      const std::string bytes(global.bytes.begin() + offset, global.bytes.begin() + set);
      add(StrCat("[", set - std::exchange(offset, set), " x i8]"), "c" + escaped(bytes));
    }
    if (end > offset) add(StrCat("[", end - offset, " x i8]"), "zeroinitializer");
  };
  for (const Relocation& relocation : global.relocations) {
    add_bytes(relocation.offset);
    const Global& target = module_.globals[relocation.target];
    const std::string pointer = type(Type::pointer(target.space));
    add(pointer,
        StrCat("getelementptr (i8, ", pointer, " ", identifier("@", target.name), ", i64 ", relocation.addend, ")"));
    offset = relocation.offset + 8;
  }
  add_bytes(global.size);

  std::string contents = StrCat("[", global.size, " x i8]");
  if (!global.is_declaration) {
    contents = global.space == AddressSpace::Local ? contents + " poison"
               : fields.size() == 1
                   ? fields[0]
                   : StrCat("<{ ", absl::StrJoin(field_types, ", "), " }> <{ ", absl::StrJoin(fields, ", "), " }>");
  }
  return StrCat(identifier("@", global.name), " = ", global.is_declaration ? "external " : "", symbol_words(global),
                "addrspace(", static_cast<int>(global.space), ") ",
                global.is_externally_initialized ? "externally_initialized " : "",
                global.is_constant ? "constant " : "global ", contents, ", align ", global.alignment, "\n");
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
  std::string text = StrCat(function.is_declaration() ? "declare " : "define ", symbol_words(signature),
                            signature.is_kernel ? "amdgpu_kernel " : "", result.substr(1), " ",
                            identifier("@", signature.name), "(", absl::StrJoin(parameters, ", "), ")");
  if (function.is_declaration()) return text + "\n";

  StrAppend(&text, signature.alignment != 0 ? StrCat(" align ", signature.alignment) : "",
            attribute_words(signature.attributes), " {\n");
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    if (function.terminator(block) != kNoValue) StrAppend(&text, label(block).substr(1), ":\n");
    for (ValueId id : function.instructions(block)) {
      StrAppend(&text, "  ", function.type_of(id).is_void() ? "" : names_[id] + " = ", instruction(id), metadata(id),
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
    case Op::Call: return head + call(id);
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
                ", align ", access.alignment(), access_metadata(access));
}

std::string Printer::call(ValueId id) {
  const Value& value = (*function_)[id];
  const Signature* callee = value.op == Op::Call ? &module_.functions[value.call.callee].signature : nullptr;
  std::vector<Type> argument_types;
  std::vector<std::string> arguments, declared;
  const IntrinsicTable& intrinsics = *module_.intrinsics;
  for (ValueId argument : function_->operands(id)) {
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
  const std::string head = StrCat(type(value.type), " ", identifier("@", name), "(");
  if (callee == nullptr) intrinsics_[name] = StrCat("declare ", head, absl::StrJoin(declared, ", "), ")\n");
  return StrCat(head, absl::StrJoin(arguments, ", "), ")");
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

}  // namespace

std::string print(const Module& module) {
  Printer printer(module);
  std::vector<std::string> parts{"target triple = \"amdgcn-amd-amdhsa\"\n", ""};
  for (const Global& global : module.globals) parts.back() += printer.global(global);
  for (const Function& function : module.functions) parts.push_back(printer.function(function));
  parts.push_back(printer.declarations());
  if (module.code_object_version != kDefaultCodeObjectVersion) {
    parts.push_back(StrCat("!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 ",
                           module.code_object_version * 100, "}\n"));
  }
  std::erase(parts, "");
  return absl::StrJoin(parts, "\n");
}

std::string print(const Module& module, const Function& function) { return Printer(module).function(function); }

}  // namespace gcnisel::ir
