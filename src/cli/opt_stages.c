// `hone opt --next-stage` and `--pipeline`. A pipeline's stages are optimised last to first, and each is told
// what the output for the one after it still reads.
#include <stdlib.h>
#include <string.h>

#include "cli/files.h"
#include "cli/folders.h"
#include "cli/opt.h"
#include "hone/reflect.h"
#include "platform/files.h"

// The places in a pipeline, in order.
enum { TASK, VERTEX, CONTROL, EVALUATION, GEOMETRY, MESH, FRAGMENT, PLACE_COUNT };

typedef struct Pipeline {
    FilePair stages[PLACE_COUNT];
} Pipeline;

bool hn_load_next_stage(OptRequest *request, const char *path) {
    request->options.next_stage = NULL;
    if (!path)
        return true;
    size_t size;
    char *spirv = hn_read_file(path, &size);
    hone_message message;
    if (spirv && hone_find_stage_inputs(spirv, size, NULL, &request->next_inputs, &message) == HONE_OK)
        request->options.next_stage = &request->next_inputs;
    else if (spirv)
        hn_complain("%s: %s", hn_input_name(path), message.text);
    free(spirv);
    return request->options.next_stage;
}

static unsigned place_of_stage(hone_stage stage) {
    switch (stage) {
    case HONE_STAGE_TASK: return TASK;
    case HONE_STAGE_VERTEX: return VERTEX;
    case HONE_STAGE_TESSELLATION_CONTROL: return CONTROL;
    case HONE_STAGE_TESSELLATION_EVALUATION: return EVALUATION;
    case HONE_STAGE_GEOMETRY: return GEOMETRY;
    case HONE_STAGE_MESH: return MESH;
    case HONE_STAGE_FRAGMENT: return FRAGMENT;
    default: return PLACE_COUNT;
    }
}

// PLACE_COUNT after a complaint.
static unsigned place_of_file(const OptRequest *request, const char *path) {
    size_t size;
    char *spirv = hn_read_file(path, &size);
    if (!spirv)
        return PLACE_COUNT;
    hone_module *module = NULL;
    hone_buffer legal, entries = {0};
    hone_message message = {"a stage of a graphics pipeline needs one entry point, of a graphics stage"};
    hone_message failure;
    unsigned place = PLACE_COUNT;
    // HLSL may be unreadable until it is legalised, and a stage that fails should do so before any is
    // written.
    if (hone_optimize(spirv, size, &request->options, &legal, &failure) < 0 ||
        hone_module_read(legal.data, legal.size, NULL, &module, &failure) < 0 ||
        hone_list(module, HONE_LIST_ENTRY_POINTS, 0, &entries, &failure) < 0)
        message = failure;
    else if (entries.size == sizeof(hone_value))
        place = place_of_stage(hone_entry_info_of(module, *(hone_value *)entries.data).stage);
    if (place == PLACE_COUNT)
        hn_complain("%s: %s", path, message.text);
    hone_buffer_free(&legal);
    hone_buffer_free(&entries);
    hone_module_free(module);
    free(spirv);
    return place;
}

static bool add_stage(Pipeline *pipeline, const OptRequest *request, char *path) {
    unsigned place = place_of_file(request, path);
    if (place == PLACE_COUNT)
        return false;
    const char *name = path + strlen(path);
    while (name > path && !hn_is_separator(name[-1]))
        name--;
    char *output = hn_format("%s/%s", request->output, name);
    for (unsigned i = 0; i < PLACE_COUNT; i++) {
        const FilePair *other = &pipeline->stages[i];
        if (other->input && (i == place || strcmp(other->output, output) == 0)) {
            free(output);
            return hn_complain("%s and %s %s", other->input, path,
                               i == place ? "are the same stage" : "would have the same output");
        }
    }
    pipeline->stages[place] = (FilePair){path, output};
    return true;
}

// With a stage missing, the one before it would lose outputs that are needed.
static bool has_no_gap(const Pipeline *pipeline) {
    const FilePair *stages = pipeline->stages;
    bool has_vertices =
        stages[VERTEX].input || stages[CONTROL].input || stages[EVALUATION].input || stages[GEOMETRY].input;
    if (has_vertices && (stages[TASK].input || stages[MESH].input))
        return hn_complain("a pipeline with a task or mesh shader has only a fragment shader besides");
    return !stages[CONTROL].input == !stages[EVALUATION].input ||
           hn_complain("a pipeline has both tessellation stages or neither");
}

void hn_optimize_pipeline(OptRequest *request, OptStats *stats) {
    Pipeline pipeline = {0};
    for (size_t i = 0; i < request->inputs.count; i++)
        stats->failed += !add_stage(&pipeline, request, request->inputs.items[i]);
    stats->failed += !stats->failed && !has_no_gap(&pipeline);
    const char *next = NULL;
    for (unsigned place = PLACE_COUNT; place-- && !stats->failed;) {
        const FilePair *stage = &pipeline.stages[place];
        if (!stage->input)
            continue;
        hn_make_parents(stage->output);
        if (hn_load_next_stage(request, place == TASK ? NULL : next))
            hn_optimize_file(request, stage->input, stage->output, stats);
        else
            stats->failed++;
        next = stage->output;
    }
    for (unsigned place = 0; place < PLACE_COUNT; place++)
        free(pipeline.stages[place].output);
}
