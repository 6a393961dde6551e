"""The options of isel that limit registers, and those that show what happened."""

import json
import re
import subprocess
import unittest
from pathlib import Path

from machine import TOOLS, isel, launch, pack, simulate, tool, unpack

EXAMPLES = Path(__file__).parent.parent.parent / "examples"
ROW_SUMS = (EXAMPLES / "row_sums.ll").read_text()

MULTIPLY_ADD = """define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i64, ptr addrspace(1) %p, i32 %id
  %c = load i64, ptr addrspace(1) %place
  %x = lshr i64 %c, 32
  %y = zext i32 %b to i64
  %product = mul i64 %x, %y
  %sum = add i64 %product, %c
  store i64 %sum, ptr addrspace(1) %place
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
"""


def crowded(values, attributes='"amdgpu-flat-work-group-size"="1,256"'):
    """Reverses so many words, all of which are live at once."""
    places = "".join(f"  %p{i} = getelementptr i32, ptr addrspace(1) %p, i32 {i}\n" for i in range(values))
    loads = "".join(f"  %v{i} = load volatile i32, ptr addrspace(1) %p{i}\n" for i in range(values))
    stores = "".join(f"  store volatile i32 %v{values - 1 - i}, ptr addrspace(1) %p{i}\n" for i in range(values))
    return f"define amdgpu_kernel void @k(ptr addrspace(1) %p) {attributes} {{\n{places}{loads}{stores}  ret void\n}}\n"


def command(text, *flags):
    done = subprocess.run([TOOLS / "isel", *flags, "-"], input=text.encode(errors="surrogateescape"),
                          capture_output=True)
    return done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")


def text_of(text, *flags):
    status, out, errors = command(text, *flags)
    assert status == 0, errors
    return out


def stats(text, *flags):
    return json.loads(text_of(text, "-stats=json", "-stats-file=-", "-filetype=obj", "-o", "/dev/null", *flags))


def picture(text, *flags):
    """The objects and edges of one graph, as Graphviz understands them."""
    return json.loads(tool("dot", "-Tjson0", stdin=text_of(text, "-filetype=dot", *flags).encode()))


def buffers(text, launches, *flags):
    return [result["buffers"] for result in simulate(isel(text, "gfx900", *flags), launches)]


class LimitsTest(unittest.TestCase):
    def test_an_occupancy_is_reached_by_option_or_attribute(self):
        free = stats(crowded(60))["kernels"][0]
        self.assertEqual((free["occupancy"], free["occupancy_limit"], free["spilled_vgprs"]), (4, "vgprs", 0))
        by_option = stats(crowded(60), "-min-waves=8")["kernels"][0]
        self.assertEqual(by_option["occupancy"], 8)
        self.assertGreater(by_option["spilled_vgprs"], 0)
        attributes = '"amdgpu-flat-work-group-size"="1,256" "amdgpu-waves-per-eu"="8"'
        self.assertEqual(stats(crowded(60, attributes))["kernels"][0], by_option)

    def test_capped_code_is_right(self):
        flags = "-max-vgprs=20", "-max-sgprs=32"
        kernel = stats(crowded(60), *flags)["kernels"][0]
        self.assertTrue(kernel["vgprs"] <= 20 and kernel["sgprs"] <= 32 and kernel["scratch_bytes"] > 0, kernel)
        [[words]] = buffers(crowded(60), [launch("k", 1, 1, pack(range(60), 4))], *flags)
        self.assertEqual(unpack(words, 4), list(reversed(range(60))))

    def test_a_limit_that_is_not_kept_gets_a_warning(self):
        self.assertRegex(command(crowded(60), "-max-vgprs=2")[2], r"warning: kernel 'k' needs \d+ VGPRs, above .* 2")
        self.assertEqual(command(crowded(60), "-max-vgprs=20")[2], "")
        big_lds = ROW_SUMS.replace("[64 x float]", "[8192 x float]")
        self.assertIn("has an occupancy of 1, not 4: its LDS", command(big_lds, "-min-waves=4")[2])


