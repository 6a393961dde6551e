load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

isel_library(
    name = "builder",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//ir",
        "//ir:verifier",
    ],
)
