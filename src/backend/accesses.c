// Replaces pointers by offsets. Each load, store and atomic becomes intrinsics that say which memory they
// mean, and each moves a scalar, a vector whose components lie side by side, or a descriptor.
//
//     %p = AccessChain %lights, 1, %i           %at = iadd (imul %i, 32), 16
//     %v = Load %p                       =>     %v = load 0, %at   (Uniform, set 0, binding 2)
//
// A pointer that is chosen at run time has no spot, and its accesses stay. That is right for memory whose
// layout the module gives, but an error for scratch and shared memory, whose layout is made up here.
#include "backend/layout.h"
#include "ir/interface.h"
#include "opt/analysis/pointers.h"

enum { ACCESS_ELEMENT, ACCESS_OFFSET, ACCESS_OTHERS, MAX_ACCESS_OPERANDS = 8 };
enum {
    ACCESS_STORAGE,
    ACCESS_SET,
    ACCESS_BINDING,
    ACCESS_LOCATION,
    ACCESS_BUILTIN,
    ACCESS_QUALIFIERS,
    ACCESS_OPERATION
};
enum { TEXEL_POINTER_IMAGE, POINTED_OPERAND = 0, NO_SPOT = 1, FIRST_SPOT };
LITERAL(array_length_member, ARRAY_LENGTH_MEMBER, 0);

typedef struct Accesses {
    const Optimizer *o;
    Module *m;
    Extents extents;
    VECTOR(Spot) spots;
    RefMap spot_of; // NO_SPOT, or FIRST_SPOT plus an index; 0 if it is not yet known
} Accesses;

static void remember_spot(Accesses *a, Ref pointer, const Spot *spot) {
    map_set(&a->spot_of, pointer, FIRST_SPOT + a->spots.count);
    VECTOR_PUSH(&a->m->scratch, a->spots, *spot);
}

static bool find_spot(Accesses *a, Ref pointer, Spot *spot) {
    Module *m = a->m;
    if (!map_get(&a->spot_of, pointer) && ir_op(m, pointer) == SpvOpVariable) {
        map_set(&a->spot_of, pointer, NO_SPOT);
        if (hn_spot_of_variable(&a->extents, pointer, lowering_of(a->o)->wanted, spot))
            remember_spot(a, pointer, spot);
    }
    if (map_get(&a->spot_of, pointer) >= FIRST_SPOT)
        *spot = a->spots.items[map_get(&a->spot_of, pointer) - FIRST_SPOT];
    else if (lowers(a->o, HONE_LOWER_BUFFERS) && type_is_address(m, ir_type(m, pointer)))
        *spot = hn_spot_of_address(m, pointer);
    else
        return false;
    spot->is_non_uniform |= ir_has(m, pointer, FLAG_NON_UNIFORM);
    return true;
}

// Memory that is an invocation's own holds something else for each. Each ray may have hit another record.
static hone_divergence divergence_of_load(const hone_access *access) {
    bool is_own = access->storage == HONE_STORAGE_FUNCTION || access->storage == HONE_STORAGE_OUTPUT ||
                  access->storage == HONE_STORAGE_SHADER_RECORD ||
                  (access->storage == HONE_STORAGE_INPUT && !hn_is_uniform_builtin(access->builtin));
    return is_own || access->qualifiers & HONE_ACCESS_VOLATILE ? HONE_DIVERGES_ALWAYS
                                                               : HONE_DIVERGES_WITH_OPERANDS;
}

static hone_intrinsic_info describe_access(uint32_t opcode, const Spot *spot) {
    static const char names[][12] = {"load", "store", "atomic", "interpolate", "buffer_size"};
    hone_intrinsic_info info = {names[opcode - HONE_LOAD], opcode, HONE_EFFECT_ANY, HONE_DIVERGES_ALWAYS};
    if (opcode == HONE_INTERPOLATE || opcode == HONE_BUFFER_SIZE)
        info.effect = HONE_EFFECT_ANCHORED;
    if (opcode == HONE_BUFFER_SIZE)
        info.divergence = HONE_DIVERGES_WITH_OPERANDS;
    if (opcode == HONE_LOAD)
        info.divergence = divergence_of_load(&spot->access);
    if (opcode == HONE_LOAD && !(spot->access.qualifiers & HONE_ACCESS_VOLATILE))
        info.effect = spot->is_read_only ? HONE_EFFECT_ANCHORED : HONE_EFFECT_READS;
    return info;
}

