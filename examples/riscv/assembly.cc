#include "examples/riscv/assembly.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "examples/riscv/isa.h"

namespace gcnisel::riscv {
namespace {

using machine::Instr;
using machine::Operand;

std::string spell_symbol(const std::string& name) {
  const bool is_plain = !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.';
  });
  return is_plain ? name : '"' + absl::CEscape(name) + '"';
}

void open_symbol(const ir::Symbol& symbol, const char* section, std::string& out) {
  const std::string name = spell_symbol(symbol.name);
  absl::StrAppend(&out, "\n\t.section ", section, "\n\t.balign ", std::max(symbol.alignment, 4u), "\n");
  if (!symbol.is_local()) {
    absl::StrAppend(&out, symbol.linkage == ir::Linkage::External ? "\t.globl " : "\t.weak ", name, "\n");
  }
  absl::StrAppend(&out, name, ":\n");
}

class FunctionPrinter {
 public:
  FunctionPrinter(const ir::Module& module, const std::string& name, const Frame& frame, std::string& out)
      : module_(module), name_(name), frame_(frame), out_(out) {}

  void print(const machine::Function& code) {
    move_stack_pointer(-frame_bytes());
    access_saved_registers("sw");
    for (block_ = 0; block_ < code.num_blocks(); ++block_) {
      if (block_ != 0) absl::StrAppend(&out_, spell(Operand::block(block_)), ":\n");
      for (const Instr& instr : code.block(block_).instrs) print(instr);
    }
  }

 private:
  void print(const Instr& instr) {
    switch (instr.opcode) {
      case machine::kArgument:
      case machine::kResult:
      case machine::kUndefined: return;
      case machine::kCopy: return copy(instr.result(), instr.source(0));
      case machine::kSwap: return swap(instr.result(0), instr.result(1));
      case machine::kSpill: return access("sw", instr.source(0), kStackPointer, slot_offset(instr.offset));
      case machine::kReload: return access("lw", instr.result(), kStackPointer, slot_offset(instr.offset));
      case machine::kJump: return jump(instr.source(0));
      case machine::kBranch: return jump(instr.source(1));  // See Selector::branch_condition.
      case op::rv_ret:
        access_saved_registers("lw");
        move_stack_pointer(frame_bytes());
        break;
      default: break;
    }
    const machine::InstrInfo& info = kTarget.info(instr);
    const std::string mnemonic(info.name.substr(kOpcodePrefix.size()));
    if (info.has(machine::kLoads | machine::kStores)) {
      return access(mnemonic, instr.operands[0], instr.operands[1], instr.offset);
    }
    line(mnemonic, {instr.operands.begin(), instr.operands.begin() + instr.num_operands});
  }

  void copy(Operand to, Operand from) {
    if (to != from) line(from.is_immediate() ? "li" : "mv", {to, from});
  }

  void swap(Operand a, Operand b) {
    copy(kScratch, a);
    copy(a, b);
    copy(b, kScratch);
  }

  void jump(Operand block) {
    if (block.value != block_ + 1) line("j", {block});
  }

  void access(const std::string& mnemonic, Operand data, Operand base, int32_t offset) {
    if (fits_immediate(offset)) {
      return absl::StrAppend(&out_, "\t", mnemonic, " ", spell(data), ", ", offset, "(", spell(base), ")\n");
    }
    add_constant(kScratch, base, offset);
    access(mnemonic, data, kScratch, 0);
  }

  void add_constant(Operand to, Operand from, int32_t amount) {
    const Operand constant = Operand::immediate(static_cast<uint32_t>(amount));
    if (fits_immediate(amount)) return line("addi", {to, from, constant});
    copy(kScratch, constant);
    line("add", {to, from, kScratch});
  }

  int32_t slot_offset(uint32_t slot) const {
    return static_cast<int32_t>(ir::align_up(frame_.alloca_bytes, 4) + uint64_t{4} * slot);
  }

  int32_t frame_bytes() const {
    return static_cast<int32_t>(ir::align_up(slot_offset(frame_.spill_slots + frame_.saved.size()), kStackAlignment));
  }

  void move_stack_pointer(int32_t bytes) {
    if (bytes != 0) add_constant(kStackPointer, kStackPointer, bytes);
  }

  void access_saved_registers(const std::string& mnemonic) {
    uint32_t slot = frame_.spill_slots;
    frame_.saved.for_each([&](unsigned number) { access(mnemonic, x(number), kStackPointer, slot_offset(slot++)); });
  }

  void line(const std::string& mnemonic, const std::vector<Operand>& operands) {
    absl::StrAppend(&out_, "\t", mnemonic);
    for (size_t i = 0; i < operands.size(); ++i) absl::StrAppend(&out_, i == 0 ? " " : ", ", spell(operands[i]));
    out_ += '\n';
  }

  std::string spell(Operand operand) const {
    switch (operand.kind) {
      case Operand::Kind::Physical: return std::string(kRegisterNames[operand.value]);
      case Operand::Kind::Block: return spell_symbol(absl::StrCat(".L", name_, ".", operand.value));
      case Operand::Kind::Symbol: return spell_symbol(module_.globals[operand.value].name);
      default: return absl::StrCat(static_cast<int32_t>(operand.value));
    }
  }

  const ir::Module& module_;
  const std::string& name_;
  const Frame& frame_;
  std::string& out_;
  machine::BlockId block_ = 0;
};

}  // namespace

void print_function(const ir::Module& module, const ir::Signature& signature, const machine::Function& code,
                    const Frame& frame, std::string& out) {
  open_symbol(signature, ".text", out);
  FunctionPrinter(module, signature.name, frame, out).print(code);
}

void print_variable(const ir::Module& module, const ir::Global& variable, std::string& out) {
  const bool is_zero = variable.bytes.empty() && variable.relocations.empty();
  open_symbol(variable, variable.is_constant ? ".rodata" : is_zero ? ".bss" : ".data", out);

  uint64_t position = 0;
  const auto print_bytes_until = [&](uint64_t end) {
    if (const uint64_t given = std::min<uint64_t>(end, variable.bytes.size()); position < given) {
      const uint8_t* bytes = variable.bytes.data();
      absl::StrAppend(&out, "\t.byte ", absl::StrJoin(bytes + position, bytes + given, ", "), "\n");
      position = given;
    }
    if (position < end) absl::StrAppend(&out, "\t.zero ", end - position, "\n");
  };
  for (const ir::Relocation& pointer : variable.relocations) {
    print_bytes_until(pointer.offset);
    const std::string address = absl::StrCat(spell_symbol(module.symbol(pointer.target).name), " + ", pointer.addend);
    if (pointer.origin) {
      absl::StrAppend(&out, "\t.", pointer.size, "byte ", address, " - ",
                      spell_symbol(module.symbol(*pointer.origin).name), "\n");
    } else {
      absl::StrAppend(&out, "\t.word ", address, ", 0\n");
    }
    position = pointer.offset + pointer.size;
  }
  print_bytes_until(variable.size);
}

}  // namespace gcnisel::riscv
