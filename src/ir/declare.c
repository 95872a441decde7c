// Declares types and constants, and interns them in a hash table. ir/types.h gives their forms.
#include "base/hash.h"
#include "ir/ir.h"

enum { FIRST_TABLE_SIZE = 128 };

static Shape shape_of(const Module *m, const Inst *type) {
    switch (type->op) {
    case SpvOpTypeBool: return (Shape){BASE_BOOL, 1, 1};
    case SpvOpTypeInt:
        // An extension allows any width.
        return number_width(type) > 1 && base_type_has_width(BASE_INT, number_width(type))
                   ? (Shape){integer_is_signed(type) ? BASE_INT : BASE_UINT, (uint8_t)number_width(type), 1}
                   : (Shape){0};
    case SpvOpTypeFloat:
        // A second literal names an encoding other than IEEE 754's.
        return type->literal_count == 1 ? (Shape){BASE_FLOAT, (uint8_t)number_width(type), 1} : (Shape){0};
    case SpvOpTypeVector: {
        Shape component = type_shape(m, element_type(type));
        // A vector of one component is carried, or it would pass for a scalar.
        return component.bits && element_count(type) > 1 && element_count(type) <= MAX_COMPONENTS
                   ? (Shape){component.base, component.bits, (uint8_t)element_count(type)}
                   : (Shape){0};
    }
    default: return (Shape){0};
    }
}

static void describe_type(const Module *m, Inst *type) {
    type->shape = shape_of(m, type);
    bool plain = type->shape.bits && hn_can_compute_in(m, type->shape.base, type->shape.bits);
    if (type->op == SpvOpTypePointer) {
        plain = pointer_storage_class(type) == SpvStorageClassPhysicalStorageBuffer;
        type->flags |= ir_at(m, pointer_pointee(type))->flags & FLAG_VOLATILE;
    } else if (type->op == SpvOpTypeMatrix || type->op == SpvOpTypeArray || type->op == SpvOpTypeStruct ||
               type->op == SpvOpTypeRuntimeArray) {
        plain = type->op != SpvOpTypeRuntimeArray;
        for (unsigned i = 0; i < (type->op == SpvOpTypeStruct ? type->arg_count : 1U); i++) {
            const Inst *member = ir_at(m, type->args[i]);
            plain = plain && member->flags & FLAG_PLAIN;
            type->flags |= member->flags & FLAG_VOLATILE;
            type->nesting = MAX(type->nesting, member->nesting + 1);
        }
    }
    if (plain)
        type->flags |= FLAG_PLAIN;
}

void hn_redescribe_types(Module *m) {
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Inst *inst = ir_at(m, m->globals.items[i]);
        if (inst->op >= SpvOpTypeBool && inst->op <= SpvOpTypeStruct)
            describe_type(m, inst);
    }
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static ImportKind kind_of_import(const char *name) {
    if (strcmp(name, "GLSL.std.450") == 0)
        return IMPORT_GLSL;
    if (strcmp(name, "OpenCL.DebugInfo.100") == 0 || strcmp(name, "DebugInfo") == 0)
        return IMPORT_DEBUG;
    if (starts_with(name, "NonSemantic."))
        return starts_with(name, "NonSemantic.Shader.DebugInfo") ? IMPORT_DEBUG : IMPORT_NON_SEMANTIC;
    return starts_with(name, "SPV_AMD_") ? IMPORT_AMD : IMPORT_UNKNOWN;
}

static void describe_import(Inst *import, const char *name) {
    import->import_kind = kind_of_import(name);
    import->debug_set = starts_with(name, "OpenCL.")     ? DEBUG_SET_OPENCL
                        : starts_with(name, "DebugInfo") ? DEBUG_SET_FIRST
                                                         : DEBUG_SET_SHADER;
}

void hn_ir_declare(Module *m, Ref ref) {
    Inst *inst = ir_at(m, ref);
    inst->flags |= FLAG_GLOBAL;
    inst->place = 0;
    m->has_long_vectors |= inst->op == SpvOpTypeVector && element_count(inst) > LONGEST_VULKAN_VECTOR;
    m->has_private_variables |=
        inst->op == SpvOpVariable && variable_storage_class(inst) == SpvStorageClassPrivate;
    if (inst->op >= SpvOpTypeBool && inst->op <= SpvOpTypePointer)
        describe_type(m, inst);
    else if (inst->op == SpvOpExtInstImport)
        describe_import(inst, ir_string(m, ref));
    else if (inst->op == SpvOpVariable)
        m->has_shared_memory |= variable_storage_class(inst) == SpvStorageClassWorkgroup;
    VECTOR_PUSH(&m->arena, m->globals, ref);
}

