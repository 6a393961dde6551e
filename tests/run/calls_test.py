"""Kernels of one compiler call the functions of the other. They must get what llc's kernels get from its own."""

import random
import unittest

from machine import HEADER, LlcCode, bits_of, isel, launch, link, llc_object, pack, simulate, unpack

ID = "%id = call i32 @llvm.amdgcn.workitem.id.x()"
RECORD = "{ i8, i64, <3 x i16>, float }"


def busy(name, count, attribute="", seed="%seed = add i32 %a, 0"):
    """Holds `count` values at once, so that it needs the registers that a callee must save, or spills."""
    lines = [seed, f"%v0 = add i32 %seed, {count}"]
    lines += [f"%m{i} = mul i32 %v{i}, %v{i}\n%v{i + 1} = xor i32 %m{i}, %seed" for i in range(count)]
    lines += [f"%s{count} = mul i32 %v{count}, 3"]
    lines += [f"%t{i} = mul i32 %s{i + 1}, %v{i}\n%s{i} = add i32 %t{i}, %v{i}" for i in reversed(range(count))]
    return "i32", name, ["i32"], "\n".join([*lines, "ret i32 %s0"]), attribute


# Result, name, parameters (%a, %b and so on), body, attributes.
FUNCTIONS = [
    (RECORD, "record", [RECORD, "i32"], f"""%x = extractvalue {RECORD} %a, 1
        %w = sext i32 %b to i64
        %y = mul i64 %x, %w
        %r = insertvalue {RECORD} %a, i64 %y, 1
        ret {RECORD} %r""", ""),
    ("i64", "stack", ["<30 x i32>", "i64", "i16", "i1", "double"], """%x = extractelement <30 x i32> %a, i32 29
        %y = zext i32 %x to i64
        %z = sext i16 %c to i64
        %bits = bitcast double %e to i64
        %chosen = select i1 %d, i64 %b, i64 %bits
        %s = add i64 %y, %z
        %r = xor i64 %s, %chosen
        ret i64 %r""", ""),
    ("[40 x i32]", "large_result", ["[40 x i32]", "i32"],
     "%r = insertvalue [40 x i32] %a, i32 %b, 37\nret [40 x i32] %r", ""),
    ("signext i8", "narrow", ["i8 zeroext", "<3 x i8>", "i1 zeroext"], """%x = extractelement <3 x i8> %b, i32 2
        %s = sub i8 %a, %x
        %r = select i1 %c, i8 %s, i8 %a
        ret i8 %r""", ""),
    ("<3 x half>", "halves", ["<3 x i16>", "i16"], """%x = insertelement <3 x i16> %a, i16 %b, i32 1
        %y = and <3 x i16> %x, splat (i16 16383)
        %r = bitcast <3 x i16> %y to <3 x half>
        ret <3 x half> %r""", ""),
    ("i32", "by_value", ["i32", "ptr addrspace(5) byval([8 x i32]) align 4"], """%local = alloca [8 x i32], addrspace(5)
        call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) align 4 %local, ptr addrspace(5) align 4 %b, i32 32, i1 true)
        %i = and i32 %a, 7
        %p = getelementptr i32, ptr addrspace(5) %local, i32 %i
        %r = load volatile i32, ptr addrspace(5) %p
        ret i32 %r""", ""),
    ("i32", "position", ["i32 inreg", "i32 inreg"], f"""{ID}
        %group = call i32 @llvm.amdgcn.workgroup.id.x()
        %x = mul i32 %group, %a
        %y = add i32 %x, %b
        %r = add i32 %y, %id
        ret i32 %r""", ""),
    ("i64", "nested", ["i64", "i32"], """%x = call i64 @descend(i64 %a, i32 3)
        %y = call i64 (i32, ...) @variable(i32 %b, i32 7, i64 %x)
        %r = xor i64 %y, %a
        ret i64 %r""", ""),
    busy("far_spills", 90, '"amdgpu-num-vgpr"="48"', """%room = alloca [1100 x i32], addrspace(5)
        store volatile i32 %a, ptr addrspace(5) %room
        %seed = load volatile i32, ptr addrspace(5) %room"""),
    busy("saved_vectors", 55),
    busy("spilled_vectors", 90, '"amdgpu-num-vgpr"="48"'),
    busy("spilled_scalars", 45, seed="%seed = call i32 @llvm.amdgcn.workgroup.id.x()"),
]
# These stay with the callers, so that `nested` calls back into the other compiler's code.
CALLED_BACK = """define protected i64 @descend(i64 %x, i32 %depth) {
  %is_bottom = icmp eq i32 %depth, 0
  br i1 %is_bottom, label %bottom, label %deeper
bottom:
  ret i64 %x
deeper:
  %below = sub i32 %depth, 1
  %inner = call i64 @descend(i64 %x, i32 %below)
  %r = mul i64 %inner, %x
  ret i64 %r
}
define protected i64 @variable(i32 %first, ...) {
  %slot = alloca ptr, addrspace(5)
  %list = addrspacecast ptr addrspace(5) %slot to ptr
  call void @llvm.va_start.p0(ptr %list)
  %arguments = load ptr, ptr %list
  %second = getelementptr i8, ptr %arguments, i64 4
  %r = load i64, ptr %second, align 4
  ret i64 %r
}
"""
DECLARED_BACK = "declare protected i64 @descend(i64, i32)\ndeclare protected i64 @variable(i32, ...)\n"
KEPT = 40  # Values that the caller holds across the call, some of them in the registers that a callee must save.


