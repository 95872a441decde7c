// What the runners read on standard input and write on standard output; tests/server.py is the other end.
//
// A message is a count of parts, then each part's size and bytes. Each request gets one reply, whose first
// part is empty or says why the request was refused. A failure that leaves a runner unfit ends its process.
#ifndef HONE_TESTS_MESSAGE_H
#define HONE_TESTS_MESSAGE_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_PARTS = 16 };

typedef struct Part {
    void *bytes; // in a request they are aligned for any type, and a NUL follows them
    uint32_t size;
} Part;

typedef struct Message {
    uint32_t count;
    Part parts[MOST_PARTS];
} Message;

void require(bool holds, const char *what);

// Frees the last request and reads the next, or returns false at the end of the input. Start with {0}.
bool next_request(Message *request);

void reply(const Part *results, uint32_t count);
void refuse(const char *why);

#endif
