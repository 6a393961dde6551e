#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "target/amdgpu/emit/emit.h"
#include "target/amdgpu/emit/symbols.h"

namespace gcnisel::amdgpu {
namespace {

// The assembler keeps some names for itself, and takes no escapes in .amdhsa_kernel.
absl::Status check_spelling(const ir::Module& module, const HashSet<std::string_view>& sections,
                            const ir::Symbol& symbol, bool is_kernel) {
  const std::string& name = symbol.name;
  const bool is_reserved = name == "." || name == ".note" || name.starts_with(".L") || name.starts_with(".amdgcn.") ||
                           name.starts_with(".debug_") || sections.contains(name);
  const bool has_bad_character = std::ranges::any_of(name, [&](char c) {
    return c == '"' || c == '\\' || c == '\n' ? is_kernel : absl::ascii_iscntrl(c) && c != '\t';
  });
  if (!is_reserved && !has_bad_character) return absl::OkStatus();
  return module.error_at(symbol,
                         "assembly has no spelling for this name\n"
                         "help: rename it, or use -filetype=obj or -filetype=hsaco");
}

class AssemblyWriter {
 public:
  AssemblyWriter(const ir::Module& module, const ModulePlan& plan, const Subtarget& subtarget)
      : module_(module), plan_(plan), subtarget_(subtarget) {}

  std::string write(std::span<const FunctionCode> functions) {
    size_t size = 0;
    for (const FunctionCode& function : functions) size += function.body.size() + 4096;
    out_.reserve(size);

    absl::StrAppendFormat(&out_, "\t.amdgcn_target \"%s\"\n\t.amdhsa_code_object_version %d\n", target_name(subtarget_),
                          subtarget_.code_object_version);
    const std::vector<isel::DebugSection> debug = make_debug_sections(module_, functions);
    if (!debug.empty()) write_file_names();
    auto kernel = plan_.kernels.begin();
    for (size_t i = 0; i < functions.size(); ++i) {
      write_function(functions[i], i);
      if (functions[i].signature->is_kernel) write_descriptor(*kernel++);
    }
    const CodeEnd& end = subtarget_.code_end;
    for (SectionId id = 0; end.words != 0 && id < plan_.sections.sections().size(); ++id) {
      if (plan_.sections.kind_of(id) != SectionKind::Code) continue;
      write_section(id);
      absl::StrAppendFormat(&out_, "\t.p2alignl %d, %#x\n\t.fill %d, 4, %#x\n", std::countr_zero(end.alignment),
                            end.filler, end.words, end.filler);
    }
    for (const ir::GlobalId id : plan_.variables) write_global(id);
    for (const ir::Alias* alias : plan_.aliases) write_alias(*alias);
    for (const ir::SymbolId id : plan_.foreign_functions)
      write_binding(assembly_name(module_, id), module_.symbol(id), module_.symbol(id).visibility);
    for (uint32_t id = 0; id < debug.size(); ++id) write_debug_section(id, debug[id]);
    out_ += "\n\t.amdgpu_metadata\n---\n";
    append_metadata_yaml(module_, plan_.kernels, subtarget_, out_);
    out_ += "...\n\t.end_amdgpu_metadata\n";
    return std::move(out_);
  }

 private:
  void write_section(SectionId id) {
    constexpr std::array kFlags = {"\"ax\",@progbits", "\"a\",@progbits", "\"aw\",@progbits", "\"aw\",@nobits"};
    const auto& [name, kind] = plan_.sections.sections()[id];
    if (id == kText || id == kData) return absl::StrAppend(&out_, "\t", std::string(name), "\n");
    absl::StrAppend(&out_, "\t.section\t", quote_for_assembly(std::string(name)), ",",
                    kFlags[static_cast<size_t>(kind)], "\n");
  }

  void write_binding(const std::string& name, const ir::Symbol& symbol, ir::Visibility visibility) {
    if (symbol.is_local()) return;
    if (visibility != ir::Visibility::Default) {
      absl::StrAppend(&out_, visibility == ir::Visibility::Hidden ? "\t.hidden\t" : "\t.protected\t", name, "\n");
    }
    absl::StrAppend(&out_, symbol.is_weak() ? "\t.weak\t" : "\t.globl\t", name, "\n");
  }

  void write_label(const std::string& name, uint32_t alignment, const char* type) {
    absl::StrAppendFormat(&out_, "\t.p2align\t%d\n\t.type\t%s,@%s\n%s:\n", std::countr_zero(alignment), name, type,
                          name);
  }

  void write_function(const FunctionCode& function, size_t number) {
    const ir::Signature& signature = *function.signature;
    const std::string name = quote_for_assembly(signature.name);
    out_ += '\n';
    write_section(plan_.sections.of_function(signature));
    // The assembler gives a descriptor the visibility that is stated here, and then protects the kernel.
    write_binding(name, signature, signature.visibility);
    write_label(name, alignment_of(signature), "function");
    if (!function.lines.rows.empty()) absl::StrAppend(&out_, ".Lfunc_begin", number, ":\n");
    out_ += function.body;
    absl::StrAppendFormat(&out_, ".Lfunc_end%d:\n\t.size\t%s, .Lfunc_end%d-%s\n", number, name, number, name);
  }

  void write_descriptor(const Kernel& kernel) {
    write_section(kRodata);
    absl::StrAppendFormat(&out_, "\t.p2align\t%d\n\t.amdhsa_kernel %s\n", std::countr_zero(kDescriptorBytes),
                          quote_for_assembly(kernel.signature.name));
    append_descriptor_directives(kernel, out_);
    absl::StrAppendFormat(&out_,
                          "\t.end_amdhsa_kernel\n; TotalNumSgprs: %d\n; NumVgprs: %d\n; ScratchSize: %d\n"
                          "; LDSByteSize: %d\n; Occupancy: %d\n",
                          kernel.total_sgprs(), kernel.total_vgprs(), kernel.info.scratch_bytes, kernel.info.lds_bytes,
                          kernel.occupancy());
  }

