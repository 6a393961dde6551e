load("//bazel:defs.bzl", "isel_library")
load("//bazel:rules.bzl", "rule_matchers", "rule_nodes")

package(default_visibility = ["//bazel:above_target"])

rule_nodes(
    name = "target_ops",
    srcs = ["//target/amdgpu/rules:nodes.rules"],
    out = "target_ops.h",
    header = "dag/ops.h",
    imports = ["//dag/rules:nodes.rules"],
    namespace = "gcnisel::amdgpu",
)

rule_matchers(
    name = "matchers",
    srcs = [
        "//target/amdgpu/rules:combine.rules",
        "//target/amdgpu/rules:legalize_integers.rules",
        "//target/amdgpu/rules:legalize_floats.rules",
    ],
    out = "target_rules.cc",
    context = "Rewriter",
    header = "target/amdgpu/lower/rewriter.h",
    imports = [
        "//dag/rules:nodes.rules",
        "//target/amdgpu/rules:nodes.rules",
    ],
    namespace = "gcnisel::amdgpu",
)

# For the prover, which need not wait for the rest.
isel_library(
    name = "generic_rewrites",
    hdrs = [
        "access_rewrites.h",
        "operation_transfer.h",
        "target_ops.h",
    ],
    deps = [
        "//dag",
        "//target/amdgpu/isa",
    ],
)

isel_library(
    name = "lower",
    srcs = glob(["*.cc"]) + [":target_rules.cc"],
    hdrs = glob(["*.h"]) + ["target_ops.h"],
    deps = [
        "//dag/build",
        "//dag/combine",
        "//target/amdgpu/abi",
        "//target/amdgpu/intrinsics",
        "//target/amdgpu/isa",
    ],
)
