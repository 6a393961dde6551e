#include "target/amdgpu/emit/object.h"

#include <algorithm>

#include "target/amdgpu/emit/elf_file.h"
#include "target/amdgpu/passes/expand_addresses.h"

namespace gcnisel::amdgpu {
namespace {

// Returns the offset of the new bytes.
uint64_t reserve(Object& object, SectionId id, uint32_t alignment, uint64_t size) {
  Object::Section& section = object.sections[id];
  const uint64_t offset = ir::align_up(section.size, alignment);
  section.alignment = std::max(section.alignment, alignment);
  section.size = offset + size;
  while (id == kText && section.bytes.size() < offset) append_record(section.bytes, kPaddingWord);
  if (id != kBss) section.bytes.resize(offset);
  return offset;
}

void add_function(const FunctionCode& function, const ir::Module& module, Object& object) {
  const ir::Signature& signature = *function.signature;
  const uint64_t offset = reserve(object, kText, alignment_of(signature), function.body.size());
  Object::Section& text = object.sections[kText];
  text.bytes += function.body;
  object.symbols.push_back({signature.name, &signature, visibility_of(signature), kText, offset, function.body.size()});
  for (const Fixup& fixup : function.fixups) {
    using enum RelocationType;
    const RelocationType type = is_defined_elsewhere(module.globals[fixup.global])
                                    ? (fixup.is_high ? GotPcRel32Hi : GotPcRel32Lo)
                                    : (fixup.is_high ? Rel32Hi : Rel32Lo);
    text.relocations.push_back({offset + fixup.offset, type, fixup.global, fixup.addend});
  }
}

// For the function that was added last.
void add_descriptor(const Kernel& kernel, Object& object) {
  const uint64_t offset = reserve(object, kRodata, kDescriptorBytes, kDescriptorBytes);
  Object::Section& rodata = object.sections[kRodata];
  append_descriptor(kernel, rodata.bytes);
  rodata.relocations.push_back({offset + kDescriptorEntryOffset, RelocationType::Rel64,
                                static_cast<uint32_t>(object.symbols.size() - 1), kDescriptorEntryOffset});
  const ir::Signature& signature = kernel.signature;
  object.symbols.push_back(
      {signature.name + ".kd", &signature, signature.visibility, kRodata, offset, kDescriptorBytes});
}

void add_global(const ir::Module& module, ir::GlobalId id, Object& object) {
  const ir::Global& global = module.globals[id];
  Object::Symbol& symbol = object.symbols[id];
  symbol = {object_name(module, id), &global, visibility_of(global), section_of(global)};
  if (symbol.section == kNoSection) return;
  symbol.offset = reserve(object, symbol.section, global.alignment, global.size);
  symbol.size = global.size;
  if (symbol.section == kBss) return;

  Object::Section& section = object.sections[symbol.section];
  section.bytes.append(global.bytes.begin(), global.bytes.end());
  section.bytes.resize(section.size);
  for (const ir::Relocation& pointer : global.relocations) {
    section.relocations.push_back(
        {symbol.offset + pointer.offset, RelocationType::Abs64, pointer.target, pointer.addend});
  }
}

std::string make_note(std::span<const Kernel> kernels, const Subtarget& subtarget) {
  constexpr char kOwner[] = "AMDGPU";
  constexpr uint32_t kMetadataNote = 32;
  std::string metadata;
  append_metadata_msgpack(kernels, subtarget, metadata);
  std::string note;
  append_record(note, Elf64_Nhdr{sizeof kOwner, static_cast<uint32_t>(metadata.size()), kMetadataNote});
  for (const std::string_view part : {std::string_view(kOwner, sizeof kOwner), std::string_view(metadata)}) {
    note += part;
    note.resize(ir::align_up(note.size(), 4));
  }
  return note;
}

}  // namespace

absl::StatusOr<Object> make_object(const ir::Module& module, std::span<const FunctionCode> functions,
                                   const Subtarget& subtarget) {
  const absl::StatusOr<std::vector<Kernel>> kernels = check_module(module, functions, subtarget);
  if (!kernels.ok()) return kernels.status();

  Object object;
  object.symbols.resize(module.globals.size());
  size_t code_bytes = 0;
  for (const FunctionCode& function : functions) code_bytes += function.body.size() + alignment_of(*function.signature);
  object.sections[kText].bytes.reserve(code_bytes + kCodeEndAlignment + size_t{4} * kCodeEndWords);
  reserve(object, kText, 4, 0);
  auto kernel = kernels->begin();
  for (const FunctionCode& function : functions) {
    add_function(function, module, object);
    if (function.signature->is_kernel) add_descriptor(*kernel++, object);
  }
  if (subtarget.pads_code_end) {
    reserve(object, kText, kCodeEndAlignment, uint64_t{4} * kCodeEndWords);
    reserve(object, kText, 4, 0);
  }
  for (ir::GlobalId id = 0; id < module.globals.size(); ++id) {
    if (has_symbol(module.globals[id])) add_global(module, id, object);
  }
  object.note = make_note(*kernels, subtarget);
  return object;
}

}  // namespace gcnisel::amdgpu
