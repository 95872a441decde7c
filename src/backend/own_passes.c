// What a back end's own pass needs beyond the builder: intrinsics, the uses of a value, and a walk.
//
// The IR has no lists of uses, so a builder makes them when it is first asked. After that it logs each
// instruction that it replaces or whose operands it changes, and the lists catch up at the next question. A
// pass that edits and asks in turn therefore stays linear.
#include "api/builder/builder.h"
#include "backend/lowering.h"

enum { MAX_INTRINSIC_NAME = 63, MAX_INTRINSIC_WORDS = 1024 };

hone_value hone_intrinsic(hone_builder *b, const hone_intrinsic_info *info, hone_type type,
                          const hone_value *operands, size_t operand_count, const uint32_t *literals,
                          size_t literal_count) {
    BUILD_CALL(b, 0);
    Module *m = builder_emitter(b);
    if (!info || !info->name || !*info->name || strlen(info->name) > MAX_INTRINSIC_NAME)
        hn_misuse(b, "an intrinsic needs a name of 1 to %d characters", MAX_INTRINSIC_NAME);
    if (info->opcode < HONE_FIRST_OWN_INTRINSIC || info->opcode == HONE_NONE)
        hn_misuse(b, "the opcode of %s does not count from HONE_FIRST_OWN_INTRINSIC", info->name);
    if ((unsigned)info->effect > HONE_EFFECT_READS || (unsigned)info->divergence > HONE_DIVERGES_NEVER)
        hn_misuse(b, "%s has an effect or a divergence that this release lacks", info->name);
    if (!type && info->effect != HONE_EFFECT_ANY)
        hn_misuse(b, "%s has neither a result nor HONE_EFFECT_ANY, so it does nothing", info->name);
    hn_check_array(b, operands, operand_count, MAX_INTRINSIC_WORDS, "operands");
    hn_check_array(b, literals, literal_count, MAX_INTRINSIC_WORDS, "literals");
    Ref *args = ARENA_RAW(&m->scratch, Ref, operand_count);
    for (size_t i = 0; i < operand_count; i++)
        args[i] = hn_checked_value(b, operands[i], "an operand");
    return hn_emit_intrinsic(m, info, type ? hn_checked_any_type(b, type, "the type") : NO_REF, args,
                             operand_count, literals, literal_count);
}

// Uses

// It counts while its user still has this version.
typedef struct UseEntry {
    hone_use use;
    uint32_t version, next;
} UseEntry;

typedef struct UseList {
    uint32_t first;   // of the value's entries; 0 ends them
    uint32_t version; // of its own operands
} UseList;

struct UseIndex {
    VECTOR(UseList) lists; // by reference, for all that have been seen
    VECTOR(UseEntry) entries;
    VECTOR(hone_use) answer;
};

static void index_operands(hone_builder *b, Ref user) {
    const Module *m = b->m;
    UseIndex *index = b->uses;
    const Inst *inst = ir_at(m, user);
    uint32_t version = ++index->lists.items[user].version;
    for (uint32_t i = 0; inst->op != OP_REPLACED && !op_is_debug(inst->op) && i < inst->arg_count; i++) {
        UseList *list = &index->lists.items[ir_resolve(m, inst->args[i])];
        VECTOR_PUSH(&b->arena, index->entries, (UseEntry){{user, i}, version, list->first});
        list->first = index->entries.count - 1;
    }
}

static void hand_over_uses(UseIndex *index, Ref from, Ref to) {
    UseList *lists = index->lists.items;
    while (lists[from].first) {
        uint32_t entry = lists[from].first;
        lists[from].first = index->entries.items[entry].next;
        index->entries.items[entry].next = lists[to].first;
        lists[to].first = entry;
    }
}

