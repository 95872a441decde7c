"""`hone rules`: what the rule language accepts, how it expands, and what it says of mistakes."""
import json

from support import HONE, FolderTest, attempt, call

MISTAKES = [
    ("iadd(a, 0) -> b", "1:15: the pattern does not bind 'b'"),
    ("iadd(a, 0) -> a if ieq(c, 0)", "1:24: the pattern does not bind 'c'"),
    ("\niadd(a@16, b@32) -> a", "2:12: operand 2 of iadd must be 16 bits wide, but this is 32"),
    ("flt(a, b) -> a", "1:14: the replacement must be 1 bits wide, but this is 16|32|64"),
    ("iadd(a@8, 256) -> a", "1:11: operand 2 of iadd must be 8 bits wide, but this is 16|32|64"),
    ("fadd@8(a, b) -> a", "1:1: 'fadd' is 16|32|64 bits wide, which its @ rules out"),
    ("iadd(a@7, b) -> a", "1:8: a width is 1, 8, 16, 32 or 64, not 7"),
    ("fdot3(a, b) -> a", "1:16: the replacement must have 1 components, but this has 3"),
    ("fdot2(a, b) -> a.z", "1:18: '.z' reads past the end of a value with 2 components"),
    ("fdot2(a, b) -> a.q", "1:18: 'q' is not a swizzle"),
    ("iadd(a, b) -> a if fadd(a, b)", "1:20: a guard must be 1 bits wide"),
    ("faddd(a, b) -> a", "1:1: there is no opcode 'faddd'; did you mean 'fadd'?"),
    ("iadd(a) -> a", "1:1: iadd takes 2 operands, not 1"),
    ("a -> a", "1:1: a pattern must start with an opcode"),
    ("ineg(a) -> #a", "1:13: the pattern does not mark 'a' with #"),
    ("ineg(a) -> once inot(a)", "1:17: 'once' and 'varying' belong in the pattern"),
    ("ineg(a) -> a when fast", "1:19: there is no option 'fast'"),
    ("ineg(a) -> a needs speed", "1:20: expected nnan,"),
    ("ineg(a) -> a neds nsz", "1:14: expected if, needs,"),
    ("ineg(a) -> a needs total gives in_domain", "1:1: a rule cannot both"),
    ("i2f32(a) -> f2f32(i2f(a))", "1:19: nothing settles the width that this converts to"),
    ("let f(x) = inot(x)\nineg(a) -> f(a, a)", "2:12: f takes 1 operands, not 2"),
    ("let iadd = 1", "1:5: 'iadd' is already an opcode"),
    ("ineg(a) ->", "1:11: expected an opcode, a variable or a literal"),
    ("ineg(a) -> " + "inot(" * 5000 + "a", "the rule is too large"),
    ("option o\nineg(a) -> a when " + "not " * 5000 + "o", "the rule is too large"),
    ("let f(x) = iadd(x, x)\nineg(a) -> " + "f(" * 40 + "a" + ")" * 40, "the rule is too large"),
]

SHADOWED = [
    ("iadd(a, b) -> a", "iadd(a, 0) -> a", True),
    ("iadd(a, #b) -> a", "iadd(1, a@32) -> a", True),
    ("iadd(a, #b) -> a if ult(b, 9)", "iadd(ineg(c), #d) -> c if ult(d, 9)", True),
    ("iadd(a, 0) -> a", "iadd(a, b) -> a", False),
    ("iadd(a@32, b) -> a", "iadd(a, 0) -> a", False),
    ("iadd(a, a) -> a", "iadd(a, b) -> a", False),
    ("iadd(a, #b) -> a if ult(b, 9)", "iadd(a, #b) -> a if ult(b, 8)", False),
    ("fadd(a, 0.0) -> a needs nsz", "fadd(a, 0.0) -> a", False),
    ("ineg(once inot(a)) -> a", "ineg(inot(a)) -> a", False),
    ("ineg(a) -> a", "pass other\nineg(a) -> a", False),
]


def expand(text, *flags):
    return json.loads(call(HONE, "rules", "--json", *flags, "-", stdin=text.encode()))


def texts(text):
    return [rule["text"] for rule in expand(text)]


class Language(FolderTest):
    def test_a_mistake_is_named_with_its_place(self):
        path = self.folder / "my.rules"
        for text, message in MISTAKES:
            with self.subTest(text[:60]):
                path.write_text(text)
                done = attempt(HONE, "rules", path)
                self.assertEqual((done.returncode, done.stdout), (1, b""))
                self.assertIn("my.rules:", done.stderr.decode())
                self.assertIn(message, done.stderr.decode())

    def test_a_shadowed_rule_is_warned_of(self):
        for first, second, shadowed in SHADOWED:
            with self.subTest(first=first, second=second):
                done = attempt(HONE, "rules", "-", stdin=f"{first}\n  {second}".encode())
                self.assertEqual(done.returncode, 0)
                self.assertEqual(b":2:3: warning:" in done.stderr, shadowed, done.stderr)
                self.assertEqual(bool(done.stderr), shadowed)

    def test_loops_and_lets_expand(self):
        text = """let twice(x) = iadd(x, x)
                  for OP, N in (imul, 2) (ishl, 1) {
                      for W in 8 64 { $OP(a@$W, $N) -> twice(a) }
                  }"""
        self.assertEqual(texts(text), [f"{op}(a@{width}, {n}) -> iadd(a, a)"
                                       for op, n in (("imul", 2), ("ishl", 1)) for width in (8, 64)])

    def test_unsized_conversions_take_each_width_that_fits(self):
        self.assertEqual(texts("fneg(b2f(a)) -> i2f(ineg(b2i32(a)))"),
                         [f"fneg(b2f{n}(a)) -> i2f{n}(ineg(b2i32(a)))" for n in (16, 32, 64)])

    def test_json_describes_each_rule(self):
        self.assertEqual(expand("pass late\n\nineg(a)\n  -> isub(0, a)")[0] | {"file": ""},
                         {"file": "", "line": 3, "pass": "late", "text": "ineg(a) -> isub(0, a)",
                          "opcodes": ["ineg", "isub"]})

    def test_a_file_as_an_editor_saves_it_reads_the_same(self):
        self.assertEqual(texts("\ufeff// größer\r\n\tiadd(a,\t0) -> a\r\nisub(a, 0) -> a"),
                         ["iadd(a, 0) -> a", "isub(a, 0) -> a"])

    def test_printed_rules_read_back_as_themselves(self):
        clauses = ("option p, q, r\nfadd((a@32).x, once fneg(#b)) -> exact fneg(a.y) under ftz"
                   " needs nsz, ninf when not (p or q) and r if flt(b, -0x1p3), true approx")
        for printed in call(HONE, "rules"), call(HONE, "rules", "-", stdin=clauses.encode()):
            lines = [line.split("  //")[0] for line in printed.decode().splitlines() if " -> " in line]
            self.assertEqual(texts(printed.decode()), lines)
        self.assertIn("when not (p or q) and r", lines[0])
