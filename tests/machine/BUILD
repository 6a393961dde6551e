load("//bazel:defs.bzl", "isel_test")

isel_test(
    name = "edits_test",
    srcs = ["edits_test.cc"],
    deps = ["//isel/machine"],
)

isel_test(
    name = "text_test",
    srcs = ["text_test.cc"],
    deps = ["//target/amdgpu:machine_text"],
)
