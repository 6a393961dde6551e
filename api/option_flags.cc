#include "api/option_flags.h"

#include <algorithm>
#include <iterator>
#include <new>

#include "absl/strings/str_cat.h"
#include "api/contents.h"
#include "driver/common_flags.h"
#include "gcnisel/compiler.h"
#include "target/amdgpu/target.h"

namespace gcnisel {
namespace {

using driver::choice_flag;
using driver::number_flag;

std::string list_gpus() {
  std::string text;
  for (const amdgpu::Gpu& gpu : amdgpu::all_gpus()) {
    text += gpu.name;
    for (const std::string_view code_name : gpu.code_names) {
      if (!code_name.empty()) (text += ' ') += code_name;
    }
    text += '\n';
  }
  return text;
}

absl::Status check_triple(const std::string& triple) {
  const bool is_hsa = triple == "amdgcn" || (triple.starts_with("amdgcn-") && triple.find("-amdpal") == triple.npos &&
                                             triple.find("-mesa3d") == triple.npos);
  if (is_hsa) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("cannot compile for '", triple, "'; the only target is amdgcn-amd-amdhsa"));
}

// The hardware's flushing keeps the sign, so it serves only "preserve-sign". Keeping denormals is right for the rest.
driver::Flag denormal_flag(std::string_view name, std::string_view help, Denormals& mode) {
  return choice_flag(name, "preserve-sign|ieee|positive-zero|dynamic", help,
                     [&mode](unsigned choice) { mode = choice == 0 ? Denormals::Flush : Denormals::Keep; });
}

void ignore_choice(unsigned) {}

}  // namespace

driver::Flags compilation_flags(Options& options) {
  driver::Flags flags = {
      {"mcpu", "GPU",
       "A name (gfx803), a code name (fiji) or a target id (gfx90a:xnack-).\n"
       "Default: the file's \"target-cpu\", or else gfx900.",
       [&options](const std::string& name) { return amdgpu::find_subtarget(options.gpu = name).status(); }, list_gpus},
      {"mattr", "+FEATURE,-FEATURE,...", "Switches xnack, sramecc, tgsplit and LLVM's other target features.",
       [&options](const std::string& list) {
         absl::StrAppend(&options.features, options.features.empty() ? "" : ",", list);
         return absl::OkStatus();
       }},
      {"mtriple", "TRIPLE", "Any for amdgcn but PAL's and Mesa's. The output follows the HSA ABI.", check_triple},
      choice_flag("march", "amdgcn", "The only architecture.", ignore_choice),
      choice_flag("relocation-model", "pic|static|dynamic-no-pic", "The code is position-independent with each.",
                  ignore_choice),
      choice_flag("amdhsa-code-object-version", "4|5|6",
                  "For a module that states none. Default: 5, or 6 for a generic target.",
                  [&options](unsigned choice) { options.code_object_version = 4 + choice; }),
      denormal_flag("denormal-fp-math", "For functions that state no mode. Only preserve-sign flushes denormals.",
                    options.denormals),
      denormal_flag("denormal-fp-math-f32", "The same for float alone.", options.denormals_f32),
      number_flag("min-waves", "Keeps each kernel to the registers that allow N waves on a SIMD.", options.min_waves),
      number_flag("max-vgprs", "Keeps each kernel to N vector registers.", options.max_vgprs),
      number_flag("max-sgprs", "Keeps each kernel to N scalar registers.", options.max_sgprs),
  };
  std::ranges::move(driver::output_flags(options, "asm|obj|hsaco|dot"), std::back_inserter(flags));
  return flags;
}

std::string set_option(Options& options, std::string_view flag) noexcept try {
  const amdgpu::Target target;
  driver::Flags flags = compilation_flags(options);
  std::ranges::move(driver::inspection_flags(options, target), std::back_inserter(flags));
  const absl::StatusOr<driver::Arguments> rest = driver::apply_flags(flags, {std::string(flag)});
  if (!rest.ok()) return std::string(rest.status().message());
  if (!rest->list.empty()) return "'" + std::string(flag) + "' asks a question, which only the command answers";
  return rest->operands.empty() ? "" : "'" + rest->operands.front() + "' is no option: it must start with a dash";
} catch (const std::bad_alloc&) {
  return out_of_memory().message;
}

}  // namespace gcnisel
