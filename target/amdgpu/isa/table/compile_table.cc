// Compiles the .instrs files to C++: compile_table OPCODES.h TABLES.cc FILE.instrs...

#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "isel/machine/instr.h"

namespace {

using Words = std::vector<std::string>;
using Dictionary = std::map<std::string, std::string>;

struct InstructionSet {
  std::string name;
  std::string parent;  // "-" for a root.
};
using InstructionSets = std::vector<InstructionSet>;  // Parents first.

bool has_set(const InstructionSets& sets, const std::string& name) {
  return std::ranges::count(sets, name, &InstructionSet::name) != 0;
}

struct FormFacts {
  std::string unit;
  int latency;
};

const std::map<std::string, FormFacts> kForms = {
    {"pseudo", {"Salu", 0}},   {"sop1", {"Salu", 0}},      {"sop2", {"Salu", 0}},    {"sopk", {"Salu", 0}},
    {"sopc", {"Salu", 0}},     {"sopp", {"Control", 0}},   {"smem", {"Smem", 64}},   {"vop1", {"Valu", 0}},
    {"vop2", {"Valu", 0}},     {"vopc", {"Valu", 0}},      {"vop3", {"Valu", 0}},    {"vop3p", {"Valu", 0}},
    {"mfma", {"Valu", 0}},     {"ds", {"Ds", 64}},         {"mubuf", {"Vmem", 400}}, {"flat", {"Vmem", 400}},
    {"global", {"Vmem", 400}}, {"scratch", {"Vmem", 400}}, {"wmma", {"Valu", 0}},
};

constexpr int kAnySize = -1;

struct TypeFacts {
  std::string enumerator;
  int words;  // 0 for a field of the instruction.
};

const std::map<std::string, TypeFacts> kTypes = {
    {"b16", {"B16", 1}},           {"i16", {"I16", 1}},           {"f16", {"F16", 1}},
    {"b32", {"B32", 1}},           {"i32", {"I32", 1}},           {"f32", {"F32", 1}},
    {"b64", {"B64", 2}},           {"i64", {"I64", 2}},           {"f64", {"F64", 2}},
    {"mask", {"Mask", 2}},         {"2b16", {"PackedB16", 1}},    {"2f16", {"PackedF16", 1}},
    {"2f32", {"PackedF32", 2}},    {"x3", {"Tuple", 3}},          {"x4", {"Tuple", 4}},
    {"x6", {"Tuple", 6}},          {"x32", {"Tuple", 32}},        {"any", {"Tuple", kAnySize}},
    {"bf16", {"BF16", 1}},         {"2bf16", {"PackedBF16", 1}},  {"truth", {"TruthTable", 0}},
    {"x8", {"Tuple", 8}},          {"x16", {"Tuple", 16}},        {"count", {"Count", 0}},
    {"simm16", {"Signed16", 0}},   {"k16", {"Literal16", 0}},     {"k32", {"Literal32", 0}},
    {"uimm16", {"Unsigned16", 0}}, {"label", {"Label", 0}},       {"symbol", {"Symbol", 0}},
    {"waitcnt", {"Waitcnt", 0}},   {"idxmode", {"IndexMode", 0}}, {"hwreg", {"HardwareRegister", 0}},
    {"message", {"Message", 0}},
};

const Dictionary kGenericTraits = {{"commutative", "kCommutative"},     {"effects", "kHasSideEffects"},
                                   {"terminator", "kTerminator"},       {"convergent", "kConvergent"},
                                   {"boundary", "kSchedulingBoundary"}, {"early", "kEarlyClobber"}};
const Dictionary kRowTraits = {
    {"mods", "kSourceModifiers"},  {"clamp", "kTakesClamp"},     {"opsel", "kTakesOpSel"},
    {"keeps", "kKeepsHighHalf"},   {"single", "kOneEncoding"},   {"trans", "kTranscendental"},
    {"dot", "kDotProduct"},        {"mix", "kMixedPrecision"},   {"double", "kDoubleRate"},
    {"signed", "kSignExtends"},    {"lo", "kLowHalf"},           {"hi", "kHighHalf"},
    {"two", "kTwoAddresses"},      {"st64", "kStride64"},        {"resource", "kBufferResource"},
    {"perwave", "kOncePerWave"},   {"gds", "kUsesGds"},          {"exchanges", "kExchanges"},
    {"transposes", "kTransposes"}, {"convert", "kConverts"},     {"scaled", "kScaled"},
    {"stochastic", "kStochastic"}, {"sparse", "kSparse"},        {"lds", "kLoadsToLds"},
    {"signs", "kChoosesSigns"},    {"permutes", "kPermutesRow"}, {"hint", "kHint"},
    {"waits", "kWaitsOnCounters"}};
const std::set<std::string> kOtherTraits = {"swap",   "when",     "tied",   "favour",  "reads",  "writes",
                                            "nomods", "nosdwa",   "half",   "quarter", "passes", "bytes",
                                            "atomic", "nomemory", "matrix", "as",      "sum"};
const std::map<std::string, int> kSpecialBits = {{"scc", 1}, {"vcc", 2}, {"m0", 4}, {"exec", 8}, {"mode", 16}};

enum Banks { kScalar = 1, kVector = 2, kAccumulator = 4 };
const std::map<std::string, int> kPrefixes = {
    {"s", kScalar}, {"c", kScalar}, {"v", kVector}, {"a", kAccumulator}, {"m", kVector | kAccumulator}};

template <typename Map>
const typename Map::mapped_type& look_up(const Map& map, const std::string& key, const char* what) {
  auto found = map.find(key);
  if (found == map.end()) throw std::runtime_error(absl::StrCat("unknown ", what, " '", key, "'"));
  return found->second;
}

std::string camel_case(const std::string& snake_case) {
  std::string result;
  for (std::string word : Words(absl::StrSplit(snake_case, '_'))) {
    word.at(0) = absl::ascii_toupper(word.at(0));
    result += word;
  }
  return result;
}

std::pair<std::string, std::string> split_once(const std::string& text, char separator) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

struct Operand {
  std::string type;
  int banks = 0;
  int words = 0;
  bool takes_immediate = false;
  bool optional = false;

