#include "message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

bool next_request(Message *request) {
    for (uint32_t i = 0; i < request->count; i++)
        free(request->parts[i].bytes);
    *request = (Message){0};
    if (fread(&request->count, sizeof request->count, 1, stdin) != 1)
        return false;
    require(request->count <= MOST_PARTS, "having few enough parts");
    for (uint32_t i = 0; i < request->count; i++) {
        Part *part = &request->parts[i];
        require(fread(&part->size, sizeof part->size, 1, stdin) == 1, "reading a size");
        part->bytes = calloc((size_t)part->size + 1, 1);
        require(part->bytes && fread(part->bytes, 1, part->size, stdin) == part->size, "reading a part");
    }
    return true;
}

static void send_part(const void *bytes, uint32_t size) {
    fwrite(&size, sizeof size, 1, stdout);
    fwrite(bytes, 1, size, stdout);
}

static void send_reply(const char *refusal, const Part *results, uint32_t count) {
    fwrite(&(uint32_t){count + 1}, sizeof count, 1, stdout);
    send_part(refusal, (uint32_t)strlen(refusal));
    for (uint32_t i = 0; i < count; i++)
        send_part(results[i].bytes, results[i].size);
    require(fflush(stdout) == 0, "writing a reply");
}

void reply(const Part *results, uint32_t count) {
    send_reply("", results, count);
}

void refuse(const char *why) {
    send_reply(*why ? why : "no reason given", NULL, 0);
}
