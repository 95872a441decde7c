// hone for JavaScript. Bytes are copied in and out, so nothing that a caller holds points into WebAssembly's
// memory, which moves when it grows.
import instantiate, { type Wasm } from "./hone.js";

/** SPIR-V, as bytes or as words. */
export type Spirv = ArrayBuffer | ArrayBufferView;

/** Each has the meaning of the flag of `hone opt` that has its name. */
export interface Options {
    /** `-O`, `-Os` or `-O0`. */
    level?: "default" | "size" | "none";
    /** Throw rather than copy a module that is newer than this build. */
    strict?: boolean;
    strictFloat?: boolean;
    stripDebug?: boolean;
    stripNonsemantic?: boolean;
    trimInterface?: boolean;
    /** Freeze the constants that `spec` leaves out too, at their defaults. */
    freezeSpecConst?: boolean;
    /** Specialisation constants to freeze, by id or by name. A string is read as `--spec` reads it. */
    spec?: Readonly<Record<string, number | bigint | boolean | string>>;
    /** Passes to leave out. */
    disable?: readonly string[];
    /** Flags of spirv-opt, such as `--legalize-hlsl`. */
    flags?: readonly string[];
}

export interface Result {
    words: Uint32Array;
    /** Why the module was copied through unchanged, if it was. */
    warning?: string;
}

/** A module that was read once, to be specialised many times. */
export interface Module {
    specialize(options?: Options): Uint32Array;
    /** hone's IR, as text. */
    print(): string;
    /** Gives its memory back at once. Otherwise that happens some time after it is collected. */
    free(): void;
}

export interface Hone {
    readonly version: string;
    optimize(spirv: Spirv, options?: Options): Result;
    read(spirv: Spirv): Module;
}

// The values of hone.h: hone_status from -1 down, hone_level, and the flags from the lowest bit up.
const CODES = ["invalid", "unsupported", "limit", "out-of-memory", "usage", "internal"] as const;
const LEVELS = ["default", "size", "none"];
const SWITCHES = [
    "strict", "strictFloat", "stripDebug", "stripNonsemantic", "trimInterface", "freezeSpecConst",
] as const;
const COPIED_THROUGH = 1;
const OPTION_NAMES: readonly string[] = [...SWITCHES, "level", "spec", "disable", "flags"];

export class HoneError extends Error {
    override readonly name = "HoneError";

    constructor(
        readonly code: "invalid" | "unsupported" | "limit" | "out-of-memory" | "usage" | "internal",
        message: string,
    ) {
        super(message);
    }
}

function bytesOf(data: Spirv): Uint8Array {
    if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    if (data instanceof ArrayBuffer) return new Uint8Array(data);
    throw new HoneError("usage", "expected an ArrayBuffer or a typed array");
}

function textOf(value: number | bigint | boolean | string): string {
    if (Object.is(value, -0)) return "-0";
    if (value === Infinity || value === -Infinity) return value > 0 ? "inf" : "-inf";
    return String(value);
}

// One call into the library, and the memory that its arguments take.
class Call {
    private readonly blocks: number[] = [];

    private constructor(private readonly wasm: Wasm) {}

    static run<T>(wasm: Wasm, work: (call: Call) => T): T {
        const call = new Call(wasm);
        try {
            return work(call);
        } finally {
            for (const block of call.blocks) wasm._free(block);
            wasm._web_free_result();
        }
    }

    copy(bytes: Uint8Array): number {
        const block = this.wasm._malloc(bytes.length);
        if (!block) throw new HoneError("out-of-memory", "out of memory");
        this.blocks.push(block);
        this.wasm.HEAPU8.set(bytes, block);
        return block;
    }

    text(text: string): number {
        return this.copy(new TextEncoder().encode(text + "\0"));
    }

    list(items: readonly string[]): number {
        return items.length ? this.text(items.join(",")) : 0;
    }

    message(): string {
        return this.wasm.UTF8ToString(this.wasm._web_message());
    }

    check(status: number): number {
        if (status < 0) throw new HoneError(CODES[-1 - status] ?? "internal", this.message());
        return status;
    }

    setOptions(options: Options): void {
        const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
        if (unknown !== undefined) throw new HoneError("usage", `no option ${unknown}`);
        const level = LEVELS.indexOf(options.level ?? "default");
        if (level < 0) throw new HoneError("usage", `the level must be one of ${LEVELS.join(", ")}`);
        const flags = SWITCHES.reduce((bits, name, bit) => (options[name] ? bits | (1 << bit) : bits), 0);
        const spec = Object.entries(options.spec ?? {}).map(([key, value]) => `${key}=${textOf(value)}`);
        this.wasm._web_set_options(level, flags, this.list(options.disable ?? []), this.list(spec));
        for (const flag of options.flags ?? []) this.check(this.wasm._web_add_flag(this.text(flag)));
    }

    result(): ArrayBuffer {
        const start = this.wasm._web_result_data();
        return this.wasm.HEAPU8.slice(start, start + this.wasm._web_result_size()).buffer;
    }
}

function optimize(wasm: Wasm, spirv: Spirv, options: Options = {}): Result {
    return Call.run(wasm, (call) => {
        call.setOptions(options);
        const status = call.check(wasm._web_optimize(call.copy(bytesOf(spirv)), spirv.byteLength));
        const words = new Uint32Array(call.result());
        return status === COPIED_THROUGH ? { words, warning: call.message() } : { words };
    });
}

function read(wasm: Wasm, forgotten: FinalizationRegistry<number>, spirv: Spirv): Module {
    Call.run(wasm, (call) => call.check(wasm._web_read(call.copy(bytesOf(spirv)), spirv.byteLength)));
    const held = { module: wasm._web_module() }; // each method keeps this alive, even apart from the others
    forgotten.register(held, held.module, held);
    const use = (work: (call: Call) => number) =>
        Call.run(wasm, (call) => {
            if (!held.module) throw new HoneError("usage", "the module has been freed");
            call.check(work(call));
            return call.result();
        });
    return {
        specialize: (options = {}) =>
            new Uint32Array(
                use((call) => {
                    call.setOptions(options);
                    return wasm._web_specialize(held.module);
                }),
            ),
        print: () => new TextDecoder().decode(use(() => wasm._web_print(held.module))),
        free: () => {
            forgotten.unregister(held);
            wasm._hone_module_free(held.module);
            held.module = 0;
        },
    };
}

/** Loads hone.wasm: from beside this file, unless `source` gives its bytes or its address. */
export async function load(source?: ArrayBuffer | ArrayBufferView | URL | string): Promise<Hone> {
    const isAddress = typeof source === "string" || source instanceof URL;
    const wasm = await instantiate(
        isAddress ? { locateFile: () => String(source) } : source ? { wasmBinary: bytesOf(source) } : {},
    );
    const forgotten = new FinalizationRegistry<number>((module) => {
        wasm._hone_module_free(module);
    });
    return {
        version: wasm.UTF8ToString(wasm._hone_version()),
        optimize: (spirv, options) => optimize(wasm, spirv, options),
        read: (spirv) => read(wasm, forgotten, spirv),
    };
}
