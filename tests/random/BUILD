load("@rules_shell//shell:sh_test.bzl", "sh_test")

sh_test(
    name = "difftest_test",
    size = "medium",
    srcs = ["difftest_test.sh"],
    args = ["$(location //tools:difftest)"],
    data = ["//tools:difftest"],
)
