load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

exports_files(["intrinsics.def"])

isel_library(
    name = "ir",
    srcs = [
        "debug_info.cc",
        "function.cc",
        "intrinsic_table.cc",
        "operations.cc",
        "source.cc",
        "type.cc",
        "type_copier.cc",
    ],
    hdrs = [
        "debug_info.h",
        "function.h",
        "hash_map.h",
        "intrinsic_table.h",
        "intrinsics.h",
        "module.h",
        "operations.h",
        "signature.h",
        "source.h",
        "type.h",
        "type_copier.h",
        "value.h",
    ],
    textual_hdrs = glob(["*.def"]),
    deps = ["@sys_absl//:lib"],
)

isel_library(
    name = "threads",
    srcs = ["threads.cc"],
    hdrs = ["threads.h"],
    linkopts = ["-pthread"],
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
