#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "isel/machine/text/text.h"

namespace gcnisel::machine {
namespace {

constexpr int64_t kMaxWord = (1 << 22) - 1;
constexpr int64_t kMaxPhysical = 255;
constexpr int64_t kMaxTupleWords = 32;
constexpr Bank kUnseen = 0xff;

std::optional<size_t> index_in(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() || name.empty() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

// The first error stops the reading: from then on there is no more input.
class Reader {
 public:
  Reader(const ir::Source& source, size_t begin, size_t end, const Dialect& dialect, Function& function)
      : source_(source),
        text_(std::string_view(source.text).substr(0, end)),
        at_(begin),
        dialect_(dialect),
        function_(function) {}

  absl::Status run() {
    function_.clear();
    for (; at_ < text_.size(); ++at_) {
      if (at_line_end()) continue;
      if (text_.substr(at_).starts_with("bb")) {
        read_block_heading();
      } else if (function_.num_blocks() == 0) {
        fail("expected 'bb0:'");
      } else {
        read_instr();
      }
      if (!at_line_end()) fail("expected the end of the line");
    }
    if (function_.num_blocks() == 0) fail("a function needs a block");
    if (highest_block_.id >= function_.num_blocks()) fail_at(highest_block_.place, "there is no such block");
    if (status_.ok()) finish();
    return status_;
  }

 private:
  struct BlockUse {
    BlockId id = 0;
    size_t place = 0;
  };
  struct Edge {
    Edges edges;
    BlockId from;
    BlockId to;
  };
  struct PendingPhi {
    BlockUse block;
    Operand result;
    std::vector<std::pair<BlockId, Operand>> inputs;
  };

  void fail_at(size_t place, const std::string& message) {
    if (status_.ok()) status_ = source_.error(static_cast<ir::Location>(std::min(place, text_.size())), message);
    at_ = text_.size();
  }
  void fail(const std::string& message) { fail_at(at_, message); }

  char peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r", at_), text_.size());
    if (at_ < text_.size() && text_[at_] == ';') at_ = std::min(text_.find('\n', at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\n';
  }
  bool at_line_end() { return peek() == '\n'; }
  bool accept(std::string_view token) {
    peek();
    if (!text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }
  void expect(const char* token) {
    if (!accept(token)) fail(absl::StrCat("expected '", token, "'"));
  }

  std::string_view peek_word() {
    peek();
    size_t end = at_;
    while (end < text_.size() && (absl::ascii_isalnum(text_[end]) || text_[end] == '_')) ++end;
    return text_.substr(at_, end - at_);
  }

  size_t read_name(std::span<const std::string_view> names, const char* what) {
    const std::optional<size_t> index = index_in(names, peek_word());
    if (index) at_ += names[*index].size();
    if (!index) fail(absl::StrCat("unknown ", what));
    return index.value_or(0);
  }

  int64_t read_number(int64_t min, int64_t max) {
    const int base = accept("0x") ? 16 : 10;
    int64_t value = 0;
    const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value, base);
    if (error != std::errc{} || value < min || value > max) {
      fail(absl::StrCat("expected a number from ", min, " to ", max));
      return min;
    }
    at_ = end - text_.data();
    return value;
  }
  uint32_t read_bits() { return static_cast<uint32_t>(read_number(INT32_MIN, UINT32_MAX)); }

  BlockId read_block() {
    expect("bb");
    const BlockUse use{.place = at_ - 2};
    const auto id = static_cast<BlockId>(read_number(0, INT32_MAX));
    if (id > highest_block_.id) highest_block_ = {id, use.place};
    return id;
  }

  void read_block_heading() {
    const size_t place = at_;
    const BlockId id = function_.add_block();
    if (read_block() != id) fail_at(place, absl::StrCat("expected 'bb", id, ":'"));
    expect(":");
    if (accept("loop=")) function_.block(id).loop = read_block();
    if (accept("parent=")) function_.block(id).parent_loop = read_block();
    function_.block(id).needs_lanes = accept("needs_lanes");
    const Block& block = function_.block(id);
    if ((block.loop != kNoBlock && block.loop > id) || (block.parent_loop != kNoBlock && block.parent_loop >= id)) {
      fail_at(place, "a loop's header comes before its blocks and its inner loops");
    }
    const auto read_edges = [&](const char* keyword, std::initializer_list<Edges> sets) {
      for (bool more = accept(keyword); more; more = accept(",")) {
        const BlockId target = read_block();
        for (const Edges edges : sets) edges_.push_back({edges, id, target});
      }
    };
    read_edges("to", {kLaneEdges, kWaveEdges});
    read_edges("lanes", {kLaneEdges});
    read_edges("wave", {kWaveEdges});
  }

  Operand read_register() {
    const size_t place = at_;
    const bool is_virtual = accept("%");
    const auto banks = dialect_.target.banks;
    const auto found = std::ranges::find_if(banks, [&](const BankInfo& bank) { return accept(bank.prefix); });
    if (found == banks.end()) {
      fail("expected an operand");
      return {};
    }
    const auto bank = static_cast<Bank>(found - banks.begin());
    const int64_t max = is_virtual ? kMaxWord : kMaxPhysical;
    const bool is_tuple = accept("[");
    const auto first = static_cast<Word>(read_number(0, max));
    Word last = first;
    if (is_tuple) {
      expect(":");
      last = static_cast<Word>(read_number(first, std::min(max, first + kMaxTupleWords - 1)));
      expect("]");
    }
    if (!is_virtual) return Operand::physical(bank, first, last - first + 1);

    if (word_banks_.size() <= last) word_banks_.resize(last + 1, kUnseen);
    for (Word word = first; word <= last; ++word) {
      if (word_banks_[word] != kUnseen && word_banks_[word] != bank)
        fail_at(place, "this word is already in another bank");
      word_banks_[word] = bank;
    }
    return Operand::virtual_reg(bank, first, last - first + 1);
  }

  Operand read_plain_operand() {
    const std::string_view word = peek_word();
    const auto named = std::ranges::find(dialect_.registers, word, &SpecialRegister::name);
    if (named != dialect_.registers.end() && accept(word)) return named->operand;
    if (word.starts_with("bb")) return Operand::block(read_block());
    if (accept("_")) return {};
    if (accept("@")) return Operand::symbol(read_bits());
    if (peek() == '-' || absl::ascii_isdigit(peek())) return Operand::immediate(read_bits());
    if (!accept("high(")) return read_register();
    const Operand high = Operand::high_immediate(read_bits());
    expect(")");
    return high;
  }

  void read_operands(Instr& instr) {
    do {
      if (instr.num_operands == Instr::kMaxOperands) return fail("too many operands");
      Operand& operand = instr.operands[instr.num_operands++] = read_plain_operand();
      while (accept(".")) operand.modifiers |= 1 << read_name(dialect_.modifiers, "modifier");
    } while (accept(","));
  }

  void read_attribute(Instr& instr) {
    if (accept("offset=")) {
      instr.offset = static_cast<int32_t>(read_bits());
    } else if (accept("controls=")) {
      instr.controls |= read_bits();
    } else if (accept("align=")) {
      instr.align_log2 = std::countr_zero(static_cast<uint64_t>(read_number(1, int64_t{1} << 32)));
    } else if (accept("object=")) {
      instr.object = static_cast<uint8_t>(read_number(0, 255));
    } else if (index_in(kMemoryNames, peek_word())) {
      instr.memory |= 1 << read_name(kMemoryNames, "memory");
    } else {
      instr.controls |= 1u << read_name(dialect_.controls, "attribute");
    }
  }

  void read_instr() {
    const size_t place = at_;
    const auto instrs = dialect_.target.instrs;
    Instr instr;
    if (std::ranges::count(instrs, peek_word(), &InstrInfo::name) == 0 &&
        text_.substr(at_, text_.find_first_of(";\n", at_) - at_).find(" = ") != std::string_view::npos) {
      read_operands(instr);
      instr.num_results = instr.num_operands;
      expect("=");
    }
    const BlockId block = function_.num_blocks() - 1;
    if (peek_word() == "phi" && instr.num_results == 1 && instr.result().is_register()) {
      return read_phi({{block, place}, instr.result(), {}});
    }

    const auto info = std::ranges::find(instrs, peek_word(), &InstrInfo::name);
    if (info == instrs.end()) return fail("unknown instruction");
    at_ += info->name.size();
    instr.opcode = static_cast<uint16_t>(info - instrs.begin());
    if (accept(".")) instr.encoding = static_cast<uint8_t>(read_name(dialect_.encodings, "encoding"));
    if (info->num_sources != 0) read_operands(instr);
    if (instr.num_results != info->num_results || instr.num_sources() != info->num_sources) {
      fail_at(place, absl::StrCat("expected ", info->num_results, " results and ", info->num_sources, " sources"));
    }
    while (!at_line_end()) read_attribute(instr);
    function_.needs_stack |= instr.opcode == kCall;
    function_.block(block).instrs.push_back(instr);
  }

  void read_phi(PendingPhi phi) {
    expect("phi");
    for (bool more = !at_line_end(); more; more = accept(",")) {
      const BlockId from = read_block();
      expect(":");
      phi.inputs.emplace_back(from, read_plain_operand());
    }
    phis_.push_back(std::move(phi));
  }

  void finish() {
    for (const Bank bank : word_banks_) function_.new_register(bank == kUnseen ? 0 : bank);
    for (const auto& [edges, from, to] : edges_) function_.add_edge(edges, from, to);
    for (BlockId id = 0; id < function_.num_blocks(); ++id) {
      for (BlockId header = function_.block(id).loop; header != kNoBlock;
           header = function_.block(header).parent_loop) {
        function_.block(header).loop_end = id + 1;
      }
    }
    for (const auto& [block, result, inputs] : phis_) {
      const BlockList& predecessors = function_.block(block.id).predecessors[dialect_.target.banks[result.bank].edges];
      const Phi phi = function_.add_phi(block.id, result, predecessors.size());
      for (size_t i = 0; i < predecessors.size(); ++i) {
        const auto input = std::ranges::find(inputs, predecessors[i], &std::pair<BlockId, Operand>::first);
        if (input == inputs.end() || inputs.size() != predecessors.size()) {
          return fail_at(block.place, "a phi needs one input for each predecessor");
        }
        function_.input(phi, i) = input->second;
      }
    }
  }

  const ir::Source& source_;
  std::string_view text_;
  size_t at_;
  const Dialect& dialect_;
  Function& function_;
  absl::Status status_;
  BlockUse highest_block_;
  std::vector<Edge> edges_;
  std::vector<PendingPhi> phis_;
  std::vector<Bank> word_banks_;
};

}  // namespace

absl::StatusOr<std::vector<TextFunction>> read_functions(const ir::Source& source, const Dialect& dialect) {
  const std::string_view text = source.text;
  std::vector<TextFunction> functions;
  std::vector<size_t> bodies;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    std::string line(text.substr(start, std::min(end, text.find_first_of(";\n", start)) - start));
    absl::StripTrailingAsciiWhitespace(&line);
    if (line.starts_with("kernel ") || line.starts_with("function ")) {
      functions.push_back({line, static_cast<ir::Location>(start), line.starts_with("kernel "), {}});
      bodies.push_back(end);
    } else if (functions.empty() && !line.empty()) {
      return source.error(static_cast<ir::Location>(start), "expected machine text: 'kernel NAME' or 'function NAME'");
    }
  }
  for (size_t i = 0; i < functions.size(); ++i) {
    const size_t end = i + 1 < functions.size() ? functions[i + 1].location : text.size();
    absl::Status status = Reader(source, bodies[i], end, dialect, functions[i].function).run();
    if (!status.ok()) return status;
  }
  return functions;
}

}  // namespace gcnisel::machine
