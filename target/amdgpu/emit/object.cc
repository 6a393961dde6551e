#include "target/amdgpu/emit/object.h"

#include <algorithm>
#include <cstring>

#include "ir/hash_map.h"
#include "target/amdgpu/emit/elf_file.h"
#include "target/amdgpu/passes/expand_pseudos.h"

namespace gcnisel::amdgpu {
namespace {

std::string make_note(const ir::Module& module, std::span<const Kernel> kernels, const Subtarget& subtarget) {
  constexpr char kOwner[] = "AMDGPU";
  constexpr uint32_t kMetadataNote = 32;
  std::string metadata;
  append_metadata_msgpack(module, kernels, subtarget, metadata);
  std::string note;
  append_record(note, Elf64_Nhdr{sizeof kOwner, static_cast<uint32_t>(metadata.size()), kMetadataNote});
  for (const std::string_view part : {std::string_view(kOwner, sizeof kOwner), std::string_view(metadata)}) {
    note += part;
    note.resize(ir::align_up(note.size(), 4));
  }
  return note;
}

class ObjectBuilder {
 public:
  ObjectBuilder(const ir::Module& module, const ModulePlan& plan, const Subtarget& subtarget)
      : module_(module), plan_(plan), subtarget_(subtarget) {
    for (const SectionInfo& section : plan.sections.sections()) object_.sections.push_back({section});
  }

  Object build(std::span<const FunctionCode> functions) {
    size_t code_bytes = subtarget_.code_end.alignment + size_t{4} * subtarget_.code_end.words;
    for (const FunctionCode& function : functions)
      code_bytes += function.body.size() + alignment_of(*function.signature);
    object_.sections[kText].bytes.reserve(code_bytes);
    reserve(kText, 4, 0);
    auto kernel = plan_.kernels.begin();
    for (const FunctionCode& function : functions) {
      add_function(function);
      if (function.signature->is_kernel) add_descriptor(*kernel++);
    }
    for (Object::Section& section : object_.sections) {
      if (section.kind == SectionKind::Code && subtarget_.code_end.words != 0) pad_end(section);
    }
    for (const ir::GlobalId id : plan_.variables) add_global(id);
    for (const auto& [section, place, distance] : distances_) add_distance(section, place, *distance);
    for (const ir::Alias* alias : plan_.aliases) add_alias(*alias);
    object_.note = make_note(module_, plan_.kernels, subtarget_);
    object_.debug = make_debug_sections(module_, functions);
    return std::move(object_);
  }

 private:
  // It waits until all variables have their places.
  struct Distance {
    SectionId section;
    uint64_t place;
    const ir::Relocation* relocation;
  };

  void pad_end(Object::Section& section) const {
    const CodeEnd& end = subtarget_.code_end;
    section.alignment = std::max(section.alignment, end.alignment);
    section.size = ir::align_up(section.size, end.alignment) + uint64_t{4} * end.words;
    while (section.bytes.size() < section.size) append_record(section.bytes, end.filler);
  }

  // Returns the offset of the new bytes.
  uint64_t reserve(SectionId id, uint32_t alignment, uint64_t size) {
    Object::Section& section = object_.sections[id];
    const uint64_t offset = ir::align_up(section.size, alignment);
    section.alignment = std::max(section.alignment, alignment);
    section.size = offset + size;
    while (section.kind == SectionKind::Code && section.bytes.size() < offset)
      append_record(section.bytes, kPaddingWord);
    if (section.kind != SectionKind::Zeros) section.bytes.resize(offset);
    return offset;
  }

  // A symbol is undefined from its first mention until it is given a place.
  uint32_t mention(const ir::Symbol& source, std::string name, ir::Visibility visibility) {
    const auto [entry, is_new] = indices_.try_emplace(&source, object_.symbols.size());
    if (is_new) object_.symbols.push_back({std::move(name), &source, visibility});
    return entry->second;
  }
  uint32_t mention(ir::SymbolId id) {
    return mention(module_.symbol(id), object_name(module_, id), visibility_of(module_, id));
  }

  void place(uint32_t index, SectionId section, uint64_t offset, uint64_t size) {
    Object::Symbol& symbol = object_.symbols[index];
    symbol.section = section;
    symbol.offset = offset;
    symbol.size = size;
  }