  bool is_float() const { return type.find('f') != std::string::npos; }
};
using Operands = std::vector<Operand>;

struct Instruction {
  std::string location;
  std::string name;
  std::string form;
  Operands results;
  Operands sources;
  Dictionary opcodes;
  Dictionary traits;
  int tied_source = -1;
  int access_bytes = 0;
  bool stores = false;

  bool has(const std::string& trait) const { return traits.contains(trait); }
  // A product with a narrow sum may write only half of each register.
  bool may_untie() const { return has("matrix") && !has("sparse") && !has("sum"); }
  std::string text(const std::string& trait) const { return has(trait) ? traits.at(trait) : ""; }
  int number(const std::string& trait, int otherwise) const { return has(trait) ? std::stoi(text(trait)) : otherwise; }
  const std::string& unit() const { return look_up(kForms, form, "form").unit; }
  bool is_vector() const { return unit() == "Valu" || unit() == "Ds" || unit() == "Vmem"; }
  bool is_memory() const { return unit() == "Smem" || unit() == "Ds" || unit() == "Vmem"; }
  bool has_float_source() const { return std::ranges::any_of(sources, &Operand::is_float); }
  bool has_float_result() const { return !results.empty() && results[0].is_float(); }
  bool works_on_plain_words() const {
    const auto is_word = [](const Operand& operand) {
      return operand.type == "b32" || operand.type == "i32" || operand.type == "f32";
    };
    const bool is_special = has("single") || has("dot") || has("convergent") || has("exchanges") || has("reads");
    return (form == "vop1" || form == "vop2" || form == "vop3") && !is_special && results.size() == 1 &&
           is_word(results[0]) && std::ranges::all_of(sources, is_word);
  }
};

Operand parse_operand(const std::string& text, const Instruction& instruction, bool is_result) {
  bool has_prefix = text.size() > 2 && text[1] == ':';
  Operand operand{.type = has_prefix ? text.substr(2) : text};
  operand.words = look_up(kTypes, operand.type, "type").words;
  if (operand.words == 0) {
    operand.takes_immediate = operand.type != "label" && operand.type != "symbol";
  } else if (has_prefix) {
    operand.banks = look_up(kPrefixes, text.substr(0, 1), "prefix");
    operand.words = std::max(operand.words, 0);
    operand.takes_immediate = text[0] == 'c';
  } else if (operand.type == "mask") {
    operand.banks = kScalar;
  } else {
    operand.takes_immediate = !is_result && !instruction.is_memory();
    operand.banks = !instruction.is_vector() ? kScalar : operand.takes_immediate ? kScalar | kVector : kVector;
  }
  return operand;
}

Operands parse_operands(const std::string& list, const Instruction& instruction, bool are_results) {
  Operands operands;
  if (list == "-") return operands;
  for (const std::string& text : Words(absl::StrSplit(list, ','))) {
    operands.push_back(parse_operand(text, instruction, are_results));
  }
  return operands;
}

// Puts the form's address operands around the data that a memory row lists.
void add_address_operands(Instruction& instruction) {
  Operands& sources = instruction.sources;
  if (instruction.has("lds")) {
    instruction.access_bytes = instruction.number("bytes", 4);
  } else if (sources.empty() && instruction.results.empty()) {
    return;  // A cache control.
  } else if (!instruction.has("nomemory")) {
    instruction.stores = !sources.empty();
    int words = instruction.stores ? sources[0].words : instruction.results[0].words;
    if (instruction.has("atomic"))
      words = look_up(kTypes, split_once(instruction.text("atomic"), ':').second, "type").words;
    instruction.access_bytes = instruction.number("bytes", 4 * words);
  }
  auto surround = [&](const Operands& before, const Operands& after) {
    sources.insert(sources.begin(), before.begin(), before.end());
    sources.insert(sources.end(), after.begin(), after.end());
  };
  const Operand optional_sgpr{"b32", kScalar, 1, false, true};
  const Operand resource{"x4", kScalar, 4};
  if (instruction.form == "smem" && !instruction.has("nomemory")) {
    surround({instruction.has("resource") ? resource : Operand{"b64", kScalar, 2}, optional_sgpr}, {});
  } else if (instruction.form == "ds") {
    surround({{"b32", kVector, 1}}, {});
  } else if (instruction.form == "flat") {
    surround({{"b64", kVector, 2}}, {});
  } else if (instruction.form == "global") {
    surround({{"b64", kVector, 0}}, {{"b64", kScalar, 2, false, true}});
  } else if (instruction.form == "scratch") {
    surround({{"b32", kVector, 1, false, true}}, {optional_sgpr});
  } else if (instruction.form == "mubuf") {
    if (instruction.has("tied")) sources.clear();
    surround({}, {{"b32", kVector, 0, false, true}, resource, {"b32", kScalar, 1, true}});
  }
}

InstructionSet parse_set(const Words& words, const InstructionSets& earlier) {
  if (words.size() != 3 || has_set(earlier, words[1]) || (words[2] != "-" && !has_set(earlier, words[2])))
    throw std::runtime_error("expected a new name, and an earlier set or '-'");
  return {words[1], words[2]};
}

Instruction parse_row(const Words& words, const InstructionSets& sets) {
  if (words.size() < 5) throw std::runtime_error("expected a name, a form, results, sources and opcodes");
  Instruction instruction;
  instruction.name = words[0];
  instruction.form = words[1];
  for (size_t i = 4; i < words.size(); ++i) {
    auto [key, value] = split_once(words[i], '=');
    if (has_set(sets, key)) {
      instruction.opcodes[key] = value;
    } else if (kGenericTraits.contains(key) || kRowTraits.contains(key) || kOtherTraits.contains(key)) {
      instruction.traits[key] = value;
    } else {
      throw std::runtime_error(absl::StrCat("unknown trait '", key, "'"));
    }
  }
  instruction.results = parse_operands(words[2], instruction, true);
  instruction.sources = parse_operands(words[3], instruction, false);
  if (instruction.is_memory() && !instruction.has("perwave")) add_address_operands(instruction);
  if (instruction.has("matrix")) {
    instruction.traits["convergent"] = "";
    if (instruction.form == "wmma") instruction.traits["early"] = "";
    instruction.traits["tied"] = instruction.has("sparse") ? "" : "2";
  }
  if (instruction.has("tied") && instruction.text("tied").empty()) {
    instruction.tied_source = static_cast<int>(instruction.sources.size());
    instruction.sources.push_back(instruction.results.at(0));
  } else {
    instruction.tied_source = instruction.number("tied", -1);
    if (instruction.may_untie()) instruction.sources.at(instruction.tied_source).takes_immediate = true;
  }
  return instruction;
}

// From "also NAME SET=CODE...".
void add_opcodes(const Words& words, const InstructionSets& sets, std::vector<Instruction>& instructions) {
  const auto row = std::ranges::find(instructions, words.at(1), &Instruction::name);
  if (row == instructions.end()) throw std::runtime_error(absl::StrCat("unknown row '", words[1], "'"));
  for (size_t i = 2; i < words.size(); ++i) {
    const auto entry = split_once(words[i], '=');
    if (!has_set(sets, entry.first) || !row->opcodes.insert(entry).second)
      throw std::runtime_error(absl::StrCat("'", entry.first, "' is unknown or has an entry already"));
  }
}

class TableWriter {
 public:
  TableWriter(const InstructionSets& sets, const std::vector<Instruction>& instructions)
      : sets_(sets), instructions_(instructions) {}

