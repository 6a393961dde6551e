load("@rules_shell//shell:sh_test.bzl", "sh_test")

sh_test(
    name = "package_test",
    size = "small",
    srcs = ["//tests/run:python_test.sh"],
    args = ["$(location package_test.py)"],
    data = [
        "package_test.py",
        "//examples:kernels",
        "//python:package",
    ],
    env = {"PYTHONPATH": "python"},
    tags = ["nosan"],
)
