// Control flow as a Graphviz graph: a node for the code that follows each label, named by its reference.
#include "ir/control.h"
#include "ir/print.h"

static void put_quoted(Text *out, const char *text) {
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            text_puts(out, "\\");
        if (*text == '&')
            text_puts(out, "&amp;");
        else
            hn_text_append(out, text, 1);
    }
}

static void put_inst(Printer *p, Text *out, Ref ref) {
    p->out->chars.count = 0;
    hn_print_inst(p, ref);
    put_quoted(out, text_string(p->out));
}

static void put_edges(const Module *m, Text *out, Ref label, Ref last) {
    if (ir_op(m, last) == OP_EXIT)
        hn_text_printf(out, "    n%u -> n%u;\n", label, exit_target(m, last));
    if (op_is_head(ir_op(m, last)))
        FOR_EACH_ARM (m, arm, last)
            hn_text_printf(out, "    n%u -> n%u;\n", label, arm);
}

static void put_function(Printer *p, Text *out, Ref function) {
    const Module *m = p->m;
    hn_text_printf(out, "  subgraph cluster_%u {\n    label = \"", function);
    put_inst(p, out, function);
    text_puts(out, "\";\n");
    Ref label = NO_REF;
    FOR_EACH_INST (m, ref, function) {
        if (op_is_label(ir_op(m, ref)))
            hn_text_printf(out, "    n%u [label = \"", label = ref);
        if (ir_op(m, ref) != OP_PHI) {
            put_inst(p, out, ref);
            text_puts(out, "\\l");
        }
        if (!ir_next(m, ref) || op_is_label(ir_op(m, ir_next(m, ref)))) {
            text_puts(out, "\"];\n");
            put_edges(m, out, label, ref);
        }
    }
    text_puts(out, "  }\n");
}

void hn_print_dot(Module *m, Text *out) {
    Text line = {.arena = &m->scratch};
    Printer p = {m, &line, ARENA_NEW(&m->scratch, uint32_t, m->inst_count), 0};
    text_puts(out, "digraph hone {\n  node [shape = box, fontname = monospace];\n");
    for (uint32_t i = 0; i < m->functions.count; i++)
        put_function(&p, out, m->functions.items[i]);
    text_puts(out, "}\n");
}
