config_setting(
    name = "sanitized",
    define_values = {"sanitize": "1"},
    visibility = ["//visibility:public"],
)

config_setting(
    name = "optimized",
    values = {"compilation_mode": "opt"},
    visibility = ["//visibility:public"],
)

# The layers. Each group names the packages that may use a layer's libraries.

package_group(
    name = "above_target",
    packages = [
        "//api/...",
        "//examples/...",
        "//prove/...",
        "//target/...",
        "//tests/...",
        "//tools/...",
    ],
)

package_group(
    name = "above_dag",
    includes = [":above_target"],
    packages = [
        "//driver/...",
        "//isel/...",
    ],
)

package_group(
    name = "above_ir",
    includes = [":above_dag"],
    packages = ["//dag/..."],
)

package_group(
    name = "all_layers",
    includes = [":above_ir"],
    packages = ["//ir/..."],
)
