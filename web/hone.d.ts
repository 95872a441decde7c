// The module that Emscripten makes of hone.c and bridge.c. Pointers and statuses are numbers.
export interface Wasm {
    readonly HEAPU8: Uint8Array;
    UTF8ToString(text: number): string;
    _malloc(size: number): number;
    _free(memory: number): void;
    _hone_version(): number;
    _hone_module_free(module: number): void;
    _web_set_options(level: number, flags: number, disabledPasses: number, specText: number): void;
    _web_add_flag(flag: number): number;
    _web_optimize(spirv: number, size: number): number;
    _web_read(spirv: number, size: number): number;
    _web_specialize(module: number): number;
    _web_print(module: number): number;
    _web_module(): number;
    _web_message(): number;
    _web_result_data(): number;
    _web_result_size(): number;
    _web_free_result(): void;
}

export default function instantiate(settings: {
    wasmBinary?: Uint8Array;
    locateFile?: () => string;
}): Promise<Wasm>;
