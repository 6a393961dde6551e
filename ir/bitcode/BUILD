load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

isel_library(
    name = "bitcode",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["reader.h"],
    ),
    hdrs = ["reader.h"],
    deps = [
        "//ir",
        "//ir/import",
    ],
)
