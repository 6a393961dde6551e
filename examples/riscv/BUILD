load("//bazel:defs.bzl", "isel_binary", "isel_library")
load("//bazel:rules.bzl", "rule_matchers", "rule_nodes")

GENERIC_NODES = ["//dag/rules:nodes.rules"]

isel_library(
    name = "isa",
    hdrs = ["isa.h"],
    textual_hdrs = ["instructions.def"],
    deps = ["//isel/machine"],
)

isel_binary(
    name = "rule_compiler",
    srcs = ["rule_compiler.cc"],
    deps = [
        ":isa",
        "//isel/rules:main",
    ],
)

rule_nodes(
    name = "nodes",
    srcs = ["nodes.rules"],
    out = "target_ops.h",
    header = "dag/ops.h",
    imports = GENERIC_NODES,
    namespace = "gcnisel::riscv",
)

rule_matchers(
    name = "legalize",
    srcs = ["legalize.rules"],
    out = "legalize_rules.cc",
    context = "Rewriter",
    header = "examples/riscv/rewriter.h",
    imports = GENERIC_NODES + ["nodes.rules"],
    namespace = "gcnisel::riscv",
)

rule_matchers(
    name = "select",
    srcs = ["select.rules"],
    out = "select_rules.cc",
    compiler = ":rule_compiler",
    context = "Selector",
    header = "examples/riscv/selector.h",
    imports = GENERIC_NODES + ["nodes.rules"],
    namespace = "gcnisel::riscv",
)

isel_library(
    name = "target",
    srcs = [
        "assembly.cc",
        "builder.cc",
        "rewriter.cc",
        "selector.cc",
        "target.cc",
        ":legalize_rules.cc",
        ":select_rules.cc",
    ],
    hdrs = [
        "assembly.h",
        "builder.h",
        "rewriter.h",
        "selector.h",
        "target.h",
        "target_ops.h",
    ],
    deps = [
        ":isa",
        "//dag/build",
        "//dag/combine",
        "//driver",
        "//isel/allocate",
        "//isel/passes",
        "//isel/select",
    ],
)

isel_binary(
    name = "riscv",
    srcs = ["main.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":target",
        "//ir/text",
        "//tools:files",
    ],
)

exports_files(["gcd.ll"])