def callee(result, name, parameters, body, attributes):
    listed = ", ".join(f"{parameter} %{letter}" for parameter, letter in zip(parameters, "abcde"))
    return f"define protected {result} @{name}({listed}) {attributes} {{\n{body}\n}}\n"


def caller(result, name, parameters, *_):
    plain = result.removeprefix("signext ")
    lines = [f"declare protected {result} @{name}({', '.join(parameters)})",
             f"define amdgpu_kernel void @call_{name}(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %uniform) "
             '"amdgpu-flat-work-group-size"="64,64" {',
             "; ENTRY", "%copy = alloca [8 x i32], addrspace(5)", ID,
             "%from = getelementptr [256 x i8], ptr addrspace(1) %in, i32 %id",
             "%to = getelementptr [256 x i8], ptr addrspace(1) %out, i32 %id",
             "call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 4 %copy, "
             "ptr addrspace(1) align 4 %from, i32 32, i1 false)"]
    lines += [f"%k{i} = load volatile i32, ptr addrspace(1) %from" for i in range(KEPT)]
    arguments = []
    for i, parameter in enumerate(parameters):
        if "byval" in parameter or "inreg" in parameter:
            arguments.append(f"{parameter} {'%copy' if 'byval' in parameter else '%uniform'}")
            continue
        t = parameter.removesuffix(" zeroext")
        lines.append(f"%p{i} = getelementptr i32, ptr addrspace(1) %from, i32 {4 * i}")
        value = "trunc i32 %k0 to i1" if t == "i1" else f"load {t}, ptr addrspace(1) %p{i}, align 16"
        lines.append(f"%x{i} = {value}")
        arguments.append(f"{parameter} %x{i}")
    lines += ["%skips = icmp ugt i32 %id, 50", "br i1 %skips, label %after, label %call", "call:",
              f"%r = call {result} @{name}({', '.join(arguments)})", f"store {plain} %r, ptr addrspace(1) %to",
              "br label %after", "after:", "%s0 = add i32 %uniform, 0"]
    lines += [f"%m{i} = mul i32 %s{i}, 3\n%s{i + 1} = add i32 %m{i}, %k{i}" for i in range(KEPT)]
    lines += ["%last = getelementptr i32, ptr addrspace(1) %to, i32 63", f"store i32 %s{KEPT}, ptr addrspace(1) %last"]
    return "\n".join([*lines, "ret void\n}\n"])


