// The steps that child.c takes with a process, which each system provides.
#ifndef HONE_PLATFORM_PROCESS_H
#define HONE_PLATFORM_PROCESS_H

#include <stddef.h>

#include "platform/child.h"

typedef struct Process Process;

// The input goes through a temporary file, so that neither side can block the other. NULL on failure, with
// the cause in errno.
Process *hn_process_start(const ChildRequest *request);

// Takes some of what it has printed, if there is any; `size` is more than 0.
size_t hn_process_read(Process *process, char *bytes, size_t size);

// Waits a while for it to end or to print, and tells whether it has ended.
bool hn_process_wait(Process *process, int milliseconds);

double hn_process_seconds(const Process *process);

// Kills it unless it has ended, and frees `process`. Sets `processor_seconds` and `status`, and after a crash
// `ending` and `summary`.
void hn_process_finish(Process *process, ChildResult *result);

#endif
