// How the library gives up. All memory belongs to arenas, so an error unwinds straight to the API call that
// started the work, and the code in between checks nothing.
#ifndef HONE_BASE_FAILURE_H
#define HONE_BASE_FAILURE_H

#include <setjmp.h>

#include "base/compiler.h"
#include "hone/hone.h"

// Made by hn_try, and by the builder, whose calls are too many and too short to go through that.
typedef struct Failure {
    jmp_buf unwind;
    volatile hone_status status;
    hone_message *message;
} Failure;

_Noreturn void hn_fail(Failure *failure, hone_status status, const char *format, ...) PRINTF_LIKE(3);

// Runs `work`, and returns HONE_OK or the status that it failed with. `message` may be NULL.
hone_status hn_try(void (*work)(Failure *failure, void *context), void *context, hone_message *message);

#endif