  void add(const Instruction& instruction) {
    absl::StrAppend(&opcodes_, "  ", instruction.name, opcodes_.empty() ? " = machine::kFirstTargetOpcode" : "", ",\n");
    absl::StrAppend(&infos_, "    ", generic_row(instruction), ",  // ", instruction.location, "\n");
    absl::StrAppend(&rows_, "    ", target_row(instruction), ",  // ", instruction.name, "\n");
  }

  std::string header() const {
    Words names, parents;
    for (const auto& [name, parent] : sets_) {
      names.push_back(camel_case(name));
      parents.push_back("InstructionSet::" + camel_case(parent == "-" ? name : parent));
    }
    return absl::StrCat(
        "// Generated from the instruction table.\n#pragma once\n\n#include \"isel/machine/instr.h\"\n\n"
        "namespace gcnisel::amdgpu {\n\nenum class InstructionSet : uint8_t { ",
        absl::StrJoin(names, ", "), " };\n// A root is its own parent.\ninline constexpr std::array kParentSets = {",
        absl::StrJoin(parents, ", "),
        "};\n\n}  // namespace gcnisel::amdgpu\n\n"
        "namespace gcnisel::amdgpu::op {\n\nenum Opcode : uint16_t {\n",
        opcodes_, "  kNumOpcodes,\n};\n\n}  // namespace gcnisel::amdgpu::op\n");
  }

