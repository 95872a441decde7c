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

typedef VECTOR(SpecSetting) SpecSettings;

// `text` may be NULL. The result lives in the module's scratch arena.
SpecSettings hn_parse_spec_settings(Module *m, const char *text);

// The bits that the settings give `constant`, whose SpecId is `id`. The last setting for it counts.
bool hn_spec_setting_for(const Module *m, const SpecSettings *settings, Ref constant, uint32_t id,
                         uint64_t *value);

// Fails if a setting has a name that none of the constants asked about had.
void hn_check_spec_names(const Module *m, const SpecSettings *settings);

#endif
