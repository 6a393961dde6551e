load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_ir"])

isel_library(
    name = "build",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//dag/combine",
        "//ir",
    ],
)
