// Keeps debug information true as a function is inlined. Each instruction of the body gets a DebugScope that
// also names the call, by a DebugInlinedAt; if the body was itself inlined into, the call goes at the end of
// that chain.
#include "ir/debug.h"
#include "opt/flow/flow.h"

// The operands of a DebugScope, a DebugInlinedAt and a DebugLine.
enum { SCOPE_SET, SCOPE_SCOPE, SCOPE_INLINED_AT };
enum { INLINED_SET, INLINED_LINE, INLINED_SCOPE, INLINED_OUTER };
enum { LINE_SET, LINE_SOURCE, LINE_START };
enum { MAX_INLINED_CHAIN = 64 };

static Ref inlined_at(Module *m, Ref type, Ref set, Ref line, Ref scope, Ref outer) {
    const Ref args[] = {set, line, scope, outer};
    return hn_ir_intern(m, SpvOpExtInst, type, args, INLINED_OUTER + (outer != NO_REF),
                        REFS(DEBUG_INLINED_AT));
}

static Ref optional_arg(const Inst *inst, unsigned index) {
    return index < inst->arg_count ? inst->args[index] : NO_REF;
}

// The chain of DebugInlinedAts from `inner`, with `outer` after its last.
static Ref join_chains(Module *m, Ref inner, Ref outer, unsigned depth) {
    const Inst *link = ir_at(m, inner);
    if (depth == MAX_INLINED_CHAIN || !hn_is_debug_declaration(m, link) ||
        ext_inst_number(link) != DEBUG_INLINED_AT || link->arg_count < INLINED_OUTER)
        return outer;
    Ref rest = join_chains(m, optional_arg(link, INLINED_OUTER), outer, depth + 1);
    return inlined_at(m, link->type, link->args[INLINED_SET], link->args[INLINED_LINE],
                      link->args[INLINED_SCOPE], rest);
}

static Ref call_site(Module *m, Ref call) {
    Place place = m->places.items[ir_at(m, call)->place];
    const Inst *scope = ir_at(m, place.scope);
    if (scope->arg_count <= SCOPE_SCOPE)
        return NO_REF;
    Ref line = optional_arg(ir_at(m, place.debug_line), LINE_START);
    if (!line)
        line = hn_const_uint(m, place.line ? line_number(ir_at(m, place.line)) : 0);
    return inlined_at(m, scope->type, scope->args[SCOPE_SET], line, scope->args[SCOPE_SCOPE],
                      optional_arg(scope, SCOPE_INLINED_AT));
}

static Ref inlined_scope(Module *m, Ref scope, Ref site) {
    const Inst *original = ir_at(m, scope);
    if (original->arg_count <= SCOPE_SCOPE)
        return NO_REF;
    Ref chain = join_chains(m, optional_arg(original, SCOPE_INLINED_AT), site, 0);
    Ref marker = hn_ir_new(m, SpvOpExtInst, original->type, SCOPE_INLINED_AT + 1, 1);
    const uint32_t operands[] = {original->args[SCOPE_SET], original->args[SCOPE_SCOPE], chain,
                                 ext_inst_number(original)};
    memcpy(ir_at(m, marker)->args, operands, sizeof operands);
    ir_at(m, marker)->flags = FLAG_GLOBAL;
    return marker;
}

// A parameter that was passed by value can be declared, but the argument that replaces it cannot.
static void declare_to_value(Module *m, Inst *note) {
    if (ir_op(m, ir_type(m, ir_resolve(m, note_subject(note)))) == SpvOpTypePointer)
        return;
    note->op = OP_DEBUG_VALUE;
    inst_literals(note)[EXT_INST_NUMBER] = DEBUG_VALUE;
}

void hn_mark_inlined(Module *m, Ref block, Ref call) {
    Ref site = call_site(m, call);
    uint32_t old_place = 0;
    uint32_t new_place = 0;
    Ref old_scope = NO_REF;
    Ref new_scope = NO_REF;
    for (Ref ref = ir_next(m, block), next; ref != call; ref = next) {
        next = ir_next(m, ref);
        if (ir_op(m, ref) == OP_DEBUG_DEFINITION)
            ir_unlink(m, ref, ref);
        if (ir_op(m, ref) == OP_DEBUG_DECLARE)
            declare_to_value(m, ir_at(m, ref));
        Place place = m->places.items[ir_at(m, ref)->place];
        if (!site || !place.scope)
            continue;
        if (place.scope != old_scope)
            new_scope = inlined_scope(m, old_scope = place.scope, site);
        if (ir_at(m, ref)->place != old_place) {
            old_place = ir_at(m, ref)->place;
            new_place = m->places.count;
            place.scope = new_scope;
            VECTOR_PUSH(&m->arena, m->places, place);
        }
        ir_at(m, ref)->place = new_place;
    }
}
