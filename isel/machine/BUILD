load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_dag"])

isel_library(
    name = "machine",
    srcs = ["function.cc"],
    hdrs = [
        "block_list.h",
        "edits.h",
        "function.h",
        "insertions.h",
        "instr.h",
        "instr_info.h",
        "target_info.h",
    ],
)
