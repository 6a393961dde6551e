#include "target/amdgpu/choose_subtarget.h"

#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/features.h"

namespace gcnisel::amdgpu {
namespace {

constexpr std::string_view kDefaultGpu = "gfx900";
constexpr unsigned kDefaultVersion = 5;
constexpr unsigned kFirstGenericVersion = 6;

// A feature of the target id. All functions of a code object share its setting.
struct SharedFeature {
  const char* name;
  FeatureMode Subtarget::*mode;
  std::optional<bool> FeatureChoices::*choice;
};

constexpr SharedFeature kSharedFeatures[] = {{"xnack", &Subtarget::xnack, &FeatureChoices::xnack},
                                             {"sramecc", &Subtarget::sramecc, &FeatureChoices::sramecc}};

constexpr FeatureMode mode_of(bool is_on) { return is_on ? FeatureMode::On : FeatureMode::Off; }

// A list that only switches one size off asks for the other.
std::optional<unsigned> wave_size_in(std::string_view features) {
  const std::optional<bool> narrow = find_feature(features, "wavefrontsize32");
  const std::optional<bool> wide = find_feature(features, "wavefrontsize64");
  if (!narrow && !wide) return std::nullopt;
  return wide.value_or(narrow == false) ? 64 : 32;
}

// The options speak first, and then the functions in their order. A later wish never changes what is decided.
class SubtargetChooser {
 public:
  SubtargetChooser(const ir::Module& module, const Options& options, std::vector<ir::Report>& warnings)
      : module_(module), options_(options), warnings_(warnings) {}

  absl::StatusOr<Subtarget> choose() {
    absl::Status status = choose_gpu();
    if (status.ok()) status = take_features_of_options();
    if (status.ok()) status = take_features_of_functions();
    if (status.ok()) status = choose_version();
    if (!status.ok()) return status;
    choose_wave_size();
    return subtarget_;
  }

 private:
  absl::Status choose_gpu() {
    absl::StatusOr<Subtarget> chosen = find_subtarget(options_.gpu.empty() ? kDefaultGpu : options_.gpu);
    if (!chosen.ok()) return chosen.status();
    subtarget_ = *chosen;
    bool is_decided = !options_.gpu.empty();
    for (const ir::Function& function : module_.functions) {
      const std::string& wish = function.signature.attributes.target_cpu;
      if (!ir::is_emitted(function) || wish.empty() || wish.starts_with("generic")) continue;
      const absl::StatusOr<Subtarget> wished = find_subtarget(wish);
      if (!is_decided) {
        if (!wished.ok()) return module_.error_at(function.signature, std::string(wished.status().message()));
        subtarget_ = *wished;
        is_decided = true;
      } else if (!wished.ok() || wished->name != subtarget_.name) {
        warn_of_overruling(function.signature, "target-cpu", wish);
        break;
      }
    }
    return absl::OkStatus();
  }

  absl::Status take_features_of_options() {
    const absl::StatusOr<FeatureChoices> choices = read_features(options_.features, subtarget_);
    if (!choices.ok()) return choices.status();
    if (!choices->unknown.empty()) {
      return absl::InvalidArgumentError(absl::StrCat("unknown target feature '", choices->unknown.front(), "'"));
    }
    for (const auto& [name, mode, choice] : kSharedFeatures) {
      const std::optional<bool> wish = (*choices).*choice;
      if (!wish || (subtarget_.*mode == FeatureMode::Unsupported && !*wish)) continue;
      if (subtarget_.*mode == FeatureMode::Unsupported) {
        return absl::InvalidArgumentError(absl::StrCat(std::string(subtarget_.name), " has no ", name, " setting"));
      }
      if (subtarget_.*mode == mode_of(!*wish)) {
        return absl::InvalidArgumentError(absl::StrCat("-mattr and the target id disagree about ", name));
      }
      subtarget_.*mode = mode_of(*wish);
    }
    if (choices->tg_split == true && !subtarget_.has_tg_split) {
      return absl::InvalidArgumentError(absl::StrCat(std::string(subtarget_.name), " has no tgsplit setting"));
    }
    return absl::OkStatus();
  }

  absl::Status take_features_of_functions() {
    const Subtarget of_options = subtarget_;
    std::string_view last_list;  // Frontends give most functions the same one.
    for (const ir::Function& function : module_.functions) {
      const ir::Signature& signature = function.signature;
      if (!ir::is_emitted(function) || signature.attributes.target_features == last_list) continue;
      last_list = signature.attributes.target_features;
      const absl::StatusOr<FeatureChoices> choices = read_features(signature.attributes.target_features, subtarget_);
      if (!choices.ok()) return module_.error_at(signature, std::string(choices.status().message()));
      for (const std::string& name : choices->unknown) {
        warn(signature, absl::StrCat("ignoring the unknown target feature '", name, "'"));
      }
      for (const SharedFeature& feature : kSharedFeatures) {
        const std::optional<bool> wish = (*choices).*feature.choice;
        if (!wish) continue;
        if (absl::Status status = take_wish(signature, feature, *wish, of_options); !status.ok()) return status;
      }
    }
    return absl::OkStatus();
  }

