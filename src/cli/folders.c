// Lists the work for a folder. All of it is listed before anything is written, so that no output is taken for
// an input. Links give a file many names, so files are told apart by their ids.
#include "cli/folders.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/files.h"
#include "platform/files.h"

static int compare_ids(FileId a, FileId b) {
    if (a.device != b.device)
        return a.device < b.device ? -1 : 1;
    return a.number < b.number ? -1 : a.number > b.number;
}

bool hn_is_folder(const char *path) {
    return !hn_is_stream(path) && hn_file_info(path).kind == FILE_FOLDER;
}

void hn_make_parents(char *path) {
    for (char *at = path + 1; *at; at++) {
        char separator = *at;
        if (hn_is_separator(separator)) {
            *at = '\0';
            hn_make_folder(path);
            *at = separator;
        }
    }
}

static char *path_in(const char *folder, const char *file) {
    size_t length = strlen(folder);
    return hn_format("%s%s%s", folder, length && hn_is_separator(folder[length - 1]) ? "" : "/", file);
}

// Whether `path` is `folder` or is under it, once links are followed.
static bool lies_in(const char *path, const char *folder) {
    char *inner = hn_real_path(path), *outer = hn_real_path(folder);
    size_t length = outer ? strlen(outer) : 0;
    bool is_inside =
        inner && outer && strncmp(inner, outer, length) == 0 && (inner[length] == '/' || !inner[length]);
    free(inner);
    free(outer);
    return is_inside;
}

static bool names_a_module(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix && tolower((unsigned char)suffix[1]) == 's' && tolower((unsigned char)suffix[2]) == 'p' &&
           tolower((unsigned char)suffix[3]) == 'v' && !suffix[4];
}

static void add_pair(FilePairs *pairs, FilePair pair) {
    if ((pairs->count & (pairs->count + 1)) == 0)
        pairs->items = hn_grow(pairs->items, (2 * pairs->count + 1) * sizeof *pairs->items);
    pairs->items[pairs->count++] = pair;
}

// A folder that is being listed.
typedef struct Level {
    FilePair folder;
    FileId id;
    const struct Level *parent;
    FilePairs entries;
} Level;

static void add_entry(void *context, const char *name) {
    Level *level = context;
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
        add_pair(&level->entries,
                 (FilePair){path_in(level->folder.input, name), path_in(level->folder.output, name)});
}

static int by_input(const void *a, const void *b) {
    return strcmp(((const FilePair *)a)->input, ((const FilePair *)b)->input);
}

// Follows links, but not round a cycle, nor into the folder `avoided` if there is one. A link that leads
// nowhere is listed, and fails when it is read.
static void list_modules(FilePairs *pairs, Level level, const char *avoided) {
    for (const Level *outer = level.parent; outer; outer = outer->parent)
        if (compare_ids(outer->id, level.id) == 0)
            return;
    if (!hn_list_folder(level.folder.input, add_entry, &level)) {
        hn_complain("%s: cannot read: %s", level.folder.input, strerror(errno));
        pairs->failed++;
    }
    if (level.entries.count)
        qsort(level.entries.items, level.entries.count, sizeof *level.entries.items, by_input);
    for (size_t i = 0; i < level.entries.count; i++) {
        FilePair *entry = &level.entries.items[i];
        FileInfo info = hn_file_info(entry->input);
        bool is_wanted =
            info.kind == FILE_FOLDER || (info.kind != FILE_SPECIAL && names_a_module(entry->input));
        if (!is_wanted || (avoided && lies_in(entry->input, avoided)))
            continue;
        if (info.kind == FILE_FOLDER) {
            list_modules(pairs, (Level){.folder = *entry, .id = info.id, .parent = &level}, avoided);
        } else {
            add_pair(pairs, *entry);
            *entry = (FilePair){0};
        }
    }
    hn_free_pairs(&level.entries);
}

// A pair's use of a file that is already there.
typedef struct Use {
    FileId file, source; // `source` is the pair's input
    FilePair *pair;
    bool writes;
} Use;

// The uses of a file come together, those that read it first.
static int by_file(const void *first, const void *second) {
    const Use *a = first, *b = second;
    int order = compare_ids(a->file, b->file);
    order = order ? order : a->writes - b->writes;
    return order ? order : (a->pair > b->pair) - (a->pair < b->pair);
}

// `uses` are those of one file. Only one pair may write it, and only if it is no other module's input.
static void settle_writers(FilePairs *pairs, const Use *uses, size_t count) {
    bool is_written = false;
    for (const Use *use = uses; use < uses + count; use++) {
        if (!use->writes)
            continue;
        bool clashes = compare_ids(use->source, uses->source) != 0;
        if (clashes) {
            hn_complain("%s: cannot write: it is the same file as the %s %s", use->pair->output,
                        uses->writes ? "output" : "input",
                        uses->writes ? uses->pair->output : uses->pair->input);
            pairs->failed++;
        }
        if (clashes || is_written) {
            free(use->pair->output);
            use->pair->output = NULL;
        }
        is_written |= !clashes;
    }
}

static void drop_clashing_pairs(FilePairs *pairs) {
    Use *uses = hn_grow(NULL, 2 * pairs->count * sizeof *uses);
    size_t count = 0, kept = 0;
    for (FilePair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        FileId input = hn_file_info(pair->input).id, output = hn_file_info(pair->output).id;
        uses[count++] = (Use){input, input, pair, false};
        if (output.number)
            uses[count++] = (Use){output, input, pair, true};
    }
    qsort(uses, count, sizeof *uses, by_file);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_ids(uses[end].file, uses[start].file) == 0)
            end++;
        settle_writers(pairs, &uses[start], end - start);
    }
    free(uses);
    for (size_t i = 0; i < pairs->count; i++) {
        if (pairs->items[i].output)
            pairs->items[kept++] = pairs->items[i];
        else
            free(pairs->items[i].input);
    }
    pairs->count = kept;
}

static FilePairs list_all(const char *input, const char *output, const char *avoided) {
    FilePairs pairs = {0};
    list_modules(&pairs, (Level){.folder = {(char *)input, (char *)output}, .id = hn_file_info(input).id},
                 avoided);
    if (!pairs.count) {
        hn_complain("%s: no .spv file in this folder", input);
        pairs.failed++;
    }
    return pairs;
}

FilePairs hn_list_modules(const char *input) {
    return list_all(input, input, NULL);
}

FilePairs hn_pair_modules(const char *input, const char *output) {
    FileKind output_kind = hn_file_info(output).kind;
    if (hn_is_stream(output) || (output_kind != FILE_MISSING && output_kind != FILE_FOLDER)) {
        hn_complain("%s: the input is a folder, so the output must be one too", output);
        return (FilePairs){.failed = 1};
    }
    // The output folder is no part of the input, unless it holds the input too.
    FilePairs pairs =
        list_all(input, output, output_kind == FILE_FOLDER && !lies_in(input, output) ? output : NULL);
    if (pairs.count)
        drop_clashing_pairs(&pairs);
    return pairs;
}

void hn_free_pairs(FilePairs *pairs) {
    for (size_t i = 0; i < pairs->count; i++) {
        free(pairs->items[i].input);
        free(pairs->items[i].output);
    }
    free(pairs->items);
}
