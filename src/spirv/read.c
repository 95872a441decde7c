// The reader's outline: the table of ids, what stands outside the functions, and the order of the functions.
#include "base/hash.h"
#include "ir/interface.h"
#include "spirv/reader.h"
#include "spirv/spirv.h"

enum { NEWEST_VERSION = SPV_VERSION };

void hn_read_invalid(const Reader *r, const char *complaint) {
    const Grammar *grammar = core_grammar(opcode_of(r->current));
    hn_fail(r->m->arena.failure, HONE_ERROR_INVALID, "invalid SPIR-V at byte %lu (%s): %s",
            (unsigned long)(r->current - r->words) * 4,
            grammar ? grammar_name(grammar->name) : "unknown opcode", complaint);
}

void hn_read_unknown(const Reader *r, const char *kind, uint32_t value) {
    hn_fail(r->m->arena.failure, HONE_ERROR_UNSUPPORTED,
            "%s %u is not in this build's SPIR-V grammar; rebuild hone with newer SPIRV-Headers "
            "(-DHONE_SPIRV_HEADERS=PREFIX)",
            kind, value);
}

Id *hn_read_sparse_id(Reader *r, uint32_t id) {
    if (id >= r->bound || !id)
        hn_read_invalid(r, "an id is outside the module's bound");
    uint32_t at = hash_finish(hash_step(0, id)) & r->sparse_mask;
    while (r->sparse_ids[at] && r->sparse_ids[at] != id)
        at = (at + 1) & r->sparse_mask;
    r->sparse_ids[at] = id;
    return &r->ids[at];
}

static void make_id_table(Reader *r, size_t word_count) {
    Arena *scratch = &r->m->scratch;
    size_t size = MAX(r->bound, 1);
    r->dense_bound = r->bound > word_count * 2 ? 0 : r->bound;
    if (r->bound > word_count * 2) {
        for (size = 1; size <= word_count;)
            size *= 2;
        r->sparse_ids = ARENA_NEW(scratch, uint32_t, size);
        r->sparse_mask = (uint32_t)size - 1;
    }
    r->ids = ARENA_NEW(scratch, Id, size);
}

Ref hn_read_function_reference(Reader *r, uint32_t id) {
    Module *m = r->m;
    Id *entry = id_at(r, id);
    if (!entry->ref) {
        const uint32_t *words = r->words + entry->offset;
        Ref type = read_type_id(r, words[WORD_FUNCTION_TYPE]);
        if (ir_op(m, type) != SpvOpTypeFunction ||
            signature_result(ir_at(m, type)) != read_type_id(r, words[WORD_RESULT_TYPE]))
            hn_read_invalid(r, "a function's type does not fit it");
        Ref cursor = m->cursor;
        Ref function = hn_ir_new(m, SpvOpFunction, NO_REF, 0, 0);
        hn_ir_give_body(m, function, type);
        m->cursor = cursor;
        ir_literals(m, function)[HEAD_CONTROL] = words[WORD_FUNCTION_CONTROL];
        ir_at(m, function)->place = entry->place;
        entry->ref = function;
        hn_read_apply_annotations(r, entry, function);
        entry->callee = r->callees.count;
        VECTOR_PUSH(&m->scratch, r->callees, (Reached){.function = function, .offset = entry->offset});
    }
    VECTOR_PUSH(&m->scratch, r->references, entry->callee);
    return entry->ref;
}

// Returns the function's OpFunctionEnd.
static const uint32_t *pass_function(Reader *r, const uint32_t *words) {
    hn_read_skim(r);
    Id *id = id_at(r, words[WORD_RESULT]);
    id->place = r->m->place;
    if (id->is_linked)
        VECTOR_PUSH(&r->m->scratch, r->fixups, (Fixup){NULL, words[WORD_RESULT], true});
    forget_place(r);
    return r->words + id->function_end;
}

// Reads what stands outside the functions. What may refer forward to anything is left for `later`.
static void read_outside_functions(Reader *r, Words *later) {
    Module *m = r->m;
    bool trailing = false;
    for (const uint32_t *words = r->words + HEADER_WORDS; words < r->end;) {
        const Grammar *grammar = start_instruction(r, words);
        switch (opcode_of(words)) {
        case SpvOpName:
        case SpvOpMemberName:
        case SpvOpDecorate:
        case SpvOpMemberDecorate:
        case SpvOpDecorateId:
        case SpvOpDecorateString:
        case SpvOpMemberDecorateString:
        case SpvOpMemberDecorateIdEXT:
        case SpvOpDecorationGroup:
        case SpvOpGroupDecorate:
        case SpvOpGroupMemberDecorate: words = hn_read_annotations(r, words); continue;
        case SpvOpEntryPoint:
        case SpvOpExecutionMode:
        case SpvOpExecutionModeId: VECTOR_PUSH(&m->scratch, *later, (uint32_t)(words - r->words)); break;
        case SpvOpFunction:
            words = pass_function(r, words);
            trailing = true;
            break;
        case SpvOpLine:
        case SpvOpNoLine: hn_read_place(r, words); break;
        case SpvOpNop: break;
        default:
            if (grammar == hn_grammars)
                hn_read_unknown(r, "instruction", opcode_of(words));
            hn_read_declaration(r, words, grammar);
            if (trailing && opcode_of(words) == SpvOpExtInst)
                ir_at(m, id_at(r, words[WORD_RESULT])->ref)->flags |= FLAG_TRAILING;
        }
        words += word_count_of(words);
    }
    r->has_skimmed = true; // or there is nothing to skim
    forget_place(r);
}

