#include "target/amdgpu/sim/printf_buffer.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "target/amdgpu/sim/meanings/half.h"

namespace gcnisel::amdgpu::sim {
namespace {

constexpr uint32_t kPrintfBufferBytes = 1 << 20;
constexpr size_t kPrintfHeaderBytes = 8;
constexpr size_t kMostPrintedBytes = 1 << 26;
constexpr int kWidestField = 4096;

std::string_view take_bytes(std::string_view& rest, size_t count) {
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(taken.size());
  return taken;
}

std::string_view take_any_of(std::string_view& rest, std::string_view characters) {
  return take_bytes(rest, rest.find_first_not_of(characters));
}

uint64_t number_in(std::string_view bytes) {
  uint64_t number = 0;
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof number), reinterpret_cast<char*>(&number));
  return number;
}

std::string_view string_in(std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); }

// What is left of a record.
struct PrintedArguments {
  std::string_view take(bool is_string) {
    if (!is_padded) return take_bytes(bytes, next < sizes.size() ? sizes[next++] : 0);
    return take_bytes(bytes, is_string ? string_in(bytes).size() / 8 * 8 + 8 : 8);
  }

  std::string_view bytes;
  bool is_padded = true;
  std::vector<uint32_t> sizes = {};  // Unless they are padded.
  size_t next = 0;
};

// All that follows a percent sign.
class Conversion {
 public:
  Conversion(std::string_view& format, PrintedArguments& arguments) : flags_(take_any_of(format, "-+ #0")) {
    width_ = take_count(format, arguments);
    if (format.starts_with('.') && !take_bytes(format, 1).empty()) precision_ = take_count(format, arguments);
    if (format.starts_with('v') && !take_bytes(format, 1).empty())
      lanes_ = std::clamp(take_count(format, arguments), 1, 16);
    const std::string_view length = take_any_of(format, "hljzt");
    integer_bits_ = length == "hh" ? 8 : length == "h" ? 16 : length.empty() || length == "hl" ? 32 : 64;
    letter_ = take_bytes(format, 1);
  }

  // A vector of three takes the room of four.
  void print(PrintedArguments& arguments, std::string& out) const {
    if (letter_ == "%") return out.push_back('%');
    std::string_view bytes = arguments.take(letter_ == "s");
    const size_t lane_bytes = bytes.size() / std::bit_ceil(static_cast<unsigned>(lanes_));
    for (int lane = 0; lane < lanes_; ++lane) {
      if (lane != 0) out += ',';
      print_lane(take_bytes(bytes, lane_bytes), out);
    }
  }

 private:
  static int take_count(std::string_view& format, PrintedArguments& arguments) {
    int count = 0;
    if (format.starts_with('*') && !take_bytes(format, 1).empty()) {
      count = static_cast<int>(number_in(arguments.take(false)));
    } else if (!absl::SimpleAtoi(std::string(take_any_of(format, "0123456789")), &count)) {
      count = 0;
    }
    return std::clamp(count, -kWidestField, kWidestField);
  }

  void print_lane(std::string_view bytes, std::string& out) const {
    const uint64_t bits = number_in(bytes);
    const unsigned spare = 64 - integer_bits_;
    const auto is_any_of = [&](std::string_view letters) { return letter_.find_first_of(letters) == 0; };
    if (is_any_of("di")) return append(letter_, static_cast<int64_t>(bits << spare) >> spare, out);
    if (is_any_of("ouxX")) return append(letter_, bits << spare >> spare, out);
    if (is_any_of("c")) return append(letter_, static_cast<char>(bits), out);
    if (is_any_of("s")) return append(letter_, std::string(string_in(bytes)), out);
    if (is_any_of("p")) return append("s", absl::StrFormat("%#x", bits), out);
    const double value = bytes.size() == 2   ? double{std::bit_cast<Half>(static_cast<uint16_t>(bits))}
                         : bytes.size() == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                             : std::bit_cast<double>(bits);
    append(letter_, value, out);
  }

  template <typename Value>
  void append(std::string_view letter, const Value& value, std::string& out) const {
    const std::string spec = absl::StrCat("%", flags_, "*.*", std::string(letter));
    if (!absl::FormatUntyped(&out, absl::UntypedFormatSpec(spec),
                             {absl::FormatArg(width_), absl::FormatArg(precision_), absl::FormatArg(value)})) {
      out += "(unknown conversion)";
    }
  }