static void catch_up_uses(hone_builder *b) {
    const Module *m = b->m;
    if (!b->uses) {
        b->uses = ARENA_NEW(&b->arena, UseIndex, 1);
        VECTOR_PUSH(&b->arena, b->uses->entries, (UseEntry){{0}, 0, 0});
    }
    UseIndex *index = b->uses;
    Ref first_new = index->lists.count;
    while (index->lists.count < m->inst_count)
        VECTOR_PUSH(&b->arena, index->lists, (UseList){0});
    // The passes leave instructions behind that are in no function, but a builder does not.
    for (uint32_t i = 0; !first_new && i < m->functions.count; i++)
        FOR_EACH_INST (m, ref, m->functions.items[i])
            index_operands(b, ref);
    for (Ref ref = first_new; first_new && ref < m->inst_count; ref++)
        if (!ir_has(m, ref, FLAG_GLOBAL) && ir_next(m, ir_prev(m, ref)) == ref)
            index_operands(b, ref);
    while (b->edited.count) {
        Ref ref = VECTOR_POP(b->edited);
        index_operands(b, ref);
        if (ir_op(m, ref) == OP_REPLACED)
            hand_over_uses(index, ref, ir_resolve(m, ref));
    }
}

static void gather_uses(hone_builder *b, hone_value value) {
    Ref checked = hn_checked_value(b, value, "the value");
    catch_up_uses(b);
    UseIndex *index = b->uses;
    index->answer.count = 0;
    for (uint32_t *link = &index->lists.items[checked].first; *link;) {
        UseEntry *entry = &index->entries.items[*link];
        if (entry->version != index->lists.items[entry->use.user].version) {
            *link = entry->next;
            continue;
        }
        VECTOR_PUSH(&b->arena, index->answer, entry->use);
        link = &entry->next;
    }
}

const hone_use *hone_uses_of(hone_builder *b, hone_value value, size_t *count) {
    if (count)
        *count = 0;
    BUILD_CALL(b, NULL);
    if (!count)
        hn_misuse(b, "the place for the count is NULL");
    gather_uses(b, value);
    *count = b->uses->answer.count;
    return b->uses->answer.items;
}

void hone_set_operand(hone_builder *b, hone_value inst, size_t index, hone_value value) {
    BUILD_CALL(b, );
    Module *m = b->m;
    Inst *user = ir_at(m, hn_checked_place(b, inst));
    if (index >= user->arg_count || user->op == SpvOpVariable)
        hn_misuse(b, "%s has no operand %u that can be set", hone_opcode_name(m, inst), (unsigned)index);
    ir_resolve_args(m, user);
    Ref type = ir_type(m, hn_checked_value(b, user->args[index], "the old operand"));
    set_cursor_for_operands(m, inst);
    ir_set_arg(m, user, (unsigned)index, hn_checked_as(b, value, type, "the value"));
    const char *complaint = hn_ir_check(m, inst);
    if (complaint)
        hn_misuse(b, "%s", complaint);
    builder_note_edit(b, inst);
}

// The walk

static void list_instructions(hone_builder *b, bool has_visitor, Words *list) {
    BUILD_CALL(b, );
    b->call = "hone_module_visit";
    if (!has_visitor)
        hn_misuse(b, "the function to call is NULL");
    for (uint32_t i = 0; i < b->m->functions.count; i++)
        for (Ref ref = b->m->functions.items[i]; ref; ref = hone_next(b->m, ref))
            VECTOR_PUSH(&b->arena, *list, ref);
}

// NO_REF after a function's END.
static Ref first_code_from(const Module *m, Ref ref) {
    unsigned op;
    while (op = ir_op(m, ref), op_is_label(op) || op == OP_PHI || op == SpvOpVariable || op == SpvOpFunction)
        ref = ir_next(m, ref);
    return ref;
}

hone_status hone_module_visit(hone_module *module, int (*visit)(hone_builder *b, hone_value inst, void *user),
                              void *user, int *changed, hone_message *message) {
    if (changed)
        *changed = 0;
    if (!module) {
        if (message)
            *message = (hone_message){"the module is NULL"};
        return HONE_ERROR_USAGE;
    }
    hone_builder *b = hone_builder_create(module);
    Words list = {0};
    list_instructions(b, visit != NULL, &list);
    Ref function = NO_REF;
    for (uint32_t i = 0; visit && i < list.count && b->failure.status == HONE_OK; i++) {
        Ref ref = list.items[i];
        if (ir_op(module, ref) == OP_REPLACED)
            continue;
        function = ir_op(module, ref) == SpvOpFunction ? ref : function;
        b->function = function;
        b->cursor = first_code_from(module, ref);
        hone_set_flags(b, op_is_alu(ir_op(module, ref)) ? hone_flags_of(module, ref) : HONE_FAST_FLOAT);
        if (visit(b, ref, user) && changed)
            *changed = 1;
    }
    return hone_builder_finish(b, message);
}