// A declaration's contents, which need not be an instruction yet.
typedef struct Key {
    unsigned op;
    Ref type;
    const Ref *args;
    size_t arg_count;
    const uint32_t *literals;
    size_t literal_count;
} Key;

static Key key_of(const Inst *inst) {
    return (Key){inst->op, inst->type, inst->args, inst->arg_count, inst_literals(inst), inst->literal_count};
}

static inline bool matches(const Inst *inst, const Key *key) {
    if (inst->op != key->op || inst->type != key->type || inst->arg_count != key->arg_count ||
        inst->literal_count != key->literal_count)
        return false;
    for (size_t i = 0; i < key->arg_count; i++)
        if (inst->args[i] != key->args[i])
            return false;
    for (size_t i = 0; i < key->literal_count; i++)
        if (inst->args[key->arg_count + i] != key->literals[i])
            return false;
    return true;
}

// The entry that holds the key, or else the empty one where it belongs.
static ALWAYS_INLINE Ref *find_entry(const Module *m, const Key *key) {
    uint64_t hash = hash_step(key->op, key->type << 16);
    for (size_t i = 0; i < key->arg_count; i++)
        hash = hash_step(hash, key->args[i]);
    for (size_t i = 0; i < key->literal_count; i++)
        hash = hash_step(hash, key->literals[i]);
    for (uint32_t at = hash_finish(hash);; at++) {
        Ref *entry = &m->interned[at & (m->interned_capacity - 1)];
        if (!*entry || matches(ir_at(m, *entry), key))
            return entry;
    }
}

void hn_ir_reserve_interned(Module *m, size_t count) {
    const Ref *old = m->interned;
    uint32_t old_capacity = m->interned_capacity;
    uint32_t capacity = MAX(old_capacity, FIRST_TABLE_SIZE);
    while (capacity <= count * 2)
        capacity *= 2;
    m->interned = ARENA_NEW(&m->arena, Ref, capacity);
    m->interned_capacity = capacity;
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (old[i]) {
            Key key = key_of(ir_at(m, old[i]));
            *find_entry(m, &key) = old[i];
        }
    }
}

static ALWAYS_INLINE Ref *entry_for(Module *m, const Key *key) {
    if (m->interned_count * 2 >= m->interned_capacity)
        hn_ir_reserve_interned(m, (size_t)m->interned_count * 2);
    return find_entry(m, key);
}

static Ref fill_entry(Module *m, Ref *entry, Ref ref) {
    *entry = ref;
    m->interned_count++;
    hn_ir_declare(m, ref);
    return ref;
}

Ref hn_ir_intern_made(Module *m, Ref ref) {
    Key key = key_of(ir_at(m, ref));
    Ref *entry = entry_for(m, &key);
    return *entry ? *entry : fill_entry(m, entry, ref);
}

// Inline, so that each of the common kinds gets a copy with no loop in it.
static ALWAYS_INLINE Ref intern(Module *m, unsigned op, Ref type, const Ref *args, size_t arg_count,
                                const uint32_t *literals, size_t literal_count) {
    Ref *entry = entry_for(m, &(Key){op, type, args, arg_count, literals, literal_count});
    if (*entry)
        return *entry;
    Ref ref = ir_new(m, op, type, arg_count, literal_count);
    uint32_t *operands = ir_at(m, ref)->args;
    for (size_t i = 0; i < arg_count; i++)
        operands[i] = args[i];
    for (size_t i = 0; i < literal_count; i++)
        operands[arg_count + i] = literals[i];
    return fill_entry(m, entry, ref);
}

Ref hn_ir_intern(Module *m, unsigned op, Ref type, const Ref *args, size_t arg_count,
                 const uint32_t *literals, size_t literal_count) {
    return intern(m, op, type, args, arg_count, literals, literal_count);
}

bool hn_has_capability(const Module *m, uint32_t capability) {
    return m->interned &&
           *find_entry(m, &(Key){.op = SpvOpCapability, .literals = &capability, .literal_count = 1});
}

Words hn_ir_take_globals(Module *m) {
    Words taken = m->globals;
    m->globals = (Words){0};
    m->interned = NULL;
    m->interned_count = m->interned_capacity = 0;
    return taken;
}

Ref hn_type_numeric(Module *m, BaseType base, unsigned bits, unsigned components) {
    Ref scalar;
    if (bits == 1)
        scalar = hn_ir_intern(m, SpvOpTypeBool, NO_REF, NULL, 0, NULL, 0);
    else if (base == BASE_FLOAT)
        scalar = hn_ir_intern(m, SpvOpTypeFloat, NO_REF, NULL, 0, REFS(bits));
    else
        scalar = hn_ir_intern(m, SpvOpTypeInt, NO_REF, NULL, 0, REFS(bits, base == BASE_INT));
    return components == 1 ? scalar : hn_type_vector(m, scalar, components);
}

