load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:gcn.bzl", "gcn_code_object")

# A generated source, in a folder.
genrule(
    name = "renamed",
    srcs = ["//examples:row_sums.ll"],
    outs = ["generated/sums.ll"],
    cmd = "cp $< $@",
)

gcn_code_object(
    name = "kernels",
    srcs = [
        ":renamed",
        "//examples:row_sums.ll",
    ],
    gpus = [
        "gfx803",
        "gfx90a:xnack-",
    ],
)

gcn_code_object(
    name = "unoptimised",
    srcs = ["slot.ll"],
    flags = ["-O0"],
    gpus = ["gfx803"],
)

sh_test(
    name = "gcn_code_object_test",
    size = "small",
    srcs = ["gcn_code_object_test.sh"],
    data = [
        "slot.ll",
        ":kernels",
        ":unoptimised",
        "//examples:kernels",
        "//tools:gcnsim",
        "//tools:isel",
    ],
)