  absl::Status take_wish(const ir::Signature& function, const SharedFeature& feature, bool is_on,
                         const Subtarget& of_options) {
    FeatureMode& mode = subtarget_.*feature.mode;
    if (mode == FeatureMode::Any) mode = mode_of(is_on);
    if (mode == mode_of(is_on) || (mode == FeatureMode::Unsupported && !is_on)) return absl::OkStatus();
    const std::string wish = absl::StrCat(is_on ? "+" : "-", feature.name);
    if (of_options.*feature.mode != FeatureMode::Any) {
      warn_of_overruling(function, "target-features", wish);
      return absl::OkStatus();
    }
    return module_.error_at(function,
                            absl::StrCat("'", function.name, "' asks for ", wish,
                                         ", and an earlier function for the opposite\nhelp: a code object has "
                                         "one setting, which -mattr can choose"));
  }

  // For the functions that state none. They follow the first that does, which may well call them.
  void choose_wave_size() {
    if (!subtarget_.has_wave32) return;
    for (const ir::Function& function : module_.functions) {
      const std::optional<unsigned> size = wave_size_in(function.signature.attributes.target_features);
      if (size && ir::is_emitted(function)) return subtarget_.set_wave_size(*size);
    }
  }

  absl::Status choose_version() {
    unsigned version = module_.code_object_version != 0 ? module_.code_object_version : options_.code_object_version;
    const bool is_generic = subtarget_.generic_version != 0;
    if (version == 0) version = is_generic ? kFirstGenericVersion : kDefaultVersion;
    if (version < 4 || version > 6) return absl::InvalidArgumentError("the code object's version must be 4, 5 or 6");
    if (is_generic && version < kFirstGenericVersion) {
      return absl::InvalidArgumentError(
          absl::StrCat(std::string(subtarget_.name), " needs code object version 6, not ", version));
    }
    subtarget_.code_object_version = static_cast<uint8_t>(version);
    return absl::OkStatus();
  }

  void warn(const ir::Signature& function, const std::string& message) {
    warnings_.push_back(module_.source.report(function.location, "warning", message));
  }
  void warn_of_overruling(const ir::Signature& function, const char* attribute, const std::string& wish) {
    warn(function,
         absl::StrCat("compiling for ", subtarget_.target_id(), ", though \"", attribute, "\" asks for ", wish));
  }

  const ir::Module& module_;
  const Options& options_;
  std::vector<ir::Report>& warnings_;
  Subtarget subtarget_;
};

RegisterLimits limits_of(const ir::Signature& function, const Options& options) {
  const auto choose = [&](uint32_t of_options, uint32_t own) {
    return function.is_kernel && of_options != 0 ? of_options : own;
  };
  const ir::FunctionAttributes& own = function.attributes;
  // A caller may keep anything in the accumulators of a callee that says it needs none.
  const auto [least_agprs, most_agprs] = own.accumulators.value_or(std::array{UINT32_MAX, UINT32_MAX});
  return {.min_waves = choose(options.limits.min_waves, own.min_waves_per_eu),
          .max_vgprs = choose(options.limits.max_vgprs, own.max_vector_registers),
          .max_sgprs = choose(options.limits.max_sgprs, own.max_scalar_registers),
          .max_agprs = !function.is_kernel && least_agprs == 0 ? 0 : most_agprs};
}

}  // namespace

absl::StatusOr<Subtarget> choose_subtarget(const ir::Module& module, const Options& options,
                                           std::vector<ir::Report>& warnings) {
  return SubtargetChooser(module, options, warnings).choose();
}

Subtarget subtarget_for(const ir::Signature& function, const Subtarget& of_module, const Options& options) {
  const ir::FunctionAttributes& own = function.attributes;
  Subtarget subtarget = of_module;
  const auto is_on = [&](std::string_view feature) {
    return find_feature(options.features, feature).value_or(find_feature(own.target_features, feature) == true);
  };
  subtarget.tg_split = subtarget.has_tg_split && is_on("tgsplit");
  if (subtarget.has_wave32) {
    subtarget.cu_mode = is_on("cumode");
    subtarget.set_wave_size(
        wave_size_in(options.features).value_or(wave_size_in(own.target_features).value_or(of_module.wave_size())));
  }
  subtarget.limits = limits_of(function, options);

  subtarget.denormals = own.states_denormals ? own.denormals : options.denormals.value_or(own.denormals);
  subtarget.denormals_f32 = own.denormals_f32;
  if (!own.states_denormals_f32 && options.denormals) subtarget.denormals_f32 = subtarget.denormals;
  if (!own.states_denormals_f32 && options.denormals_f32) subtarget.denormals_f32 = *options.denormals_f32;
  return subtarget;
}

}  // namespace gcnisel::amdgpu
