"""The shell examples of the README and the manual that use hone on a shader or a rule file do work."""
import os
import re

import support
from support import ROOT

# Blocks that install or build are tried by test_package.py and by CI itself; capitals mark a synopsis.
RUNNABLE = re.compile(r"(glslangValidator|echo|mkdir|spirv-val|(build/)?hone) (?!.*\b(INPUT|FILE|OPTIONS)\b)")


class Examples(support.FolderTest):
    def test_each_command_succeeds(self):
        (self.folder / "examples").symlink_to(ROOT / "examples")
        (self.folder / "build").mkdir()
        (self.folder / "build" / "hone").symlink_to(os.path.abspath(support.HONE))
        (self.folder / "shaders").mkdir()
        (self.folder / "shaders" / "a.spv").write_bytes(support.compile_file(support.EXAMPLES / "blur.comp"))
        environment = {**os.environ, "PATH": f"{self.folder}/build:{os.environ['PATH']}",
                       "HOME": str(self.folder), "XDG_CACHE_HOME": str(self.folder)}
        ran = 0
        for page in [*ROOT.glob("README.md"), ROOT / "docs" / "getting-started.md", ROOT / "docs" / "cli.md"]:
            for block in re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text()):
                for line in filter(RUNNABLE.match, block.splitlines()):
                    support.call("bash", "-o", "pipefail", "-c", line, cwd=self.folder, env=environment)
                    ran += 1
        self.assertGreaterEqual(ran, 8)
