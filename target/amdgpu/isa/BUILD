load("//bazel:defs.bzl", "isel_binary", "isel_library")

package(default_visibility = ["//bazel:above_target"])

filegroup(
    name = "table_text",
    srcs = [
        "table/sets.instrs",
        "table/scalar.instrs",
        "table/vector.instrs",
        "table/convert.instrs",
        "table/matrix.instrs",
        "table/compare.instrs",
        "table/memory.instrs",
        "table/rdna.instrs",
        "table/rdna_scalar_codes.instrs",
        "table/rdna_vector_codes.instrs",
        "table/rdna_memory_codes.instrs",
    ],
)

isel_binary(
    name = "compile_table",
    srcs = ["table/compile_table.cc"],
    copts = ["-O0"],
    deps = [
        "//isel/machine",
        "@sys_absl//:lib",
    ],
)

genrule(
    name = "tables",
    srcs = [":table_text"],
    outs = [
        "opcodes.h",
        "tables.cc",
    ],
    cmd = "$(location :compile_table) $(OUTS) $(SRCS)",
    tools = [":compile_table"],
)

isel_library(
    name = "isa",
    srcs = glob(["*.cc"]) + [":tables.cc"],
    hdrs = glob(["*.h"]) + ["opcodes.h"],
    deps = [
        "//ir",
        "//isel/machine",
        "@sys_absl//:lib",
    ],
)
