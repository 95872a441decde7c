// `hone run`: a compute shader on buffers that are files. Nothing is written unless the whole dispatch ends
// well.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/opt.h"
#include "lang/number.h"
#include "verify/verify.h"

static const char help[] = "usage: hone run [FLAGS] SHADER\n"
                           "Runs a compute shader on the CPU. A SLOT is BINDING or SET:BINDING[:ELEMENT].\n"
                           "\n"
                           "  --buffer SLOT=FILE     a buffer of the file's bytes; SLOT,SLOT binds it twice\n"
                           "  --zeros SLOT=SIZE      a buffer of so many zero bytes\n"
                           "  --output SLOT=FILE     write the buffer out afterwards; - is stdout\n"
                           "  --push FILE            the push constants\n"
                           "  --address SLOT=OFFSET  put the buffer's device address in the push constants\n"
                           "  --groups X[,Y[,Z]]     how many workgroups (1)\n"
                           "  --spec ID=VALUE        set a specialisation constant, given by id or name\n"
                           "  --entry NAME           which entry point, if there are several\n"
                           "  --subgroup-size N      a power of two from 4 to 128 (32)\n"
                           "  --max-steps N          give up on a workgroup that takes more (a billion)\n"
                           "\n"
                           "The exit status is 1 for undefined behaviour, and 2 if it could not be run.\n"
                           "example: hone run sum.spv --buffer 0=in.bin --zeros 1=4 --output 1=out.bin\n";

enum {
    MOST_SETS = 32,
    MOST_ELEMENTS = 4096,
    LARGEST_BUFFER = 1 << 30,
    ADDRESS_SIZE = 8,
    LARGEST_PUSH = 1 << 16
};

// An --output or an --address, which must wait until all the buffers are known.
typedef struct Use {
    int flag;
    const char *text;
} Use;

typedef struct RunRequest {
    Dispatch dispatch;
    BoundBuffer *buffers;
    Use *uses;
    size_t use_count;
    char *specs;
} RunRequest;

// Reads a number up to any of the characters `ends`, and moves past it.
static bool take_number(const char **cursor, const char *ends, uint64_t least, uint64_t most,
                        uint64_t *value) {
    size_t length = strcspn(*cursor, ends);
    char *digits = hn_format("%.*s", (int)length, *cursor);
    bool is_valid = hn_parse_integer(digits, value) && *value >= least && *value <= most;
    free(digits);
    *cursor += length;
    return is_valid;
}

static bool whole_number(const char *flag, const char *text, uint64_t least, uint64_t most, uint64_t *value) {
    const char *cursor = text;
    return take_number(&cursor, "", least, most, value) ||
           hn_complain("%s takes a number from %llu to %llu, not '%s'", flag, (unsigned long long)least,
                       (unsigned long long)most, text);
}

static bool take_slot(const char **cursor, BoundBuffer *slot) {
    const char *text = *cursor;
    uint64_t set = 0, binding = 0, element = 0;
    bool has_set = text[strcspn(text, ":,=")] == ':';
    bool is_valid = !has_set || take_number(cursor, ":", 0, MOST_SETS - 1, &set);
    *cursor += has_set;
    is_valid = is_valid && take_number(cursor, ":,=", 0, UINT32_MAX - 1, &binding);
    if (is_valid && **cursor == ':') {
        ++*cursor;
        is_valid = take_number(cursor, ",=", 0, MOST_ELEMENTS - 1, &element);
    }
    *slot = (BoundBuffer){(uint32_t)set, (uint32_t)binding, (uint32_t)element, {0}};
    return (is_valid && **cursor) || hn_complain("'%s' does not begin with BINDING= or SET:BINDING=", text);
}

static const BoundBuffer *find_buffer(const RunRequest *request, BoundBuffer slot) {
    for (size_t i = 0; i < request->dispatch.buffer_count; i++)
        if (hn_device_address(&request->buffers[i]) == hn_device_address(&slot))
            return &request->buffers[i];
    return NULL;
}

static bool add_buffer(RunRequest *request, const char *text, bool is_zeros) {
    size_t first = request->dispatch.buffer_count, *count = &request->dispatch.buffer_count;
    do {
        BoundBuffer slot;
        if (!take_slot(&text, &slot))
            return false;
        if (find_buffer(request, slot))
            return hn_complain("set %u, binding %u is given two buffers", (unsigned)slot.set,
                               (unsigned)slot.binding);
        request->dispatch.buffers = request->buffers = hn_grow(request->buffers, (*count + 1) * sizeof slot);
        request->buffers[(*count)++] = slot;
    } while (*text++ == ',');
    Bytes contents = {0};
    uint64_t size;
    if (!is_zeros)
        contents.data = hn_read_file(text, &contents.size);
    else if (whole_number("--zeros", text, 1, LARGEST_BUFFER, &size))
        contents = (Bytes){memset(hn_grow(NULL, (size_t)size), 0, (size_t)size), (size_t)size};
    while (first < *count)
        request->buffers[first++].contents = contents;
    return contents.data;
}

static bool take_groups(uint32_t *groups, const char *text) {
    const char *cursor = text;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t count;
        if (!take_number(&cursor, ",", 1, UINT32_MAX, &count))
            break;
        groups[axis] = (uint32_t)count;
        if (!*cursor++)
            return true;
    }
    return hn_complain("--groups takes one to three numbers above 0, with commas between, not '%s'", text);
}

