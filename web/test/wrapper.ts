// The packed wrapper, as a user imports it. HONE is the native program, and SHADER is blur.comp compiled.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { load, type Options } from "hone-spirv";

const { HONE = "", SHADER = "" } = process.env;
const blur = readFileSync(SHADER);
const hone = await load();

function wordsOf(bytes: Uint8Array): Uint32Array {
    return new Uint32Array(Uint8Array.from(bytes).buffer);
}

function native(...flags: string[]): Uint32Array {
    return wordsOf(execFileSync(HONE, ["opt", ...flags, SHADER, "-o", "-"]));
}

await test("each option does what the program's flag does", () => {
    const cases: [Options, ...string[]][] = [
        [{}],
        [{ level: "none" }, "-O0"],
        [{ level: "size", spec: { 0: 3 } }, "-Os", "--spec=0=3"],
        [{ strictFloat: true }, "--strict-float"],
        [{ stripDebug: true }, "--strip-debug"],
        [{ stripNonsemantic: true }, "--strip-nonsemantic"],
        [{ trimInterface: true }, "--trim-interface"],
        [{ freezeSpecConst: true }, "--freeze-spec-const"],
        [{ spec: { 0: 2n, VERTICAL: true } }, "--spec=0=2,VERTICAL=true"],
        [{ disable: ["promote", "inline"] }, "--disable=promote,inline"],
        [{ flags: ["--strip-debug", "-Os"] }, "--strip-debug", "-Os"],
    ];
    for (const [options, ...flags] of cases)
        assert.deepEqual(hone.optimize(blur, options), { words: native(...flags) }, flags.join(" "));
});

await test("a buffer, words and part of a buffer are the same input", () => {
    const padded = Uint8Array.from([0, ...blur, 0]);
    for (const input of [Uint8Array.from(blur).buffer, wordsOf(blur), padded.subarray(1, -1)])
        assert.deepEqual(hone.optimize(input).words, native());
});

await test("a module is specialised many times, printed and freed", () => {
    const module = hone.read(blur);
    for (const radius of ["1", "4"])
        assert.deepEqual(module.specialize({ spec: { 0: radius } }), native(`--spec=0=${radius}`));
    assert.match(module.print(), /main/);
    module.free();
    module.free();
    assert.throws(() => module.specialize(), { code: "usage", message: /freed/ });
});

await test("a newer module is copied with a warning, unless that is refused", () => {
    const newer = Uint32Array.of(...wordsOf(blur).subarray(0, 5), 0x1fff0, ...wordsOf(blur).subarray(5));
    const { words, warning } = hone.optimize(newer);
    assert.deepEqual(words, newer);
    assert.match(warning ?? "", /65520/);
    assert.throws(() => hone.optimize(newer, { strict: true }), { code: "unsupported" });
});

await test("an error names its cause, and spoils no later call", () => {
    const refused: [object, RegExp][] = [
        [{ stripdebug: true }, /no option stripdebug/],
        [{ level: "-Os" }, /default, size, none/],
        [{ disable: ["folding"] }, /folding/],
        [{ spec: { WIDTH: 1 } }, /WIDTH/],
        [{ spec: { 0: 1.5 } }, /1\.5/],
        [{ flags: ["--loop-unswitch"] }, /reshape loops/],
    ];
    for (const [options, message] of refused)
        assert.throws(() => hone.optimize(blur, options), { name: "HoneError", code: "usage", message });
    assert.throws(() => hone.optimize("text" as never), { code: "usage" });
    assert.throws(() => hone.optimize(new Uint8Array()), { code: "invalid" });
    // Enough to use up the stack, if an error left any of it in use.
    for (let i = 0; i < 20000; i++) assert.throws(() => hone.read(blur.subarray(0, 22)), { code: "invalid" });
    assert.deepEqual(hone.optimize(blur).words, native());
});

await test("a result outlives the growth of memory", () => {
    const { words } = hone.optimize(blur);
    assert.throws(() => hone.optimize(new Uint8Array(64 << 20)), { code: "invalid" });
    assert.deepEqual(words, native());
    assert.deepEqual(hone.optimize(blur).words, words);
});

await test("hone.wasm may be given as bytes or by its address", async () => {
    const address = new URL("node_modules/hone-spirv/hone.wasm", import.meta.url);
    for (const source of [readFileSync(address), address]) {
        const { version } = await load(source);
        assert.ok(execFileSync(HONE, ["--version"]).includes(`hone ${version}`));
    }
});
