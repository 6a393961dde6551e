load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_target"])

isel_library(
    name = "driver",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    copts = ["-Os"],  # It runs once for each pass, and prints.
    deps = [
        "//dag",
        "//dag/combine",
        "//ir:threads",
        "//ir:verifier",
        "//ir/prepare",
        "//ir/text",
        "//isel/machine/text",
    ],
)
