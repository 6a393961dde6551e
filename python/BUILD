load("//bazel:defs.bzl", "isel_binary")

# The C library, which looks for Abseil beside itself first. A wheel holds copies, since Debian's archives of Abseil
# are not position-independent and so can't be linked in. The old kind of run path serves Abseil's own needs too.
isel_binary(
    name = "gcnisel/libgcnisel.so",
    linkopts = [
        "-Wl,--version-script=$(location //api:c/exports.lds)",
        "-Wl,--gc-sections",
        "-Wl,--disable-new-dtags,-rpath,$$ORIGIN",
    ],
    linkshared = True,
    deps = [
        "//api:c/exports.lds",
        "//api:gcnisel",
    ],
)

filegroup(
    name = "package",
    srcs = glob(["gcnisel/**/*.py"]) + [":gcnisel/libgcnisel.so"],
    visibility = ["//tests:__subpackages__"],
)
