load("//bazel:defs.bzl", "isel_library", "isel_test")

isel_library(
    name = "programs",
    testonly = True,
    srcs = ["programs.cc"],
    hdrs = ["programs.h"],
    deps = [
        "//target/amdgpu/sim",
        "//tests/support:shell",
        "@sys_gtest//:lib",
    ],
)

isel_test(
    name = "sim_test",
    size = "medium",
    timeout = "long",
    srcs = [
        "assembly_test.cc",
        "compiled_test.cc",
        "input_test.cc",
    ],
    data = glob(["*.cases"]) + ["//tools:gcnsim"],
    deps = [":programs"],
)

isel_test(
    name = "symbolic_test",
    srcs = ["symbolic_test.cc"],
    copts = ["-O0"],
    deps = [
        "//target/amdgpu/sim:integer_meanings",
        "@sys_z3//:lib",
    ],
)