static Ref emit_access(Module *m, uint32_t opcode, const Spot *spot, Ref type, const Ref *others,
                       size_t count) {
    const hone_access *access = &spot->access;
    Ref args[MAX_ACCESS_OPERANDS] = {access->element ? access->element : hn_const_uint(m, 0)};
    args[ACCESS_OFFSET] = hn_spot_offset(m, spot);
    if (access->storage == HONE_STORAGE_PHYSICAL_BUFFER) {
        args[ACCESS_ELEMENT] = hn_half_of(m, args[ACCESS_OFFSET], true);
        args[ACCESS_OFFSET] = hn_half_of(m, args[ACCESS_OFFSET], false);
    }
    count = MIN(count, MAX_ACCESS_OPERANDS - ACCESS_OTHERS);
    for (size_t i = 0; i < count; i++)
        args[ACCESS_OTHERS + i] = others[i];
    hone_intrinsic_info info = describe_access(opcode, spot);
    Ref ref = hn_emit_intrinsic(m, &info, type, args, ACCESS_OTHERS + count,
                                REFS(access->storage, access->set, access->binding, access->location,
                                     access->builtin, access->qualifiers, access->operation));
    ir_at(m, ref)->flags = spot->is_non_uniform && type ? FLAG_NON_UNIFORM : 0;
    return ref;
}

hone_access hone_access_of(const hone_module *module, hone_value inst) {
    uint32_t opcode = hone_opcode(module, inst);
    if (opcode < HONE_LOAD || opcode > HONE_BUFFER_SIZE)
        return (hone_access){0};
    const uint32_t *words = hone_literals(module, inst, NULL);
    return (hone_access){(hone_storage)words[ACCESS_STORAGE],
                         words[ACCESS_SET],
                         words[ACCESS_BINDING],
                         words[ACCESS_LOCATION],
                         words[ACCESS_BUILTIN],
                         words[ACCESS_QUALIFIERS],
                         words[ACCESS_OPERATION],
                         hone_operand(module, inst, ACCESS_ELEMENT),
                         hone_operand(module, inst, ACCESS_OFFSET)};
}

// Loads and stores

static bool is_moved_in_parts(const Accesses *a, const Spot *spot) {
    Shape shape = type_shape(a->m, spot->type);
    if (!shape.bits)
        return hn_type_length(a->m, spot->type) || ir_op(a->m, spot->type) == SpvOpTypeStruct;
    bool has_gaps = spot->lane_stride || (spot->arrangement == BY_LOCATIONS && shape.bits < 32);
    return shape.components > 1 && (has_gaps || shape.bits == 1 || lowers(a->o, HONE_LOWER_SCALARS));
}

static bool is_moved_in_halves(const Accesses *a, Ref type) {
    return lowers(a->o, HONE_LOWER_INT64) && is_int64(type_shape(a->m, type));
}

// The same memory, from `skipped` bytes on, as an unsigned integer.
static Spot as_word(Module *m, Spot spot, unsigned bits, unsigned skipped) {
    spot.type = hn_word_type(m, bits);
    spot.fixed_offset += skipped;
    return spot;
}

