// Shares the files of a folder out among threads.
#ifndef HONE_CLI_WORKERS_H
#define HONE_CLI_WORKERS_H

#include <stdbool.h>
#include <stddef.h>

// Reads the value of -j. Returns false after a complaint.
bool hn_take_jobs(const char *text, unsigned *jobs);

// Calls `work` for each index below `count`, on up to `jobs` threads; or on one for each core if that is 0.
void hn_share_out(size_t count, unsigned jobs, void (*work)(void *context, size_t index), void *context);

#endif