  std::string source() const {
    return absl::StrCat(
        "// Generated from the instruction table.\n#include \"target/amdgpu/isa/instr_table.h\"\n\n"
        "namespace gcnisel::amdgpu {\n\nusing namespace machine;\nusing T = OperandType;\n\n"
        "static_assert(kFirstTargetOpcode == ",
        kNumGenericOpcodes, ");\n\nconstexpr InstrInfo kInstrInfos[op::kNumOpcodes] = {\n",
        for_generic_opcodes("    kGenericInstrs[%d],\n"), infos_, "};\n\nconstexpr Row kRows[op::kNumOpcodes] = {\n",
        for_generic_opcodes("    {},  // %d\n"), rows_, "};\n\nconstexpr std::string_view kSpellings[] = {\"",
        absl::StrJoin(spellings_, "\", \""), "\"};\n\nconstexpr MatrixShape kMatrixShapes[] = {\n    ",
        absl::StrJoin(shapes_, ",\n    "), "};\n\nconstexpr Conversion kConversions[] = {\n    ",
        absl::StrJoin(conversions_, ",\n    "), "};\n\n}  // namespace gcnisel::amdgpu\n");
  }

 private:
  static constexpr int kNumGenericOpcodes = gcnisel::machine::kFirstTargetOpcode;

