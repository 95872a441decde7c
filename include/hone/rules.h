// hone: rules, opcodes and targets of your own, loaded at run time.
//
// Fill a hone_rules, then name it in hone_options.rules. Once filled it is only read, so any number of
// threads may share it. It must outlive, unchanged, every module that was read or optimised with it.
#ifndef HONE_RULES_H
#define HONE_RULES_H

#include <hone/hone.h>

#ifdef __cplusplus
extern "C" {
#endif

// An empty set. `allocator` may be NULL.
HONE_API hone_status hone_rules_create(const hone_allocator *allocator, hone_rules **rules,
                                       hone_message *message);
HONE_API void hone_rules_free(hone_rules *rules);

// These add the text of a .ops or a .rules file, which is not kept. `name` stands for the file in messages,
// which read "name:line:column: cause". Opcodes come before the rules that use them. After an error in the
// text the set can only be freed.
HONE_API hone_status hone_rules_add_ops(hone_rules *rules, const char *name, const char *text, size_t size,
                                        hone_message *message);
HONE_API hone_status hone_rules_add(hone_rules *rules, const char *name, const char *text, size_t size,
                                    hone_message *message);

// Adds the opcodes and the passes of a built-in target, such as "bifrost".
HONE_API hone_status hone_rules_add_target(hone_rules *rules, const char *target, hone_message *message);

// A file that rules were compiled from.
typedef struct hone_rule_file {
    const char *name, *text;
    size_t size;
    int is_ops; // or else it is a .rules file
} hone_rule_file;

// For the C that `hone rules --emit-c` writes; all that is passed must outlive the set. The tables are used
// as they are if the set holds nothing else and this release made them. Otherwise the files are parsed.
HONE_API hone_status hone_rules_add_compiled(hone_rules *rules, const void *tables, size_t size,
                                             const hone_rule_file *files, size_t file_count,
                                             hone_message *message);

// Turns on an option that the rules added so far declare.
HONE_API hone_status hone_rules_enable(hone_rules *rules, const char *option, hone_message *message);

// What the rules added so far were warned of, from index 0; NULL past the last.
HONE_API const char *hone_rules_warning(const hone_rules *rules, size_t index);

#ifdef __cplusplus
}
#endif

#endif
