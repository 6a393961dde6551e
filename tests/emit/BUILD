load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:defs.bzl", "isel_test")

# Needs llvm-22 and lld-22.
isel_test(
    name = "emit_test",
    size = "medium",
    srcs = ["emit_test.cc"],
    deps = [
        "//ir/text",
        "//target/amdgpu:machine_text",
        "//target/amdgpu/dialect",
        "//target/amdgpu/emit",
        "//tests/support:shell",
    ],
)

isel_test(
    name = "command_line_test",
    srcs = [
        "command_line_test.cc",
        "target_flags_test.cc",
    ],
    data = [
        "//tools:gcnsim",
        "//tools:isel",
    ],
    deps = ["//tests/support:shell"],
)

sh_test(
    name = "code_object_test",
    size = "small",
    srcs = ["//tests/run:python_test.sh"],
    args = ["$(location code_object_test.py)"],
    data = [
        "code_object_test.py",
        "elf.py",
        "linked.ll",
        "//examples:row_sums.ll",
        "//tools:isel",
    ],
)
