load("//bazel:defs.bzl", "isel_library", "isel_test")

isel_library(
    name = "inputs",
    testonly = True,
    hdrs = ["inputs.h"],
    data = ["//tests/run:kernels"],
    deps = ["//tools:files"],
)

isel_test(
    name = "library_test",
    srcs = [
        "builder_test.cc",
        "library_test.cc",
    ],
    deps = [
        ":inputs",
        "//api:gcnisel",
    ],
)

isel_test(
    name = "memory_test",
    size = "medium",
    srcs = ["memory_test.cc"],
    deps = [
        ":inputs",
        "//api:gcnisel",
        "//tests/support:shell",
    ],
)

isel_test(
    name = "threads_test",
    size = "medium",
    srcs = [
        "reading_threads_test.cc",
        "threads_test.cc",
    ],
    deps = [
        ":inputs",
        "//api:compiler",
    ],
)

sh_test(
    name = "examples_test",
    size = "small",
    srcs = ["examples_test.sh"],
    data = [
        "//api:libgcnisel.so",
        "//examples:jit.py",
        "//examples/frontend",
    ],
    tags = ["nosan"],  # Python can't load a sanitized library.
)
