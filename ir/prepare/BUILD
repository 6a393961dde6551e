load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

isel_library(
    name = "prepare",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = ["prepare.h"],
    ),
    hdrs = ["prepare.h"],
    deps = [
        "//ir",
        "//ir/analysis",
        "//ir/builder",
    ],
)
