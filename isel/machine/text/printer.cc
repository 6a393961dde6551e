#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "isel/machine/text/text.h"

namespace gcnisel::machine {
namespace {

// Appends the name of each bit that has one, and returns the other bits.
uint32_t append_bits(uint32_t bits, std::span<const std::string_view> names, char separator, std::string& out) {
  for (size_t i = 0; i < names.size(); ++i) {
    if ((bits >> i & 1) == 0 || names[i].empty()) continue;
    (out += separator) += names[i];
    bits &= ~(1u << i);
  }
  return bits;
}

std::string number(uint32_t bits) {
  const auto value = static_cast<int32_t>(bits);
  return -256 < value && value < 256 ? absl::StrCat(value) : absl::StrCat("0x", absl::Hex(bits));
}

std::string register_name(const Operand& operand, const Dialect& dialect) {
  for (const auto& [name, named] : dialect.registers) {
    if (operand.with_modifiers(0) == named) return std::string(name);
  }
  std::string text = operand.is_virtual() ? "%" : "";
  text += operand.bank < dialect.target.banks.size() ? dialect.target.banks[operand.bank].prefix : "?";
  if (operand.words == 1) return absl::StrCat(text, operand.value);
  return absl::StrCat(text, "[", operand.value, ":", operand.value + operand.words - 1, "]");
}

std::string plain_operand(const Operand& operand, const Dialect& dialect) {
  switch (operand.kind) {
    case Operand::Kind::None: return "_";
    case Operand::Kind::Immediate: return number(operand.value);
    case Operand::Kind::HighImmediate: return absl::StrCat("high(", number(operand.value), ")");
    case Operand::Kind::Block: return absl::StrCat("bb", operand.value);
    case Operand::Kind::Symbol: return absl::StrCat("@", operand.value);
    default: return register_name(operand, dialect);
  }
}

std::string operand_list(std::span<const Operand> operands, const Dialect& dialect) {
  return absl::StrJoin(operands, ", ", [&](std::string* out, const Operand& operand) {
    *out += plain_operand(operand, dialect);
    append_bits(operand.modifiers, dialect.modifiers, '.', *out);
  });
}

void append_edges(const char* kind, const BlockList& targets, std::string& out) {
  for (size_t i = 0; i < targets.size(); ++i) absl::StrAppend(&out, i == 0 ? kind : ",", " bb", targets[i]);
}

void append_block_heading(const Block& block, BlockId id, std::string& out) {
  absl::StrAppend(&out, "bb", id, ":");
  if (block.loop != kNoBlock) absl::StrAppend(&out, " loop=bb", block.loop);
  if (block.parent_loop != kNoBlock) absl::StrAppend(&out, " parent=bb", block.parent_loop);
  if (block.needs_lanes) out += " needs_lanes";
  if (block.successors[kLaneEdges] == block.successors[kWaveEdges]) {
    append_edges(" to", block.successors[kWaveEdges], out);
  } else {
    append_edges(" lanes", block.successors[kLaneEdges], out);
    append_edges(" wave", block.successors[kWaveEdges], out);
  }
  out += '\n';
}

}  // namespace

std::string print(const Instr& instr, const Dialect& dialect) {
  std::string out = operand_list(instr.results(), dialect);
  if (instr.num_results != 0) out += " = ";
  out += dialect.target.info(instr).name;
  if (instr.encoding != 0) (out += '.') += dialect.encodings[instr.encoding];
  if (instr.num_sources() != 0) absl::StrAppend(&out, " ", operand_list(instr.sources(), dialect));
  if (instr.offset != 0) absl::StrAppend(&out, " offset=", instr.offset);
  const uint32_t unnamed = append_bits(instr.controls, dialect.controls, ' ', out);
  if (unnamed != 0) absl::StrAppend(&out, " controls=0x", absl::Hex(unnamed));
  append_bits(instr.memory, kMemoryNames, ' ', out);
  if (instr.align_log2 != 0) absl::StrAppend(&out, " align=", uint64_t{1} << instr.align_log2);
  if (instr.object != 0) absl::StrAppend(&out, " object=", instr.object);
  const std::string comment = dialect.comment ? dialect.comment(instr) : "";
  return comment.empty() ? out : absl::StrCat(out, "  ; ", comment);
}

std::string print(const Function& function, const Dialect& dialect) {
  std::string out;
  for (BlockId id = 0; id < function.num_blocks(); ++id) {
    const Block& block = function.block(id);
    append_block_heading(block, id, out);
    for (const Phi& phi : block.phis) {
      absl::StrAppend(&out, "  ", plain_operand(phi.result, dialect), " = phi");
      const BlockList& predecessors = block.predecessors[dialect.target.banks[phi.result.bank].edges];
      for (size_t i = 0; i < predecessors.size(); ++i) {
        absl::StrAppend(&out, i == 0 ? " bb" : ", bb", predecessors[i], ": ",
                        plain_operand(function.input(phi, i), dialect));
      }
      out += '\n';
    }
    for (const Instr& instr : block.instrs) absl::StrAppend(&out, "  ", print(instr, dialect), "\n");
  }
  return out;
}

}  // namespace gcnisel::machine
