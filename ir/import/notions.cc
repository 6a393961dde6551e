#include "ir/import/notions.h"

#include <cassert>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "ir/import/importer.h"

namespace gcnisel::ir {

// Most attributes and attachments come here, so only a name's ends and middle are hashed.
size_t Notions::first_slot(Place place, std::string_view name) {
  if (name.empty()) return 0;
  const auto at = [&](size_t i) { return static_cast<size_t>(static_cast<unsigned char>(name[i])); };
  const size_t size = name.size();
  return (static_cast<size_t>(place) * 331 + at(0) * 613 + at(size / 2) * 89 + at(size - 1) * 11 + size * 199) % kSlots;
}

const Notion* Notions::find(Place place, std::string_view name) const {
  for (size_t slot = first_slot(place, name); slots_[slot] != 0; slot = (slot + 1) % kSlots) {
    const Notion& row = rows_[slots_[slot] - 1];
    if (row.place == place && row.name == name) return &row;
  }
  return nullptr;
}

void Notions::add(Notion notion) {
  assert(find(notion.place, notion.name) == nullptr && 2 * rows_.size() < kSlots);
  size_t slot = first_slot(notion.place, notion.name);
  while (slots_[slot] != 0) slot = (slot + 1) % kSlots;
  rows_.reserve(kSlots / 4);
  rows_.push_back(std::move(notion));
  slots_[slot] = static_cast<uint16_t>(rows_.size());
}

void Notions::used(Place place, std::string_view name, Notion::Use use, Notion::Print print) {
  add({place, name, Treatment::Used, WordArgument::None, std::move(use), std::move(print)});
}

void Notions::used_word(Place place, std::string_view name, WordArgument argument, Notion::Use use) {
  add({place, name, Treatment::Used, argument, std::move(use)});
}

void Notions::harmless(Place place, Names names, WordArgument argument) {
  for (const std::string_view name : names) add({place, name, Treatment::Harmless, argument});
}

void Notions::refused(Place place, Names names, std::string_view advice) {
  for (const std::string_view name : names) {
    add({.place = place, .name = name, .treatment = Treatment::Refused, .advice = advice});
  }
}

void Notions::access_flag(std::string_view name, AccessFlags flag) {
  used(
      Place::InstructionMetadata, name,
      [flag](const Statement&, const Subject& subject, Importer& importer) {
        importer.builder().add_access_flags(subject.instruction, flag);
        return true;
      },
      [flag](const PrintedSubject& subject) {
        const Value& value = *subject.instruction;
        if (!accesses_memory(value.op) || !value.access.has(flag)) return Notion::Texts();
        return Notion::Texts{flag == kNonTemporal ? "!{i32 1}" : "!{}"};
      });
}

void Notions::function_number(std::string_view name, uint32_t FunctionAttributes::*field) {
  used(
      Place::FunctionString, name,
      [field](const Statement& statement, const Subject& subject, Importer&) {
        return read_numbers(statement.value.text, {&(subject.function->attributes.*field)});
      },
      [field](const PrintedSubject& subject) {
        const uint32_t number = subject.function->attributes.*field;
        return number == 0 ? Notion::Texts() : Notion::Texts{absl::StrCat(number)};
      });
}

bool read_numbers(std::string_view text, std::initializer_list<uint32_t*> numbers) {
  for (uint32_t* number : numbers) {
    const size_t comma = text.find(',');
    if (!absl::SimpleAtoi(std::string(text.substr(0, comma)), number)) return false;
    if (comma == std::string_view::npos) return true;
    text.remove_prefix(comma + 1);
  }
  return false;
}

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char c : text) {
    result += absl::ascii_isprint(c) && c != '"' && c != '\\' ? std::string(1, c) : absl::StrFormat("\\%02X", c);
  }
  return result + '"';
}

}  // namespace gcnisel::ir
