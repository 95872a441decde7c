"""Each file under shaders/ is one test: valid at every level, true to its comments, and the same when run."""
import shlex
import unittest

import interpreter
import lavapipe
import routes
import spirv_rules
import support
from shader_case import WORDS, Case, all_paths, holds, listing


class Shaders(unittest.TestCase):
    def run_case(self, case, module, on=lavapipe):
        words = case.input + [0] * (WORDS - len(case.input))
        return on.run(module, words, spec=case.spec, entry=case.entry)

    def check(self, path):
        case = Case(path)
        self.assertTrue(case.input or case.through or any(case.checks.values()), "the case asserts nothing")
        module = case.compile()
        support.validate(module, case.target)
        before = listing(module)
        result = case.input and self.run_case(case, module)
        self.assertEqual([got if want is not None else None for got, want in zip(result, case.expect)],
                         case.expect, "before hone")
        if case.input:
            self.assertEqual(self.run_case(case, module, interpreter), result, "under hone run")
        through = list(filter(routes.is_available, case.through))
        translated = {route: routes.follow(route, module, case.job(before)) for route in through}
        listings = {}
        for flags, checks in case.checks.items():
            output = support.optimize(module, "--strict", *shlex.split(flags))
            if output not in listings:
                support.validate(output, case.target)
                self.assertEqual(spirv_rules.broken(module, output), [], flags)
                if flags == "-O" and not support.SANITIZED:
                    status, text = interpreter.verify(module, output)
                    self.assertNotEqual(status, interpreter.DIFFERENT, text)
                listings[output] = listing(output)
                for route, buffers in translated.items():
                    self.assertEqual(routes.follow(route, output, case.job(before)), buffers,
                                     f"after {flags}, through {route}")
                if case.input:
                    self.assertEqual(self.run_case(case, output), result, f"after {flags}")
            after = listings[output]
            broken = [f"[{flags}] {key}: {text}" for key, text in checks
                      if not holds(key, text, before, after)]
            if broken:
                self.fail("\n".join([*broken, after]))


for each in all_paths():
    setattr(Shaders, "test_" + each.name.replace(".", "_"), lambda self, path=each: self.check(path))
