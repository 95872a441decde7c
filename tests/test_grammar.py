"""Bringing hone's table of SPIR-V up to a newer grammar."""
import json

import support
from support import ROOT, attempt, call

TOOL = ROOT / "tools" / "update-grammar"
TABLE = (ROOT / "src" / "ir" / "grammar.txt").read_text()
VALUE = [{"kind": "IdResultType"}, {"kind": "IdResult"}, {"kind": "IdRef"}]


class Update(support.FolderTest):
    def changes(self, *instructions, revision=99):
        """The lines that the table gains and loses by a grammar of just these, with single blanks."""
        folder = self.folder / "include" / "spirv" / "unified1"
        folder.mkdir(parents=True)
        core = {"major_version": 1, "minor_version": 6, "revision": revision, "instructions": instructions}
        (folder / "spirv.core.grammar.json").write_text(json.dumps(core))
        for name in "glsl.std.450", "nonsemantic.shader.debuginfo.100":
            (folder / f"extinst.{name}.grammar.json").write_text('{"instructions": []}')
        call(TOOL, self.folder, "-o", self.folder / "new.txt")
        old, new = ({" ".join(line.split()) for line in text.splitlines() if not line.startswith("grammar ")}
                    for text in (TABLE, (self.folder / "new.txt").read_text()))
        return new - old, old - new

    def test_a_new_instruction_may_do_anything_whatever_its_name(self):
        self.assertEqual(self.changes({"opname": "OpImageSampleNew", "opcode": 60000, "operands": VALUE}),
                         ({"60000 OpImageSampleNew local unread type result id"}, set()))

    def test_a_known_instruction_keeps_its_effect(self):
        known = {"opname": "OpTranspose", "opcode": 84, "operands": VALUE}
        self.assertEqual(self.changes(known), (set(), set()))

    def test_one_that_gains_an_operand_must_be_read_again(self):
        gained, _ = self.changes({"opname": "OpTranspose", "opcode": 84, "operands": [*VALUE, VALUE[2]]})
        self.assertEqual(gained, {"84 OpTranspose local unread type result id id"})

    def test_an_older_grammar_changes_nothing(self):
        self.assertEqual(self.changes({"opname": "OpOld", "opcode": 60000}, revision=1), (set(), set()))

    def test_a_wrong_path_is_an_error(self):
        for command in ([TOOL, self.folder, "-o", self.folder / "new.txt"],
                        ["cmake", "-S", ROOT, "-B", self.folder, f"-DHONE_SPIRV_HEADERS={self.folder}"]):
            done = attempt(*command)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(b"spirv.core.grammar.json", done.stderr)
