// Prints the opcodes' enumerators, and the text of ops/ for hone to parse when it needs meanings.
#include "gen/generate.h"

void generate_op_enum(Generator *g) {
    Text *out = &g->out;
    text_puts(out, "#ifndef HONE_GENERATED_ALU_OPS_H\n#define HONE_GENERATED_ALU_OPS_H\n\nenum {\n");
    for (uint32_t i = 0; i < g->ops.table.count; i++) {
        text_puts(out, "    ALU_");
        put_upper_case(out, g->ops.table.ops[i].name);
        text_puts(out, ",\n");
    }
    text_puts(out, "    ALU_COUNT\n};\n\n#endif\n");
}

void generate_op_text(Generator *g) {
    Text *out = &g->out;
    text_puts(out, "#include \"lang/op_set.h\"\n");
    for (uint32_t i = 0; i < g->op_files.count; i++) {
        const OpFile *file = &g->op_files.items[i];
        hn_text_printf(out, "\nstatic const unsigned char text%u[] = ", (unsigned)i);
        hn_text_c_bytes(out, file->text, file->size);
        text_puts(out, ";\n");
    }
    text_puts(out, "\nstatic const OpFile files[] = {\n");
    for (uint32_t i = 0; i < g->op_files.count; i++) {
        const OpFile *file = &g->op_files.items[i];
        text_puts(out, "    {\"");
        for (const char *c = file->name; *c; c++)
            hn_text_printf(out, "\\%03o", (unsigned char)*c);
        hn_text_printf(out, "\", text%u, %u},\n", (unsigned)i, (unsigned)file->size);
    }
    text_puts(out, "    {NULL, NULL, 0},\n};\n\nvoid hn_op_set_add_builtin(OpSet *set) {\n"
                   "    hn_op_set_restore(set, files, &hn_builtin_ops);\n}\n");
}
