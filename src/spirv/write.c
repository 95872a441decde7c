// The writer's outline. Starting from the interface, it follows references to find what the module needs,
// writing each function as it meets it; then it writes the needed declarations and joins the sections.
#include "ir/interface.h"
#include "spirv/spirv.h"
#include "spirv/writer.h"

enum { MAX_ID_BOUND = 0x3FFFFF };

static bool is_root(const Module *m, Ref ref) {
    const Inst *inst = ir_at(m, ref);
    switch (inst->op) {
    case SpvOpVariable: return hn_is_interface_variable(m, ref);
    case SpvOpExtInstImport: return ir_import_kind(m, ref) != IMPORT_GLSL;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: return is_workgroup_size(m, ref);
    case SpvOpSpecConstantOp:
    case SpvOpString: return false;
    default: return inst->flags & FLAG_PINNED && inst->type;
    }
}

static void need_operands(Writer *w, Ref ref) {
    const Module *m = w->m;
    const Inst *inst = ir_at(m, ref);
    if (inst->type)
        id_of(w, inst->type);
    if (inst->op != SpvOpConstantComposite || !hn_is_written_as_null(m, inst))
        for (unsigned i = 0; i < inst->arg_count; i++)
            if (!m->has_debug_info || !hn_operand_is_weak(m, inst, i))
                id_of(w, inst->args[i]);
    if (m->places.items[inst->place].line)
        id_of(w, line_file(ir_at(m, m->places.items[inst->place].line)));
    if (m->has_id_decorations)
        FOR_EACH_ANNOTATION(m, annotation, ref)
    for (unsigned i = annotation->first_ref; i && i < word_count_of(annotation->words); i++)
        id_of(w, ir_resolve(m, annotation->words[i]));
}

static void find_what_is_needed(Writer *w) {
    const Module *m = w->m;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        unsigned op = ir_op(m, ref);
        if (op == SpvOpEntryPoint)
            id_of(w, entry_point_function(ir_at(m, ref)));
        else if (op == SpvOpExecutionModeId || op == SpvOpSource)
            need_operands(w, ref);
        else if (is_root(m, ref))
            id_of(w, ref);
    }
    for (uint32_t i = 0; i < m->functions.count; i++)
        if (is_linked(m, m->functions.items[i]))
            id_of(w, m->functions.items[i]);
    for (uint32_t i = 0; i < w->unvisited.count; i++) {
        Ref ref = w->unvisited.items[i];
        if (ir_op(m, ref) == SpvOpFunction)
            hn_write_function(w, ref);
        else
            need_operands(w, ref);
    }
}

static Section section_of(const Inst *inst) {
    switch (inst->op) {
    case SpvOpCapability: return SECTION_CAPABILITIES;
    case SpvOpExtension: return SECTION_EXTENSIONS;
    case SpvOpExtInstImport: return SECTION_IMPORTS;
    case SpvOpMemoryModel:
    case SpvOpSamplerImageAddressingModeNV: return SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint: return SECTION_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: return SECTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension: return SECTION_SOURCES;
    case SpvOpDecorationGroup: return SECTION_GROUPS;
    case SpvOpModuleProcessed: return SECTION_PROCESSES;
    default: return inst->flags & FLAG_TRAILING ? SECTION_TRAILING : SECTION_DECLARATIONS;
    }
}

static void write_entry_point(Writer *w, const Inst *inst) {
    unsigned variable_count = 0;
    for (unsigned i = ENTRY_POINT_VARIABLES; i < inst->arg_count; i++)
        variable_count += w->ids[inst->args[i]] != 0;
    uint32_t *words = put(w, SpvOpEntryPoint, 1U + inst->literal_count + variable_count);
    *words++ = entry_point_model(inst);
    *words++ = w->ids[entry_point_function(inst)];
    for (unsigned i = ENTRY_POINT_NAME; i < inst->literal_count; i++)
        *words++ = inst_literals(inst)[i];
    for (unsigned i = ENTRY_POINT_VARIABLES; i < inst->arg_count; i++)
        if (w->ids[inst->args[i]])
            *words++ = w->ids[inst->args[i]];
}

