#include "ir/bitcode/bitstream.h"

#include <cstring>

namespace gcnisel::ir::bitcode {
namespace {

// The codes from kFirstAbbreviation on name the block's abbreviations.
enum BuiltInCode : uint8_t { kEndBlock, kEnterBlock, kDefineAbbreviation, kFullRecord, kFirstAbbreviation };

constexpr unsigned kSharedAbbreviationsBlock = 0;
constexpr unsigned kChooseBlock = 1;  // A record in that block: the abbreviations that follow are for this id.
constexpr unsigned kWidestField = 32;

}  // namespace

std::string Record::take_text() {
  std::string text;
  while (left() != 0) text += static_cast<char>(take());
  return text;
}

uint64_t Bitstream::fail(std::string_view fault) {
  if (fault_.empty()) {
    fault_ = fault;
    fault_location_ = here();
  }
  position_ = uint64_t{8} * bytes_.size();
  return 0;
}

void Bitstream::advance_to(uint64_t position) {
  position <= uint64_t{8} * bytes_.size() ? position_ = position : fail("it is cut off");
}

uint64_t Bitstream::read(unsigned width) {
  if (width > bits_left()) return fail("it is cut off");
  uint64_t window = 0;
  const size_t first = position_ / 8;
  if (bytes_.size() - first >= sizeof window) [[likely]] {
    std::memcpy(&window, bytes_.data() + first, sizeof window);
  } else {
    std::memcpy(&window, bytes_.data() + first, bytes_.size() - first);
  }
  window >>= position_ % 8;
  position_ += width;
  return window & ((uint64_t{1} << width) - 1);
}

// The top bit of each piece says that another follows.
uint64_t Bitstream::read_variable(unsigned width) {
  const uint64_t more = uint64_t{1} << (width - 1);
  uint64_t number = 0;
  for (unsigned shift = 0; shift < 64; shift += width - 1) {
    const uint64_t piece = read(width);
    number |= (piece & (more - 1)) << shift;
    if ((piece & more) == 0) return number;
  }
  return fail("a number has more than 64 bits");
}

uint64_t Bitstream::read_count(unsigned width) {
  const uint64_t count = read_variable(width);
  return count <= bits_left() ? count : fail("a record is longer than the file");
}

void Bitstream::announce_block() {
  announced_.id = static_cast<unsigned>(read_variable(8));
  announced_.code_width = static_cast<unsigned>(read_variable(4));
  align_to_word();
  announced_.words = read(32);
  if (announced_.code_width < 2 || announced_.code_width > kWidestField)
    fail("a block has no valid width for its codes");
  if (bits_in_block() > bits_left()) fail("it is cut off");
}

void Bitstream::enter_block() {
  Block& block = open_.emplace_back(announced_);
  if (const auto shared = shared_.find(block.id); shared != shared_.end()) block.abbreviations = shared->second;
}

void Bitstream::skip_block() { advance_to(position_ + bits_in_block()); }

void Bitstream::return_to(const Bookmark& block) {
  position_ = block.position;
  announced_ = {block.id, block.code_width, block.words, {}};
  open_.resize(1);
  fault_ = {};
}

void Bitstream::read_shared_abbreviations() {
  Record record;
  uint64_t id = 0;
  for (unsigned code = 0; fault_.empty() && (code = read(announced_.code_width)) != kEndBlock;) {
    if (code == kDefineAbbreviation) {
      shared_[id].push_back(read_abbreviation());
    } else if (code == kFullRecord) {
      read_record(code, record);
      if (record.code == kChooseBlock) id = record.take();
    } else {
      fail("the shared abbreviations hold something else");
    }
  }
  align_to_word();
}

// An array is the last field but one, and the last gives its elements. A blob is the last. Neither is the code.
Bitstream::Abbreviation Bitstream::read_abbreviation() {
  Abbreviation fields(read_count(5));
  for (size_t i = 0; i < fields.size(); ++i) {
    auto& [kind, value] = fields[i];
    if (read(1) != 0) {
      value = read_variable(8);
      continue;
    }
    kind = static_cast<Field::Kind>(read(3));
    if (kind == Field::Fixed || kind == Field::Variable) value = read_variable(5);
    const bool is_valid = kind == Field::Array  ? i != 0 && i + 2 == fields.size()
                          : kind == Field::Blob ? i != 0 && i + 1 == fields.size() && fields[i - 1].kind != Field::Array
                                                : kind != Field::Literal && kind < Field::Blob && value <= kWidestField;
    if (!is_valid) fail("an abbreviation is not valid");
    if (kind == Field::Variable && value == 0) kind = Field::Literal;
  }
  if (fields.empty()) fail("an abbreviation is not valid");
  return fields;
}

uint64_t Bitstream::read_field(const Field& field) {
  static constexpr char kCharacters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  switch (field.kind) {
    case Field::Fixed: return read(field.value);
    case Field::Variable: return read_variable(field.value);
    case Field::Character: return kCharacters[read(6)];
    default: return field.value;
  }
}

void Bitstream::read_abbreviated(const Abbreviation& abbreviation, Record& record) {
  record.code = static_cast<unsigned>(read_field(abbreviation[0]));
  for (size_t i = 1; i < abbreviation.size(); ++i) {
    if (abbreviation[i].kind == Field::Array) {
      const Field& element = abbreviation[++i];
      for (uint64_t count = read_count(6); count != 0; --count) record.fields.push_back(read_field(element));
    } else if (abbreviation[i].kind == Field::Blob) {
      const uint64_t size = read_count(6);
      align_to_word();
      record.blob = bytes_.substr(here(), size);
      advance_to(position_ + 8 * size);
      align_to_word();
    } else {
      record.fields.push_back(read_field(abbreviation[i]));
    }
  }
}

void Bitstream::read_record(unsigned code, Record& record) {
  record.fields.clear();
  record.blob = {};
  record.next_ = 0;
  record.is_too_short_ = false;
  if (code == kFullRecord) {
    record.code = static_cast<unsigned>(read_variable(6));
    for (uint64_t count = read_count(6); count != 0; --count) record.fields.push_back(read_variable(6));
  } else if (code - kFirstAbbreviation < open_.back().abbreviations.size()) {
    read_abbreviated(open_.back().abbreviations[code - kFirstAbbreviation], record);
  } else {
    fail("a record names an abbreviation that its block lacks");
  }
}

Bitstream::Entry Bitstream::next(Record& record) {
  while (fault_.empty()) {
    record.location = here();
    const auto code = static_cast<unsigned>(read(open_.back().code_width));
    if (code == kEndBlock) {
      align_to_word();
      if (open_.size() > 1) open_.pop_back();
      break;
    }
    if (code == kDefineAbbreviation) {
      open_.back().abbreviations.push_back(read_abbreviation());
    } else if (code != kEnterBlock) {
      read_record(code, record);
      if (fault_.empty()) return Entry::Record;
    } else if (announce_block(); announced_.id == kSharedAbbreviationsBlock) {
      read_shared_abbreviations();
    } else if (fault_.empty()) {
      record.code = announced_.id;
      return Entry::Block;
    }
  }
  return Entry::End;
}

}  // namespace gcnisel::ir::bitcode
