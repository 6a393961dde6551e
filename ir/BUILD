load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

exports_files(["intrinsics.def"])

isel_library(
    name = "ir",
    srcs = [
        "function.cc",
        "intrinsics.cc",
        "source.cc",
        "type.cc",
        "value.cc",
    ],
    hdrs = [
        "function.h",
        "hash_map.h",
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
    srcs = [
        "type_rules.cc",
        "verifier.cc",
    ],
    hdrs = [
        "type_rules.h",
        "verifier.h",
    ],
    deps = [
        ":ir",
        "//ir/analysis",
    ],
)
