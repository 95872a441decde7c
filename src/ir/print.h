// The IR as text for people. Neither format is meant to be parsed.
#ifndef HONE_IR_PRINT_H
#define HONE_IR_PRINT_H

#include "base/text.h"
#include "ir/ir.h"

typedef struct Printer {
    const Module *m;
    Text *out;
    uint32_t *numbers; // by reference, given out in the order of first mention
    uint32_t next_number;
} Printer;

void hn_print_text(Module *m, Text *out);
// One function, without the declarations that it mentions.
void hn_print_function(Module *m, Ref function, Text *out);
// Each function's control flow, for Graphviz.
void hn_print_dot(Module *m, Text *out);

// One line's worth, with no indent or newline. Bytes of names that are not printable ASCII are escaped.
void hn_print_inst(Printer *p, Ref ref);

#endif
