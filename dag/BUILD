load("//bazel:defs.bzl", "isel_library")
load("//bazel:rules.bzl", "rule_nodes")

package(default_visibility = ["//bazel:above_ir"])

rule_nodes(
    name = "ops",
    srcs = ["//dag/rules:nodes.rules"],
    out = "ops.h",
)

isel_library(
    name = "dag",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]) + ["ops.h"],
    deps = [
        "//ir",
        "//ir/prepare",
        "@sys_absl//:lib",
    ],
)
