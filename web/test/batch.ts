// `node batch.js IN OUT` does what tests/portable/batch.c does.
import { readFileSync, writeFileSync } from "node:fs";

import { HoneError, load, type Options } from "hone-spirv";

const WAYS: Options[] = [
    {},
    { level: "size", stripDebug: true, freezeSpecConst: true },
    { strictFloat: true },
];
const STATUSES = { invalid: -1, unsupported: -2, limit: -3, "out-of-memory": -4, usage: -5, internal: -6 };

const hone = await load();

function attempt(module: Uint8Array, way: Options): [number, Uint8Array] {
    try {
        const { words, warning } = hone.optimize(module, way);
        return [warning === undefined ? 0 : 1, new Uint8Array(words.buffer)];
    } catch (error) {
        if (error instanceof HoneError) return [STATUSES[error.code], new Uint8Array()];
        throw error;
    }
}

const [, , from = "", to = ""] = process.argv;
const input = readFileSync(from);
const output: Uint8Array[] = [];
for (let at = 0; at < input.length; ) {
    const module = input.subarray(at + 4, at + 4 + input.readUInt32LE(at));
    at += 4 + module.length;
    for (const way of WAYS) {
        const [status, bytes] = attempt(module, way);
        output.push(new Uint8Array(Int32Array.of(status, bytes.length).buffer), bytes);
    }
}
writeFileSync(to, Buffer.concat(output));