  void add_function(const FunctionCode& function) {
    const ir::Signature& signature = *function.signature;
    const SectionId home = plan_.sections.of_function(signature);
    const uint64_t offset = reserve(home, alignment_of(signature), function.body.size());
    Object::Section& text = object_.sections[home];
    text.bytes += function.body;
    object_.function_symbols.push_back(mention(signature, signature.name, visibility_of(signature)));
    place(object_.function_symbols.back(), home, offset, function.body.size());
    for (const Fixup& fixup : function.fixups) {
      using enum RelocationType;
      const RelocationType type = is_reached_through_got(module_, fixup.symbol)
                                      ? (fixup.is_high ? GotPcRel32Hi : GotPcRel32Lo)
                                      : (fixup.is_high ? Rel32Hi : Rel32Lo);
      text.relocations.push_back({offset + fixup.offset, type, mention(fixup.symbol), fixup.addend});
    }
  }

  void add_descriptor(const Kernel& kernel) {
    const ir::Signature& signature = kernel.signature;
    const uint64_t offset = reserve(kRodata, kDescriptorBytes, kDescriptorBytes);
    Object::Section& rodata = object_.sections[kRodata];
    append_descriptor(kernel, rodata.bytes);
    rodata.relocations.push_back(
        {offset + kDescriptorEntryOffset, RelocationType::Rel64, indices_[&signature], kDescriptorEntryOffset});
    object_.symbols.push_back(
        {signature.name + ".kd", &signature, signature.visibility, kRodata, offset, kDescriptorBytes});
  }

  void add_global(ir::GlobalId id) {
    const ir::Global& global = module_.globals[id];
    const uint32_t symbol = mention(id);
    const SectionId home = plan_.sections.of_variable(id);
    if (home == kNoSection) return;
    const uint64_t offset = reserve(home, global.alignment, global.size);
    place(symbol, home, offset, global.size);
    if (plan_.sections.kind_of(home) == SectionKind::Zeros) return;

    Object::Section& section = object_.sections[home];
    section.bytes.append(global.bytes.begin(), global.bytes.end());
    section.bytes.resize(section.size);
    for (const ir::Relocation& pointer : global.relocations) {
      const uint32_t target = mention(pointer.target);
      if (pointer.origin) {
        distances_.push_back({home, offset + pointer.offset, &pointer});
      } else {
        section.relocations.push_back({offset + pointer.offset, RelocationType::Abs64, target, pointer.addend});
      }
    }
  }

  // The plan has seen to it that the origin shares a section with the target or with the place.
  void add_distance(SectionId home, uint64_t place, const ir::Relocation& distance) {
    const uint32_t target = mention(distance.target);
    const Object::Symbol& origin = object_.symbols[mention(distance.origin.value_or(0))];
    Object::Section& section = object_.sections[home];
    if (origin.section == object_.symbols[target].section) {
      const uint64_t bytes = object_.symbols[target].offset - origin.offset + distance.addend;
      std::memcpy(&section.bytes[place], &bytes, distance.size);
    } else {
      section.relocations.push_back({place, distance.size == 8 ? RelocationType::Rel64 : RelocationType::Rel32, target,
                                     static_cast<int64_t>(place - origin.offset + distance.addend)});
    }
  }

  void add_alias(const ir::Alias& alias) {
    const Object::Symbol target = object_.symbols[mention(alias.target)];
    place(mention(alias, alias.name, alias.visibility), target.section, target.offset + alias.offset,
          ir::is_function(alias.target) ? target.size : alias.size);
  }

  const ir::Module& module_;
  const ModulePlan& plan_;
  const Subtarget& subtarget_;
  Object object_;
  HashMap<const ir::Symbol*, uint32_t> indices_;
  std::vector<Distance> distances_;
};

}  // namespace

absl::StatusOr<Object> make_object(const ir::Module& module, std::span<const FunctionCode> functions,
                                   const Subtarget& subtarget) {
  const absl::StatusOr<ModulePlan> plan = plan_module(module, functions);
  if (!plan.ok()) return plan.status();
  return ObjectBuilder(module, *plan, subtarget).build(functions);
}

}  // namespace gcnisel::amdgpu
