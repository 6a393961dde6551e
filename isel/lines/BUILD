load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_dag"])

isel_library(
    name = "lines",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//dag",
        "//ir",
        "//isel/machine",
    ],
)
