// All the passes of a compilation by name: those on IR, and then the target's.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "driver/options.h"
#include "driver/target.h"

namespace gcnisel::driver {

class PassList {
 public:
  explicit PassList(const Target& target);

  std::span<const Pass> of_target() const { return std::span(passes_).subspan(num_ir_passes_); }
  const Pass* find(std::string_view name) const;
  // The form that one of these passes takes.
  Form needs(const Pass& pass) const { return &pass == passes_.data() ? Form::Ir : (&pass - 1)->gives; }

  std::vector<std::string_view> names() const;
  std::vector<std::string_view> optional_names() const;
  std::vector<std::string_view> names_that_give(Form form) const;

  // Whether the passes that the options name exist, and can do what is asked of them.
  absl::Status check(const Options& options) const;

 private:
  absl::Status check_exists(const std::string& name) const;
  absl::Status check_output(const Options& options) const;

  std::vector<Pass> passes_;
  size_t num_ir_passes_ = 0;
};

}  // namespace gcnisel::driver
