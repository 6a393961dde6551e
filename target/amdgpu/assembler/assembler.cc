// The operands and controls are read first, whatever the instruction. Then each row and encoding that the name may
// stand for is tried with them: `global_atomic_add` has a row with a result and one without, and `v_add_f32` has a
// short encoding that needs a vector register as its second source.
#include "target/amdgpu/assembler/assembler.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "ir/hash_map.h"
#include "target/amdgpu/assembler/written_controls.h"
#include "target/amdgpu/assembler/written_operand.h"
#include "target/amdgpu/isa/legality.h"
#include "target/amdgpu/isa/matrix.h"
#include "target/amdgpu/isa/printer.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;
using Opcodes = absl::InlinedVector<uint16_t, 2>;

// Each name with the rows that have it on any GPU.
HashMap<std::string_view, Opcodes> index_names() {
  HashMap<std::string_view, Opcodes> index;
  for (uint16_t opcode = machine::kFirstTargetOpcode; opcode < op::kNumOpcodes; ++opcode) {
    const auto add = [&](std::string_view name) {
      if (Opcodes& rows = index[name]; rows.empty() || rows.back() != opcode) rows.push_back(opcode);
    };
    if (row(opcode).form == Form::Pseudo) continue;
    add(plain_mnemonic(opcode));
    for (const Encoding& encoding : row(opcode).encodings) {
      if (encoding.spelling != 0) add(kSpellings[encoding.spelling]);
    }
  }
  index["v_accvgpr_read"] = {op::v_accvgpr_read_b32};
  index["v_accvgpr_write"] = {op::v_accvgpr_write_b32};
  return index;
}

const Opcodes* rows_named(std::string_view name) {
  static const HashMap<std::string_view, Opcodes> index = index_names();
  const auto found = index.find(name);
  return found == index.end() ? nullptr : &found->second;
}

// A name may mean different instructions on different GPUs, as v_add_u32 does. The matrix instructions have only been
// renamed, and answer to all their names.
bool answers_to(uint16_t opcode, std::string_view name, const Gpu& gpu) {
  return gpu.has(opcode) && (mnemonic(opcode, gpu).starts_with(name) || row(opcode).form == Form::Mfma);
}

// RDNA has renamed much, and still takes the old names, unless the order of the operands has changed too.
bool keeps_old_name(uint16_t opcode, std::string_view name, const Gpu& gpu) {
  return gpu.takes_old_mnemonics && gpu.has(opcode) && plain_mnemonic(opcode) == name &&
         source_in_place(opcode, 1, gpu) == 1;
}

bool is_null(const WrittenOperand& written) {
  const Operand* operand = std::get_if<Operand>(&written.value);
  return operand != nullptr && *operand == kNull;
}

class InstrAssembler {
 public:
  InstrAssembler(std::string_view line, const Subtarget& subtarget) : text_(line), subtarget_(subtarget) {}

  absl::StatusOr<AssembledInstr> assemble(std::span<const Operand> placeholders) {
    read_name();
    if (text_.ok() && row(rows_.front()).types[0] == OperandType::Label) return assemble_branch();
    while (!text_.at_end()) {
      if (!controls_.accept(text_, subtarget_)) operands_.push_back(read_operand(text_, subtarget_, placeholders));
      text_.accept(",");
    }
    if (!text_.ok()) return absl::InvalidArgumentError(text_.error());
    if (!encoding_ || encoding_ == kDpp) encoding_ = controls_.encoding() ? controls_.encoding() : encoding_;
    if (compares_to_exec_) operands_.insert(operands_.begin(), {subtarget_.mask.exec});
    if (rows_.front() == op::s_waitcnt_vscnt && !operands_.empty() && is_null(operands_.front()))
      operands_.erase(operands_.begin());
    if (row(rows_.front()).form == Form::Mfma && row(rows_.front()).has(kScaled) && !join_scales())
      return absl::InvalidArgumentError("the two scales must be in neighbouring registers");
    if (rows_.front() == op::v_mov_b32 && (encoding_ == kDpp || encoding_ == kDpp8)) rows_ = {op::v_mov_b32_dpp};

    std::string fault;
    for (const uint16_t opcode : rows_) {
      for (const EncodingChoice encoding : encodings_of(opcode)) {
        Instr instr{.opcode = opcode, .encoding = encoding};
        std::string found = fill(instr);
        if (found.empty()) return AssembledInstr{instr};
        if (fault.empty() || has_right_count_) fault = std::move(found);
      }
    }
    return absl::InvalidArgumentError(fault);
  }