static Ref load_from(Accesses *a, Spot spot, uint32_t opcode, const Ref *others, size_t other_count) {
    Module *m = a->m;
    if (is_moved_in_parts(a, &spot)) {
        uint32_t count = hn_type_length(m, spot.type);
        if (count > MAX_OPERANDS)
            hn_ir_fail_operands(m);
        Ref *parts = ARENA_RAW(&m->scratch, Ref, count);
        for (uint32_t i = 0; i < count; i++)
            parts[i] = load_from(a, hn_spot_within(&a->extents, spot, hn_const_uint(m, i)), opcode, others,
                                 other_count);
        return hn_ir_emit(m, SpvOpCompositeConstruct, spot.type, parts, count);
    }
    if (type_is_address(m, spot.type)) {
        Ref address = load_from(a, as_word(m, spot, 64, 0), opcode, NULL, 0);
        return hn_ir_emit(m, SpvOpConvertUToPtr, spot.type, &address, 1);
    }
    bool is_boolean = type_shape(m, spot.type).bits == 1;
    if (!is_boolean && !is_moved_in_halves(a, spot.type))
        return emit_access(m, opcode, &spot, spot.type, others, other_count);
    Ref low = load_from(a, as_word(m, spot, 32, 0), opcode, NULL, 0);
    if (is_boolean)
        return calculate2(integer_calculator(m), ALU_INE, low, hn_const_uint(m, 0));
    return hn_from_halves(m, low, load_from(a, as_word(m, spot, 32, sizeof(uint32_t)), opcode, NULL, 0),
                          spot.type);
}

static void store_to(Accesses *a, Spot spot, Ref value) {
    Module *m = a->m;
    if (ir_op(m, value) == SpvOpUndef)
        return;
    if (is_moved_in_parts(a, &spot)) {
        for (uint32_t i = 0; i < hn_type_length(m, spot.type); i++) {
            Spot part = hn_spot_within(&a->extents, spot, hn_const_uint(m, i));
            store_to(a, part, hn_ir_extract(m, value, i));
        }
    } else if (type_is_address(m, spot.type)) {
        Spot word = as_word(m, spot, 64, 0);
        store_to(a, word, hn_ir_emit(m, SpvOpConvertPtrToU, word.type, &value, 1));
    } else if (type_shape(m, spot.type).bits == 1) {
        Spot word = as_word(m, spot, 32, 0);
        Ref one = hn_const_uint(m, 1);
        store_to(a, word, hn_calculate(integer_calculator(m), ALU_BCSEL, value, one, hn_const_uint(m, 0)));
    } else if (is_moved_in_halves(a, spot.type)) {
        for (unsigned half = 0; half < 2; half++)
            store_to(a, as_word(m, spot, 32, half * sizeof(uint32_t)), hn_half_of(m, value, half));
    } else {
        emit_access(m, HONE_STORE, &spot, NO_REF, &value, 1);
    }
}

// Whatever else takes a pointer

static void follow_chain(Accesses *a, Ref ref, Spot spot) {
    Module *m = a->m;
    const Inst *chain = ir_at(m, ref);
    for (unsigned level = 0; level < chain_depth(chain); level++) {
        if (level || op_is_chain(chain->op)) {
            spot = hn_spot_within(&a->extents, spot, chain_index(chain, level));
        } else {
            Ref type = ir_type(m, chain_base(chain));
            uint32_t stride = hn_decoration_value(m, type, NO_MEMBER, SpvDecorationArrayStride, 0);
            hn_advance_spot(m, &spot, chain_index(chain, level), stride);
        }
    }
    // An address is a value too, which may be stored or compared.
    if (spot.access.storage == HONE_STORAGE_PHYSICAL_BUFFER) {
        Ref pointer = hn_ir_emit(m, SpvOpConvertUToPtr, chain->type, REFS(hn_spot_offset(m, &spot)));
        hn_ir_replace(m, ref, pointer);
        ref = pointer;
    }
    remember_spot(a, ref, &spot);
}

static Ref runtime_length(Accesses *a, const Inst *inst, Spot block) {
    Module *m = a->m;
    Calculator c = integer_calculator(m);
    Spot array = hn_spot_within(&a->extents, block, hn_const_uint(m, array_length_member(inst)));
    Ref size = emit_access(m, HONE_BUFFER_SIZE, &block, hn_word_type(m, 32), NULL, 0);
    Ref start = hn_spot_offset(m, &array);
    Ref room = calculate2(c, ALU_ISUB, calculate2(c, ALU_UMAX, size, start), start);
    uint32_t stride = hn_decoration_value(m, array.type, NO_MEMBER, SpvDecorationArrayStride, 0);
    Ref length = calculate2(c, ALU_UDIV, room, hn_const_uint(m, stride));
    return hn_ir_coerce(m, hn_change_width(c, length, type_shape(m, inst->type).bits, false), inst->type);
}

