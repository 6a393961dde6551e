load("//bazel:defs.bzl", "isel_binary", "isel_library", "isel_test")
load("//bazel:rules.bzl", "rule_matchers")

isel_library(
    name = "toy",
    hdrs = ["toy.h"],
    deps = ["//isel/machine"],
)

isel_binary(
    name = "toy_compiler",
    srcs = ["toy_compiler.cc"],
    deps = [
        ":toy",
        "//isel/rules:main",
    ],
)

rule_matchers(
    name = "toy_matchers",
    srcs = ["toy.rules"],
    out = "toy_matchers.cc",
    compiler = ":toy_compiler",
    context = "Graph",
    generic_package = "tests/rules",
    header = "tests/rules/toy.h",
    namespace = "gcnisel::toy",
)

isel_test(
    name = "rules_test",
    srcs = [
        "rules_test.cc",
        ":toy_matchers",
    ],
    deps = [
        ":toy",
        "//isel/rules:generate",
    ],
)
