load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

isel_library(
    name = "ir",
    srcs = [
        "source.cc",
        "type.cc",
    ],
    hdrs = [
        "function.h",
        "intrinsics.h",
        "module.h",
        "signature.h",
        "source.h",
        "type.h",
        "value.h",
    ],
    textual_hdrs = ["intrinsics.def"],
    deps = ["@sys_absl//:lib"],
)

isel_library(
    name = "verifier",
    hdrs = ["verifier.h"],
    deps = [":ir"],
)
