load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

exports_files(["llvm_notions.cc"])

isel_library(
    name = "import",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//ir",
        "//ir/builder",
    ],
)
