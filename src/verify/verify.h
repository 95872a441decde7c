// An interpreter of SPIR-V, and the two things that it is for: checking one module against another, and
// running a compute shader. It shares only the opcode table and the grammar with the optimiser, so it does
// not share the faults of the reader, the passes or the writer. docs/verify.md tells what it checks.
//
// binary.c indexes a module, decode*.c turn an entry point into a program, schedule.c and execute.c run a
// workgroup of it, inputs.c makes up what it reads, compare.c judges what it did, and search.c tries inputs.
#ifndef HONE_VERIFY_VERIFY_H
#define HONE_VERIFY_VERIFY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The values are the exit statuses of `hone verify` and `hone run`.
typedef enum Outcome {
    OUTCOME_GOOD,    // no difference was found, or the shader ran
    OUTCOME_FAULT,   // a difference, or undefined behaviour
    OUTCOME_UNKNOWN, // it could not be checked or run
} Outcome;

enum { SMALLEST_SUBGROUP = 4, USUAL_SUBGROUP = 32, LARGEST_SUBGROUP = 128 };

typedef struct Bytes {
    void *data;
    size_t size;
} Bytes;

typedef struct CheckOptions {
    const char *specs; // "ID=VALUE ...", as for hone_options: these constants are not varied. May be NULL
    bool strict_float;
    unsigned effort; // multiplies the number of inputs and of steps; at least 1
    uint64_t seed;
} CheckOptions;

typedef struct Finding {
    Outcome outcome;
    char *text; // what went wrong, or a warning, or NULL. The caller frees it
    // Of a check, over all entry points.
    unsigned inputs, blocks, blocks_reached;
    bool is_after_unreadable; // where BEFORE was not
} Finding;

Finding hn_check_modules(Bytes before, Bytes after, const CheckOptions *options);

// A descriptor. Several may share a buffer.
typedef struct BoundBuffer {
    uint32_t set, binding, element;
    Bytes contents; // changed in place
} BoundBuffer;

typedef struct Dispatch {
    const char *entry; // may be NULL if there is only one
    const char *specs;
    const BoundBuffer *buffers;
    size_t buffer_count;
    Bytes push_constants;
    uint32_t workgroups[3], subgroup_size;
    uint64_t step_limit; // for each workgroup
} Dispatch;

Finding hn_run_module(Bytes module, const Dispatch *dispatch);

// What a shader must be given to reach a buffer through a pointer.
uint64_t hn_device_address(const BoundBuffer *buffer);

#endif
