// An attribute or a piece of metadata, as a reader has decoded it and before it has a meaning.
#pragma once

#include <cstdint>
#include <optional>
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

// The fields that line tables need of a node of debug information. Other nodes are named by their handles.
struct DebugNode {
  enum class Kind : uint8_t { Other, Location, Block, Subprogram, File, Unit };

  Kind kind = Kind::Other;
  uint32_t line = 0;
  uint32_t column = 0;
  std::optional<uint32_t> scope = {};
  std::optional<uint32_t> inlined_at = {};
  std::optional<uint32_t> file = {};
  std::optional<uint32_t> unit = {};
  std::string_view name = {};  // Of a subprogram or a file.
  std::string_view linkage_name = {};
  std::string_view directory = {};
  bool wants_line_table = true;  // Of a unit. Clang also writes locations that are only for its own remarks.
};

// Most metadata is never looked at, so a reader decodes a node only when it is asked for.
class MetadataDecoder {
 public:
  // None for a specialised node, such as debug information.
  virtual std::vector<Metadata> decode_node(uint32_t node) = 0;
  virtual DebugNode decode_debug_node(uint32_t node) = 0;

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
