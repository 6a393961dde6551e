load("//bazel:defs.bzl", "isel_library", "isel_test")

isel_library(
    name = "shell",
    testonly = True,
    hdrs = ["shell.h"],
    deps = ["//tools:files"],
)

# Needs llvm-22 and lld-22.
isel_test(
    name = "emit_test",
    size = "medium",
    srcs = ["emit_test.cc"],
    deps = [
        ":shell",
        "//ir/text",
        "//target/amdgpu:machine_text",
        "//target/amdgpu/emit",
    ],
)

isel_test(
    name = "command_line_test",
    srcs = ["command_line_test.cc"],
    data = [
        "//tools:gcnsim",
        "//tools:isel",
    ],
    deps = [":shell"],
)
