"""Generates C++ from .rules files. docs/rules.md describes the language."""

def _generate_impl(ctx):
    files = ctx.files.imports + ctx.files.srcs
    generic = [f for f in files if (f.owner.package + "/").startswith(ctx.attr.generic_package + "/")]
    args = ctx.actions.args()
    args.add_joined("--sources", ctx.files.srcs, join_with = ",")
    args.add_joined("--imports", ctx.files.imports, join_with = ",")
    args.add_joined("--generic", generic, join_with = ",")
    args.add("--header", ctx.attr.header)
    args.add("--cpp_namespace", ctx.attr.namespace)
    args.add("--context=" + ctx.attr.context if ctx.attr.context else "--nodes=true")
    args.add("--output", ctx.outputs.out)
    ctx.actions.run(
        executable = ctx.executable.compiler,
        arguments = [args],
        inputs = files,
        outputs = [ctx.outputs.out],
        mnemonic = "CompileRules",
    )

_generate = rule(
    implementation = _generate_impl,
    attrs = {
        "srcs": attr.label_list(allow_files = [".rules"], mandatory = True),
        "imports": attr.label_list(allow_files = [".rules"]),
        "out": attr.output(mandatory = True),
        "header": attr.string(mandatory = True),
        "namespace": attr.string(mandatory = True),
        "context": attr.string(),
        # The nodes that are declared in or below this package make up dag::Op. All others are a target's.
        "generic_package": attr.string(default = "dag"),
        "compiler": attr.label(default = "//tools:rule_compiler", executable = True, cfg = "host"),
    },
)

def rule_nodes(name, srcs, out, namespace = "gcnisel::dag", header = "dag/op_info.h", **kwargs):
    """Writes the header `out` for the nodes that `srcs` declare.

    A target gives its `namespace`, the generic files as `imports`, and a `header` that declares dag::Op.
    """
    _generate(name = name, srcs = srcs, out = out, namespace = namespace, header = header, **kwargs)

def rule_matchers(name, srcs, out, namespace, header, context, **kwargs):
    """Writes the source file `out`, with a function for each rule set of `srcs`.

    `header` declares the class `context`. Select rules need a `compiler` that knows the target's instructions.
    """
    _generate(name = name, srcs = srcs, out = out, namespace = namespace, header = header, context = context, **kwargs)
