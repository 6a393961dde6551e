load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:defs.bzl", "isel_binary", "isel_library")

# These need libFuzzer, and so --config=asan. `./dev sanitize` and `./dev fuzz` run them.

isel_library(
    name = "text_mutator",
    srcs = ["text_mutator.cc"],
    tags = ["manual"],
    deps = ["@sys_absl//:lib"],
    alwayslink = True,
)

FUZZERS = {
    "ir": [
        ":text_mutator",
        "//api:compiler",
        "//ir/text",
    ],
    "bitcode": [
        "//ir/bitcode",
        "//ir/link",
        "//target/amdgpu/dialect",
    ],
    "machine_text": [
        ":text_mutator",
        "//target/amdgpu:machine_text",
    ],
    "code_object": ["//target/amdgpu/sim"],
}

[
    isel_binary(
        name = name + "_fuzzer",
        srcs = [name + "_fuzzer.cc"],
        copts = ["-O0"],
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        deps = deps,
    )
    for name, deps in FUZZERS.items()
]

[
    sh_test(
        name = name + "_test",
        size = "medium",
        srcs = ["//tests/run:python_test.sh"],
        args = [
            "$(location fuzz.py)",
            name,
        ],
        data = [
            "fuzz.py",
            name + "_fuzzer",
            "//ir:intrinsics.def",
            "//ir/import:llvm_notions.cc",
            "//ir/text:parser/words.cc",
            "//target/amdgpu/dialect:dialect.cc",
            "//target/amdgpu/intrinsics:rows",
            "//target/amdgpu/isa:table_text",
            "//tests/golden:files",
            "//tests/ir:cases",
            "//tests/run:kernels",
            "//tools:isel",
        ],
        tags = ["manual"],
    )
    for name in FUZZERS
]

test_suite(
    name = "fuzzers",
    tags = ["manual"],
    tests = [name + "_test" for name in FUZZERS],
)
