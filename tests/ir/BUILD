load("//bazel:defs.bzl", "isel_library", "isel_test")

isel_library(
    name = "promises",
    srcs = ["promises.cc"],
    hdrs = ["promises.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//ir:verifier",
        "//ir/prepare",
    ],
)

filegroup(
    name = "cases",
    srcs = glob(["cases/*.txt"]),
    visibility = ["//tests/fuzz:__pkg__"],
)

# `./dev refresh` rewrites the goldens.
isel_test(
    name = "ir_test",
    srcs = [
        "builder_test.cc",
        "control_flow_test.cc",
        "golden_test.cc",
        "interpreter_test.cc",
    ],
    data = [":cases"],
    deps = [
        ":promises",
        "//ir/analysis:graph_traits",
        "//ir/builder",
        "//ir/interpret",
        "//ir/text",
        "//target/amdgpu/dialect",
        "//target/amdgpu/intrinsics:meanings",
    ],
)
