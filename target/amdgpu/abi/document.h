// The little of MessagePack and YAML that metadata needs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gcnisel::amdgpu {

// Appends a tree as it is described, in preorder.
class Document {
 public:
  enum class Format : uint8_t { MessagePack, Yaml };
  Document(Format format, std::string& out) : format_(format), out_(out) {}

  // The key of the root, and of an array's element, is empty.
  void open_map(std::string_view key = {}) { open(key, true); }
  void open_array(std::string_view key) { open(key, false); }
  void close();
  void add_number(std::string_view key, uint64_t value);
  void add_bool(std::string_view key, bool value);
  void add_text(std::string_view key, std::string_view value);

 private:
  struct Container {
    size_t start;  // In the output, just after its key.
    bool is_map;
    uint32_t count = 0;
  };

  void begin_entry(std::string_view key);
  void open(std::string_view key, bool is_map);

  Format format_;
  std::string& out_;
  std::vector<Container> open_;
};

}  // namespace gcnisel::amdgpu
