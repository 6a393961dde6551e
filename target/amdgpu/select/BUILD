load("//bazel:defs.bzl", "isel_library")
load("//bazel:rules.bzl", "rule_matchers")

package(default_visibility = ["//bazel:above_target"])

rule_matchers(
    name = "matchers",
    srcs = [
        "//target/amdgpu/rules:select_scalar.rules",
        "//target/amdgpu/rules:select_vector.rules",
        "//target/amdgpu/rules:select_floats.rules",
        "//target/amdgpu/rules:select_scalar_floats.rules",
    ],
    out = "selection_rules.cc",
    compiler = "//target/amdgpu/rules:compiler",
    context = "Selector",
    header = "target/amdgpu/select/selector.h",
    imports = [
        "//dag/rules:nodes.rules",
        "//target/amdgpu/rules:nodes.rules",
    ],
    namespace = "gcnisel::amdgpu",
)

# For the prover, which need not wait for the rest.
isel_library(
    name = "generic_patterns",
    hdrs = [
        "access_patterns.h",
        "modifiers.h",
        "offsets.h",
    ],
    deps = [
        "//dag",
        "//target/amdgpu/isa",
    ],
)

isel_library(
    name = "select",
    srcs = glob(["*.cc"]) + [":selection_rules.cc"],
    hdrs = glob(["*.h"]),
    deps = [
        "//isel/select",
        "//target/amdgpu/abi",
        "//target/amdgpu/lower",
        "//target/amdgpu/passes",
    ],
)
