load("@rules_shell//shell:sh_test.bzl", "sh_test")

sh_test(
    name = "riscv_test",
    size = "medium",
    srcs = ["//tests/run:python_test.sh"],
    args = ["$(location riscv_test.py)"],
    data = [
        "programs.ll",
        "random_function.py",
        "riscv_test.py",
        "start.s",
        "//examples/riscv",
        "//examples/riscv:gcd.ll",
    ],
)
