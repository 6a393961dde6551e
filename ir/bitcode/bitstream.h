// LLVM's container format: nested blocks of records, each a code and some numbers, packed into bits.
//
// A record is either written in full or follows an abbreviation, which gives the width or the value of each field. A
// block defines its own abbreviations, or inherits those that a special block has defined for all of its kind.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ir/source.h"

namespace gcnisel::ir::bitcode {

// Its fields are taken in order. One that is missing gives 0.
class Record {
 public:
  unsigned code = 0;
  Location location = kNoLocation;
  std::vector<uint64_t> fields;
  std::string_view blob;

  size_t left() const { return fields.size() - next_; }
  uint64_t take() {
    is_too_short_ |= left() == 0;
    return take_optional();
  }
  uint64_t take_optional() { return left() == 0 ? 0 : fields[next_++]; }
  void skip_optional(size_t count) { next_ += std::min(count, left()); }
  // All that is left, one character in each field.
  std::string take_text();
  bool is_too_short() const { return is_too_short_; }

 private:
  friend class Bitstream;

  size_t next_ = 0;
  bool is_too_short_ = false;
};

// The sign is the lowest bit, so that small negative numbers are short too.
constexpr uint64_t signed_field(uint64_t field) {
  return (field & 1) == 0 ? field >> 1 : field == 1 ? uint64_t{1} << 63 : -(field >> 1);
}

// After its first fault it gives only ends, so that every loop over it stops.
class Bitstream {
 public:
  enum class Entry : uint8_t { End, Block, Record };

  // A block that has been announced, to come back to.
  struct Bookmark {
    uint64_t position;
    unsigned id;
    unsigned code_width;
    uint64_t words;
  };

  Bitstream(std::string_view bytes, size_t start) : bytes_(bytes), position_(uint64_t{8} * start) {}

  // A block must be entered or skipped, and its id is the record's code. An end leaves the current block.
  Entry next(Record& record);
  void enter_block();
  void skip_block();
  Bookmark bookmark() const { return {position_, announced_.id, announced_.code_width, announced_.words}; }
  // Leaves all blocks, and forgets any fault.
  void return_to(const Bookmark& block);

  uint64_t read_variable(unsigned width);

  Location here() const { return static_cast<Location>(position_ / 8); }
  uint64_t bits_left() const { return uint64_t{8} * bytes_.size() - position_; }
  uint64_t bits_in_block() const { return uint64_t{32} * announced_.words; }  // Of the last one that next() gave.
  std::string_view fault() const { return fault_; }
  Location fault_location() const { return fault_location_; }

 private:
  struct Field {
    enum Kind : uint8_t { Literal, Fixed, Variable, Array, Character, Blob };

    Kind kind = Literal;
    uint64_t value = 0;  // A literal, or a width.
  };
  using Abbreviation = std::vector<Field>;

  struct Block {
    unsigned id = 0;
    unsigned code_width = 2;
    uint64_t words = 0;
    std::vector<Abbreviation> abbreviations;
  };

  uint64_t fail(std::string_view fault);
  uint64_t read(unsigned width);
  void advance_to(uint64_t position);
  void align_to_word() { advance_to((position_ + 31) / 32 * 32); }
  uint64_t read_count(unsigned width);

  void announce_block();
  void read_shared_abbreviations();
  Abbreviation read_abbreviation();
  uint64_t read_field(const Field& field);
  void read_record(unsigned code, Record& record);
  void read_abbreviated(const Abbreviation& abbreviation, Record& record);

  std::string_view bytes_;
  uint64_t position_;  // In bits.
  std::vector<Block> open_ = std::vector<Block>(1);
  Block announced_;
  std::map<uint64_t, std::vector<Abbreviation>> shared_;  // By the id of the blocks that have them.
  std::string_view fault_;
  Location fault_location_ = kNoLocation;
};

}  // namespace gcnisel::ir::bitcode
