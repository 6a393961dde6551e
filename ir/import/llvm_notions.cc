// The rows for LLVM 14 to 22 that hold for every target. Those of OpenCL are in opencl_notions.cc.
#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "ir/import/importer.h"
#include "ir/import/notions.h"
#include "ir/import/opencl_notions.h"

namespace gcnisel::ir {
namespace {

using enum Place;
using Texts = Notion::Texts;

void add_parameter_rows(Notions& table) {
  const auto sets = [&]<typename Field>(std::string_view name, Field Parameter::*field, Field value) {
    table.used(ParameterWord, name, [field, value](const Statement&, const Subject& subject, Importer&) {
      subject.parameter->*field = value;
      return true;
    });
  };
  sets("noalias", &Parameter::no_alias, true);
  sets("readonly", &Parameter::read_only, true);
  sets("readnone", &Parameter::read_only, true);
  sets("writeonly", &Parameter::write_only, true);
  sets("inreg", &Parameter::in_register, true);
  sets("zeroext", &Parameter::extension, Extension::Zero);
  sets("signext", &Parameter::extension, Extension::Sign);

  const auto passes = [&](std::string_view name, Passing passing) {
    table.used_word(ParameterWord, name, WordArgument::Type,
                    [passing](const Statement& statement, const Subject& subject, Importer&) {
                      subject.parameter->passing = passing;
                      subject.parameter->pointee = statement.value.type;
                      return true;
                    });
  };
  passes("byval", Passing::ByVal);
  passes("byref", Passing::ByRef);
  passes("sret", Passing::StructReturn);

  table.used_word(ParameterWord, "align", WordArgument::Alignment,
                  [](const Statement& statement, const Subject& subject, Importer&) {
                    subject.parameter->alignment = static_cast<uint32_t>(statement.value.bits);
                    return true;
                  });
  table.used_word(ParameterWord, "range", WordArgument::Range,
                  [](const Statement& statement, const Subject& subject, Importer&) {
                    const Range range = statement.range;
                    if (statement.value.type.bits() <= 64 && range.lower != range.upper) {
                      subject.parameter->range = range;
                    }
                    return true;
                  });

  // Promises, which it is safe to forget.
  table.harmless(ParameterWord,
                 {"alignstack", "allocalign", "allocptr", "captures", "dead_on_return", "dead_on_unwind",
                  "dereferenceable", "dereferenceable_or_null", "elementtype", "immarg", "initializes", "nocapture",
                  "noext", "nofpclass", "nofree", "nonnull", "noundef", "returned", "writable"});
  table.refused(ParameterWord, {"inalloca", "nest", "preallocated", "swiftasync", "swifterror", "swiftself"});
}

// Functions and variables.

void add_symbol_rows(Notions& table, Place place) {
  const auto symbol = [](const Subject& subject) -> Symbol& {
    return subject.function != nullptr ? static_cast<Symbol&>(*subject.function) : *subject.variable;
  };
  table.used_word(place, "align", WordArgument::Alignment,
                  [symbol](const Statement& statement, const Subject& subject, Importer&) {
                    symbol(subject).alignment = static_cast<uint32_t>(statement.value.bits);
                    return true;
                  });
  table.used_word(place, "section", WordArgument::String,
                  [symbol](const Statement& statement, const Subject& subject, Importer&) {
                    symbol(subject).section = statement.value.text;
                    return true;
                  });
  // The members of a comdat are weak symbols, of which the linker picks one without it too.
  table.harmless(place, {"comdat", "dso_local", "dso_preemptable", "local_unnamed_addr", "unnamed_addr"});
  table.refused(place, {"dllexport", "dllimport", "partition"});
}

void add_function_words(Notions& table) {
  table.used(FunctionWord, "spir_kernel",
             [](const Statement&, const Subject& subject, Importer&) { return subject.function->is_kernel = true; });
  table.harmless(FunctionWord, {"ccc", "coldcc", "fastcc", "spir_func"});
  table.refused(FunctionWord,
                {"cc", "preserve_allcc", "preserve_mostcc", "preserve_nonecc", "ptx_device", "ptx_kernel", "swiftcc",
                 "swifttailcc", "tailcc"},
                "note: it is a calling convention, and only that of C and that of kernels are known");

  table.used_word(FunctionWord, "memory", WordArgument::Effects,
                  [](const Statement& statement, const Subject& subject, Importer&) {
                    subject.function->attributes.touches_no_memory = statement.value.bits == 0;
                    return true;
                  });
  for (const auto& [name, promise] : {std::pair{"readnone", &FunctionAttributes::touches_no_memory},
                                      {"willreturn", &FunctionAttributes::always_returns}}) {
    table.used(FunctionWord, name, [field = promise](const Statement&, const Subject& subject, Importer&) {
      return subject.function->attributes.*field = true;
    });
  }
  // Other promises.
  table.harmless(FunctionWord,
                 {"allockind", "allocsize", "argmemonly", "inaccessiblemem_or_argmemonly", "inaccessiblememonly",
                  "mustprogress", "nocallback", "nocreateundeforpoison", "nodivergencesource", "nofree", "norecurse",
                  "noreturn", "nosync", "nounwind", "readonly", "speculatable", "vscale_range", "writeonly"});
  for (const auto& [name, wish] : {std::pair{"alwaysinline", Inlining::Always}, {"noinline", Inlining::Never}}) {
    table.used(FunctionWord, name, [inlining = wish](const Statement&, const Subject& subject, Importer&) {
      subject.function->attributes.inlining = inlining;
      return true;
    });
  }
  // Advice to the optimiser.
  table.harmless(FunctionWord, {"builtin", "cold", "hot", "inlinehint", "minsize", "nobuiltin", "noimplicitfloat",
                                "nomerge", "nonlazybind", "optdebug", "optforfuzzing", "optnone", "optsize"});
  // Bans on what no pass here does: each call counts as convergent, null may be accessed, floats round to nearest, and
  // each stack slot gets its own alignment.
  table.harmless(FunctionWord, {"alignstack", "convergent", "noconvergent", "noduplicate", "noredzone",
                                "null_pointer_is_valid", "strictfp"});
  // For passes that come before llc, and for other targets. Nothing unwinds a GPU's stack.
  table.harmless(FunctionWord, {"coro_elide_safe",
                                "coro_only_destroy_when_complete",
                                "disable_sanitizer_instrumentation",
                                "fn_ret_thunk_extern",
                                "hybrid_patchable",
                                "nocf_check",
                                "noprofile",
                                "nosanitize_bounds",
                                "nosanitize_coverage",
                                "sanitize_alloc_token",
                                "sanitize_hwaddress",
                                "sanitize_memory",
                                "sanitize_memtag",
                                "sanitize_numerical_stability",
                                "sanitize_realtime",
                                "sanitize_realtime_blocking",
                                "sanitize_thread",
                                "sanitize_type",
                                "shadowcallstack",
                                "skipprofile",
                                "speculative_load_hardening",
                                "uwtable"});

  table.refused(FunctionWord, {"gc", "jumptable", "naked", "personality", "prefix", "presplitcoroutine", "prologue",
                               "returns_twice"});
  table.refused(FunctionWord, {"safestack", "sanitize_address", "ssp", "sspreq", "sspstrong"},
                "help: compile without stack protection and sanitizers");
}

// "RESULTS" or "RESULTS,INPUTS". Hardware that flushes keeps the sign, so "positive-zero" is served by not flushing.
bool read_denormal_mode(std::string_view text, DenormalMode& mode) {
  const auto read = [](std::string_view kind, bool& flush) {
    flush = kind == "preserve-sign";
    return flush || kind == "ieee" || kind == "dynamic" || kind == "positive-zero" || kind.empty();
  };
  const size_t comma = text.find(',');
  return read(text.substr(0, comma), mode.flush_results) && read(text.substr(comma + 1), mode.flush_inputs);
}

Texts denormal_mode_text(DenormalMode mode, bool is_needed) {
  if (!is_needed) return {};
  return {absl::StrCat(mode.flush_results ? "preserve-sign," : "ieee,", mode.flush_inputs ? "preserve-sign" : "ieee")};
}

void add_function_strings(Notions& table) {
  table.used(
      FunctionString, "denormal-fp-math",
      [](const Statement& statement, const Subject& subject, Importer&) {
        FunctionAttributes& attributes = subject.function->attributes;
        attributes.states_denormals = read_denormal_mode(statement.value.text, attributes.denormals);
        if (!attributes.states_denormals_f32) attributes.denormals_f32 = attributes.denormals;
        return attributes.states_denormals;
      },
      [](const PrintedSubject& subject) {
        const FunctionAttributes& attributes = subject.function->attributes;
        return denormal_mode_text(attributes.denormals,
                                  attributes.states_denormals || attributes.denormals != DenormalMode());
      });
  table.used(
      FunctionString, "denormal-fp-math-f32",
      [](const Statement& statement, const Subject& subject, Importer&) {
        FunctionAttributes& attributes = subject.function->attributes;
        return attributes.states_denormals_f32 = read_denormal_mode(statement.value.text, attributes.denormals_f32);
      },
      [](const PrintedSubject& subject) {
        const FunctionAttributes& attributes = subject.function->attributes;
        return denormal_mode_text(attributes.denormals_f32,
                                  attributes.states_denormals_f32 || attributes.denormals_f32 != attributes.denormals);
      });

  const auto keeps = [&](std::string_view name, std::string FunctionAttributes::*field) {
    table.used(
        FunctionString, name,
        [field](const Statement& statement, const Subject& subject, Importer&) {
          subject.function->attributes.*field = statement.value.text;
          return true;
        },
        [field](const PrintedSubject& subject) {
          const std::string& text = subject.function->attributes.*field;
          return text.empty() ? Texts() : Texts{text};
        });
  };
  keeps("target-cpu", &FunctionAttributes::target_cpu);
  keeps("target-features", &FunctionAttributes::target_features);

  table.used(
      FunctionString, "dontcall-error",
      [](const Statement& statement, const Subject& subject, Importer&) {
        subject.function->attributes.ban_on_calls = statement.value.text;
        return true;
      },
      [](const PrintedSubject& subject) {
        const std::optional<std::string>& reason = subject.function->attributes.ban_on_calls;
        return reason ? Texts{*reason} : Texts();
      });
  table.harmless(FunctionString, {"dontcall-warn"});  // It changes no code.

  // Leave to be inexact, which the instructions' own flags repeat.
  table.harmless(FunctionString,
                 {"approx-func-fp-math", "less-precise-fpmad", "no-infs-fp-math", "no-nans-fp-math",
                  "no-signed-zeros-fp-math", "no-trapping-math", "reciprocal-estimates", "unsafe-fp-math"});
  // The shape of a frame, which no other function sees.
  table.harmless(FunctionString, {"frame-pointer", "no-realign-stack", "stackrealign", "warn-stack-size"});
  table.refused(FunctionString,
                {"fentry-call", "function-instrument", "instrument-function-entry-inlined",
                 "instrument-function-exit-inlined", "patchable-function-entry", "patchable-function-prefix",
                 "split-stack", "trap-func-name", "xray-instruction-threshold"},
                "help: compile without instrumentation");
}

void add_symbol_metadata(Notions& table) {
  for (const Place place : {FunctionMetadata, VariableMetadata}) {
    table.harmless(place, {"dbg", "prof", "section_prefix", "type", "vcall_visibility"});
    table.refused(place, {"associated", "exclude", "func_sanitize", "kcfi_type", "pcsections"});
  }
}

void add_variable_rows(Notions& table) {
  table.harmless(VariableWord, {"no_sanitize_address", "no_sanitize_hwaddress", "sanitize_address_dyninit"});
  table.harmless(VariableWord, {"code_model"}, WordArgument::String);
  table.refused(VariableWord, {"ifunc", "sanitize_memtag", "thread_local"});
  table.refused(VariableString, {"bss-section", "data-section", "relro-section", "rodata-section"},
                "help: name the section on the variable itself");

  // A half-open interval, which must hold one address.
  table.used(
      VariableMetadata, "absolute_symbol",
      [](const Statement& statement, const Subject& subject, Importer& importer) {
        const std::vector<uint64_t> bounds = statement.numbers();
        if (subject.variable->space != AddressSpace::Local || bounds.size() != 2 || bounds[1] != bounds[0] + 1 ||
            bounds[0] > UINT32_MAX) {
          return importer.fail(statement.location,
                               "'!absolute_symbol' can only give one address to a variable in group memory");
        }
        subject.variable->fixed_address = static_cast<uint32_t>(bounds[0]);
        return true;
      },
      [](const PrintedSubject& subject) {
        const std::optional<uint32_t> address = subject.variable->fixed_address;
        return address ? Texts{absl::StrCat("!{i32 ", *address, ", i32 ", *address + 1, "}")} : Texts();
      });

  for (const std::string_view name : {"llvm.used", "llvm.compiler.used"}) {
    table.used(VariableName, name, [](const Statement&, const Subject& subject, Importer& importer) {
      importer.keep_functions_in(*subject.variable);
      return true;
    });
  }
  table.used(VariableName, "llvm.global_ctors", [](const Statement&, const Subject& subject, Importer& importer) {
    return importer.add_structors(*subject.variable, KernelRole::Initializer);
  });
  table.used(VariableName, "llvm.global_dtors", [](const Statement&, const Subject& subject, Importer& importer) {
    return importer.add_structors(*subject.variable, KernelRole::Finalizer);
  });
  table.harmless(VariableName, {"llvm.global.annotations"});
}

// Instructions.

bool use_range(const Statement& statement, const Subject& subject, Importer& importer) {
  if (importer.function().type_of(subject.instruction).is_aggregate()) return true;  // A long integer.
  // Several intervals come in rising order, so this one covers them all.
  const std::vector<uint64_t> bounds = statement.numbers();
  if (bounds.empty()) return false;
  if (!importer.function().type_of(subject.instruction).is_void()) {
    importer.builder().set_range(subject.instruction, {bounds.front(), bounds.back()});
  }
  return true;
}

bool use_accuracy(const Statement& statement, const Subject& subject, Importer& importer) {
  const std::vector<uint64_t> ulps = statement.numbers();
  if (ulps.empty()) return false;
  if (!importer.function().type_of(subject.instruction).is_void()) {
    importer.builder().set_max_ulps(subject.instruction, std::bit_cast<float>(static_cast<uint32_t>(ulps.front())));
  }
  return true;
}

// Pairs of numbers, each a half-open interval of the address spaces that an access does not reach.
bool use_excluded_spaces(const Statement& statement, const Subject& subject, Importer& importer) {
  constexpr auto kPrivate = static_cast<uint32_t>(AddressSpace::Private);
  const std::vector<uint64_t> bounds = statement.numbers();
  for (size_t i = 0; i + 1 < bounds.size(); i += 2) {
    const auto lower = static_cast<uint32_t>(bounds[i]), upper = static_cast<uint32_t>(bounds[i + 1]);
    const bool holds_private = kPrivate - lower < upper - lower;  // The interval may wrap.
    if (holds_private) importer.builder().add_access_flags(subject.instruction, kNotPrivate);
  }
  return !bounds.empty();
}

// All of a loop's properties are wishes, and we grant those for unrolling.
uint32_t unroll_count_of(const Statement& loop) {
  for (const Metadata& operand : loop.operands()) {
    if (operand.node == loop.value.node) continue;  // A loop names itself first.
    const std::vector<Metadata> property = loop.operands(operand);
    const std::string_view name = property.empty() ? "" : property[0].text;
    if (name == "llvm.loop.unroll.disable") return 1;
    if (name == "llvm.loop.unroll.full" || name == "llvm.loop.unroll.enable") return kUnrollFully;
    if (name == "llvm.loop.unroll.count" && property.size() > 1) return static_cast<uint32_t>(property[1].bits);
  }
  return 0;
}

void add_instruction_rows(Notions& table) {
  table.access_flag("nontemporal", kNonTemporal);
  table.access_flag("invariant.load", kInvariant);
  table.used(InstructionMetadata, "noalias.addrspace", use_excluded_spaces, [](const PrintedSubject& subject) {
    const Value& value = *subject.instruction;
    return accesses_memory(value.op) && value.access.has(kNotPrivate) ? Texts{"!{i32 5, i32 6}"} : Texts();
  });
  table.used(InstructionMetadata, "range", use_range);
  table.used(InstructionMetadata, "fpmath", use_accuracy);
  table.used(InstructionMetadata, "llvm.loop",
             [](const Statement& statement, const Subject& subject, Importer& importer) {
               Function& function = importer.function();
               function.block(function[subject.instruction].block).unroll_count = unroll_count_of(statement);
               return true;
             });
  // LLVM's rule is that an instruction's metadata may be dropped. Without !mmra a fence orders all address spaces.
  // Nearly every instruction has a !dbg, so the readers take that to the DebugImporter themselves.
  table.harmless(InstructionMetadata, {"alias.scope", "align", "annotation", "callees", "dbg", "dereferenceable",
                                       "invariant.group", "llvm.access.group", "mmra", "noalias", "nonnull", "noundef",
                                       "prof", "srcloc", "tbaa", "tbaa.struct", "unpredictable"});
  table.refused(InstructionMetadata, {"pcsections"});
}

// The module.

// Each is !{how to merge it, !"name", value}.
bool use_module_flags(const Statement& flags, const Subject&, Importer& importer) {
  for (const Metadata& operand : flags.operands()) {
    const std::vector<Metadata> flag = flags.operands(operand);
    if (flag.size() != 3 || flag[1].kind != Metadata::Kind::String) continue;
    importer.apply(ModuleFlag,
                   {.name = flag[1].text, .location = flag[1].location, .value = flag[2], .decoder = flags.decoder},
                   {});
  }
  return true;
}

void add_module_rows(Notions& table) {
  table.used(NamedMetadata, "llvm.module.flags", use_module_flags);
  table.harmless(NamedMetadata, {"llvm.commandline", "llvm.dbg.cu", "llvm.errno.tbaa", "llvm.ident"});
  // Requests to the linker. Clang writes the lists even where it has none.
  for (const std::string_view name : {"llvm.dependent-libraries", "llvm.linker.options"}) {
    table.used(NamedMetadata, name,
               [](const Statement& statement, const Subject&, Importer&) { return statement.operands().empty(); });
  }

  table.harmless(ModuleFlag, {"CG Profile", "Debug Info Version", "Dwarf Version", "PIC Level", "PIE Level",
                              "ProfileSummary", "frame-pointer", "uwtable", "wchar_size"});
  // When it is on, no visible function may be inlined.
  table.used(ModuleFlag, "SemanticInterposition",
             [](const Statement& statement, const Subject&, Importer&) { return statement.value.bits == 0; });
  table.refused(ModuleFlag, {"override-stack-alignment"});
}

}  // namespace

Notions llvm_notions() {
  Notions table;
  add_parameter_rows(table);
  add_symbol_rows(table, FunctionWord);
  add_symbol_rows(table, VariableWord);
  add_function_words(table);
  add_function_strings(table);
  add_symbol_metadata(table);
  add_variable_rows(table);
  add_instruction_rows(table);
  add_module_rows(table);
  add_opencl_notions(table);
  return table;
}

}  // namespace gcnisel::ir
