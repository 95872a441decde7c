// What run_vulkan and run_wgpu are asked to do, and what a shader finds bound on either.
//
// A dispatch has storage buffer n at set 0, binding n, and the last one also at the bindings after it. The
// reply is each buffer's bytes afterwards. A draw has the same as uniform buffers, and makes POINTS points
// from the vec4s that start the last. The reply is the picture: one row of POINTS vec4s, cleared to zero.
// Set 1 holds the images.
#ifndef HONE_TESTS_JOB_H
#define HONE_TESTS_JOB_H

#include "message.h"

#include <stddef.h>

enum { BINDINGS = 8, SIDE = 4, POINTS = SIDE, TEXEL_SIZE = 4 * sizeof(float) };

// The bindings of set 1. Each image is SIDE by SIDE, and the samplers take the nearest texel.
enum {
    FIRST_TEXTURE,
    SECOND_TEXTURE,
    REPEATING_SAMPLER,
    CLAMPING_SAMPLER,
    CANVAS,           // an r32ui storage image for compute shaders, which holds whatever the last one left
    COMBINED_SAMPLER, // the first texture, repeating; wgpu has no such thing
    IMAGE_BINDINGS
};

// The parts of a request.
enum {
    MODULE,          // the compute or vertex shader
    FRAGMENT_MODULE, // empty for a dispatch
    ENTRY_NAME,
    GROUP_COUNT,
    SPEC_ENTRIES, // of SpecEntry
    SPEC_DATA,
    FIRST_BUFFER
};

// Laid out as VkSpecializationMapEntry is.
typedef struct SpecEntry {
    uint32_t id, offset;
    size_t size;
} SpecEntry;

static inline bool is_draw(const Message *job) {
    return job->parts[FRAGMENT_MODULE].size != 0;
}

static inline uint32_t group_count(const Message *job) {
    return *(const uint32_t *)job->parts[GROUP_COUNT].bytes;
}

static inline uint32_t buffer_count(const Message *job) {
    require(job->count >= FIRST_BUFFER && job->count <= FIRST_BUFFER + BINDINGS, "having up to 8 buffers");
    return job->count - FIRST_BUFFER;
}

// Whole numbers from -9 to 9, so that arithmetic on them is exact.
static inline void fill_texture_row(float *row, uint32_t texture, uint32_t y) {
    for (uint32_t i = 0; i < SIDE * 4; i++)
        row[i] = (float)((i * 7 + y * 5 + texture * 11) % 19) - 9;
}

#endif
