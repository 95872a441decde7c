// hone_gen SUBCOMMAND OUTPUT FILE...: writes one generated file. The .ops files come first.
#include <errno.h>
#include <stdio.h>

#include "gen/generate.h"

static const struct Subcommand {
    const char *name;
    void (*generate)(Generator *g);
} subcommands[] = {
    {"op_enum", generate_op_enum},
    {"op_folders", generate_op_folders},
    {"op_text", generate_op_text},
    {"rule_tables", generate_rule_tables},
    {"back_end_tables", generate_back_end_tables},
    {"rule_text", generate_rule_text},
    {"target_text", generate_target_text},
    {"spirv_header", generate_spirv_header},
    {"spirv_grammar", generate_spirv_grammar},
    {"builder_header", generate_builder_header},
    {"builder_functions", generate_builder_functions},
};

typedef struct Job {
    Arena arena;
    const struct Subcommand *subcommand;
    const char *output;
    char **files;
    int file_count;
} Job;

// NULL if the file cannot be read.
static char *read_file(Arena *arena, const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    Text text = {.arena = arena};
    char chunk[4096];
    size_t length;
    do {
        length = fread(chunk, 1, sizeof chunk, file);
        hn_text_append(&text, chunk, length);
    } while (length == sizeof chunk);
    bool failed = ferror(file);
    fclose(file);
    *size = text.chars.count;
    return failed ? NULL : text.chars.items;
}

char *read_input(Generator *g, const char *path, size_t *size) {
    char *text = read_file(g->arena, path, size);
    if (!text)
        hn_fail(g->arena->failure, HONE_ERROR_USAGE, "%s: %s", path, strerror(errno));
    return text;
}

const char *shown_path(const char *path) {
    static const char root[] = HONE_SOURCE_DIR "/";
    return strncmp(path, root, strlen(root)) == 0 ? path + strlen(root) : path;
}

void put_upper_case(Text *out, const char *name) {
    for (; *name; name++)
        hn_text_printf(out, "%c", *name >= 'a' && *name <= 'z' ? *name - 'a' + 'A' : *name);
}

// An unchanged file keeps its time, so that what includes it is not compiled again.
static void write_output(Generator *g, const char *path) {
    size_t size = 0;
    const char *old = read_file(g->arena, path, &size);
    if (old && size == g->out.chars.count && memcmp(old, g->out.chars.items, size) == 0)
        return;
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(g->out.chars.items, 1, g->out.chars.count, file) == g->out.chars.count;
    if (!file || fclose(file) != 0 || !written)
        hn_fail(g->arena->failure, HONE_ERROR_USAGE, "%s: %s", path, strerror(errno));
}

static bool is_ops_file(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && strcmp(extension, ".ops") == 0;
}

static void run(Failure *failure, void *context) {
    Job *job = context;
    Arena *arena = &job->arena;
    arena->failure = failure;
    Generator g = {.arena = arena, .ops.arena = arena, .out.arena = arena};
    int next = 0;
    for (; next < job->file_count && is_ops_file(job->files[next]); next++) {
        size_t size;
        const char *text = read_input(&g, job->files[next], &size);
        OpFile file = {shown_path(job->files[next]), (const unsigned char *)text, size};
        hn_op_set_parse(&g.ops, file.name, text, size);
        VECTOR_PUSH(arena, g.op_files, file);
    }
    g.inputs = job->files + next;
    g.input_count = job->file_count - next;
    hn_text_printf(&g.out, "// Made by `hone_gen %s`. Do not edit.\n", job->subcommand->name);
    job->subcommand->generate(&g);
    write_output(&g, job->output);
}

int main(int argc, char **argv) {
    Job job = {0};
    for (size_t i = 0; argc >= 3 && i < COUNT_OF(subcommands); i++)
        if (strcmp(argv[1], subcommands[i].name) == 0)
            job = (Job){
                .subcommand = &subcommands[i], .output = argv[2], .files = argv + 3, .file_count = argc - 3};
    if (!job.subcommand) {
        fputs("usage: hone_gen SUBCOMMAND OUTPUT FILE...\n", stderr);
        return 2;
    }
    hone_message message;
    hone_status status = hn_try(run, &job, &message);
    hn_arena_free(&job.arena);
    if (status != HONE_OK)
        fprintf(stderr, "%s\n", message.text);
    return status != HONE_OK;
}
