// What the files of the public builder share. Each call checks its arguments, and keeps the module's
// invariants by construction; only whether values are in scope is left for hone_builder_finish.
#ifndef HONE_API_BUILDER_H
#define HONE_API_BUILDER_H

#include "api/operands.h"
#include "hone/builder.h"

enum { SPIRV_1_3 = 0x10300, SPIRV_1_4 = 0x10400 };

enum { SHORT_SOURCES = 4, PRECEDENTS = 128 };

// An ALU instruction that was built with its sources as they were given. Another with the same opcode and
// source types needs no checking or inference.
typedef struct Precedent {
    uint16_t op, flags;
    Ref type, source_types[SHORT_SOURCES];
} Precedent;

struct hone_builder {
    Module *m;
    hone_allocator allocator;
    Failure failure; // its status sticks
    hone_message message;
    const char *call; // the one at hand, for messages
    Ref cursor;       // NO_REF after a jump
    Ref function;     // that holds the cursor, if it is known
    unsigned flags;
    Precedent precedents[PRECEDENTS]; // a cache, for the present flags
};

// Starts a public call, which returns `failed` (nothing, in a void one) on an error, earlier or its own.
#define BUILD_CALL(b, failed)                                                                                \
    do {                                                                                                     \
        if (!builder_enter(b, __func__))                                                                     \
            return failed;                                                                                   \
        if (setjmp((b)->failure.unwind))                                                                     \
            return failed;                                                                                   \
    } while (0)

static inline bool builder_enter(hone_builder *b, const char *call) {
    if (!b || b->failure.status != HONE_OK)
        return false;
    b->call = call;
    module_set_failure(b->m, &b->failure);
    return true;
}

_Noreturn void hn_misuse(hone_builder *b, const char *format, ...) PRINTF_LIKE(2);

// Readies the module to emit at the builder's cursor.
static inline Module *builder_emitter(hone_builder *b) {
    if (!b->cursor)
        hn_misuse(b, "the cursor is after a jump, or in no function; move it first");
    ir_set_cursor(b->m, b->cursor);
    return b->m;
}

// These check an argument, which `what` names, and return it as it stands after any replacement.
Ref hn_checked_value(hone_builder *b, Ref value, const char *what);
Ref hn_checked_number(hone_builder *b, Ref value, const char *what); // a scalar or vector
Ref hn_checked_type(hone_builder *b, Ref type, const char *what);    // one that a variable can have
// `value` as `type`, from which it may differ only in an integer's sign.
Ref hn_checked_as(hone_builder *b, Ref value, Ref type, const char *what);

// As in "float32[3]".
const char *hn_type_text(hone_builder *b, Ref type);

Ref hn_builder_function(hone_builder *b);
// The OpEntryPoint of the cursor's function, which must be an entry point's.
Ref hn_builder_entry(hone_builder *b);

void hn_builder_require_stage(hone_builder *b, hone_stage stage, const char *what);

// Declares an entry point, an execution mode or the like. `function` may be NO_REF.
void hn_declare_for(Module *m, unsigned op, Ref function, const uint32_t *literals, size_t literal_count);

// A variable outside any function, which is added to the entry point's interface where SPIR-V wants that.
Ref hn_builder_global(hone_builder *b, uint32_t storage_class, Ref type);
void hn_builder_bind(hone_builder *b, Ref variable, uint32_t set, uint32_t binding);

// For the functions that are generated from ops/.
hone_value hn_build_short_alu(hone_builder *b, Ref x, Ref y, Ref z, Ref w, unsigned alu_index);

#endif
