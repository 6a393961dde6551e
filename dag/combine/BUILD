load("//bazel:defs.bzl", "isel_library")
load("//bazel:rules.bzl", "rule_matchers")

package(default_visibility = ["//bazel:above_ir"])

rule_matchers(
    name = "matchers",
    srcs = [
        "//dag/rules:expand.rules",
        "//dag/rules:narrow.rules",
        "//dag/rules:simplify.rules",
    ],
    out = "generic_rules.cc",
    context = "Rewriter",
    header = "dag/combine/rewriter.h",
    imports = ["//dag/rules:nodes.rules"],
    namespace = "gcnisel::dag",
)

# For the prover, which need not wait for the rest.
isel_library(
    name = "generic_rewrites",
    hdrs = [
        "constant_division.h",
        "demanded.h",
        "loads.h",
        "structure.h",
    ],
    deps = ["//dag"],
)

isel_library(
    name = "combine",
    srcs = glob(["*.cc"]) + [":generic_rules.cc"],
    hdrs = glob(["*.h"]),
    deps = ["//dag"],
)
