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
    HONE_SET_SPEC_DEFAULTS = 1 << 6,     // the values given become defaults, and stay specialisable

    // Requests. Each is carried out at every level, or the call fails.
    HONE_LEGALIZE_HLSL = 1 << 7,             // make what an HLSL front end emits legal for Vulkan
    HONE_INLINE_ALL = 1 << 8,                // whatever it costs, but for functions marked DontInline
    HONE_REMOVE_DONT_INLINE = 1 << 9,        // take that mark away first
    HONE_FIX_INTERPOLATION = 1 << 10,        // InterpolateAt* of a loaded input takes the input itself
    HONE_FIX_EXT_INST_OPCODES = 1 << 11,     // OpExtInstWithForwardRefsKHR just where it is needed
    HONE_SPREAD_VOLATILE = 1 << 12,          // mark the built-ins that can change while a shader runs
    HONE_RELAX_FLOAT_OPS = 1 << 13,          // mark 32-bit float operations RelaxedPrecision
    HONE_RELAXED_TO_HALF = 1 << 14,          // do RelaxedPrecision float arithmetic in 16 bits
    HONE_SPLIT_DESCRIPTOR_ARRAYS = 1 << 15,  // a variable and a binding for each element
    HONE_SPLIT_DESCRIPTOR_STRUCTS = 1 << 16, // and for each member
    HONE_TRIM_CAPABILITIES = 1 << 17,        // remove unused capabilities
    HONE_TRIM_INPUTS = 1 << 18,              // remove unused inputs, and the unused ends of vertex arrays
    HONE_CANONICALIZE_IDS = 1 << 19,         // number ids so that modules compress well together

    // Legalising removes unused resources and inputs, but for these.
    HONE_PRESERVE_BINDINGS = 1 << 20,
    HONE_PRESERVE_INTERFACE = 1 << 21
};

enum { HONE_MAX_LOCATIONS = 128 };

// What a stage takes from the one before it. Each location has a bit for each of its four components; those
// past the last count as read.
typedef struct hone_stage_inputs {
    uint8_t read[HONE_MAX_LOCATIONS];     // the stage before need not compute the others,
    uint8_t declared[HONE_MAX_LOCATIONS]; // nor declare what is neither read nor declared
    uint32_t built_ins; // 1 << BuiltIn for those of PointSize, ClipDistance and CullDistance that are needed
} hone_stage_inputs;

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
typedef struct hone_context hone_context;
typedef struct hone_rules hone_rules; // see <hone/rules.h>

// Something that the optimiser could leave out: one run of a pass, or one rewrite by a rule.
typedef struct hone_change {
    const char *pass;
    const char *function;    // what the pass runs on, if that is one function and it has a name; else NULL
    const char *rule, *file; // NULL for a pass
    unsigned line;
} hone_change;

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
    const hone_stage_inputs *next_stage; // outputs that it never reads are removed
    uint32_t named_passes;               // what runs at HONE_LEVEL_NONE; only hone_options_add_flag sets it
    const char *disabled_rules;          // one a line, each as "FILE:LINE" or as its text
    // Asked before each change. If it returns 0 the change is left out, and the module is still right.
    int (*on_change)(void *user, const hone_change *change);
    // Called after each pass with the IR of each function that it ran on, as text.
    void (*on_ir)(void *user, const char *pass, const char *text);
    hone_context *context; // working memory to use again; may be NULL
} hone_options;

#define HONE_OPTIONS_INIT                                                                                    \
    {                                                                                                        \
        sizeof(hone_options), HONE_LEVEL_DEFAULT, 0, {NULL, NULL}, NULL, NULL, NULL, NULL, NULL, NULL, NULL, \
            NULL, 0, NULL, NULL, NULL, NULL                                                                  \
    }

HONE_API const char *hone_version(void);

// Reads, optimises and writes `size` bytes of SPIR-V. On an error `out` is empty.
HONE_API hone_status hone_optimize(const void *spirv, size_t size, const hone_options *options,
                                   hone_buffer *out, hone_message *message);

HONE_API void hone_buffer_free(hone_buffer *buffer);

// Keeps the working memory of hone_optimize and hone_module_specialize from one call to the next. It serves
// one call at a time, and no result refers to it. `allocator` may be NULL. Returns NULL if there is no
// memory.
HONE_API hone_context *hone_context_create(const hone_allocator *allocator);
HONE_API void hone_context_free(hone_context *context);

// Adds what a flag of spirv-opt asks for, such as "-Os" or "--legalize-hlsl". To do no more than the flags
// ask, start at HONE_LEVEL_NONE. A flag that hone refuses is HONE_ERROR_USAGE, with the reason.
HONE_API hone_status hone_options_add_flag(hone_options *options, const char *flag, hone_message *message);

// Finds the `next_stage` for the stage before this module's. Optimise the module first, and it will read
// less.
HONE_API hone_status hone_find_stage_inputs(const void *spirv, size_t size, const hone_options *options,
                                            hone_stage_inputs *inputs, hone_message *message);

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
