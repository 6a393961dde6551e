load("//bazel:defs.bzl", "isel_library", "isel_test")

isel_library(
    name = "llvm_tools",
    testonly = True,
    srcs = ["llvm_tools.cc"],
    hdrs = ["llvm_tools.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["@sys_absl//:lib"],
)

isel_test(
    name = "isa_test",
    size = "medium",
    srcs = ["isa_test.cc"],
    deps = [
        ":llvm_tools",
        "//target/amdgpu/isa",
    ],
)
