load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_dag"])

isel_library(
    name = "allocate",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//isel/machine",
        "//isel/passes",
        "@sys_absl//:lib",
    ],
)