static bool op_is_atomic(unsigned op) {
    return (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
           op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
}

static bool is_interpolation(const Module *m, const Inst *inst) {
    return inst->op == SpvOpExtInst && ir_import_kind(m, ext_inst_set(inst)) == IMPORT_GLSL &&
           ext_inst_number(inst) >= GLSLstd450InterpolateAtCentroid &&
           ext_inst_number(inst) <= GLSLstd450InterpolateAtOffset;
}

static bool op_takes_steps(unsigned op) {
    return op_is_chain(op) || op == SpvOpPtrAccessChain || op == SpvOpInBoundsPtrAccessChain;
}

// Returns whether it has dealt with the instruction's pointer.
static bool lower_access(Accesses *a, Ref ref) {
    Module *m = a->m;
    Inst *inst = ir_at(m, ref);
    bool interpolates = is_interpolation(m, inst);
    if (!op_is_access(inst->op) && !op_takes_steps(inst->op) && !op_is_atomic(inst->op) && !interpolates &&
        inst->op != SpvOpArrayLength && inst->op != SpvOpImageTexelPointer && inst->op != SpvOpCopyObject)
        return false;
    unsigned position = interpolates ? EXT_INST_OPERANDS : POINTED_OPERAND;
    const Ref *others = inst->args + position + 1;
    size_t other_count = inst->arg_count - position - 1;
    Spot spot;
    if (!find_spot(a, inst->args[position], &spot))
        return false;
    spot.is_non_uniform |= (inst->flags & FLAG_NON_UNIFORM) != 0;
    if (op_is_access(inst->op) && is_volatile_access(m, inst))
        spot.access.qualifiers |= HONE_ACCESS_VOLATILE;

    if (op_takes_steps(inst->op)) {
        follow_chain(a, ref, spot);
    } else if (inst->op == SpvOpCopyObject) {
        remember_spot(a, ref, &spot);
    } else if (inst->op == SpvOpImageTexelPointer) {
        ir_set_arg(m, inst, TEXEL_POINTER_IMAGE, load_from(a, spot, HONE_LOAD, NULL, 0));
    } else if (inst->op == SpvOpStore) {
        store_to(a, spot, store_value(inst));
        ir_remove(m, ref);
    } else if (inst->op == SpvOpArrayLength) {
        hn_ir_replace(m, ref, runtime_length(a, inst, spot));
    } else if (op_is_atomic(inst->op)) {
        spot.access.operation = inst->op;
        hn_ir_replace(m, ref, emit_access(m, HONE_ATOMIC, &spot, inst->type, others, other_count));
    } else if (interpolates) {
        spot.access.operation = ext_inst_number(inst);
        hn_ir_replace(m, ref, load_from(a, spot, HONE_INTERPOLATE, others, other_count));
    } else {
        spot.access.operation = HONE_NONE;
        hn_ir_replace(m, ref, load_from(a, spot, HONE_LOAD, NULL, 0));
    }
    return true;
}

static void check_no_escape(Accesses *a, Ref ref) {
    Module *m = a->m;
    for (unsigned i = 0; i < ir_at(m, ref)->arg_count; i++) {
        Ref operand = ir_arg(m, ref, i);
        Space space = hn_space_of(m, operand);
        Spot spot;
        if ((space == SPACE_FUNCTION || space == SPACE_PRIVATE || space == SPACE_WORKGROUP) &&
            find_spot(a, operand, &spot))
            hn_fail(m->arena.failure, HONE_ERROR_UNSUPPORTED,
                    "%s memory cannot be lowered, as a pointer into it is given to %s",
                    space == SPACE_WORKGROUP ? "shared" : "local",
                    op_is_control(ir_op(m, ref)) ? "a phi" : hone_opcode_name(m, ref));
    }
}

// Initialisers

// Every invocation clears every word, and then waits for the others to have done so.
static void clear_shared(Module *m, Spot spot) {
    Calculator c = integer_calculator(m);
    Ref after = m->cursor, zero = hn_const_uint(m, 0);
    Ref head = hn_ir_construct(m, OP_LOOP, NO_REF), arm = hn_ir_arm(m, head, 0);
    *hn_ir_resize_args(m, arm, 1) = zero;
    spot.access.offset = hn_ir_phi(m, m->cursor, ir_type(m, zero));
    spot.fixed_offset = 0;
    emit_access(m, HONE_STORE, &spot, NO_REF, &zero, 1);
    Ref next = calculate2(c, ALU_IADD, spot.access.offset, hn_const_uint(m, sizeof(uint32_t)));
    Ref goes_on = calculate2(c, ALU_ULT, next, hn_const_uint(m, m->workgroup_bytes));
    hn_ir_guard(m, goes_on, false, head_end(m, head), NULL, 0);
    hn_ir_exit(m, arm, &next, 1);
    m->cursor = after;
    Ref scope = hn_const_uint(m, SpvScopeWorkgroup);
    Ref order =
        hn_const_uint(m, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask);
    hn_ir_emit(m, SpvOpControlBarrier, NO_REF, REFS(scope, scope, order));
}

// An output has its first value even if no code names it.
static void initialise_globals(Accesses *a, Ref entry_point) {
    Module *m = a->m;
    const Inst *entry = ir_at(m, entry_point);
    ir_set_cursor(m, after_locals(m, entry_point_function(entry)));
    bool has_cleared = entry_point_model(entry) < SpvExecutionModelGLCompute;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref variable = m->globals.items[i];
        if (ir_op(m, variable) != SpvOpVariable || !variable_initializer(ir_at(m, variable)))
            continue;
        bool is_output = ir_storage_class(m, variable) == SpvStorageClassOutput;
        bool is_needed =
            is_output ? hn_entry_lists(m, entry_point, variable) : map_get(&a->spot_of, variable);
        Spot spot;
        if (!is_needed || !find_spot(a, variable, &spot))
            continue;
        if (spot.access.storage != HONE_STORAGE_WORKGROUP)
            store_to(a, spot, variable_initializer(ir_at(m, variable)));
        else if (!has_cleared)
            clear_shared(m, spot);
        has_cleared |= spot.access.storage == HONE_STORAGE_WORKGROUP;
    }
}

