// An instruction in SPIR-V's form on its way through the builder's checks, which infer its type, bring its
// operands to the signs and layouts that it needs, and declare its capabilities.
#ifndef HONE_API_BUILDER_DRAFT_H
#define HONE_API_BUILDER_DRAFT_H

#include "api/builder/builder.h"

enum { MAX_DRAFT_WORDS = 64 };

typedef struct Draft {
    unsigned op; // or GLSL_FORM plus a number of GLSL.std.450
    Ref type;    // that the caller asked for, if any; once checked, the result's
    Ref args[MAX_DRAFT_WORDS];
    uint32_t literals[2 * MAX_DRAFT_WORDS]; // the grammar may ask for more than there are
    unsigned arg_count, literal_count;
    unsigned flags;      // that the checks have found it to need
    unsigned args_taken; // so far, by the checks
    char what[24];       // the last of those, as in "operand 2"
} Draft;

// instructions.c

// The next operand, which the check may change. It fails if there is none.
Ref *hn_draft_take(hone_builder *b, Draft *draft);
// Checks it and puts it at the cursor.
Ref hn_draft_build(hone_builder *b, Draft *draft);

// Each of these returns false for an instruction that is not its kind.
bool hn_check_by_signature(hone_builder *b, Draft *draft); // signatures.c
bool hn_check_image_use(hone_builder *b, Draft *draft);    // image_checks.c
// The `op` of the instruction of GLSL.std.450 or SPIR-V that has this name and a signature, or 0.
unsigned hn_find_signature(const char *name);

// signatures.c

// Returns the scope.
uint32_t hn_take_memory_scope(hone_builder *b, Draft *draft);

// image_checks.c

// What tells SPIR-V's instructions for reading and writing texels apart.
enum {
    TEXELS_IMPLICIT = 1 << 0, // sampled at a level that neighbouring pixels decide,
    TEXELS_EXPLICIT = 1 << 1, // or at one that is given
    TEXELS_GATHERED = 1 << 2,
    TEXELS_FETCHED = 1 << 3,
    TEXELS_READ = 1 << 4,
    TEXELS_WRITTEN = 1 << 5,
    TEXELS_COMPARED = 1 << 6,
    TEXELS_PROJECTED = 1 << 7,
    TEXELS_SPARSE = 1 << 8,
    TEXELS_WITH_SAMPLER = TEXELS_IMPLICIT | TEXELS_EXPLICIT | TEXELS_GATHERED,
};

static inline bool image_has_levels(const hone_type_info *image) {
    return image->dimension <= HONE_CUBE && !(image->traits & (HONE_IMAGE_MULTISAMPLED | HONE_IMAGE_STORAGE));
}

// 0 if there is none.
unsigned hn_texel_opcode(unsigned texel_traits);
// How many components a position has, with no projector.
unsigned hn_position_length(const hone_type_info *image, bool has_sampler);

#endif
