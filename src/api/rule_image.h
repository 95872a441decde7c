// Rules that were compiled ahead of time. An *image* holds the matcher's tables just as they lie in memory,
// so loading one only points at them. Options are not known until then, so the tables have every rule, and
// each rule's `when` is kept beside them.
//
// An image is a series of parts. Each is a 64-bit size and that many bytes, padded to a multiple of 8:
//
//     the stamp
//     the number of opcodes; for each its name, its ImageOp, and for each width an ImageMeaning and the nodes
//     the number of their names; for each, in sorted order, the name and the opcode
//     the number of options, and their names
//     the number of passes; for each its name, its ImagePass, the arrays of FOR_EACH_TABLE_ARRAY, and the
//         conditions
//
// The stamp stands for all that the tables take for granted. With another stamp they are not used, and the
// text that they were made from is parsed instead.
#ifndef HONE_API_RULE_IMAGE_H
#define HONE_API_RULE_IMAGE_H

#include "hone/rules.h"
#include "opt/rules/user_rules.h"

// Changes with the meaning of anything in an image.
enum { IMAGE_FORMAT = 1, IMAGE_ALIGNMENT = 8 };

// The members that MatchArrays and MatchTable share.
#define FOR_EACH_TABLE_ARRAY(X)                                                                              \
    X(roots) X(tests) X(edges) X(candidates) X(rules) X(terms) X(operands) X(literals) X(strings)

// These three have neither pointers nor padding.
typedef struct ImageOp {
    uint16_t properties;
    uint8_t widths, source_count;
    OpType result, sources[MAX_SOURCES];
    uint8_t unused;
} ImageOp;

typedef struct ImageMeaning {
    uint16_t result_count, results[MAX_COMPONENTS], conditions[CONDITION_COUNT];
} ImageMeaning;

typedef struct ImagePass {
    uint32_t is_single, rule_count, root_count, max_steps;
} ImagePass;

// The conditions are words: for each rule, its `when` in prefix order. A word is a WhenKind, and the word
// after a WHEN_OPTION is the option's index.
enum { WHEN_ALWAYS = WHEN_OR + 1 };

uint64_t hn_image_stamp(void);

// Fills a set that is empty, or returns false if the image has another stamp. The files are remembered.
bool hn_image_load(hone_rules *rules, const void *bytes, size_t size, const hone_rule_file *files,
                   size_t file_count);

// Turns each rule on or off by the options that are now enabled.
void hn_image_apply_options(hone_rules *rules);

// What the set's image was made from.
const hone_rule_file *hn_image_files(const hone_rules *rules, size_t *count);

#endif
