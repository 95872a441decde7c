// The operands of the debug sets' instructions, and the changes that passes make to notes. See ir/debug.h.
#include "ir/debug.h"

#include "ir/grammar.h"

// The operands of each instruction of the older sets, by its number: `l` is a literal and `i` an id. Any
// further operands are like the last. These are facts from the Khronos grammars.
static const char opencl_layouts[][12] = {
    "i",          // InfoNone
    "llil",       // CompilationUnit
    "iil",        // TypeBasic
    "il",         // TypePointer
    "il",         // TypeQualifier
    "i",          // TypeArray
    "il",         // TypeVector
    "iiilli",     // Typedef
    "li",         // TypeFunction
    "iiilliili",  // TypeEnum
    "ililliiili", // TypeComposite
    "iiilliiili", // TypeMember
    "iiiil",      // TypeInheritance
    "i",          // TypePtrToMember
    "i",          // TypeTemplate
    "iiiil",      // TypeTemplateParameter
    "iiil",       // TypeTemplateTemplateParameter
    "iilli",      // TypeTemplateParameterPack
    "iiilliiili", // GlobalVariable
    "iiilliil",   // FunctionDeclaration
    "iiilliilli", // Function
    "illi",       // LexicalBlock
    "ili",        // LexicalBlockDiscriminator
    "i",          // Scope
    "i",          // NoScope
    "li",         // InlinedAt
    "iiillil",    // LocalVariable
    "i",          // InlinedVariable
    "i",          // Declare
    "i",          // Value
    "l",          // Operation
    "i",          // Expression
    "ili",        // MacroDef
    "ili",        // MacroUndef
    "iliilli",    // ImportedEntity
    "i",          // Source
    "iiiliiil",   // ModuleINTEL
};

static const char *layout_of(DebugSet set, uint32_t number) {
    enum { COMPILATION_UNIT = 1, TYPE_FUNCTION = 8 };
    if (set == DEBUG_SET_FIRST && number == COMPILATION_UNIT)
        return "il";
    return set == DEBUG_SET_FIRST && number == TYPE_FUNCTION ? "i" : opencl_layouts[number];
}

bool hn_debug_layout_is_known(DebugSet set, uint32_t number) {
    return set == DEBUG_SET_SHADER || number < COUNT_OF(opencl_layouts);
}

bool hn_debug_operand_is_literal(DebugSet set, uint32_t number, unsigned operand) {
    if (set == DEBUG_SET_SHADER)
        return false;
    const char *layout = layout_of(set, number);
    return layout[MIN(operand, strlen(layout) - 1)] == 'l';
}

bool hn_is_debug_declaration(const Module *m, const Inst *inst) {
    return (inst->op == SpvOpExtInst || inst->op == SpvOpExtInstWithForwardRefsKHR) &&
           ir_import_kind(m, ext_inst_set(inst)) == IMPORT_DEBUG;
}

Ref hn_debug_describe(Module *m, Ref note, Ref value) {
    const Inst *model = ir_at(m, note);
    Ref made = hn_ir_new(m, OP_DEBUG_VALUE, model->type, model->arg_count, 1);
    Inst *inst = ir_at(m, made);
    memcpy(inst->args, model->args, model->arg_count * sizeof *model->args);
    inst->args[NOTE_SUBJECT] = value;
    inst_literals(inst)[EXT_INST_NUMBER] = DEBUG_VALUE;
    // The scope tells one inlined copy of a variable from another.
    if (model->place)
        inst->place = model->place;
    ir_link_before(m, m->cursor, made, made);
    return made;
}

void hn_debug_add_index(Module *m, Ref note, uint32_t index) {
    Ref constant = hn_const_uint(m, index);
    unsigned count = ir_at(m, note)->arg_count;
    hn_ir_resize_args(m, note, count + 1)[count] = constant;
}

void hn_debug_lose_value(Module *m, Ref note) {
    Ref type = ir_type(m, note_subject(ir_at(m, note)));
    bool can_be_undefined = type && type_is_plain(m, type);
    ir_at(m, note)->args[NOTE_SUBJECT] =
        hn_undef(m, can_be_undefined ? type : hn_type_numeric(m, BASE_UINT, 32, 1));
}

void hn_debug_retract(Module *m, Ref note, Ref position) {
    ir_unlink(m, note, note);
    const Inst *inst = ir_at(m, note);
    if (inst->op != OP_DEBUG_VALUE)
        return;
    // The indices may be values that are gone too.
    for (unsigned i = NOTE_INDICES; i < inst->arg_count; i++)
        if (!ir_has(m, inst->args[i], FLAG_GLOBAL))
            hn_ir_resize_args(m, note, i);
    hn_debug_lose_value(m, note);
    ir_link_before(m, position, note, note);
}
