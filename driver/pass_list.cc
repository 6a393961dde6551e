#include "driver/pass_list.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace gcnisel::driver {
namespace {

template <typename... Parts>
absl::Status bad_option(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

std::string listed(const std::vector<std::string_view>& names) {
  return absl::StrJoin(names, ", ", [](std::string* out, std::string_view name) { *out += name; });
}

std::vector<std::string_view> names_where(std::span<const Pass> passes,
                                          absl::FunctionRef<bool(const Pass&)> is_wanted) {
  std::vector<std::string_view> names;
  for (const Pass& pass : passes) {
    if (is_wanted(pass)) names.push_back(pass.name);
  }
  return names;
}

}  // namespace

PassList::PassList(const Target& target) {
  for (const std::string_view name : ir::Preparer::pass_names()) {
    passes_.push_back({name, Form::Ir, ir::Preparer::is_optimization(name)});
  }
  num_ir_passes_ = passes_.size();
  std::ranges::copy(target.passes(), std::back_inserter(passes_));
}

const Pass* PassList::find(std::string_view name) const {
  const auto found = std::ranges::find(passes_, name, &Pass::name);
  return found == passes_.end() ? nullptr : &*found;
}

std::vector<std::string_view> PassList::names() const {
  return names_where(passes_, [](const Pass&) { return true; });
}

std::vector<std::string_view> PassList::optional_names() const {
  return names_where(passes_, [](const Pass& pass) { return pass.is_optional; });
}

std::vector<std::string_view> PassList::names_that_give(Form form) const {
  return names_where(passes_, [&](const Pass& pass) { return pass.gives == form; });
}

absl::Status PassList::check_exists(const std::string& name) const {
  return find(name) != nullptr ? absl::OkStatus()
                               : bad_option("unknown pass '", name, "'; -print-after=help lists them");
}

absl::Status PassList::check_output(const Options& options) const {
  const bool stops = !options.stop_after.empty();
  if (options.explain && (options.file_type != FileType::Assembly || stops)) {
    return bad_option("-explain comments finished assembly, so it goes with no other -filetype and no -stop-after");
  }
  if (!stops || options.file_type == FileType::Assembly) return absl::OkStatus();
  if (options.file_type != FileType::Dot) return bad_option("-stop-after writes text or DOT, not an object");
  if (find(options.stop_after)->gives == Form::Dag) return absl::OkStatus();
  return bad_option("there is no DAG to draw after '", options.stop_after, "'\nhelp: stop after one of ",
                    listed(names_that_give(Form::Dag)));
}

absl::Status PassList::check(const Options& options) const {
  absl::Status status = options.stop_after.empty() ? absl::OkStatus() : check_exists(options.stop_after);
  for (const std::string& name : options.print_after) {
    if (name != "all") status.Update(check_exists(name));
  }
  for (const std::string& name : options.disabled_passes) {
    status.Update(check_exists(name));
    if (!status.ok() || find(name)->is_optional) continue;
    status = bad_option("the code would be wrong without '", name, "'\nhelp: the passes that can be disabled are ",
                        listed(optional_names()));
  }
  return status.ok() ? check_output(options) : status;
}

}  // namespace gcnisel::driver
