// The little of MessagePack and YAML that metadata needs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gcnisel::amdgpu {

// A tree in preorder. It refers to its strings, and keeps a map's keys in the order in which they come.
class Document {
 public:
  // The key of the root, and of an array's element, is empty.
  void open_map(std::string_view key = {}) { open(key, Kind::Map); }
  void open_array(std::string_view key) { open(key, Kind::Array); }
  void close() { open_.pop_back(); }
  void add_number(std::string_view key, uint64_t value) { add({key, {}, value, Kind::Number}); }
  void add_bool(std::string_view key, bool value) { add({key, {}, value, Kind::Bool}); }
  void add_text(std::string_view key, std::string_view value) { add({key, value, 0, Kind::Text}); }

  void append_msgpack(std::string& out) const;
  void append_yaml(std::string& out) const;

 private:
  enum class Kind : uint8_t { Number, Bool, Text, Map, Array };
  struct Entry {
    std::string_view key;
    std::string_view text;
    uint64_t number;  // Of a map or an array: how many entries it has.
    Kind kind;
    uint8_t depth = 0;
  };

  void add(Entry entry);
  void open(std::string_view key, Kind kind);

  std::vector<Entry> entries_;
  std::vector<size_t> open_;
};

}  // namespace gcnisel::amdgpu
