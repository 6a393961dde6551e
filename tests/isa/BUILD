load("//bazel:defs.bzl", "isel_test")

isel_test(
    name = "isa_test",
    size = "medium",
    srcs = ["isa_test.cc"],
    deps = [
        "//target/amdgpu/assembler",
        "//target/amdgpu/isa",
        "//tests/support:shell",
    ],
)
