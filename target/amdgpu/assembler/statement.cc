#include "target/amdgpu/assembler/statement.h"

#include <algorithm>
#include <bitset>
#include <string>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "ir/hash_map.h"
#include "target/amdgpu/assembler/assembler.h"
#include "target/amdgpu/assembler/constraints.h"
#include "target/amdgpu/assembler/scanner.h"
#include "target/amdgpu/assembler/template.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/printer.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;
using Slot = AssemblyStatement::Slot;

constexpr unsigned kMostWords = 32;  // Of one operand, as in the widest instruction.

template <typename... Parts>
absl::Status mistake(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// A register that the allocator hands out, unlike vcc or m0.
bool is_numbered(const Operand& operand) {
  return operand.is_physical() && (operand.bank != kScalar || operand.value < kFlatScratch.value);
}

bool writes_m0(const Instr& instr) {
  return (instr.num_results != 0 && instr.result() == kM0) || (info(instr.opcode).implicit_writes & kM0Bit) != 0;
}

// An ordinary access to LDS only takes its limit from there.
bool reads_value_of_m0(const Instr& instr) {
  const bool takes_limit = row(instr.opcode).unit == Unit::Ds && row(instr.opcode).access_bytes != 0;
  return std::ranges::count(instr.sources(), kM0) != 0 ||
         ((info(instr.opcode).implicit_reads & kM0Bit) != 0 && !takes_limit);
}

int64_t constant_in_text(const Constraint& constraint, const AssemblyInput& input) {
  constexpr int64_t kSmallestInline = -16;
  const int64_t value = *input.constant;
  const bool keeps_sign = !constraint.zero_extends || value >= kSmallestInline || input.constant_bits == 64;
  return keeps_sign ? value : value + (int64_t{1} << input.constant_bits);
}

// Returns whether there were any.
bool put_divergent_inputs_in_vectors(Constraints& constraints, std::span<const AssemblyInput> inputs) {
  bool has_any = false;
  for (size_t i = 0; i < std::min(inputs.size(), constraints.inputs.size()); ++i) {
    Constraint& constraint = constraints.inputs[i];
    if (!inputs[i].is_divergent || constraint.bank != kScalar || constraint.named) continue;
    constraint.bank = kVector;
    has_any = true;
  }
  return has_any;
}

class StatementAssembler {
 public:
  StatementAssembler(Constraints constraints, const Subtarget& subtarget)
      : constraints_(std::move(constraints)), subtarget_(subtarget) {}

  absl::StatusOr<AssemblyStatement> assemble(std::string_view text, std::span<const unsigned> output_words,
                                             std::span<const AssemblyInput> inputs) {
    if (output_words.size() != constraints_.outputs.size() || inputs.size() != constraints_.inputs.size()) {
      return mistake("the constraints are for ", constraints_.outputs.size(), " outputs and ",
                     constraints_.inputs.size(), " inputs");
    }
    absl::Status status;
    for (size_t i = 0; i < output_words.size() && status.ok(); ++i)
      status = add_output(constraints_.outputs[i], output_words[i]);
    for (size_t i = 0; i < inputs.size() && status.ok(); ++i) status = add_input(constraints_.inputs[i], inputs[i]);
    if (status.ok()) status = add_lines(text);
    if (status.ok()) status = resolve_branches();
    if (status.ok()) status = check_named_reads();
    if (status.ok()) status = check_reads_of_m0();
    if (!status.ok()) return status;
    add_epilogue();
    if (status = give_slots_to_named_registers(); !status.ok()) return status;
    for (const Instr& instr : statement_.body) {
      for (const Operand& result : instr.results()) {
        if (result.is_virtual()) slot_of(result).is_written = true;  // Also an input that the text changes.
      }
    }
    for (const Operand& clobbered : constraints_.clobbers) {
      uint32_t& count = statement_.clobbered_counts[clobbered.bank];
      if (is_numbered(clobbered)) count = std::max(count, clobbered.value + clobbered.words);
    }
    return std::move(statement_);
  }

 private:
  struct Branch {
    size_t index;
    std::string label;
  };

  Operand add_slot(const Slot& slot) {
    statement_.slots.push_back(slot);
    return Operand::virtual_reg(slot.bank, (statement_.slots.size() - 1) * AssemblyStatement::kWordsPerSlot,
                                slot.words);
  }
  Slot& slot_of(const Operand& words) { return statement_.slots[AssemblyStatement::slot_of(words)]; }

  static Instr scalar_move(const Operand& to, const Operand& from) {
    return machine::make_instr(to.words == 2 ? op::s_mov_b64 : op::s_mov_b32, {to}, {from});
  }

  absl::Status check_fit(const Constraint& constraint, unsigned words) const {
    const size_t number = placeholders_.size();
    if (words == 0 || words > kMostWords)
      return mistake("operand ", number, " must be a scalar or a vector of at most ", 32 * kMostWords, " bits");
    if (constraint.bank == kAccumulator && subtarget_.addressable_agprs == 0)
      return mistake(std::string(subtarget_.name), " has no accumulation registers");
    if (!constraint.named) return absl::OkStatus();
    const Operand& named = *constraint.named;
    if (!is_numbered(named) && !named.overlaps(kVcc) && !named.overlaps(kExec) && named != kM0)
      return mistake("operand ", number, " cannot be in that register");
    return named.words == words
               ? absl::OkStatus()
               : mistake("operand ", number, " has ", 32 * words, " bits, and its register ", 32 * named.words);
  }

  // An operand in vcc, exec or m0 gets a slot too, and a move before or after the text.
  absl::Status add_output(const Constraint& constraint, unsigned words) {
    if (absl::Status status = check_fit(constraint, words); !status.ok()) return status;
    const bool has_number = constraint.named && is_numbered(*constraint.named);
    const Operand place =
        has_number
            ? *constraint.named
            : add_slot({constraint.bank.value_or(kVector), static_cast<uint8_t>(words), true, constraint.is_early});
    statement_.outputs.push_back(place);
    placeholders_.push_back(constraint.named.value_or(place));
    statement_.lies_in_vcc.push_back(placeholders_.back() == subtarget_.mask.vcc);
    constants_.emplace_back();
    return absl::OkStatus();
  }

  absl::Status add_input(const Constraint& constraint, const AssemblyInput& input) {
    if (absl::Status status = check_fit(constraint, input.words); !status.ok()) return status;
    Operand place, in_text;
    if (constraint.tied_to) {
      place = statement_.outputs[*constraint.tied_to];
      in_text = placeholders_[*constraint.tied_to];
      if (place.words != input.words)
        return mistake("operand ", placeholders_.size(), " is tied to an output of another size");
    } else if (constraint.takes_constant && input.constant) {
      // It goes into the text.
    } else if (!constraint.bank) {
      return mistake("operand ", placeholders_.size(), " must be a constant");
    } else if (constraint.named && is_numbered(*constraint.named)) {
      place = in_text = *constraint.named;
    } else {
      place = add_slot({*constraint.bank, static_cast<uint8_t>(input.words)});
      in_text = constraint.named.value_or(place);
    }
    if (in_text != place) statement_.body.push_back(scalar_move(in_text, place));
    statement_.inputs.push_back(place);
    placeholders_.push_back(in_text);
    statement_.lies_in_vcc.push_back(in_text == subtarget_.mask.vcc);
    constants_.push_back(place.is_none() ? std::optional(constant_in_text(constraint, input)) : std::nullopt);
    return absl::OkStatus();
  }

  // Takes the labels off the line's front. One that is a number may be defined many times.
  absl::Status add_labels(std::string_view& line) {
    for (Scanner text(line); !text.peek_word().empty();) {
      const std::string label(text.take_word());
      if (!text.accept(":")) break;
      std::vector<size_t>& places = labels_[label];
      if (!places.empty() && !absl::ascii_isdigit(label[0])) return mistake("the label '", label, "' is defined twice");
      places.push_back(statement_.body.size());
      line.remove_prefix(line.find(':') + 1);
    }
    return absl::OkStatus();
  }

  absl::Status add_line(std::string_view line) {
    if (absl::Status status = add_labels(line); !status.ok()) return status;
    Scanner text(line);
    if (text.at_end() || text.accept_word(".p2align")) return absl::OkStatus();  // Alignment only concerns speed.
    if (text.peek() == '.') return mistake("directives are not supported");
    absl::StatusOr<AssembledInstr> assembled = assemble_instr(line, subtarget_, placeholders_);
    if (!assembled.ok()) return assembled.status();
    Instr& instr = assembled->instr;
    if (leaves_function(instr)) return mistake("a call or a return is not supported");
    if (row(instr.opcode).access_bytes != 0) instr.memory = machine::kAnyMemory | machine::kOrderedMemory;
    if (!assembled->label.empty()) branches_.push_back({statement_.body.size(), std::string(assembled->label)});
    statement_.body.push_back(instr);
    return absl::OkStatus();
  }

  absl::Status add_lines(std::string_view text) {
    constexpr size_t kLongestQuotation = 120;
    const absl::StatusOr<std::vector<std::string>> lines = expand_template(text, constants_);
    if (!lines.ok()) return lines.status();
    for (const std::string& line : *lines) {
      if (const absl::Status status = add_line(line); !status.ok()) {
        return mistake(status.message(), "\nnote: in the line '",
                       absl::Utf8SafeCEscape(line.substr(0, kLongestQuotation)), "'");
      }
    }
    return absl::OkStatus();
  }

  // "1f" is the next label "1", and "1b" the last one before.
  std::optional<size_t> find_target(const Branch& branch) const {
    const bool is_relative = absl::ascii_isdigit(branch.label[0]);
    const auto found = labels_.find(branch.label.substr(0, branch.label.size() - is_relative));
    if (found == labels_.end()) return std::nullopt;
    const std::vector<size_t>& places = found->second;
    if (!is_relative) return places.front();
    const auto next = std::ranges::upper_bound(places, branch.index);
    if (branch.label.back() == 'f' && next != places.end()) return *next;
    return branch.label.back() == 'b' && next != places.begin() ? std::optional(*(next - 1)) : std::nullopt;
  }

  absl::Status resolve_branches() {
    for (const Branch& branch : branches_) {
      const std::optional<size_t> target = find_target(branch);
      if (!target) return mistake("'", branch.label, "' is no label of this statement");
      statement_.body[branch.index].source(0).value = static_cast<uint32_t>(*target);
    }
    return absl::OkStatus();
  }

  // Between two statements the allocator may use any register, so a value can't wait for the next in a named one.
  absl::Status check_named_reads() const {
    std::array<std::bitset<AssemblyStatement::kWordsPerSlot + kMostWords>, 3> known;
    const auto learn = [&](std::span<const Operand> operands) {
      for (const Operand& operand : operands) {
        if (is_numbered(operand))
          machine::for_each_word_of(operand, [&](unsigned reg) { known[operand.bank].set(reg); });
      }
    };
    learn(statement_.inputs);
    for (const Instr& instr : statement_.body) learn(instr.results());
    for (const Instr& instr : statement_.body) {
      for (const Operand& source : instr.sources()) {
        if (!is_numbered(source) || known[source.bank].test(source.value)) continue;
        std::string name;
        print_register(source, name);
        return mistake("it reads ", name,
                       ", which is no input and which it doesn't write\nhelp: pass the value as an input, such as \"{",
                       name, "}\"");
      }
    }
    return absl::OkStatus();
  }

  // Where m0 holds the limit of LDS between statements, a value can't wait there either.
  absl::Status check_reads_of_m0() const {
    const std::vector<Instr>& body = statement_.body;
    const bool is_named = std::ranges::count(placeholders_, kM0) != 0;
    if (!subtarget_.ds_needs_m0 || is_named || std::ranges::any_of(body, writes_m0) ||
        std::ranges::none_of(body, reads_value_of_m0))
      return absl::OkStatus();
    return mistake(
        "it reads m0, which is no input and which it doesn't write\nhelp: pass the value as the input \"{m0}\"");
  }

  void add_epilogue() {
    std::vector<Instr>& body = statement_.body;
    const bool changes_m0 = std::ranges::any_of(body, writes_m0);
    for (size_t i = 0; i < statement_.outputs.size(); ++i) {
      if (placeholders_[i] != statement_.outputs[i])
        body.push_back(scalar_move(statement_.outputs[i], placeholders_[i]));
    }
    if (changes_m0 && subtarget_.ds_needs_m0) body.push_back(scalar_move(kM0, Operand::immediate(~0u)));
  }

  // Registers that overlap share a slot.
  absl::Status give_slots_to_named_registers() {
    std::vector<Operand*> named;
    const auto collect = [&](std::span<Operand> operands) {
      for (Operand& operand : operands) {
        if (is_numbered(operand)) named.push_back(&operand);
      }
    };
    collect(statement_.inputs);
    collect(statement_.outputs);
    for (Instr& instr : statement_.body) collect(instr.operands);
    std::ranges::sort(named, {}, [](const Operand* operand) { return std::pair(operand->bank, operand->value); });

    Operand run, slot;
    for (Operand* operand : named) {
      if (!operand->overlaps(run)) {
        run = *operand;
        slot = add_slot({.bank = run.bank, .is_written = true, .is_early = true, .wish = run.value});
      }
      const unsigned offset = operand->value - run.value;
      if (offset + operand->words > 2 * kMostWords) return mistake("too many of the registers that it names overlap");
      slot_of(slot).words = run.words = std::max<uint8_t>(run.words, offset + operand->words);
      *operand = slot.part(offset, operand->words).with_modifiers(operand->modifiers);
    }
    return absl::OkStatus();
  }

  Constraints constraints_;
  const Subtarget& subtarget_;
  AssemblyStatement statement_;
  std::vector<Operand> placeholders_;              // What each operand is in the text,
  std::vector<std::optional<int64_t>> constants_;  // unless it is a constant.
  HashMap<std::string, std::vector<size_t>> labels_;
  std::vector<Branch> branches_;
};

}  // namespace

bool AssemblyStatement::has(Unit unit) const {
  return std::ranges::any_of(body, [&](const Instr& instr) { return row(instr.opcode).unit == unit; });
}

absl::StatusOr<AssemblyStatement> assemble_statement(std::string_view text, std::string_view constraints,
                                                     std::span<const unsigned> output_words,
                                                     std::span<const AssemblyInput> inputs,
                                                     const Subtarget& subtarget) {
  absl::StatusOr<Constraints> read = read_constraints(constraints);
  if (!read.ok()) return read.status();
  // As in LLVM, each lane keeps its own value for `s` if the text allows a vector register there.
  if (Constraints widened = *read; put_divergent_inputs_in_vectors(widened, inputs)) {
    absl::StatusOr<AssemblyStatement> statement =
        StatementAssembler(std::move(widened), subtarget).assemble(text, output_words, inputs);
    if (statement.ok()) return statement;
  }
  return StatementAssembler(*std::move(read), subtarget).assemble(text, output_words, inputs);
}

}  // namespace gcnisel::amdgpu
