load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

isel_library(
    name = "interpret",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    copts = ["-ffp-contract=off"],
    deps = ["//ir"],
)
