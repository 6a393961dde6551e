#include "target/amdgpu/sim/documents.h"

#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "target/amdgpu/isa/instr_table.h"

namespace gcnisel::amdgpu::sim {
namespace {

using Json = nlohmann::json;

constexpr uint32_t kMaxArgumentBytes = 1 << 20;

// Checks a document's syntax and depth before it is built, since the library reads MessagePack by recursion.
class SyntaxCheck : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool key(string_t&) override { return true; }
  bool start_object(size_t) override { return ++depth_ <= kMaxDepth; }
  bool start_array(size_t) override { return ++depth_ <= kMaxDepth; }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return --depth_ >= 0; }
  bool parse_error(size_t, const std::string&, const Json::exception& error) override {
    std::string_view what = error.what();
    problem_ = what.substr(what.find(' ') + 1, 200);
    return false;
  }

  const std::string& problem() const { return problem_; }

 private:
  static constexpr int kMaxDepth = 32;
  int depth_ = 0;
  std::string problem_ = "it is nested too deeply";
};

// A place in a document. Reading what isn't there records the first such error, with its path, and gives a default.
class Node {
 public:
  Node(const Json* value, std::string path, absl::Status& status)
      : value_(value), path_(std::move(path)), status_(status) {}

  bool exists() const { return value_ != nullptr; }

  void fail(const std::string& problem) const {
    status_.Update(absl::InvalidArgumentError(absl::StrCat(path_.empty() ? "the document" : path_, " ", problem)));
  }

  Node operator[](const std::string& key) const {
    const Json* member = expect(&Json::is_object, "an object") && value_->contains(key) ? &value_->at(key) : nullptr;
    return {member, absl::StrCat(path_, path_.empty() || key.starts_with('.') ? "" : ".", key), status_};
  }

  void allow_only(std::initializer_list<std::string_view> keys) const {
    if (!expect(&Json::is_object, "an object")) return;
    for (const auto& member : value_->items()) {
      if (std::ranges::count(keys, member.key()) == 0) fail("has the unknown key '" + member.key() + "'");
    }
  }

  std::vector<Node> elements() const {
    std::vector<Node> nodes;
    if (!expect(&Json::is_array, "an array")) return nodes;
    for (const Json& element : *value_)
      nodes.emplace_back(&element, absl::StrCat(path_, "[", nodes.size(), "]"), status_);
    return nodes;
  }

  std::string text() const { return expect(&Json::is_string, "a string") ? value_->get<std::string>() : ""; }

  bool flag() const { return expect(&Json::is_boolean, "true or false") && value_->get<bool>(); }

  template <typename T = uint32_t>
  T number(uint64_t least = 0, uint64_t most = std::numeric_limits<T>::max()) const {
    if (!expect(&Json::is_number_integer, "a whole number")) return 0;
    auto number = value_->get<uint64_t>();
    bool is_negative = !value_->is_number_unsigned() && value_->get<int64_t>() < 0;
    if (is_negative || number < least || number > most) fail(absl::StrCat("must be from ", least, " to ", most));
    return static_cast<T>(number);
  }

  Bytes hex() const {
    std::string digits = text();
    if (digits.size() % 2 != 0 || !std::ranges::all_of(digits, absl::ascii_isxdigit)) {
      fail("must be pairs of hexadecimal digits");
      return {};
    }
    std::string bytes = absl::HexStringToBytes(digits);
    return {bytes.begin(), bytes.end()};
  }

  // Up to three numbers; the rest keep their values.
  template <typename T>
  void read_dimensions(std::array<T, 3>& into, uint64_t least) const {
    std::vector<Node> nodes = elements();
    if (nodes.empty() || nodes.size() > into.size()) return fail("must have one to three numbers");
    for (size_t i = 0; i < nodes.size(); ++i) into[i] = nodes[i].number<T>(least);
  }

 private:
  bool expect(bool (Json::*is)() const noexcept, const std::string& what) const {
    if (exists() && (value_->*is)()) return true;
    fail(exists() ? "must be " + what : "is missing");
    return false;
  }

  const Json* value_;
  std::string path_;
  absl::Status& status_;
};

Argument read_argument(const Node& node) {
  node.allow_only({"buffer", "zeros", "value", "local", "null", "remote", "expect"});
  int kinds = 0;
  for (const char* key : {"buffer", "zeros", "value", "local", "null"}) kinds += node[key].exists();
  if (kinds != 1) node.fail("must have exactly one of buffer, zeros, value, local and null");
  Argument argument;
  if (node["buffer"].exists()) argument = Argument::buffer(node["buffer"].hex());
  if (node["zeros"].exists()) argument = Argument::zeros(node["zeros"].number(0, kMaxBufferBytes));
  if (node["value"].exists()) argument = Argument::value(node["value"].hex());
  if (node["local"].exists()) argument = Argument::local(node["local"].number());
  argument.is_remote = node["remote"].exists() && node["remote"].flag();
  if (argument.is_remote && argument.kind != Argument::Kind::Buffer) node.fail("can be remote only if it is a buffer");
  return argument;
}

