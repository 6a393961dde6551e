// Options as the command line spells them.
#include <algorithm>
#include <array>
#include <new>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "api/contents.h"
#include "gcnisel/compiler.h"
#include "target/amdgpu/isa/subtarget.h"

namespace gcnisel {
namespace {

template <typename Field>
struct NamedField {
  std::string_view name;
  Field Options::*field;
};

constexpr NamedField<bool> kSwitches[] = {
    {"explain", &Options::explain}, {"time-passes", &Options::time_passes}, {"verify-each", &Options::verify_each}};
constexpr NamedField<unsigned> kNumbers[] = {{"j", &Options::threads},
                                             {"min-waves", &Options::min_waves},
                                             {"max-vgprs", &Options::max_vgprs},
                                             {"max-sgprs", &Options::max_sgprs}};
constexpr NamedField<std::vector<std::string>> kLists[] = {{"print-after", &Options::print_after},
                                                           {"disable-rule", &Options::disabled_rules},
                                                           {"disable-pass", &Options::disabled_passes}};
constexpr std::array<std::string_view, 4> kFileTypes = {"asm", "obj", "hsaco", "dot"};

template <typename Field, size_t N>
Field* find_field(const NamedField<Field> (&fields)[N], std::string_view name, Options& options) {
  const auto found = std::ranges::find(fields, name, &NamedField<Field>::name);
  return found == std::end(fields) ? nullptr : &(options.*found->field);
}

bool is_hsa_triple(const std::string& triple) {
  return triple == "amdgcn" || (triple.starts_with("amdgcn-") && triple.find("-amdpal") == std::string::npos &&
                                triple.find("-mesa3d") == std::string::npos);
}

std::string set_named_option(Options& options, const std::string& name, const std::string& value) {
  if (bool* on = find_field(kSwitches, name, options)) {
    if (!value.empty()) return "-" + name + " takes no value";
    *on = true;
  } else if (unsigned* number = find_field(kNumbers, name, options)) {
    if (!absl::SimpleAtoi(value, number) || *number == 0) return "-" + name + " takes a positive number";
  } else if (std::vector<std::string>* list = find_field(kLists, name, options)) {
    for (const absl::string_view item : absl::StrSplit(value, ',')) list->emplace_back(item);
  } else if (name == "O") {
    if (value.size() != 1 || value[0] < '0' || value[0] > '3') return "-O takes 0, 1, 2 or 3";
    options.optimize = value != "0";
  } else if (name == "mcpu") {
    options.gpu = value;
    return std::string(amdgpu::find_subtarget(value).status().message());
  } else if (name == "mtriple") {
    if (!is_hsa_triple(value)) return "cannot compile for '" + value + "'; the only target is amdgcn-amd-amdhsa";
  } else if (name == "filetype") {
    const auto* type = std::ranges::find(kFileTypes, value);
    if (type == kFileTypes.end()) return "-filetype takes asm, obj, hsaco or dot";
    options.file_type = static_cast<FileType>(type - kFileTypes.begin());
  } else if (name == "stop-after") {
    if (value.empty()) return "-stop-after takes the name of a pass";
    options.stop_after = value;
  } else {
    return "unknown option '-" + name + "'";
  }
  return "";
}

}  // namespace

std::string set_option(Options& options, std::string_view flag) noexcept try {
  if (!flag.starts_with('-')) return "'" + std::string(flag) + "' is no option: it must start with a dash";
  flag.remove_prefix(flag.starts_with("--") ? 2 : 1);
  const size_t length = std::min(flag.starts_with('O') || flag.starts_with('j') ? 1 : flag.find('='), flag.size());
  const std::string_view value = flag.substr(length);
  return set_named_option(options, std::string(flag.substr(0, length)),
                          std::string(value.substr(value.starts_with('=') ? 1 : 0)));
} catch (const std::bad_alloc&) {
  return out_of_memory().message;
}

}  // namespace gcnisel
