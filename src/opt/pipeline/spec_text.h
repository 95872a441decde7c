// Values for specialisation constants as text: "3=1.5 BLOCK_SIZE=64". A mistake fails with HONE_ERROR_USAGE.
#ifndef HONE_OPT_SPEC_TEXT_H
#define HONE_OPT_SPEC_TEXT_H

#include "ir/ir.h"

// One "KEY=VALUE".
typedef struct SpecSetting {
    const char *key, *value;
    uint64_t id; // UINT64_MAX if the key is a name
    bool is_used;
} SpecSetting;

typedef struct SpecSettings {
    Arena *arena;
    SpecSetting *items;
    uint32_t count, capacity;
} SpecSettings;

// A specialisation constant.
typedef struct SpecTarget {
    uint32_t id;      // its SpecId
    const char *name; // may be NULL
    Shape shape;      // with 0 bits if hone does not compute with its type
    unsigned width;
} SpecTarget;

// `text` may be NULL. The result lives in the arena.
SpecSettings hn_parse_spec_settings(Arena *arena, const char *text);

// The bits that the settings give a constant. The last setting for it counts.
bool hn_spec_setting_for(const SpecSettings *settings, SpecTarget target, uint64_t *value);

// Fails if a setting has a name that none of the constants asked about had.
void hn_check_spec_names(const SpecSettings *settings);

#endif
