#include "target/amdgpu/emit/function_code.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "target/amdgpu/abi/preload.h"
#include "target/amdgpu/emit/symbols.h"
#include "target/amdgpu/isa/encoder.h"
#include "target/amdgpu/isa/legality.h"
#include "target/amdgpu/isa/pairs.h"
#include "target/amdgpu/isa/printer.h"
#include "target/amdgpu/passes/expand_pseudos.h"

namespace gcnisel::amdgpu {
namespace {

using machine::BlockId;
using machine::Instr;
using machine::Operand;

constexpr size_t kCommentColumn = 48;

// The Block or Symbol source of a branch, a long jump or an address; else None.
Operand reference_of(const Instr& instr) {
  if (instr.num_operands == 0) return {};
  const Operand& last = instr.operands[instr.num_operands - 1];
  return last.kind == Operand::Kind::Block || last.kind == Operand::Kind::Symbol ? last : Operand{};
}

uint32_t count_instrs(const machine::Function& function) {
  size_t count = 0;
  for (const machine::Block& block : function.blocks()) count += block.instrs.size();
  return static_cast<uint32_t>(count);
}

bool is_branch(const Instr& instr) { return row(instr.opcode).form == Form::Sopp; }

std::string_view find_fault(const Instr& instr, const ir::Module& module, const Subtarget& subtarget) {
  if (!is_encodable(row(instr.opcode).form)) return "it is no instruction of the hardware";
  if (std::ranges::any_of(instr.operands, [](const Operand& operand) { return operand.is_virtual(); })) {
    return "it has a virtual register";
  }
  const Operand reference = reference_of(instr);
  if (reference.kind == Operand::Kind::Symbol &&
      (!module.contains(reference.value) || !has_symbol(module, reference.value))) {
    return "its variable is not in global memory";
  }
  return find_encoding_fault(instr, subtarget);
}

absl::Status refuse(const ir::Module& module, const FunctionCode& code, unsigned opcode, std::string_view fault) {
  return module.error_at(*code.signature, absl::StrCat("internal error: cannot emit ", std::string(info(opcode).name),
                                                       " in '", code.signature->name, "': ", std::string(fault)));
}

// What becomes one instruction of the hardware: one of ours, or a pair.
std::span<const Instr> take_issued(std::span<const Instr>& rest) {
  const std::span<const Instr> issued =
      rest.first(has_pair_mark(rest[0], kLeadsPair) && starts_with_pair(rest) ? 2 : 1);
  rest = rest.subspan(issued.size());
  return issued;
}

absl::Status check_all(std::span<const Instr> issued, const ir::Module& module, const Subtarget& subtarget,
                       const FunctionCode& code) {
  for (const Instr& instr : issued) {
    if (const auto fault = find_fault(instr, module, subtarget); !fault.empty())
      return refuse(module, code, instr.opcode, fault);
  }
  return absl::OkStatus();
}

EncodedInstr encode_issued(std::span<const Instr> issued, const Gpu& gpu) {
  return issued.size() == 1 ? encode(issued[0], gpu) : encode_pair(issued[0], issued[1], gpu);
}

// A symbol's distance is taken from the literal, 4 bytes into its instruction. It is added to `pc`, the offset of the
// instruction after the s_getpc_b64.
Fixup fixup_of(const Instr& instr, uint32_t instr_offset, uint32_t pc) {
  const uint32_t literal = instr_offset + 4;
  return {literal, reference_of(instr).value, instr.opcode == op::s_addc_u32, int64_t{instr.offset} + (literal - pc)};
}

// The last of the header's instructions is a branch past its padding.
std::string encode_preload_header(std::span<const Instr> header, const Subtarget& subtarget) {
  std::string bytes;
  for (const Instr& instr : header) {
    const auto words_after = static_cast<int32_t>(kPreloadHeaderBytes - bytes.size()) / 4 - 1;
    const EncodedInstr encoded = encode(instr, subtarget, words_after);
    bytes.append(reinterpret_cast<const char*>(encoded.words.data()), encoded.span().size_bytes());
  }
  while (bytes.size() < kPreloadHeaderBytes) bytes.append(reinterpret_cast<const char*>(&kPaddingWord), 4);
  return bytes;
}

void print_preload_header(std::span<const Instr> header, const Subtarget& subtarget, size_t number, std::string& out) {
  const std::string label = absl::StrCat(".Lpreloaded", number);
  for (const Instr& instr : header) {
    out += '\t';
    print_instr(instr, subtarget, out, label);
    out += '\n';
  }
  absl::StrAppend(&out, "\t.p2align\t", std::countr_zero(kPreloadHeaderBytes), "\n", label, ":\n");
}

}  // namespace

absl::Status encode_function(const ir::Module& module, const machine::Function& function, const Subtarget& subtarget,
                             FunctionCode& code, isel::LineRecorder* lines) {
  code.num_instrs = count_instrs(function);
  code.body.clear();
  if (code.info.inputs.preloaded_words != 0) {
    code.body = encode_preload_header(preload_header(code.info.inputs, subtarget), subtarget);
  }

  std::vector<uint32_t> block_offsets;
  block_offsets.reserve(function.num_blocks());
  std::vector<std::pair<const Instr*, uint32_t>> jumps;
  auto size = static_cast<uint32_t>(code.body.size());
  uint32_t pc = 0;
  code.body.resize(size + code.num_instrs * sizeof(uint64_t));
  for (const machine::Block& block : function.blocks()) {
    block_offsets.push_back(size);
    if (lines != nullptr) lines->begin_block();
    for (std::span<const Instr> rest = block.instrs; !rest.empty();) {
      if (lines != nullptr) lines->record(rest, size);
      const std::span<const Instr> issued = take_issued(rest);
      const Instr& instr = issued[0];
      if (absl::Status status = check_all(issued, module, subtarget, code); !status.ok()) return status;
      const Operand::Kind reference = reference_of(instr).kind;
      if (reference == Operand::Kind::Block) jumps.emplace_back(&instr, size);
      if (reference == Operand::Kind::Symbol) code.fixups.push_back(fixup_of(instr, size, pc));
      const EncodedInstr encoded = encode_issued(issued, subtarget);
      if (code.body.size() < size + sizeof encoded.words) code.body.resize(size_t{2} * size + sizeof encoded.words);
      // Word by word, as they were just written: a wider load would stall.
      for (const uint32_t word : encoded.span()) std::memcpy(&code.body[std::exchange(size, size + 4)], &word, 4);
      if (instr.opcode == op::s_getpc_b64) pc = size;
    }
  }
  code.body.resize(size);
  code.info.code_bytes = size;
  if (lines != nullptr) lines->end_function(size);

  for (const auto& [instr, offset] : jumps) {
    auto distance = static_cast<int32_t>(block_offsets[reference_of(*instr).value] - offset);
    if (is_branch(*instr)) {
      distance = distance / 4 - 1;
      if (distance != static_cast<int16_t>(distance)) return refuse(module, code, instr->opcode, "it is out of range");
    }
    const EncodedInstr encoded = encode(*instr, subtarget, distance);
    std::memcpy(&code.body[offset], encoded.words.data(), size_t{4} * encoded.size);
  }
  return absl::OkStatus();
}

absl::Status print_function(const ir::Module& module, const machine::Function& function, const Subtarget& subtarget,
                            size_t number, FunctionCode& code, absl::FunctionRef<std::string(const Instr&)> comment,
                            isel::LineRecorder* lines) {
  code.num_instrs = count_instrs(function);
  std::vector<bool> is_target(function.num_blocks());
  for (const machine::Block& block : function.blocks()) {
    for (const Instr& instr : block.instrs) {
      if (reference_of(instr).kind == Operand::Kind::Block) is_target[reference_of(instr).value] = true;
    }
  }

  std::string& out = code.body;
  const auto print_row = [&] {
    const isel::FunctionLines::Row& row = code.lines.rows.back();
    absl::StrAppend(&out, "\t.loc\t", row.file + 1, " ", row.line, " ", row.column, "\n");
  };
  if (lines != nullptr) print_row();
  uint32_t size = 0, pc = 0;
  if (code.info.inputs.preloaded_words != 0) {
    print_preload_header(preload_header(code.info.inputs, subtarget), subtarget, number, out);
    size = kPreloadHeaderBytes;
  }
  // Sizes cost time, so they are only counted for the descriptor, for lines, and from the function's first address on.
  bool counts_bytes = subtarget.max_prefetched_lines != 0 || lines != nullptr;
  const auto label = [&](BlockId id) { return absl::StrCat(".LBB", number, "_", id); };
  for (const BlockId id : function.forward()) {
    if (is_target[id]) absl::StrAppend(&out, label(id), ":\n");
    if (lines != nullptr) lines->begin_block();
    for (std::span<const Instr> rest = function.block(id).instrs; !rest.empty();) {
      if (lines != nullptr && lines->record(rest, size)) print_row();
      const std::span<const Instr> issued = take_issued(rest);
      const Instr& instr = issued[0];
      if (absl::Status status = check_all(issued, module, subtarget, code); !status.ok()) return status;
      const Operand reference = reference_of(instr);
      std::string text;
      if (reference.kind == Operand::Kind::Symbol) {
        const Fixup& fixup = code.fixups.emplace_back(fixup_of(instr, size, pc));
        text = absl::StrFormat("%s@%s@%s%+d", assembly_name(module, fixup.symbol),
                               is_reached_through_got(module, fixup.symbol) ? "gotpcrel32" : "rel32",
                               fixup.is_high ? "hi" : "lo", fixup.addend);
      } else if (!reference.is_none() && is_branch(instr)) {
        text = label(reference.value);
      } else if (!reference.is_none()) {
        const std::string here = absl::StrCat(".Lpost_getpc", number, "_", id);
        absl::StrAppend(&out, here, ":\n");
        text = absl::StrCat("(", label(reference.value), "-", here, ")&4294967295");
      }
      out += '\t';
      const size_t comment_start = out.size() + kCommentColumn;
      issued.size() == 1 ? print_instr(instr, subtarget, out, text) : print_pair(instr, issued[1], subtarget, out);
      if (const std::string remark = comment(instr); !remark.empty()) {
        out.resize(std::max(out.size(), comment_start), ' ');
        absl::StrAppend(&out, " ; ", remark);
      }
      out += '\n';
      counts_bytes |= instr.opcode == op::s_getpc_b64;
      if (counts_bytes) size += 4 * encode_issued(issued, subtarget).size;
      if (instr.opcode == op::s_getpc_b64) pc = size;
    }
  }
  code.info.code_bytes = size;
  if (lines != nullptr) lines->end_function(size);
  return absl::OkStatus();
}

std::vector<isel::DebugSection> make_debug_sections(const ir::Module& module, std::span<const FunctionCode> functions) {
  if (module.debug.positions.empty()) return {};
  std::vector<const isel::FunctionLines*> lines;
  for (const FunctionCode& function : functions) lines.push_back(&function.lines);
  return isel::write_dwarf(module.debug, lines);
}

}  // namespace gcnisel::amdgpu