// NULL after a complaint. `*rest` is what follows the equals sign.
static const BoundBuffer *buffer_of_use(const RunRequest *request, Use use, const char **rest) {
    BoundBuffer slot;
    *rest = use.text;
    if (!take_slot(rest, &slot))
        return NULL;
    const BoundBuffer *buffer = *(*rest)++ == '=' ? find_buffer(request, slot) : NULL;
    if (!buffer)
        hn_complain("'%s' does not name one buffer that --buffer or --zeros gives", use.text);
    return buffer;
}

static bool push_address(Bytes *push, const BoundBuffer *buffer, const char *text) {
    uint64_t offset, address = hn_device_address(buffer);
    if (!whole_number("--address", text, 0, LARGEST_PUSH, &offset))
        return false;
    size_t end = (size_t)offset + ADDRESS_SIZE;
    if (push->size < end) {
        push->data = hn_grow(push->data, end);
        memset((char *)push->data + push->size, 0, end - push->size);
        push->size = end;
    }
    for (unsigned i = 0; i < ADDRESS_SIZE; i++)
        ((unsigned char *)push->data)[offset + i] = (unsigned char)(address >> 8 * i);
    return true;
}

static bool carry_out_uses(RunRequest *request, bool has_run) {
    for (size_t i = 0; i < request->use_count; i++) {
        const char *rest;
        const BoundBuffer *buffer = buffer_of_use(request, request->uses[i], &rest);
        bool is_output = request->uses[i].flag == 'o';
        if (!buffer ||
            (!has_run && !is_output && !push_address(&request->dispatch.push_constants, buffer, rest)) ||
            (has_run && is_output && !hn_write_file(rest, buffer->contents.data, buffer->contents.size)))
            return false;
    }
    return true;
}

static bool take_flag(RunRequest *request, int flag) {
    Dispatch *dispatch = &request->dispatch;
    uint64_t size = 0;
    switch (flag) {
    case 'b':
    case 'z': return add_buffer(request, optarg, flag == 'z');
    case 'o':
    case 'a': request->uses[request->use_count++] = (Use){flag, optarg}; return true;
    case 'p':
        free(dispatch->push_constants.data);
        dispatch->push_constants.data = hn_read_file(optarg, &dispatch->push_constants.size);
        return dispatch->push_constants.data;
    case 'g': return take_groups(dispatch->workgroups, optarg);
    case 's': hn_join(&request->specs, ' ', optarg); return true;
    case 'e': dispatch->entry = optarg; return true;
    case 'm': return whole_number("--max-steps", optarg, 1, INT64_MAX, &dispatch->step_limit);
    case 'w':
        if (!whole_number("--subgroup-size", optarg, SMALLEST_SUBGROUP, LARGEST_SUBGROUP, &size))
            return false;
        dispatch->subgroup_size = (uint32_t)size;
        return !(size & (size - 1)) || hn_complain("--subgroup-size takes a power of two, not '%s'", optarg);
    default: return false;
    }
}

static int run(int argc, char **argv, RunRequest *request) {
    static const struct option flags[] = {{"buffer", required_argument, NULL, 'b'},
                                          {"zeros", required_argument, NULL, 'z'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"push", required_argument, NULL, 'p'},
                                          {"address", required_argument, NULL, 'a'},
                                          {"groups", required_argument, NULL, 'g'},
                                          {"spec", required_argument, NULL, 's'},
                                          {"entry", required_argument, NULL, 'e'},
                                          {"subgroup-size", required_argument, NULL, 'w'},
                                          {"max-steps", required_argument, NULL, 'm'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    for (int flag; (flag = getopt_long(argc, argv, "o:h", flags, NULL)) != -1;) {
        if (flag == 'h') {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        if (!take_flag(request, flag))
            return EXIT_USAGE;
    }
    if (optind != argc - 1) {
        hn_complain("run needs one shader; see hone run --help");
        return EXIT_USAGE;
    }
    Bytes module;
    if (!carry_out_uses(request, false) || !(module.data = hn_read_file(argv[optind], &module.size)))
        return OUTCOME_UNKNOWN;
    request->dispatch.specs = request->specs;
    Finding finding = hn_run_module(module, &request->dispatch);
    if (finding.text)
        hn_complain("%s: %s%s", hn_input_name(argv[optind]),
                    finding.outcome == OUTCOME_GOOD ? "warning: " : "", finding.text);
    free(finding.text);
    free(module.data);
    return finding.outcome != OUTCOME_GOOD || carry_out_uses(request, true) ? (int)finding.outcome
                                                                            : OUTCOME_UNKNOWN;
}

int hn_run_command(int argc, char **argv) {
    RunRequest request = {
        .dispatch = {.workgroups = {1, 1, 1}, .subgroup_size = USUAL_SUBGROUP, .step_limit = 1000000000},
        .uses = hn_grow(NULL, (size_t)argc * sizeof(Use))};
    int status = run(argc, argv, &request);
    // The slots that share a buffer are next to each other.
    for (size_t i = request.dispatch.buffer_count; i--;)
        if (!i || request.buffers[i].contents.data != request.buffers[i - 1].contents.data)
            free(request.buffers[i].contents.data);
    free(request.dispatch.push_constants.data);
    free(request.buffers);
    free(request.uses);
    free(request.specs);
    return status;
}