  std::string flags_;
  int width_ = 0;
  int precision_ = -1;
  int lanes_ = 1;
  unsigned integer_bits_ = 32;
  std::string_view letter_;
};

void print_formatted(std::string_view format, PrintedArguments& arguments, std::string& out) {
  while (!format.empty() && out.size() < kMostPrintedBytes) {
    out += take_bytes(format, format.find('%'));
    if (!take_bytes(format, 1).empty()) Conversion(format, arguments).print(arguments, out);
  }
}

// The formats by their keys. HIP's are "0:0:HASH,FORMAT", and OpenCL's "NUMBER:COUNT:SIZE:...:FORMAT".
class FormatTable {
 public:
  explicit FormatTable(std::span<const std::string> formats) {
    for (const std::string& entry : formats) {
      const std::vector<std::string> hashed = absl::StrSplit(entry, absl::MaxSplits(absl::ByAnyChar(":,"), 3));
      const std::vector<std::string> fields = absl::StrSplit(entry, ':');
      uint64_t key = 0;
      if (entry.starts_with("0:0:")) {
        is_of_hip_ = true;
        if (hashed.size() == 4 && absl::SimpleHexAtoi(hashed[2], &key)) formats_[key].text = hashed[3];
      } else if (fields.size() >= 3 && absl::SimpleAtoi(fields[0], &key)) {
        add_numbered(formats_[key], fields);
      }
    }
  }

  // Takes one record off the front. Returns false if it makes no sense.
  bool print_record(std::string_view& records, std::string& out) const {
    constexpr uint64_t kHasHash = 2;  // The bit below asks for standard error, and the size lies above.
    const uint64_t head = number_in(take_bytes(records, 4));
    if (is_of_hip_ && (head >> 2 < 4 || (head >> 2) - 4 > records.size())) return false;
    PrintedArguments arguments{is_of_hip_ ? take_bytes(records, (head >> 2) - 4) : records, is_of_hip_};
    if (is_of_hip_ && (head & kHasHash) == 0) {
      print_formatted(string_in(arguments.take(true)), arguments, out);
      return true;
    }
    const auto format = formats_.find(is_of_hip_ ? number_in(arguments.take(false)) : head);
    if (format == formats_.end()) return false;
    arguments.sizes = format->second.sizes;
    for (const uint32_t size : arguments.sizes) take_bytes(records, size);
    print_formatted(format->second.text, arguments, out);
    return true;
  }

 private:
  struct Format {
    std::string text;
    std::vector<uint32_t> sizes;
  };

  static void add_numbered(Format& format, std::span<const std::string> fields) {
    for (const std::string& field : fields.subspan(2, fields.size() - 3)) {
      if (uint32_t size = 0; absl::SimpleAtoi(field, &size)) format.sizes.push_back(size);
    }
    format.text = absl::StrReplaceAll(
        fields.back(),
        {{"\\a", "\a"}, {"\\b", "\b"}, {"\\f", "\f"}, {"\\n", "\n"}, {"\\r", "\r"}, {"\\v", "\v"}, {"\\72", ":"}});
  }

  bool is_of_hip_ = false;
  std::map<uint64_t, Format> formats_;
};

}  // namespace

Bytes make_printf_buffer() {
  Bytes buffer(kPrintfBufferBytes);
  const uint32_t capacity = kPrintfBufferBytes - kPrintfHeaderBytes;
  std::memcpy(&buffer[4], &capacity, sizeof capacity);
  return buffer;
}

std::string read_printf_buffer(const Bytes& buffer, std::span<const std::string> formats) {
  std::string_view rest(reinterpret_cast<const char*>(buffer.data()), buffer.size());
  const uint64_t used = number_in(take_bytes(rest, kPrintfHeaderBytes).substr(0, 4));
  const FormatTable table(formats);
  std::string text;
  for (std::string_view records = rest.substr(0, used); !records.empty();) {
    if (!table.print_record(records, text)) return text + "(the rest of the printf buffer is damaged)\n";
  }
  return text;
}

}  // namespace gcnisel::amdgpu::sim