class StatsTest(unittest.TestCase):
    def test_resources_are_those_of_the_metadata(self):
        for text in ROW_SUMS, crowded(300):
            assembly, [kernel] = text_of(text), stats(text)["kernels"]
            for ours, theirs in [("vgprs", "vgpr_count"), ("sgprs", "sgpr_count"),
                                 ("lds_bytes", "group_segment_fixed_size"), ("spilled_vgprs", "vgpr_spill_count"),
                                 ("scratch_bytes", "private_segment_fixed_size")]:
                self.assertEqual(kernel[ours], int(re.search(rf" \.{theirs}: *(\d+)", assembly)[1]), ours)
            self.assertEqual(kernel["instructions"], len(re.findall(r"^\t[a-z]", assembly, re.MULTILINE)))

    def test_what_limits_occupancy(self):
        for text, limit in [(ROW_SUMS, "hardware"), (ROW_SUMS.replace("[64 x float]", "[2048 x float]"), "lds"),
                            (crowded(1, ""), "group-size"), (crowded(60), "vgprs")]:
            self.assertEqual(stats(text)["kernels"][0]["occupancy_limit"], limit)

    def test_rules_are_counted_over_functions_and_threads(self):
        twice = MULTIPLY_ADD + MULTIPLY_ADD.replace("@k", "@l").partition("declare")[0]
        for text, count in (MULTIPLY_ADD, 1), (twice, 2):
            self.assertEqual([r["count"] for r in stats(text, "-j2")["rules"] if r["name"] == "mad-u64-u32"], [count])

    def test_text_goes_beside_the_same_code(self):
        _, out, report = command(MULTIPLY_ADD, "-stats")
        self.assertEqual(out, text_of(MULTIPLY_ADD))
        self.assertRegex(report, r"(?s)kernel k on gfx900\n.*limited by group-size\n.* 1  mad-u64-u32 \(")

    def test_a_name_stays_text(self):
        named = MULTIPLY_ADD.replace("@k", '@"größe \\22\\5C\\FF"')
        self.assertEqual(stats(named)["kernels"][0]["name"], 'größe "\\\ufffd')


class ExplainTest(unittest.TestCase):
    def test_an_instruction_names_its_line_and_rules(self):
        explained = text_of(MULTIPLY_ADD, "-explain")
        self.assertRegex(explained, r"v_mad_u64_u32 .*; line 8: mad-u64-u32 \(combine.rules:\d+\), .*\(select_vector")
        self.assertRegex(explained, r"global_load_dwordx2 .*; line 4")
        self.assertRegex(explained, r"s_waitcnt .*; pass insert-waits")

    def test_only_comments_are_added_and_on_every_instruction(self):
        explained = text_of(ROW_SUMS, "-explain")
        self.assertEqual(re.sub(r" +; (line|pass) .*", "", explained), text_of(ROW_SUMS))
        self.assertEqual(re.findall(r"^\t[a-z][^;\n]*$", explained, re.MULTILINE), [])
        tool("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", stdin=explained.encode())


class PictureTest(unittest.TestCase):
    def test_before_and_after_a_combine(self):
        def operations(stage):
            return {node["label"].split()[0] for node in picture(MULTIPLY_ADD, f"-stop-after={stage}")["objects"]}
        self.assertEqual(operations("build-dag") & {"mul", "mul-add-wide"}, {"mul"})
        self.assertEqual(operations("combine") & {"mul", "mul-add-wide"}, {"mul-add-wide"})

    def test_blocks_chains_facts_and_uniformity_show(self):
        graph = picture(ROW_SUMS)
        self.assertTrue(any("(loop)" in part["label"] for part in graph["objects"] if "cluster" in part["name"]))
        self.assertIn("dashed", {edge.get("style") for edge in graph["edges"]})
        loads = {node["label"].split("]")[0]: node["style"] for node in graph["objects"] if "load" in node["label"]}
        self.assertEqual(loads["load [4 bytes, global"], "filled,rounded")
        self.assertEqual(loads["load [4 bytes, constant"], "filled")
        self.assertTrue(any("input : i32\\n0x000000??\\n< 2^6" == node["label"] for node in graph["objects"]))

    def test_a_name_stays_text(self):
        dot = text_of(MULTIPLY_ADD.replace("@k", '@"größe\\22]\\5CN&lt;\\FF"'), "-filetype=dot")
        self.assertIn(">größe&quot;]\\N&amp;lt;\\FF<", tool("dot", "-Tsvg", stdin=dot.encode()).decode())

    def test_text_after_any_pass(self):
        for name in text_of("", "-stop-after=help").split():
            self.assertRegex(text_of(ROW_SUMS, f"-stop-after={name}"), rf"^; after ({name}|lay-out): row_sums\n.")

    def test_no_two_passes_share_a_name(self):
        names = text_of("", "-stop-after=help").split()
        self.assertEqual(len(names), len(set(names)))

    def test_stopping_after_a_pass_that_follows_the_layout(self):
        text = """define amdgpu_kernel void @k(ptr addrspace(1) %p) {
                    %old = atomicrmw add ptr addrspace(1) %p, i32 3 monotonic
                    ret void
                  }"""
        self.assertRegex(text_of(text, "-stop-after=combine-atomics"), "^; after combine-atomics: k")