 private:
  void read_name() {
    constexpr std::array<std::pair<std::string_view, EncodingChoice>, 5> kSuffixes = {
        {{"_e64_dpp", kLongDpp}, {"_e64", kGeneral}, {"_e32", kE32}, {"_sdwa", kSdwa}, {"_dpp", kDpp}}};
    if (text_.peek_word().empty()) return text_.fail_expected("an instruction");
    const std::string whole = absl::AsciiStrToLower(std::string(text_.take_word()));
    compares_to_exec_ = subtarget_.has_compare_to_exec && whole.starts_with("v_cmpx_");
    const std::string plain = compares_to_exec_ ? "v_cmp" + whole.substr(whole.find('_', 2)) : whole;
    std::string_view name = plain;
    for (const auto& [suffix, encoding] : kSuffixes) {
      if (encoding_ || !name.ends_with(suffix)) continue;
      name.remove_suffix(suffix.size());
      encoding_ = encoding;
    }
    const Opcodes* rows = rows_named(name);
    if (rows == nullptr) return text_.fail("the instruction '" + whole + "' is unknown");
    std::ranges::copy_if(*rows, std::back_inserter(rows_),
                         [&](uint16_t opcode) { return answers_to(opcode, name, subtarget_); });
    if (rows_.empty())
      std::ranges::copy_if(*rows, std::back_inserter(rows_),
                           [&](uint16_t opcode) { return keeps_old_name(opcode, name, subtarget_); });
    if (rows_.empty()) text_.fail(std::string(subtarget_.name) + " has no " + std::string(name));
  }

  absl::StatusOr<AssembledInstr> assemble_branch() {
    const std::string_view label = text_.take_word();
    if (label.empty() || !text_.at_end()) return absl::InvalidArgumentError("a branch takes one label");
    return AssembledInstr{machine::make_instr(rows_.front(), {}, {Operand::block(0)}), label};
  }

  // The table has a product's two scales as one operand.
  bool join_scales() {
    if (operands_.size() < 2) return false;
    Operand* first = std::get_if<Operand>(&operands_.rbegin()[1].value);
    const Operand* second = std::get_if<Operand>(&operands_.back().value);
    if (first == nullptr || second == nullptr || first->words != 1) return false;
    first->words = 2;
    const bool are_neighbours = first->part(1) == *second;
    operands_.pop_back();
    return are_neighbours;
  }

  // An instruction with one encoding has it whatever its suffix says.
  absl::InlinedVector<EncodingChoice, 2> encodings_of(uint16_t opcode) const {
    const bool asks_for_size = encoding_ == kE32 || encoding_ == kGeneral;
    if (opcode == op::v_mov_b32_dpp) return {encoding_ == kDpp8 ? kDpp8 : kGeneral};
    if (!subtarget_.has_e32(opcode) && (!encoding_ || asks_for_size)) return {kGeneral};
    if (encoding_ == kDpp && subtarget_.has_long_dpp) return {kDpp, kLongDpp};
    if (encoding_) return {*encoding_};
    return {kE32, kGeneral};
  }

  // The operands' indices in the order of the text. A short encoding's vcc may be left out.
  absl::InlinedVector<unsigned, Instr::kMaxOperands> written_slots(Instr& instr) const {
    const Row& facts = row(instr.opcode);
    const unsigned listed = instr.num_results + num_listed_sources(instr.opcode);
    const bool omits_masks = operands_.size() < listed && instr.encoding != kGeneral && instr.encoding != kLongDpp;
    absl::InlinedVector<unsigned, Instr::kMaxOperands> slots;
    for (unsigned i = 0; i < listed; ++i) {
      const bool repeats_result = facts.form == Form::Sopk && i == 1 && info(instr.opcode).tied_source == 0;
      const bool is_zero_offset = facts.form == Form::Smem && i == instr.num_results + 1u && operands_.size() == i;
      if (omits_masks && facts.types[i] == OperandType::Mask) {
        instr.operands[i] = subtarget_.mask.vcc;
      } else if (!repeats_result && !is_zero_offset && facts.types[i] != OperandType::TruthTable) {
        slots.push_back(i < instr.num_results
                            ? i
                            : instr.num_results + source_in_place(instr.opcode, i - instr.num_results, subtarget_));
      }
    }
    return slots;
  }

  // From gfx90a on, the data of a memory access may lie in accumulators.
  bool takes_bank(const Instr& instr, unsigned slot, machine::Bank bank) const {
    const Row& facts = row(instr.opcode);
    const machine::OperandInfo& wanted = info(instr.opcode).operands[slot];
    const unsigned address = facts.form == Form::Mubuf && !facts.has(kLoadsToLds) ? 1 : instr.num_results;
    const bool is_data = facts.access_bytes != 0 && slot != address && wanted.takes(kVector);
    return wanted.takes(bank) || (bank == kAccumulator && is_data && subtarget_.has_unified_vgpr_file);
  }

