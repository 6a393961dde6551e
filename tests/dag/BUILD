load("//bazel:defs.bzl", "isel_test")

isel_test(
    name = "facts_test",
    srcs = ["facts_test.cc"],
    copts = ["-O1"],
    deps = ["//dag"],
)