  static std::string for_generic_opcodes(const absl::FormatSpec<int>& format) {
    std::string lines;
    for (int i = 0; i < kNumGenericOpcodes; ++i) absl::StrAppendFormat(&lines, format, i);
    return lines;
  }

  static Words named_traits(const Instruction& instruction, const Dictionary& names) {
    Words traits = {"0"};
    for (const auto& [key, enumerator] : names) {
      if (instruction.has(key)) traits.push_back(enumerator);
    }
    return traits;
  }

  static int special_bits(const std::string& list) {
    int bits = 0;
    for (const std::string& name : Words(absl::StrSplit(list, ',', absl::SkipEmpty()))) {
      bits |= look_up(kSpecialBits, name, "register");
    }
    return bits;
  }

  static int implicit_reads(const Instruction& instruction) {
    int bits = special_bits(instruction.text("reads"));
    if (instruction.is_vector()) bits |= special_bits("exec");
    if (instruction.form == "ds" && !instruction.has("nomemory")) bits |= special_bits("m0");
    bool has_floats = instruction.has_float_source() || instruction.has_float_result() || instruction.has("convert");
    return instruction.unit() == "Valu" && has_floats ? bits | special_bits("mode") : bits;
  }

  static int issue_cycles(const Instruction& instruction) {
    int cycles = instruction.has("quarter") || instruction.has("trans") ? 16 : instruction.has("half") ? 8 : 4;
    return instruction.has("double") ? 4 * cycles : cycles * instruction.number("passes", 1);
  }

  static std::string generic_row(const Instruction& instruction) {
    Words operands;
    for (const Operands* list : {&instruction.results, &instruction.sources}) {
      for (const Operand& o : *list) {
        operands.push_back(
            absl::StrFormat("{%d, %d, %d, %d, %d}", o.banks, o.words, o.takes_immediate, o.optional, o.type == "mask"));
      }
    }
    Words traits = named_traits(instruction, kGenericTraits);
    if (instruction.may_untie()) traits.push_back("kMayUntie");
    if (instruction.stores) traits.push_back("kStores");
    if (instruction.access_bytes != 0 && (!instruction.stores || instruction.has("atomic"))) traits.push_back("kLoads");
    int latency = instruction.has("passes") ? issue_cycles(instruction) + 12 : kForms.at(instruction.form).latency;
    return absl::StrFormat("{\"%s\", %d, %d, {{%s}}, %s, %d, %d, %d, %d, %d, %d}", instruction.name,
                           instruction.results.size(), instruction.sources.size(), absl::StrJoin(operands, ", "),
                           absl::StrJoin(traits, " | "), instruction.tied_source, instruction.number("favour", -1),
                           implicit_reads(instruction), special_bits(instruction.text("writes")),
                           issue_cycles(instruction), instruction.results.empty() ? 0 : latency);
  }

