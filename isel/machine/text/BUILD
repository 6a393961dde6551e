load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_dag"])

isel_library(
    name = "text",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    copts = ["-Os"],  # Only for debugging.
    deps = [
        "//ir",
        "//isel/machine",
    ],
)