Launch read_launch(const Node& node) {
  node.allow_only({"name", "kernel", "grid", "group", "dims", "offset", "lds", "stack", "preload", "args"});
  Launch launch;
  launch.kernel = node["kernel"].text();
  node["grid"].read_dimensions(launch.grid, 1);
  node["group"].read_dimensions(launch.group, 1);
  if (node["offset"].exists()) node["offset"].read_dimensions(launch.offset, 0);
  if (node["dims"].exists()) launch.dimensions = node["dims"].number(1, 3);
  if (node["lds"].exists()) launch.dynamic_lds_bytes = node["lds"].number();
  if (node["stack"].exists()) launch.dynamic_stack_bytes = node["stack"].number(0, kMaxScratchBytes);
  if (node["preload"].exists()) launch.preloads_arguments = node["preload"].flag();
  for (const Node& argument : node["args"].elements()) launch.arguments.push_back(read_argument(argument));
  return launch;
}

KernelMetadata read_kernel(const Node& node) {
  KernelMetadata metadata;
  Kernel& kernel = metadata.kernel;
  kernel.name = node[".name"].text();
  metadata.symbol = node[".symbol"].text();
  metadata.lds_bytes = node[".group_segment_fixed_size"].number();
  metadata.scratch_bytes = node[".private_segment_fixed_size"].number();
  kernel.argument_bytes = node[".kernarg_segment_size"].number(0, kMaxArgumentBytes);
  kernel.max_group_size = node[".max_flat_workgroup_size"].number();
  if (Node sizes = node[".reqd_workgroup_size"]; sizes.exists()) {
    for (const Node& size : sizes.elements()) kernel.required_group_size.push_back(size.number());
  }
  if (!node[".args"].exists()) return metadata;
  for (const Node& argument : node[".args"].elements()) {
    Parameter parameter{argument[".value_kind"].text(), argument[".offset"].number(), argument[".size"].number()};
    if (argument[".pointee_align"].exists()) parameter.pointee_alignment = argument[".pointee_align"].number(1);
    if (uint64_t{parameter.offset} + parameter.size > kernel.argument_bytes)
      argument.fail("lies outside the kernel's arguments");
    kernel.parameters.push_back(std::move(parameter));
  }
  return metadata;
}

std::vector<Launch> read_launches(const Node& document) {
  std::vector<Launch> launches;
  for (const Node& launch : document["launches"].elements()) launches.push_back(read_launch(launch));
  return launches;
}

Metadata read_metadata(const Node& document) {
  Metadata metadata;
  for (const Node& kernel : document["amdhsa.kernels"].elements()) metadata.kernels.push_back(read_kernel(kernel));
  if (const Node formats = document["amdhsa.printf"]; formats.exists()) {
    for (const Node& format : formats.elements()) metadata.printf_formats.push_back(format.text());
  }
  return metadata;
}

template <typename T>
absl::StatusOr<T> read_document(std::string_view bytes, Json::input_format_t format, T (*read)(const Node&)) {
  if (SyntaxCheck check; !Json::sax_parse(bytes, &check, format)) return absl::InvalidArgumentError(check.problem());
  Json document = format == Json::input_format_t::json ? Json::parse(bytes, nullptr, false)
                                                       : Json::from_msgpack(bytes, true, false);
  absl::Status status;
  T contents = read(Node(&document, "", status));
  if (!status.ok()) return status;
  return contents;
}

}  // namespace

absl::StatusOr<std::vector<Launch>> parse_launches(std::string_view json) {
  return read_document(json, Json::input_format_t::json, read_launches);
}

absl::StatusOr<Metadata> parse_metadata(std::span<const uint8_t> message_pack) {
  std::string bytes(message_pack.begin(), message_pack.end());
  absl::StatusOr<Metadata> metadata = read_document(bytes, Json::input_format_t::msgpack, read_metadata);
  return metadata.ok() ? metadata
                       : absl::InvalidArgumentError(absl::StrCat("in the metadata: ", metadata.status().message()));
}

std::string result_to_json(const absl::StatusOr<LaunchResult>& result) {
  Json object;
  if (result.ok()) {
    object = {{"buffers", Json::array()}, {"instructions", result->instructions}, {"cycles", result->cycles}};
    for (const std::optional<Bytes>& buffer : result->buffers) {
      object["buffers"].push_back(buffer ? Json(absl::BytesToHexString(std::string(buffer->begin(), buffer->end())))
                                         : Json());
    }
    for (uint16_t opcode : result->opcodes) object["opcodes"].push_back(info(opcode).name);
    if (!result->printed.empty()) object["printed"] = result->printed;
  } else {
    object["error"] = std::string(result.status().message());
  }
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gcnisel::amdgpu::sim
