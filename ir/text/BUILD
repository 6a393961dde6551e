load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

exports_files(["parser/words.cc"])

isel_library(
    name = "text",
    srcs = glob([
        "*.cc",
        "parser/*",
    ]),
    hdrs = glob(["*.h"]),
    deps = [
        "//ir",
        "//ir:threads",
        "//ir/import",
    ],
)