Ref hn_type_vector(Module *m, Ref element, uint32_t components) {
    return intern(m, SpvOpTypeVector, NO_REF, &element, 1, &components, 1);
}

Ref hn_type_pointer(Module *m, uint32_t storage_class, Ref pointee) {
    return intern(m, SpvOpTypePointer, NO_REF, &pointee, 1, &storage_class, 1);
}

bool hn_can_compute_in(const Module *m, BaseType base, unsigned bits) {
    return bits == 1 || bits & (base == BASE_FLOAT ? m->float_widths : m->int_widths);
}

bool hn_type_is_storage_only(const Module *m, Ref type) {
    // Only the first member that is not plain is followed, so this takes a step for each level.
    while (type && !type_is_plain(m, type) && !type_shape(m, type).bits) {
        uint32_t index = 0;
        while (ir_op(m, type) == SpvOpTypeStruct && type_is_plain(m, hn_type_member(m, type, index)))
            index++;
        type = hn_type_member(m, type, index);
    }
    return type && !type_is_plain(m, type);
}

uint32_t hn_type_length(const Module *m, Ref type) {
    const Inst *inst = ir_at(m, type);
    switch (inst->op) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: return element_count(inst);
    case SpvOpTypeStruct: return inst->arg_count;
    case SpvOpTypeArray:
        return is_scalar_constant(m, length_operand(inst))
                   ? (uint32_t)MIN(const_bits(m, length_operand(inst)), UINT32_MAX)
                   : 0;
    default: return 0;
    }
}

Ref hn_type_member(const Module *m, Ref type, uint32_t index) {
    const Inst *inst = ir_at(m, type);
    switch (inst->op) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: return element_type(inst);
    case SpvOpTypeStruct: return index < inst->arg_count ? inst->args[index] : NO_REF;
    default: return NO_REF;
    }
}

Ref hn_type_at_index(const Module *m, Ref type, Ref index) {
    bool is_known = is_scalar_constant(m, index);
    return hn_type_member(m, type, is_known ? (uint32_t)MIN(const_bits(m, index), UINT32_MAX) : UINT32_MAX);
}

Ref hn_const_scalar(Module *m, Ref type, uint64_t bits) {
    if (type_shape(m, type).bits)
        bits &= width_mask(type_shape(m, type).bits);
    return intern(m, SpvOpConstant, type, NULL, 0, REFS((uint32_t)bits, (uint32_t)(bits >> 32)));
}

Ref hn_const_uint(Module *m, uint32_t value) {
    return hn_const_scalar(m, hn_type_numeric(m, BASE_UINT, 32, 1), value);
}

Ref hn_const_bool(Module *m, bool value) {
    return hn_const_scalar(m, hn_type_numeric(m, BASE_BOOL, 1, 1), value);
}

Ref hn_const_from_lanes(Module *m, Ref type, const uint64_t *lanes) {
    unsigned components = type_shape(m, type).components;
    if (components == 1)
        return hn_const_scalar(m, type, lanes[0]);
    Ref members[MAX_COMPONENTS];
    for (unsigned i = 0; i < components; i++)
        members[i] = i && lanes[i] == lanes[i - 1] ? members[i - 1]
                                                   : hn_const_scalar(m, type_element(m, type), lanes[i]);
    return hn_ir_intern(m, SpvOpConstantComposite, type, members, components, NULL, 0);
}

Ref hn_const_null(Module *m, Ref type) {
    static const uint64_t zeros[MAX_COMPONENTS];
    if (type_shape(m, type).bits)
        return hn_const_from_lanes(m, type, zeros);
    return hn_ir_intern(m, SpvOpConstantNull, type, NULL, 0, NULL, 0);
}

Ref hn_undef(Module *m, Ref type) {
    return hn_ir_intern(m, SpvOpUndef, type, NULL, 0, NULL, 0);
}

bool hn_const_lanes(const Module *m, Ref value, uint64_t lanes[MAX_COMPONENTS]) {
    const Inst *inst = ir_at(m, value);
    if ((inst->op != SpvOpConstant && inst->op != SpvOpConstantComposite) || !type_shape(m, inst->type).bits)
        return false;
    if (inst->op == SpvOpConstant)
        lanes[0] = const_bits(m, value);
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (ir_op(m, inst->args[i]) != SpvOpConstant)
            return false;
        lanes[i] = const_bits(m, inst->args[i]);
    }
    return true;
}