static bool is_needed(const Writer *w, Ref ref) {
    const Inst *inst = ir_at(w->m, ref);
    if (inst->op == SpvOpTypeForwardPointer)
        return w->ids[forward_pointer_type(inst)];
    return w->ids[ref] || !known_grammar(inst->op)->has_result;
}

static void write_declarations(Writer *w) {
    const Module *m = w->m;
    w->written_place = (Place){0};
    w->has_deferred = false;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        if (!is_needed(w, ref))
            continue;
        const Inst *inst = ir_at(m, ref);
        Section section = section_of(inst);
        w->out = &w->sections[section];
        if (section == SECTION_DECLARATIONS && m->places.count > 1)
            hn_write_line(w, m->places.items[inst->place].line);
        if (inst->op == SpvOpEntryPoint)
            write_entry_point(w, inst);
        else
            hn_write_declaration(w, ref);
    }
}

static void join_sections(const Writer *w, hone_buffer *out) {
    const Module *m = w->m;
    if (w->bound > MAX_ID_BOUND)
        hn_fail(m->arena.failure, HONE_ERROR_LIMIT, "the output is past SPIR-V's limit of %d ids",
                MAX_ID_BOUND);
    const uint32_t header[HEADER_WORDS] = {SpvMagicNumber, m->version, m->generator, w->bound, 0};
    size_t size = sizeof header;
    for (unsigned i = 0; i < SECTION_COUNT; i++)
        size += w->sections[i].count * sizeof(uint32_t);
    uint32_t *words = hn_buffer_allocate(&m->arena, out, size);
    memcpy(words, header, sizeof header);
    words += HEADER_WORDS;
    for (const Words *section = w->sections; section < w->sections + SECTION_COUNT; section++) {
        if (section->count)
            memcpy(words, section->items, section->count * sizeof *words);
        words += section->count;
    }
}

static Writer write_sections(Module *m, uint32_t first_id) {
    enum { TYPICAL_WORDS = 4 };
    Writer w = {.m = m, .bound = first_id, .glsl = hn_require_import(m, "GLSL.std.450")};
    TAKE_NOTES(m, w.last_edge);
    TAKE_NOTES(m, w.last_block);
    w.ids = ARENA_NEW(&m->scratch, uint32_t, m->inst_count);
    w.has_fast_math = hn_has_capability(m, SpvCapabilityFloatControls2);
    w.unvisited.items = ARENA_RAW(&m->scratch, Ref, m->inst_count + 1);
    VECTOR_RESERVE(&m->scratch, w.sections[SECTION_NAMES], (size_t)m->annotations.count * TYPICAL_WORDS);
    VECTOR_RESERVE(&m->scratch, w.sections[SECTION_DECORATIONS],
                   (size_t)m->annotations.count * TYPICAL_WORDS);
    VECTOR_RESERVE(&m->scratch, w.sections[SECTION_DECLARATIONS], (size_t)m->globals.count * TYPICAL_WORDS);
    VECTOR_RESERVE(&m->scratch, w.sections[SECTION_FUNCTIONS], (size_t)m->inst_count * 2);
    find_what_is_needed(&w);
    write_declarations(&w);
    if (m->trims_interface || m->requests & HONE_TRIM_CAPABILITIES)
        hn_trim_capabilities(&w);
    GIVE_BACK_NOTES(m, w.last_edge);
    GIVE_BACK_NOTES(m, w.last_block);
    return w;
}

void hn_spirv_write(Module *m, hone_buffer *out) {
    Writer w = write_sections(m, 1);
    if (m->requests & HONE_CANONICALIZE_IDS) {
        Writer shifted = write_sections(m, 2);
        hn_canonicalize_ids(&w, &shifted);
    }
    join_sections(&w, out);
}