  std::string place_register(Instr& instr, unsigned slot, const Operand& operand) const {
    const machine::OperandInfo& wanted = info(instr.opcode).operands[slot];
    if (operand.is_none()) return wanted.optional ? "" : "cannot be 'off'";
    const bool is_read_only = operand == kScc || operand == kSharedBase || operand == kPrivateBase;
    if (!takes_bank(instr, slot, operand.bank) || (is_read_only && slot < instr.num_results)) {
      return wanted.banks == 0 ? "must be a number" : "cannot be this kind of register";
    }
    const Form form = row(instr.opcode).form;
    const unsigned words = subtarget_.operand_words(instr.opcode, slot);
    if (operand != kNull && (words != 0 ? operand.words != words : operand.words > 2 && form != Form::Mfma)) {
      return absl::StrCat("must have ", 32 * std::max(words, 1u), " bits, not ", 32 * operand.words);
    }
    // As a part of an address, null is how RDNA writes that there is none.
    const bool is_absent = operand == kNull && subtarget_.has_null_register && (wanted.optional || form == Form::Mubuf);
    instr.operands[slot] = !is_absent ? operand : wanted.optional ? Operand{} : Operand::immediate(0);
    return "";
  }

  std::string place(Instr& instr, unsigned slot, const WrittenOperand& written) const {
    if (const Operand* operand = std::get_if<Operand>(&written.value)) return place_register(instr, slot, *operand);
    const int64_t* integer = std::get_if<int64_t>(&written.value);
    const Row& facts = row(instr.opcode);
    if (facts.form == Form::Smem && slot == instr.num_results + 1u && integer != nullptr) {
      const int64_t unit = subtarget_.smem_offset_unit;
      if (*integer < INT32_MIN / unit || *integer > INT32_MAX / unit) return "is out of range";
      instr.offset = static_cast<int32_t>(*integer * unit);
      return "";
    }
    const OperandType type = facts.types[slot];
    const bool is_addend = facts.form == Form::Mfma && !facts.has(kSparse) && slot == 1 + addend_of(instr.opcode);
    if (!is_field(type) && !is_addend && !info(instr.opcode).operands[slot].takes_immediate)
      return "must be a register";
    const std::optional<Operand> immediate =
        integer != nullptr ? immediate_of(*integer, type) : immediate_of(std::get<double>(written.value), type);
    instr.operands[slot] = immediate.value_or(Operand{});
    return immediate ? "" : "is a number that it cannot hold";
  }

  // Returns why the text doesn't suit this row and encoding, if it doesn't.
  std::string fill(Instr& instr) {
    const machine::InstrInfo& facts = info(instr.opcode);
    instr.num_results = facts.num_results;
    instr.num_operands = facts.num_results + facts.num_sources;
    const auto slots = written_slots(instr);
    has_right_count_ = slots.size() == operands_.size();
    if (!has_right_count_)
      return absl::StrCat("the instruction takes ", slots.size(), " operands, not ", operands_.size());
    for (size_t i = 0; i < slots.size(); ++i) {
      std::string fault = place(instr, slots[i], operands_[i]);
      const bool takes_modifiers =
          row(instr.opcode).unit == Unit::Valu && (slots[i] >= instr.num_results || operands_[i].modifiers == kOpSel);
      if (fault.empty() && operands_[i].modifiers != 0 && !takes_modifiers) fault = "takes no modifier";
      if (!fault.empty()) return absl::StrCat("operand ", i + 1, " ", fault);
      instr.operands[slots[i]].modifiers = operands_[i].modifiers;
    }
    if (const std::string_view fault = controls_.apply(instr); !fault.empty()) return std::string(fault);
    if (compares_to_exec_) instr.controls |= kCompareToExec;
    if (facts.tied_source >= 0 && std::ranges::count(slots, instr.num_results + facts.tied_source) == 0) {
      instr.source(facts.tied_source) = instr.result();
    }
    return std::string(find_encoding_fault(instr, subtarget_));
  }

  Scanner text_;
  const Subtarget& subtarget_;
  Opcodes rows_;
  std::optional<EncodingChoice> encoding_;
  absl::InlinedVector<WrittenOperand, Instr::kMaxOperands> operands_;
  WrittenControls controls_;
  bool compares_to_exec_ = false;
  bool has_right_count_ = false;  // For the last row that was tried. Such a row's complaint says most.
};

}  // namespace

absl::StatusOr<AssembledInstr> assemble_instr(std::string_view line, const Subtarget& subtarget,
                                              std::span<const Operand> placeholders) {
  return InstrAssembler(line, subtarget).assemble(placeholders);
}

}  // namespace gcnisel::amdgpu
