// Lists the work for a folder. All of it is listed before anything is written, so that no output is taken for
// an input. Links give a file many names, so files are told apart by device and inode.
#define _GNU_SOURCE
#include "cli/folders.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/files.h"

// All zeros for a file that is not there.
typedef struct FileId {
    dev_t device;
    ino_t inode;
} FileId;

static FileId id_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (FileId){status.st_dev, status.st_ino} : (FileId){0};
}

static int compare_ids(FileId a, FileId b) {
    if (a.device != b.device)
        return a.device < b.device ? -1 : 1;
    return a.inode < b.inode ? -1 : a.inode > b.inode;
}

bool hn_is_folder(const char *path) {
    struct stat status;
    return !hn_is_stream(path) && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

void hn_make_parents(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, ACCESSPERMS);
        *slash = '/';
    }
}

static char *path_in(const char *folder, const char *file) {
    size_t length = strlen(folder);
    return hn_format("%s%s%s", folder, length && folder[length - 1] == '/' ? "" : "/", file);
}

// Whether `path` is `folder` or is under it, once links are followed.
static bool lies_in(const char *path, const char *folder) {
    char *inner = realpath(path, NULL), *outer = realpath(folder, NULL);
    size_t length = outer ? strlen(outer) : 0;
    bool is_inside =
        inner && outer && strncmp(inner, outer, length) == 0 && (inner[length] == '/' || !inner[length]);
    free(inner);
    free(outer);
    return is_inside;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_module(const FTSENT *entry) {
    const char *suffix = strrchr(entry->fts_name, '.');
    int kind = entry->fts_info;
    return (kind == FTS_F || kind == FTS_NS || kind == FTS_SLNONE) && suffix &&
           strcasecmp(suffix, ".spv") == 0;
}

static void add_pair(FilePairs *pairs, FilePair pair) {
    if ((pairs->count & (pairs->count + 1)) == 0)
        pairs->items = hn_grow(pairs->items, (2 * pairs->count + 1) * sizeof *pairs->items);
    pairs->items[pairs->count++] = pair;
}

// Follows links, but not round a cycle, nor into the output folder unless that holds the input too.
static void list_modules(FilePairs *pairs, const char *input, const char *output) {
    bool avoids_output = hn_is_folder(output) && !lies_in(input, output);
    char *root = hn_format("%s/.", input);
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_LOGICAL, by_name);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
            hn_complain("%s: cannot read: %s", entry->fts_path, strerror(entry->fts_errno));
            pairs->failed++;
        } else if (entry->fts_info == FTS_D && avoids_output && lies_in(entry->fts_path, output)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (is_module(entry) && !(avoids_output && lies_in(entry->fts_path, output))) {
            const char *name = entry->fts_path + strlen(root) + 1;
            add_pair(pairs, (FilePair){path_in(input, name), path_in(output, name)});
        }
    }
    if (walk)
        fts_close(walk);
    free(root);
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
        FileId input = id_of(pair->input), output = id_of(pair->output);
        uses[count++] = (Use){input, input, pair, false};
        if (output.inode)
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

FilePairs hn_pair_modules(const char *input, const char *output) {
    if (hn_is_stream(output) || (id_of(output).inode && !hn_is_folder(output))) {
        hn_complain("%s: the input is a folder, so the output must be one too", output);
        return (FilePairs){.failed = 1};
    }
    FilePairs pairs = {0};
    list_modules(&pairs, input, output);
    if (pairs.count) {
        drop_clashing_pairs(&pairs);
    } else {
        hn_complain("%s: no .spv file in this folder", input);
        pairs.failed++;
    }
    return pairs;
}

void hn_free_pairs(FilePairs *pairs) {
    for (size_t i = 0; i < pairs->count; i++) {
        free(pairs->items[i].input);
        free(pairs->items[i].output);
    }
    free(pairs->items);
}
