load("@rules_shell//shell:sh_test.bzl", "sh_test")

sh_test(
    name = "transcripts_test",
    size = "small",
    srcs = ["//tests/run:python_test.sh"],
    args = ["$(location transcripts_test.py)"],
    data = [
        "transcripts_test.py",
        "//:docs",
        "//tools:isel",
    ],
    tags = ["nosan"],
)
