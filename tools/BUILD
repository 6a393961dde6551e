load("//bazel:defs.bzl", "isel_binary")

isel_binary(
    name = "rule_compiler",
    srcs = ["rule_compiler.cc"],
    visibility = ["//bazel:above_ir"],
    deps = ["//isel/rules:main"],
)
