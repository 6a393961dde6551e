load("//bazel:defs.bzl", "isel_test")

isel_test(
    name = "parallel_move_test",
    srcs = ["parallel_move_test.cc"],
    deps = ["//isel/allocate"],
)