static void lower_accesses_in(Accesses *a, Ref function) {
    Module *m = a->m;
    FOR_EACH_INST (m, ref, function) {
        Inst *inst = ir_at(m, ref);
        ir_resolve_args(m, inst);
        ir_set_cursor(m, ref);
        Spot spot;
        if (inst->op == SpvOpVariable && variable_initializer(inst) && find_spot(a, ref, &spot)) {
            ir_set_cursor(m, after_locals(m, function));
            store_to(a, spot, variable_initializer(inst));
        } else if (!op_is_alu(inst->op) && !lower_access(a, ref)) {
            check_no_escape(a, ref);
        }
    }
}

static void lower_accesses(Optimizer *o) {
    Module *m = o->m;
    Accesses a = {.o = o, .m = m};
    hn_extents_take(m, &a.extents);
    map_take(m, &a.spot_of);
    for (uint32_t i = 0; i < m->functions.count; i++)
        lower_accesses_in(&a, m->functions.items[i]);
    FOR_EACH_ENTRY_POINT(m, entry_point)
    initialise_globals(&a, entry_point);
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (map_get(&a.spot_of, m->globals.items[i]) >= FIRST_SPOT)
            hn_ir_resize_args(m, m->globals.items[i],
                              0); // so that lowering again does not initialise it again
    map_give_back(m, &a.spot_of);
    hn_extents_give_back(&a.extents);
}

const Pass hn_accesses_pass = {.name = "accesses", .on_module = lower_accesses, .keeps = HAS_NO_TEMPORARIES};
