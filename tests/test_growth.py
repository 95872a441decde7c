"""Shapes whose cost could grow as the square of their size. bench/scaling.c times them."""
import lavapipe
import support


class Growth(support.FolderTest):
    def test_variables_times_breaks_do_not_swell_the_output(self):
        each = range(200)
        module = support.compile_text("\n".join([
            "#version 450", "layout(binding = 0) buffer Words { uint w[]; };", "void main() {",
            *(f"uint v{i} = 0u;" for i in each), "uint x = w[0], sum = 0u;", "while (w[1]-- > 0u) {",
            *(f"v{i} = x + {i}u; if (v{i} == w[2]) break;" for i in each), "}",
            *(f"sum += v{i};" for i in each), "w[0] = sum;", "}"]))
        output = support.optimize(module, "--strict")
        support.validate(output)
        self.assertLess(len(output), len(module))
        self.assertEqual(lavapipe.run(output, [5, 1, 8])[0], 5 + 6 + 7 + 8)

    def test_one_of_many_similar_rules_is_found(self):
        rules = self.folder / "many.rules"
        rules.write_text("".join(f"ixor(a@32, {1000 + i}) -> iadd(a, {i})\n" for i in range(2000))
                         + "ixor(1777, a@32) -> a\n")
        module = support.compile_text("#version 450\nlayout(binding = 0) buffer Words { uint w[]; };\n"
                                      "void main() { w[0] ^= 1777u; }")
        done = support.attempt(support.HONE, "opt", "--rules", rules, "-", "-o", "-", stdin=module)
        self.assertRegex(done.stderr.decode(), r"^[^\n]*many.rules:2001:[^\n]*many.rules:778 comes first\n$")
        self.assertRegex(support.disassemble(done.stdout), r"OpIAdd %uint %\w+ %uint_777")