class DisablingTest(unittest.TestCase):
    def test_a_disabled_rule_does_not_fire_and_the_code_is_still_right(self):
        flag = "-disable-rule=mad-u64-u32"
        self.assertNotIn("mad-u64-u32", [rule["name"] for rule in stats(MULTIPLY_ADD, flag)["rules"]])
        self.assertNotIn("mad-u64-u32", text_of(MULTIPLY_ADD, flag, "-explain"))
        [[words, _]] = buffers(MULTIPLY_ADD, [launch("k", 1, 1, pack([7 << 32 | 5], 8), {"value": "03000000"})], flag)
        self.assertEqual(unpack(words, 8), [(7 << 32 | 5) + 21])

    def test_without_any_one_rule_code_is_right_or_refused(self):
        launches = json.loads((EXAMPLES / "row_sums.json").read_text())["launches"]
        expected, refused = buffers(ROW_SUMS, launches), []
        for name in [rule["name"] for rule in stats(ROW_SUMS)["rules"]]:
            status, _, errors = command(ROW_SUMS, f"-disable-rule={name}")
            if status == 0:
                self.assertEqual(buffers(ROW_SUMS, launches, f"-disable-rule={name}"), expected, name)
            else:
                self.assertRegex(errors, "error: no rule selects(?s:.*)note: a rule is disabled")
                refused.append(name)
        self.assertIn("float-binary", refused)

    def test_code_is_right_without_any_optional_pass_or_all(self):
        passes = text_of("", "-disable-pass=help").split()
        self.assertIn("shrink-encodings", passes)
        self.assertNotIn("_e32", text_of(MULTIPLY_ADD, "-disable-pass=shrink-encodings").replace("v_mov_b32_e32", ""))
        for source in EXAMPLES / "row_sums.ll", *Path(__file__).parent.glob("kernels/[jt]*.ll"):
            text, launches = source.read_text(), json.loads(source.with_suffix(".json").read_text())["launches"]
            if "reduce" in source.name:
                continue
            expected = buffers(text, launches)
            for names in *passes, ",".join(passes):
                self.assertEqual(buffers(text, launches, f"-disable-pass={names}"), expected, (source.name, names))

    def test_refusals(self):
        for flags, message in [(["-disable-rule=mad"], "unknown rule 'mad'"),
                               (["-disable-pass=allocate"], "would be wrong without 'allocate'"),
                               (["-stop-after=nothing"], "unknown pass 'nothing'"),
                               (["-filetype=dot", "-stop-after=select"], "no DAG to draw after 'select'"),
                               (["-filetype=obj", "-stop-after=select"], "not an object"),
                               (["-filetype=obj", "-explain"], "-explain comments finished assembly"),
                               (["-stats=xml"], "-stats takes text or json"),
                               (["-min-waves=0"], "-min-waves takes a positive number")]:
            status, out, errors = command(MULTIPLY_ADD, *flags)
            self.assertEqual((status, out), (1, ""))
            self.assertRegex(errors, "^isel: error: .*" + message)


if __name__ == "__main__":
    unittest.main()
