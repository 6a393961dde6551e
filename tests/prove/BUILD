load("//bazel:defs.bzl", "isel_test")

# It is long only when prove/answers.txt lacks many answers.
isel_test(
    name = "prove_test",
    size = "medium",
    timeout = "long",
    srcs = [
        "code_test.cc",
        "laws_test.cc",
        "prove_test.cc",
    ],
    copts = ["-fvisibility=default"],  # Z3's exceptions come from a shared library.
    data = [
        "//dag/rules:files",
        "//prove:answers.txt",
        "//target/amdgpu/rules:files",
        "//tools:prove",
    ],
    tags = ["nosan"],
    deps = [
        "//prove",
        "//tests/support:shell",
    ],
)