  static std::string row_traits(const Instruction& instruction) {
    Words traits = named_traits(instruction, kRowTraits);
    if (instruction.unit() == "Valu" && !instruction.has("matrix") && !instruction.has("nomods") &&
        !instruction.has("single")) {
      if (instruction.has_float_source()) traits.push_back("kSourceModifiers");
      bool adjusts_result = instruction.has_float_result() && !instruction.has("convert");
      if (adjusts_result) traits.push_back("kTakesClamp");
      if (adjusts_result && instruction.form != "vop3p") traits.push_back("kTakesOmod");
    }
    if (instruction.works_on_plain_words()) traits.push_back("kOnPlainWords");
    auto is_narrow = [](const Operand& operand) { return operand.words == 1 || operand.type == "mask"; };
    bool is_short = instruction.form == "vop1" || instruction.form == "vop2" || instruction.form == "vopc";
    if (is_short && instruction.has("convert")) return absl::StrJoin(traits, " | ") + " | kTakesSdwa";
    if (is_short && !instruction.has("single") && !instruction.has("exchanges") &&
        std::ranges::all_of(instruction.results, is_narrow) && std::ranges::all_of(instruction.sources, is_narrow)) {
      if (!instruction.has("nosdwa")) traits.push_back("kTakesSdwa");
      if (instruction.form != "vopc" && !instruction.text("reads").starts_with("m0")) traits.push_back("kTakesDpp");
    }
    return absl::StrJoin(traits, " | ");
  }

  static int relation(const Instruction& instruction) {
    int bits = 0;
    for (char outcome : instruction.text("when")) bits |= 1 << std::string("legu").find(outcome);
    return bits;
  }

  // The comparison of the same operands that holds for these outcomes. Equality has no sign.
  std::string comparison(const Instruction& like, int outcomes) const {
    auto found = std::ranges::find_if(instructions_, [&](const Instruction& other) {
      return other.form == like.form && relation(other) == outcomes && other.has("when") &&
             other.sources[0].type == like.sources[0].type;
    });
    return found == instructions_.end() ? "0" : "op::" + found->name;
  }

  std::string swapped(const Instruction& instruction) const {
    if (instruction.has("commutative")) return "op::" + instruction.name;
    if (instruction.has("swap")) return "op::" + instruction.text("swap");
    if (!instruction.has("when") || instruction.form == "sopk") return "0";
    int bits = relation(instruction);
    return comparison(instruction, (bits & 0b1010) | (bits & 1) << 2 | (bits & 4) >> 2);
  }

  std::string encoding(const Instruction& instruction, const std::string& entry) {
    if (entry == "-") return "{}";
    auto [code, spelling] = split_once(entry, '/');
    std::string form = instruction.form;
    if (code.find(':') != std::string::npos) std::tie(form, code) = split_once(code, ':');
    size_t index = std::ranges::find(spellings_, spelling) - spellings_.begin();
    if (index == spellings_.size()) spellings_.push_back(spelling);
    return absl::StrFormat("{Form::%s, %d, %s}", camel_case(form), index, code);
  }

  // Each set's own entry, or else its parent's.
  Words inherit(Dictionary entries, const std::string& at_root) const {
    entries["-"] = at_root;
    Words values;
    for (const auto& [name, parent] : sets_) values.push_back(entries.emplace(name, entries.at(parent)).first->second);
    return values;
  }

  // From matrix=32x32x8:f16 or matrix=32x32x16:fp8,bf8, and passes=16,gfx942:8.
  std::string matrix_shape(const Instruction& instruction) const {
    const auto [sizes, element_list] = split_once(instruction.text("matrix"), ':');
    const Words dimensions = absl::StrSplit(sizes, 'x'), elements = absl::StrSplit(element_list, ',');
    const Words passes = absl::StrSplit(instruction.text("passes"), ',');
    Dictionary exceptions;
    for (size_t i = 1; i < passes.size(); ++i) exceptions.insert(split_once(passes[i], ':'));
    return absl::StrFormat("{%s, %s, {Element::%s, Element::%s}, Element::%s, {%s}}", dimensions.at(0),
                           dimensions.at(2), camel_case(elements.front()), camel_case(elements.back()),
                           instruction.has("sum") ? camel_case(instruction.text("sum")) : "F32",
                           absl::StrJoin(inherit(exceptions, passes[0]), ", "));
  }

