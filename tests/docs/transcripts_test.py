"""Keeps the commands in the docs true. A `console` block is `$ COMMAND` and its whole output, run in docs/.

With REFRESH_GOLDENS set, it rewrites the outputs instead.
"""

import os
import re
import subprocess
import unittest
from pathlib import Path

TRANSCRIPT = re.compile(r"^(```console\n\$ (.*)\n)(?:(?!```).*\n)*```$", re.MULTILINE)
ROOT = Path(os.environ.get("BUILD_WORKSPACE_DIRECTORY", "."))


def with_current_output(transcript):
    tools = Path(os.environ.get("TOOLS", "tools")).resolve()
    output = subprocess.run(["bash", "-o", "pipefail", "-c", transcript[2]], cwd=ROOT / "docs", check=True, text=True,
                            stdout=subprocess.PIPE, env={"PATH": f"{tools}:{os.environ['PATH']}"}).stdout
    return transcript[1] + output.expandtabs(2).rstrip() + "\n```"


class TranscriptsTest(unittest.TestCase):
    maxDiff = None

    def test_each_shows_the_current_output(self):
        count = 0
        for page in sorted((ROOT / "docs").glob("*.md")):
            current, found = TRANSCRIPT.subn(with_current_output, page.read_text())
            count += found
            if "REFRESH_GOLDENS" in os.environ:
                page.write_text(current)
            self.assertEqual(page.read_text(), current, f"{page} is out of date; run ./dev refresh")
        self.assertGreater(count, 0)


if __name__ == "__main__":
    unittest.main()
