// Prints the builder's function for each opcode, and for each other name of one.
#include "gen/generate.h"

// Sources are numbered here, since their names in ops/ could be words of C or C++.
static void put_prototype(Text *out, const char *name, const OpInfo *op) {
    hn_text_printf(out, "hone_value hone_%s(hone_builder *b", name);
    for (unsigned i = 0; i < op->source_count; i++)
        hn_text_printf(out, ", hone_value src%u", i);
    text_puts(out, ")");
}

void generate_builder_header(Generator *g) {
    Text *out = &g->out;
    const OpTable *table = &g->ops.table;
    text_puts(out, "// A part of <hone/builder.h>. `hone ops NAME` explains each opcode.\n");
    for (const OpName *name = table->names; name < table->names + table->name_count; name++) {
        text_puts(out, "HONE_API ");
        put_prototype(out, name->name, &table->ops[name->op]);
        text_puts(out, ";\n");
    }
}

// An opcode of up to four sources (SHORT_SOURCES) passes them on in registers, so its function compiles to
// one jump.
void generate_builder_functions(Generator *g) {
    enum { IN_REGISTERS = 4 };
    Text *out = &g->out;
    const OpTable *table = &g->ops.table;
    text_puts(out, "#include \"api/builder/builder.h\"\n");
    for (const OpName *name = table->names; name < table->names + table->name_count; name++) {
        const OpInfo *op = &table->ops[name->op];
        bool is_short = op->source_count <= IN_REGISTERS;
        text_puts(out, "\n");
        put_prototype(out, name->name, op);
        if (is_short)
            hn_text_printf(out, " {\n    return hn_build_alu%u(b, ", op->source_count);
        else
            hn_text_printf(out, " {\n    return hone_alu(b, OP_ALU(%u), REFS(", (unsigned)name->op);
        for (unsigned i = 0; i < op->source_count; i++)
            hn_text_printf(out, "%ssrc%u", i ? ", " : "", i);
        if (is_short)
            hn_text_printf(out, ", %u);\n}\n", (unsigned)name->op);
        else
            text_puts(out, "));\n}\n");
    }
}