  // From convert=f32:fp8*2.
  static std::string conversion(const Instruction& instruction) {
    const auto [elements, count] = split_once(instruction.text("convert"), '*');
    const auto [from, to] = split_once(elements, ':');
    return absl::StrFormat("{Element::%s, Element::%s, %s}", camel_case(from), camel_case(to),
                           count.empty() ? "1" : count);
  }

  // Returns Row::details.
  size_t add_details(const Instruction& instruction) {
    if (!instruction.has("matrix") && !instruction.has("convert")) return 0;
    Words& list = instruction.has("matrix") ? shapes_ : conversions_;
    list.push_back(instruction.has("matrix") ? matrix_shape(instruction) : conversion(instruction));
    return list.size() - 1;
  }

  std::string target_row(const Instruction& instruction) {
    Words types;
    for (const Operands* list : {&instruction.results, &instruction.sources}) {
      for (const Operand& operand : *list) types.push_back("T::" + kTypes.at(operand.type).enumerator);
    }
    Words encodings;
    for (const std::string& entry : inherit(instruction.opcodes, "-"))
      encodings.push_back(encoding(instruction, entry));
    std::string atomic = "Atomic::None, T::None";
    if (instruction.has("atomic")) {
      auto [operation, type] = split_once(instruction.text("atomic"), ':');
      atomic = absl::StrCat("Atomic::", camel_case(operation), ", T::", kTypes.at(type).enumerator);
    }
    return absl::StrFormat("{Form::%s, Unit::%s, {%s}, %s, %s, op::%s, %d, %s, %d, %d, {{%s}}}",
                           camel_case(instruction.form), instruction.unit(), absl::StrJoin(types, ", "),
                           row_traits(instruction), swapped(instruction),
                           instruction.has("as") ? instruction.text("as") : instruction.name, relation(instruction),
                           atomic, instruction.access_bytes, add_details(instruction), absl::StrJoin(encodings, ", "));
  }

  const InstructionSets& sets_;
  const std::vector<Instruction>& instructions_;
  std::string opcodes_;
  std::string infos_;
  std::string rows_;
  Words spellings_ = {""};
  Words shapes_;
  Words conversions_;
};

}  // namespace

int main(int argc, char** argv) {
  std::string location = "compile_table";
  try {
    if (argc < 4) throw std::runtime_error("usage: compile_table OPCODES.h TABLES.cc FILE.instrs...");
    InstructionSets sets;
    std::vector<Instruction> instructions;
    for (const std::string& path : Words(argv + 3, argv + argc)) {
      std::ifstream file(path);
      if (!file) throw std::runtime_error("cannot read " + path);
      int line_number = 0;
      for (std::string line; std::getline(file, line);) {
        location = absl::StrCat(path, ":", ++line_number);
        Words words = absl::StrSplit(split_once(line, '#').first, ' ', absl::SkipEmpty());
        if (words.empty()) continue;
        if (words[0] == "set") {
          sets.push_back(parse_set(words, sets));
        } else if (words[0] == "also") {
          add_opcodes(words, sets, instructions);
        } else {
          instructions.push_back(parse_row(words, sets));
          instructions.back().location = location;
        }
      }
    }
    TableWriter writer(sets, instructions);
    for (const Instruction& instruction : instructions) {
      location = instruction.location;
      writer.add(instruction);
    }
    bool written = (std::ofstream(argv[1]) << writer.header()) && (std::ofstream(argv[2]) << writer.source());
    if (!written) throw std::runtime_error("cannot write the output");
  } catch (const std::exception& error) {
    std::cerr << location << ": error: " << error.what() << "\n";
    return 1;
  }
}
