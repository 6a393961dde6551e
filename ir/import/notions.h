// The table that says of each attribute, module flag and kind of metadata whether it is used, harmless or refused.
//
// Whatever changes the meaning of llc's output is used or refused. A name without a row is treated as LLVM treats it:
// an unknown word is an error, and an unknown string or kind of metadata means nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/import/statement.h"
#include "ir/module.h"

namespace gcnisel::ir {

class Importer;

// Where a statement stands, and whether it is a word such as `nounwind` or a string such as "target-cpu".
enum class Place : uint8_t {
  FunctionWord,  // These three are also those of a call. A calling convention is such a word.
  FunctionString,
  FunctionMetadata,
  ParameterWord,  // These two are also those of a result, and of a call's argument.
  ParameterString,
  VariableWord,
  VariableString,
  VariableMetadata,
  VariableName,  // One of LLVM's lists, such as @llvm.used.
  InstructionMetadata,
  NamedMetadata,
  ModuleFlag,
};

enum class Treatment : uint8_t { Used, Harmless, Refused };

// What follows a word in the text. Anything in parentheses may follow one that is not used.
// The value of Effects is 0 if there are none.
enum class WordArgument : uint8_t { None, Alignment, Type, Range, String, Effects };

// What a statement is about. Its place says which field is set; for the module as a whole none is.
struct Subject {
  Signature* function = nullptr;
  Parameter* parameter = nullptr;
  Global* variable = nullptr;
  ValueId instruction = kNoValue;
};

// The same, for the printer.
struct PrintedSubject {
  const Module& module;
  const Signature* function = nullptr;
  const Global* variable = nullptr;
  const Value* instruction = nullptr;
};

struct Notion {
  // Returns false for a value that is not supported.
  using Use = std::function<bool(const Statement&, const Subject&, Importer&)>;
  // Gives the value back as text: none where the statement is not needed, and for named metadata one for each node.
  using Texts = std::vector<std::string>;
  using Print = std::function<Texts(const PrintedSubject&)>;

  Place place;
  std::string_view name;
  Treatment treatment;
  WordArgument argument = WordArgument::None;
  Use use = {};
  Print print = {};
  std::string_view advice = {};  // Lines for below the error, each starting with "note:" or "help:".
};

class Notions {
 public:
  using Names = std::initializer_list<std::string_view>;

  // A place has at most one row for a name.
  void used(Place place, std::string_view name, Notion::Use use, Notion::Print print = {});
  void used_word(Place place, std::string_view name, WordArgument argument, Notion::Use use);
  void harmless(Place place, Names names, WordArgument argument = WordArgument::None);
  void refused(Place place, Names names, std::string_view advice = {});

  // Common kinds of used rows.
  void access_flag(std::string_view name, AccessFlags flag);
  void function_number(std::string_view name, uint32_t FunctionAttributes::*field);  // 0 stands for "not stated".

  const Notion* find(Place place, std::string_view name) const;
  std::span<const Notion> rows() const { return rows_; }

 private:
  static constexpr size_t kSlots = 2048;  // Several times the rows, so that most searches end at their first slot.

  static size_t first_slot(Place place, std::string_view name);
  void add(Notion notion);

  std::vector<Notion> rows_;
  std::vector<uint16_t> slots_ = std::vector<uint16_t>(kSlots);  // Rows, counted from 1. Open addressing.
};

// The rows that hold for every target.
Notions llvm_notions();

// Reads "A", "A,B" and so on into the first of `numbers`. False unless it is 1 to numbers.size() of them.
bool read_numbers(std::string_view text, std::initializer_list<uint32_t*> numbers);

// As LLVM's text has it, in double quotes.
std::string quote(std::string_view text);

}  // namespace gcnisel::ir