  void write_global(ir::GlobalId id) {
    const ir::Global& global = module_.globals[id];
    const std::string name = assembly_name(module_, id);
    const SectionId section = plan_.sections.of_variable(id);
    out_ += '\n';
    if (section != kNoSection) write_section(section);
    write_binding(name, global, visibility_of(module_, id));
    if (section == kNoSection) return;

    write_label(name, global.alignment, "object");
    uint64_t offset = 0;
    for (const ir::Relocation& pointer : global.relocations) {
      write_bytes(global, offset, pointer.offset);
      absl::StrAppendFormat(&out_, "\t.%s\t%s%s%+d\n", pointer.size == 8 ? "quad" : "long",
                            assembly_name(module_, pointer.target),
                            pointer.origin ? "-" + assembly_name(module_, *pointer.origin) : "", pointer.addend);
      offset = pointer.offset + pointer.size;
    }
    write_bytes(global, offset, global.size);
    absl::StrAppend(&out_, "\t.size\t", name, ", ", global.size, "\n");
  }

  // An alias of a function takes that function's type and size.
  void write_alias(const ir::Alias& alias) {
    const std::string name = quote_for_assembly(alias.name);
    out_ += '\n';
    write_binding(name, alias, alias.visibility);
    absl::StrAppend(&out_, "\t.set\t", name, ", ", assembly_name(module_, alias.target),
                    alias.offset == 0 ? "" : absl::StrFormat("%+d", alias.offset), "\n");
    if (!ir::is_function(alias.target)) absl::StrAppend(&out_, "\t.size\t", name, ", ", alias.size, "\n");
  }

  void write_bytes(const ir::Global& global, uint64_t offset, uint64_t end) {
    uint64_t stored_end = std::min<uint64_t>(end, global.bytes.size());
    while (stored_end > offset && global.bytes[stored_end - 1] == 0) --stored_end;
    while (offset < stored_end) {
      const uint64_t size = end - offset >= 4 ? 4 : 1;
      uint32_t value = 0;
      std::memcpy(&value, &global.bytes[offset], std::min(size, stored_end - offset));
      absl::StrAppend(&out_, size == 4 ? "\t.long\t0x" : "\t.byte\t0x", absl::Hex(value), "\n");
      offset += size;
    }
    if (offset < end) absl::StrAppend(&out_, "\t.zero\t", end - offset, "\n");
  }

  void write_file_names() {
    const auto escape = [](const std::string& text) {
      return absl::StrReplaceAll(absl::CEscape(text), {{"\\'", "'"}});
    };
    for (size_t number = 1; const ir::DebugInfo::File& file : module_.debug.files)
      absl::StrAppendFormat(&out_, "\t.file\t%d \"%s\" \"%s\"\n", number++, escape(file.directory), escape(file.name));
  }

  void write_debug_section(uint32_t id, const isel::DebugSection& section) {
    const auto label = [](uint32_t of) {
      return absl::StrCat(".L", std::string(isel::kDebugSectionNames[of].substr(1)));
    };
    absl::StrAppend(&out_, "\n\t.section\t", std::string(isel::kDebugSectionNames[id]), ",\"\",@progbits\n", label(id),
                    ":\n");
    if (id == isel::kDebugLine) return;  // The assembler makes it of the .loc directives.
    size_t offset = 0;
    const auto write_until = [&](size_t end) {
      constexpr size_t kBytesInLine = 24;
      for (size_t column = 0; offset < end; ++offset, column = (column + 1) % kBytesInLine) {
        absl::StrAppend(&out_, column == 0 ? "\t.byte\t" : ",", int{static_cast<uint8_t>(section.bytes[offset])},
                        column + 1 == kBytesInLine || offset + 1 == end ? "\n" : "");
      }
    };
    for (const isel::DebugSection::Reference& reference : section.references) {
      write_until(reference.offset);
      absl::StrAppend(&out_,
                      reference.is_address ? absl::StrCat("\t.quad\t.Lfunc_begin", reference.target)
                                           : "\t.long\t" + label(reference.target),
                      "+", reference.addend, "\n");
      offset += reference.size();
    }
    write_until(section.bytes.size());
  }

  const ir::Module& module_;
  const ModulePlan& plan_;
  const Subtarget& subtarget_;
  std::string out_;
};

}  // namespace

absl::StatusOr<std::string> emit_assembly(const ir::Module& module, std::span<const FunctionCode> functions,
                                          const Subtarget& subtarget) {
  const absl::StatusOr<ModulePlan> plan = plan_module(module, functions);
  if (!plan.ok()) return plan.status();
  HashSet<std::string_view> sections;
  for (const SectionInfo& section : plan->sections.sections()) sections.insert(section.name);
  absl::Status status;
  const auto check = [&](const ir::Symbol& symbol, bool is_kernel = false) {
    if (status.ok()) status = check_spelling(module, sections, symbol, is_kernel);
  };
  for (const FunctionCode& function : functions) check(*function.signature, function.signature->is_kernel);
  for (const ir::SymbolId id : plan->foreign_functions) check(module.symbol(id));
  for (const ir::Alias* alias : plan->aliases) check(*alias);
  for (const ir::GlobalId id : plan->variables) {
    if (module.globals[id].linkage != ir::Linkage::Private) check(module.globals[id]);
  }
  if (!status.ok()) return status;
  return AssemblyWriter(module, *plan, subtarget).write(functions);
}

}  // namespace gcnisel::amdgpu
