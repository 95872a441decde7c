// Where a pointer points, in the terms of hone_access. A spot starts at a variable or an address, and takes a
// step for each index.
#ifndef HONE_BACKEND_LAYOUT_H
#define HONE_BACKEND_LAYOUT_H

#include "backend/lowering.h"

typedef enum Arrangement {
    AS_DECORATED, // by Offset, ArrayStride and MatrixStride
    PACKED,       // each scalar at the next multiple of its size; a boolean takes 4 bytes
    BY_LOCATIONS, // each vector starts a location, and each component takes at least 4 bytes
} Arrangement;

typedef struct Spot {
    hone_access access; // its `offset` is only the part that is not constant; either value may be NO_REF
    uint64_t fixed_offset;
    Ref type; // of what is there
    Arrangement arrangement;
    uint32_t outer_levels; // of arrays still to be entered, whose indices make the element
    uint32_t matrix_stride;
    uint32_t lane_stride; // between a vector's components, if they are not side by side
    bool is_row_major, is_read_only, is_non_uniform;
} Spot;

// Remembers the sizes of types, which may nest deeply.
typedef struct Extents {
    Module *m;
    RefMap packed, locations; // each a size in bytes, plus 1
    RefMap alignments;
} Extents;

void hn_extents_take(Module *m, Extents *extents);
void hn_extents_give_back(Extents *extents);

// False if the variable is not among those that `wanted` lowers. Scratch and shared memory get their place
// here.
bool hn_spot_of_variable(Extents *extents, Ref variable, uint32_t wanted, Spot *spot);

// These emit at the cursor.
Spot hn_spot_of_address(Module *m, Ref pointer);
Spot hn_spot_within(Extents *extents, Spot spot, Ref index);
void hn_advance_spot(Module *m, Spot *spot, Ref index, uint32_t stride);
// The whole offset; 64 bits wide for an address.
Ref hn_spot_offset(Module *m, const Spot *spot);

// Whether the entry point's interface has the variable.
bool hn_entry_lists(const Module *m, Ref entry_point, Ref variable);

#endif
