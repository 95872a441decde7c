"""The example that builds a shader. The others have files of their own."""
import support
import lavapipe


class Examples(support.FolderTest):
    def test_built_shader_runs(self):
        def steps(n):
            return 0 if n <= 1 else 1 + steps(3 * n + 1 if n % 2 else n // 2)

        module = support.call(support.BUILD / "example_build_shader")
        support.validate(module, "vulkan1.1")
        self.assertEqual(lavapipe.run(module, range(128), groups=2), [steps(n) for n in range(128)])
        self.assertNotIn("OpUDiv", support.disassemble(module))
