// An attribute or a piece of metadata, as a reader has decoded it and before it has a meaning.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/value.h"

namespace gcnisel::ir {

struct Metadata {
  enum class Kind : uint8_t { Other, Node, String, Number };

  Kind kind = Kind::Other;
  Location location = kNoLocation;
  uint32_t node = 0;           // The reader's own handle.
  std::string_view text = {};  // It lasts as long as the reader.
  Type type = {};              // Of a number, and of any other constant.
  uint64_t bits = 0;           // The low ones of a number.
};

// Most metadata is never looked at, so a reader decodes a node only when it is asked for.
class MetadataDecoder {
 public:
  // None for a specialised node, such as debug information.
  virtual std::vector<Metadata> decode_node(uint32_t node) = 0;

 protected:
  ~MetadataDecoder() = default;
};

// Only the fields that its kind of statement has are set.
struct Statement {
  std::string_view name;
  Location location = kNoLocation;
  Metadata value = {};  // The node, the string after '=', or the argument of `align` or `byval`.
  Range range = {};
  MetadataDecoder* decoder = nullptr;

  std::vector<Metadata> operands(const Metadata& of) const {
    return of.kind == Metadata::Kind::Node ? decoder->decode_node(of.node) : std::vector<Metadata>();
  }
  std::vector<Metadata> operands() const { return operands(value); }

  // The node's operands if all are numbers; else none.
  std::vector<uint64_t> numbers() const {
    std::vector<uint64_t> numbers;
    for (const Metadata& operand : operands()) {
      if (operand.kind != Metadata::Kind::Number) return {};
      numbers.push_back(operand.bits);
    }
    return numbers;
  }
};

}  // namespace gcnisel::ir