# The kernel's own inputs push the address of its wide load into the middle of the few scalar registers that it may use.
# The function has no sixteen in a row.
WIDE_LOADS = """
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %work, ptr addrspace(1) %more,
                             ptr addrspace(1) %in, i32 %a, i32 %b, i32 %c, i32 %d) "amdgpu-num-sgpr"="48" {
  %wide = load <16 x i32>, ptr addrspace(1) %in, align 16
  %first = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %wide)
  %constants = addrspacecast ptr addrspace(1) %work to ptr addrspace(4)
  %second = call i32 @sum(ptr addrspace(4) inreg %constants, i32 %a, i32 %b, i32 %c, i32 %d)
  %both = add i32 %first, %second
  store i32 %both, ptr addrspace(1) %out
  ret void
}
define internal i32 @sum(ptr addrspace(4) inreg %p, i32 %a, i32 %b, i32 %c, i32 %d) noinline {
  %wide = load <16 x i32>, ptr addrspace(4) %p, align 64
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %wide)
  ret i32 %sum
}
"""


class CallsTest(unittest.TestCase):
    def test_results_equal_those_of_llc(self):
        callees = HEADER + DECLARED_BACK + "".join(callee(*function) for function in FUNCTIONS)
        callers = HEADER + CALLED_BACK + "".join(caller(*function) for function in FUNCTIONS)
        data = random.Random(1).randbytes(64 * 256)
        for gpu in ["gfx700", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1201"]:
            # Where there is a scratch descriptor, llc's caller overwrites it with the inreg arguments.
            has_descriptor = gpu not in ("gfx942", "gfx1201")
            launches = [launch(f"call_{name}", 128, 64, len(data), data, {"value": "39300000"})
                        for _, name, parameters, *_ in FUNCTIONS if not has_descriptor or "i32 inreg" not in parameters]
            if gpu in ("gfx700", "gfx803"):  # There llc's variadic call looks for the aperture in the wrong registers.
                launches = [run for run in launches if run["kernel"] != "call_nested"]
            # A kernel must declare the registers of its callees, and llc can't see these.
            registers = "~{v127},~{s90}" + ",~{a127}" * (gpu == "gfx942")
            their_callers = llc_object(callers.replace("; ENTRY", f'call void asm sideeffect "", "{registers}"()'), gpu)
            their_callees = llc_object(callees, gpu)
            our_callers, our_callees = (isel(text, gpu, filetype="obj") for text in (callers, callees))
            expected = simulate(LlcCode(link(their_callers, their_callees)), launches)
            for ours, objects in [("callees", (their_callers, our_callees)), ("callers", (our_callers, their_callees)),
                                  ("both", (our_callers, our_callees))]:
                for run, got, want in zip(launches, simulate(link(*objects), launches), expected):
                    with self.subTest(gpu=gpu, ours=ours, kernel=run["kernel"]):
                        self.assertTrue(any(want["buffers"][0][:160]))
                        self.assertTrue(got["buffers"][0] == want["buffers"][0])

    def test_a_result_straight_from_an_accumulator(self):
        """On gfx908, the caller's store must wait longer for it than for other results."""
        text = HEADER + f"""define internal float @square(float %a) noinline {{
            %sums = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %a, <4 x float> zeroinitializer,
                                                                    i32 0, i32 0, i32 0)
            %first = extractelement <4 x float> %sums, i32 0
            ret float %first
        }}
        define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
            {ID}
            %place = getelementptr float, ptr addrspace(1) %p, i32 %id
            %x = load float, ptr addrspace(1) %place
            %y = call float @square(float %x)
            store float %y, ptr addrspace(1) %place
            ret void
        }}"""
        (result,) = simulate(isel(text, "gfx908"), [launch("k", 64, 64, pack([bits_of(3.0, 32)] * 64, 4))])
        self.assertEqual(unpack(result["buffers"][0], 4), [bits_of(9.0, 32)] * 64)

    def test_wide_scalar_loads_find_room(self):
        data = pack(range(16), 4)
        run = launch("k", 1, 1, 4, data, data, data, *[{"value": "00000000"}] * 4)
        for gpu in ["gfx810", "gfx942"]:
            (result,) = simulate(isel(HEADER + WIDE_LOADS, gpu), [run])
            self.assertEqual(unpack(result["buffers"][0], 4), [2 * sum(range(16))])


if __name__ == "__main__":
    unittest.main()
