// Extended instructions, most of which are debug information, and the markers that say where code came from.
#include "ir/debug.h"
#include "spirv/writer.h"

static bool is_literal(const Module *m, const Inst *inst, unsigned operand) {
    const Inst *set = ir_at(m, ext_inst_set(inst));
    return operand && set->import_kind == IMPORT_DEBUG &&
           hn_debug_operand_is_literal(set->debug_set, ext_inst_number(inst), operand - 1);
}

static bool names_what_may_go(const Module *m, const Inst *inst, unsigned operand) {
    unsigned op = ir_op(m, inst->args[operand]);
    return (op == SpvOpFunction || op == SpvOpVariable) && inst->flags & FLAG_GLOBAL &&
           hn_is_debug_declaration(m, inst);
}

bool hn_operand_is_weak(const Module *m, const Inst *inst, unsigned operand) {
    return hn_is_debug_declaration(m, inst) &&
           (is_literal(m, inst, operand) || names_what_may_go(m, inst, operand));
}

// Writes an instruction with no operands, of the same set as `model`, and returns its id.
static uint32_t write_bare(Writer *w, const Inst *model, DebugNumber number) {
    uint32_t type = id_of(w, model->type);
    uint32_t set = id_of(w, ext_inst_set(model));
    put_words(w, SpvOpExtInst, REFS(type, w->bound, set, number));
    return w->bound++;
}

void hn_write_ext_inst(Writer *w, const Inst *inst, uint32_t id) {
    const Module *m = w->m;
    uint32_t none = 0;
    for (unsigned i = EXT_INST_OPERANDS; m->has_debug_info && i < inst->arg_count && !none; i++)
        if (names_what_may_go(m, inst, i) && !w->ids[inst->args[i]])
            none = write_bare(w, inst, DEBUG_INFO_NONE);
    uint32_t *words = put(w, op_is_debug(inst->op) ? SpvOpExtInst : inst->op, 3U + inst->arg_count);
    *words++ = id_of(w, inst->type);
    *words++ = id;
    *words++ = id_of(w, ext_inst_set(inst));
    *words++ = ext_inst_number(inst);
    for (unsigned i = EXT_INST_OPERANDS; i < inst->arg_count; i++) {
        Ref arg = inst->args[i];
        *words++ = is_literal(m, inst, i)                                  ? (uint32_t)const_bits(m, arg)
                   : none && names_what_may_go(m, inst, i) && !w->ids[arg] ? none
                                                                           : id_of(w, arg);
    }
}

static void write_marker(Writer *w, Ref *written, Ref wanted, DebugNumber ending) {
    if (wanted == *written)
        return;
    if (wanted)
        hn_write_ext_inst(w, ir_at(w->m, wanted), w->bound++);
    else
        write_bare(w, ir_at(w->m, *written), ending);
    *written = wanted;
}

// Code with no place of its own must not be taken for part of the statement before it.
void hn_write_new_place(Writer *w, uint32_t place) {
    Place wanted = w->m->places.items[place];
    w->place = place;
    write_marker(w, &w->written_place.scope, wanted.scope, DEBUG_NO_SCOPE);
    write_marker(w, &w->written_place.debug_line, wanted.debug_line, DEBUG_NO_LINE);
    hn_write_line(w, wanted.line);
}
