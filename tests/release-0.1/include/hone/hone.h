// hone: read, optimise, specialise and write SPIR-V.
//
// The library never exits, aborts or prints, and holds no global state. A call that can fail returns a
// status and, if `message` is not NULL, one line that names the cause.
#ifndef HONE_HONE_H
#define HONE_HONE_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(HONE_BUILDING_SHARED)
#define HONE_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define HONE_API __attribute__((visibility("default")))
#else
#define HONE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// Errors are negative.
typedef enum hone_status {
    HONE_OK = 0,
    HONE_COPIED_THROUGH = 1,       // the module is newer than this build; the output is the input
    HONE_ERROR_INVALID = -1,       // the input is malformed
    HONE_ERROR_UNSUPPORTED = -2,   // the input holds something that this build does not know
    HONE_ERROR_LIMIT = -3,         // the input is past one of the limits in the manual
    HONE_ERROR_OUT_OF_MEMORY = -4, // the allocator returned NULL
    HONE_ERROR_USAGE = -5,         // an option or argument is wrong
    HONE_ERROR_INTERNAL = -6       // a fault in hone
} hone_status;

typedef struct hone_message {
    char text[512];
} hone_message;

// `reallocate` behaves as realloc, and frees `memory` when `size` is 0. All zeros means the C library's.
typedef struct hone_allocator {
    void *(*reallocate)(void *user, void *memory, size_t size);
    void *user;
} hone_allocator;

// SPIR-V words, or text with a NUL after its `size` bytes. Release it with hone_buffer_free.
typedef struct hone_buffer {
    void *data;
    size_t size; // in bytes
    hone_allocator allocator;
} hone_buffer;

typedef enum hone_level {
    HONE_LEVEL_DEFAULT = 0, // -O
    HONE_LEVEL_SIZE = 1,    // -Os: inline and unroll only where that shrinks the module
    HONE_LEVEL_NONE = 2     // -O0: only what the other options ask for
} hone_level;

enum {
    HONE_STRICT = 1 << 0,                // fail rather than copy a module through
    HONE_STRICT_FLOAT = 1 << 1,          // make no rewrite that could change a float's bits
    HONE_STRIP_DEBUG = 1 << 2,           // remove names, sources, lines and debug information
    HONE_STRIP_NONSEMANTIC = 1 << 3,     // remove NonSemantic instructions and reflection decorations
    HONE_TRIM_INTERFACE = 1 << 4,        // remove unused resources, inputs and capabilities
    HONE_FREEZE_SPEC_CONSTANTS = 1 << 5, // freeze the specialisation constants that are given no value too
    HONE_SET_SPEC_DEFAULTS = 1 << 6      // the values given become defaults, and stay specialisable
};

// These two have the layout of VkSpecializationMapEntry and VkSpecializationInfo.
typedef struct hone_spec_entry {
    uint32_t id;
    uint32_t offset;
    size_t size;
} hone_spec_entry;

typedef struct hone_spec_info {
    uint32_t entry_count;
    const hone_spec_entry *entries;
    size_t data_size;
    const void *data;
} hone_spec_info;

typedef struct hone_module hone_module;
typedef struct hone_rules hone_rules; // see <hone/rules.h>

// Start from HONE_OPTIONS_INIT. `size` lets later releases add fields; NULL options mean all defaults.
typedef struct hone_options {
    size_t size;
    hone_level level;
    uint32_t flags;
    hone_allocator allocator;
    const char *disabled_passes;          // names joined by commas
    const hone_spec_info *specialization; // constants to freeze; ids that the module lacks are ignored
    const char *spec_text;                // more of them, as "3=1.5 BLOCK_SIZE=64": by id or by name
    const hone_rules *rules;              // further rules, opcodes and targets
    // Called for each rewrite by a rule.
    void (*on_rewrite)(void *user, const char *file, unsigned line, const char *rule);
    // Called as each pass starts, and with NULL when the last has ended.
    void (*on_pass)(void *user, const char *pass);
    void *user;
} hone_options;

#define HONE_OPTIONS_INIT                                                                                    \
    { sizeof(hone_options), HONE_LEVEL_DEFAULT, 0, {NULL, NULL}, NULL, NULL, NULL, NULL, NULL, NULL, NULL }

HONE_API const char *hone_version(void);

// Reads, optimises and writes `size` bytes of SPIR-V. On an error `out` is empty.
HONE_API hone_status hone_optimize(const void *spirv, size_t size, const hone_options *options,
                                   hone_buffer *out, hone_message *message);

HONE_API void hone_buffer_free(hone_buffer *buffer);

// The same in steps. A module keeps the allocator that it was read with, and must not outlive its `rules`.
HONE_API hone_status hone_module_read(const void *spirv, size_t size, const hone_options *options,
                                      hone_module **module, hone_message *message);
// After an error the module can only be freed.
HONE_API hone_status hone_module_optimize(hone_module *module, const hone_options *options,
                                          hone_message *message);
HONE_API hone_status hone_module_write(const hone_module *module, hone_buffer *out, hone_message *message);

// Optimises a copy of `module` and writes it. Any number of threads may do so to one module at once.
HONE_API hone_status hone_module_specialize(const hone_module *module, const hone_options *options,
                                            hone_buffer *out, hone_message *message);

typedef enum hone_format { HONE_FORMAT_TEXT = 0, HONE_FORMAT_DOT = 1 } hone_format;

HONE_API hone_status hone_module_print(const hone_module *module, hone_format format, hone_buffer *out,
                                       hone_message *message);

HONE_API void hone_module_free(hone_module *module);

#ifdef __cplusplus
}
#endif

#endif