static void read_entry_points(Reader *r, const Words *offsets) {
    Module *m = r->m;
    for (uint32_t i = 0; i < offsets->count; i++) {
        r->current = r->words + offsets->items[i];
        Ref ref = hn_read_carried(r, r->current);
        if (ir_op(m, entry_point_function(ir_at(m, ref))) != SpvOpFunction)
            hn_read_invalid(r, "the entry point is not a function");
        hn_ir_declare(m, ref);
    }
    hn_read_float_controls(r, offsets);
}

static void resolve_forward_references(Reader *r) {
    for (uint32_t i = 0; i < r->fixups.count; i++) {
        Fixup fixup = r->fixups.items[i];
        if (names_function(r, fixup.id) && !fixup.may_be_function)
            hn_read_invalid(r, "a function is used as a value");
        Ref ref =
            names_function(r, fixup.id) ? hn_read_function_reference(r, fixup.id) : read_operand(r, fixup.id);
        if (fixup.operand)
            *fixup.operand = ref;
    }
    for (uint32_t i = 0; r->has_forward_pointers && i < r->m->globals.count; i++) {
        const Inst *inst = ir_at(r->m, r->m->globals.items[i]);
        if (inst->op == SpvOpTypeForwardPointer && !type_pointee(r->m, forward_pointer_type(inst)))
            hn_read_invalid(r, "a forward pointer is never declared; the module may be cut short");
    }
}

// Lists the functions, each after those that it refers to.
static void order_functions(Reader *r) {
    Module *m = r->m;
    enum { UNSEEN, OPEN, LISTED };
    uint8_t *state = ARENA_NEW(&m->scratch, uint8_t, r->callees.count);
    Words path = {0};
    for (uint32_t root = 0; root < r->callees.count; root++) {
        if (state[root] == UNSEEN)
            VECTOR_PUSH(&m->scratch, path, root);
        while (path.count) {
            Reached *caller = &r->callees.items[VECTOR_LAST(path)];
            state[VECTOR_LAST(path)] = caller->reference_count ? OPEN : LISTED;
            if (!caller->reference_count) {
                VECTOR_PUSH(&m->arena, m->functions, caller->function);
                path.count--;
                continue;
            }
            uint32_t callee = r->references.items[caller->first_reference++];
            caller->reference_count--;
            r->current = r->words + caller->offset;
            if (state[callee] == OPEN)
                hn_read_invalid(r, "the function is recursive, which no shader may be");
            if (state[callee] == UNSEEN)
                VECTOR_PUSH(&m->scratch, path, callee);
        }
    }
}

static void read_functions(Reader *r) {
    for (uint32_t i = 0; i < r->callees.count; i++) {
        uint32_t first_reference = r->references.count;
        r->function_start = r->words + r->callees.items[i].offset;
        r->function_end = r->words + id_at(r, r->function_start[WORD_RESULT])->function_end;
        hn_read_function(r, r->callees.items[i].function);
        r->callees.items[i].first_reference = first_reference;
        r->callees.items[i].reference_count = r->references.count - first_reference;
    }
    order_functions(r);
}

// The tables start at about what a typical module of this size needs, so that few have to grow.
static void reserve_tables(Module *m, size_t word_count) {
    enum { WORDS_PER_INSTRUCTION = 4, MOST_DECLARATIONS = 1024 };
    size_t inst_count = word_count / WORDS_PER_INSTRUCTION;
    size_t declaration_count = MIN(inst_count / 2, MOST_DECLARATIONS);
    hn_ir_reserve(m, inst_count * 5 / 4);
    hn_ir_reserve_interned(m, declaration_count / 2);
    VECTOR_RESERVE(&m->arena, m->globals, declaration_count);
    VECTOR_RESERVE(&m->arena, m->annotations, declaration_count);
    VECTOR_RESERVE(&m->arena, m->first_annotation, declaration_count * 2);
}

void hn_spirv_read(Module *m, const uint32_t *words, size_t word_count, bool follows_locals) {
    Reader r = {
        .m = m, .words = words, .end = words + word_count, .current = words, .bound = words[HEADER_BOUND]};
    m->version = words[HEADER_VERSION];
    m->generator = words[HEADER_GENERATOR];
    m->int_widths = m->float_widths = 32;
    if (m->version > NEWEST_VERSION)
        hn_read_unknown(&r, "version word", m->version);
    make_id_table(&r, word_count);
    r.follows_locals = follows_locals && r.dense_bound;
    reserve_tables(m, word_count);
    TAKE_NOTES(m, r.origins);
    VECTOR_PUSH(&m->scratch, r.scope_is_open, false);
    VECTOR_PUSH(&m->scratch, r.scope_is_open, true);

    Words entry_points = {0};
    read_outside_functions(&r, &entry_points);
    resolve_forward_references(&r);
    read_entry_points(&r, &entry_points);
    if (!r.callees.count && !hn_has_capability(m, SpvCapabilityLinkage))
        hn_fail(m->arena.failure, HONE_ERROR_INVALID, "the module has no entry point; it may be cut short");
    read_functions(&r);
    GIVE_BACK_NOTES(m, r.origins);
    m->place = 0;
}
