// Failing and catching a failure, with setjmp and longjmp. See base/failure.h.
#include "base/failure.h"

#include <stdarg.h>
#include <stdio.h>

void hn_fail(Failure *failure, hone_status status, const char *format, ...) {
    if (failure->message) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(failure->message->text, sizeof failure->message->text, format, arguments);
        va_end(arguments);
    }
    failure->status = status;
    longjmp(failure->unwind, 1);
}

hone_status hn_try(void (*work)(Failure *failure, void *context), void *context, hone_message *message) {
    Failure failure;
    failure.status = HONE_OK;
    failure.message = message;
    if (message)
        message->text[0] = '\0';
    if (setjmp(failure.unwind) == 0)
        work(&failure, context);
    return failure.status;
}
