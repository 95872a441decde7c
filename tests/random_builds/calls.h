// Random calls of the builder. A step is one or a few calls, decided by its seeds and by what the steps
// before it have made, so a list of steps can be played again to the same effect.
#ifndef HONE_TESTS_RANDOM_BUILDS_CALLS_H
#define HONE_TESTS_RANDOM_BUILDS_CALLS_H

#include <stdbool.h>

#include "hone/builder.h"

enum { MAX_STEP_OPERANDS = 12, POOL_SIZE = 512 };

typedef struct Step {
    unsigned kind; // below step_kind_count
    uint64_t seed;
    // An instruction's operands have seeds of their own, so that one which is refused can be drawn again.
    const char *instruction;
    unsigned instruction_op; // or GLSL_FORM plus a number of GLSL.std.450
    unsigned operand_count;
    uint64_t operand_seeds[MAX_STEP_OPERANDS];
} Step;

typedef struct Pool {
    hone_value items[POOL_SIZE];
    unsigned count;
} Pool;

typedef struct Build {
    hone_module *m;
    hone_builder *b;
    Pool types, values, pointers, images, heads, functions;
    bool has_std430, has_scalar_layout; // which the validator must be told to allow
    uint64_t random;
    unsigned unmade_operand; // the first that the last step could not make, from 1; or 0
} Build;

extern const unsigned step_kind_count;

uint64_t next_random(uint64_t *state);
const char *step_name(const Step *step);
const char *instruction_name(unsigned op);
// `instructions` are those to choose from.
Step random_step(uint64_t *state, const unsigned *instructions, unsigned instruction_count);
// One that may make this instruction.
Step step_toward(uint64_t *state, unsigned op, bool is_on_image);
// Whether the step is worth drawing again and again until the builder accepts it.
bool is_hard_to_hit(const Step *step);

// Fills the pools with what the module has already.
void start_build(Build *build);
void play_step(Build *build, const Step *step);
// Gives each function that is still without one a return.
void close_build(Build *build);

#endif
