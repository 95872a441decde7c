// A module can be valid for some values of its specialisation constants and not for others. These checks give
// an error, where the values that were frozen would otherwise give an invalid module. Each asks only what is
// certain: a length that is still open counts as nothing, and a layout as the tightest that Vulkan has.
#include "ir/interface.h"
#include "opt/pipeline/pipeline.h"

OPERAND(cooperative_rows, COOPERATIVE_ROWS, 2);
OPERAND(cooperative_columns, COOPERATIVE_COLUMNS, 3);
OPERAND(product_addend, PRODUCT_ADDEND, 2);
enum {
    CLUSTER_SIZE = 2,
    ROTATED_CLUSTER = 3
}; // the operands of a reduction and of a rotation, if they are there
OPERAND(tensor_dimensions, TENSOR_DIMENSIONS, 0); // of a tensor's layout or view
enum { MODE_OPERANDS = 1, MOST_TENSOR_DIMENSIONS = 5 };

static void require_of_values(const Module *m, bool holds, const char *otherwise) {
    if (!holds)
        hn_fail(m->arena.failure, HONE_ERROR_USAGE, "these specialisation constants leave %s", otherwise);
}

// False for a value that is still open.
static bool is_known(const Module *m, Ref value, int64_t *number) {
    if (!is_scalar_constant(m, value) || !ir_shape(m, value).bits)
        return false;
    Shape shape = ir_shape(m, value);
    uint64_t bits = const_bits(m, value);
    *number = shape.base == BASE_INT ? sign_extended(bits, shape.bits) : (int64_t)MIN(bits, INT64_MAX);
    return true;
}

static bool may_be_within(const Module *m, Ref value, int64_t least, int64_t most) {
    int64_t number = 0;
    return !is_known(m, value, &number) || (number >= least && number <= most);
}

static bool may_be_equal(const Module *m, Ref a, Ref b) {
    int64_t number = 0;
    return !is_known(m, a, &number) || may_be_within(m, b, number, number);
}

// Workgroups

// `function` is NO_REF for a size that holds for every entry point.
static void check_workgroup(const Module *m, Ref function, const Ref size[3]) {
    int64_t side[3];
    uint64_t invocations = 1;
    for (unsigned i = 0; i < 3; i++) {
        require_of_values(m, may_be_within(m, size[i], 1, INT64_MAX), "a workgroup with no invocations");
        side[i] = 4; // which suits every grouping
        is_known(m, size[i], &side[i]);
        invocations *= (uint64_t)side[i];
    }
    for (uint32_t i = 0; i < m->globals.count; i++) {
        const Inst *mode = ir_at(m, m->globals.items[i]);
        if (mode->op != SpvOpExecutionMode || (function && mode_function(mode) != function))
            continue;
        if (mode_kind(mode) == SpvExecutionModeDerivativeGroupQuadsKHR)
            require_of_values(m, side[0] % 2 == 0 && side[1] % 2 == 0,
                              "a workgroup of odd width or height, which takes derivatives over quads");
        if (mode_kind(mode) == SpvExecutionModeDerivativeGroupLinearKHR)
            require_of_values(m, invocations % 4 == 0,
                              "a workgroup that takes derivatives, and is no multiple of 4 invocations");
    }
}

// Layouts. Front ends lay a block out for the default length of each array.

typedef struct Extents {
    Module *m;
    // By type: where its last byte ends at the earliest, and whether a specialisation has a say in that.
    uint32_t *bytes;
    bool *has_changed;
} Extents;

enum { UNKNOWN_OFFSET = -1 };

// The operand of a decoration that names a constant, or UNKNOWN_OFFSET.
static int64_t frozen_operand(const Module *m, Ref type, uint32_t member, uint32_t kind) {
    int64_t number = UNKNOWN_OFFSET;
    const uint32_t *operand =
        m->has_id_decorations ? hn_get_decoration(m, type, member, kind).operands : NULL;
    if (operand)
        is_known(m, ir_resolve(m, *operand), &number);
    return number;
}

static void set_extent(Extents *e, Ref type, uint64_t bytes) {
    e->bytes[type] = (uint32_t)MIN(bytes, UINT32_MAX);
}

static void measure_array(Extents *e, Ref array) {
    const Module *m = e->m;
    Ref element = type_element(m, array);
    int64_t frozen = frozen_operand(m, array, NO_MEMBER, SpvDecorationArrayStrideIdEXT);
    require_of_values(m, frozen != 0, "an array with a stride of 0");
    uint64_t stride =
        frozen > 0 ? (uint32_t)frozen : hn_decoration_value(m, array, NO_MEMBER, SpvDecorationArrayStride, 0);
    if (stride && (frozen > 0 || e->has_changed[element]))
        require_of_values(m, e->bytes[element] <= stride,
                          "an array whose elements are longer than its stride");
    uint32_t length = hn_type_length(m, array);
    set_extent(e, array, length ? stride * (length - 1) + e->bytes[element] : 0);
    e->has_changed[array] |= frozen > 0 || e->has_changed[element];
}

static void measure_struct(Extents *e, Ref type) {
    Module *m = e->m;
    const Inst *inst = ir_at(m, type);
    uint32_t *offsets = ARENA_RAW(&m->scratch, uint32_t, inst->arg_count);
    hn_member_decoration_values(m, type, SpvDecorationOffset, UINT32_MAX, offsets);
    bool has_frozen_offset = false;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        int64_t frozen = frozen_operand(m, type, i, SpvDecorationOffsetIdEXT);
        offsets[i] = frozen < 0 ? offsets[i] : (uint32_t)frozen;
        has_frozen_offset |= frozen >= 0;
    }
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (offsets[i] == UINT32_MAX)
            continue;
        uint64_t end = (uint64_t)offsets[i] + e->bytes[inst->args[i]];
        set_extent(e, type, MAX(end, e->bytes[type]));
        if (!has_frozen_offset && !e->has_changed[inst->args[i]])
            continue;
        e->has_changed[type] = true;
        for (unsigned j = 0; j < inst->arg_count; j++)
            require_of_values(m, j == i || offsets[j] < offsets[i] || offsets[j] >= end,
                              "a member that runs into the next member of its block");
    }
}

static void measure(Extents *e, Ref type) {
    const Module *m = e->m;
    Shape shape = type_shape(m, type);
    switch (ir_op(m, type)) {
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: measure_array(e, type); break;
    case SpvOpTypeStruct: measure_struct(e, type); break;
    case SpvOpTypeMatrix:
        set_extent(e, type, (uint64_t)hn_type_length(m, type) * e->bytes[type_element(m, type)]);
        break;
    default: set_extent(e, type, shape.bits / 8U * (uint64_t)shape.components);
    }
}

// Locations

static bool shares_slots_with(const Module *m, Ref a, Ref b) {
    static const uint32_t kinds[] = {SpvDecorationComponent, SpvDecorationIndex};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (hn_decoration_value(m, a, NO_MEMBER, kinds[i], 0) !=
            hn_decoration_value(m, b, NO_MEMBER, kinds[i], 0))
            return false;
    return ir_storage_class(m, a) == ir_storage_class(m, b);
}

static uint32_t location_of(const Module *m, Ref variable) {
    return ir_op(m, variable) == SpvOpVariable
               ? hn_decoration_value(m, variable, NO_MEMBER, SpvDecorationLocation, UINT32_MAX)
               : UINT32_MAX;
}

// In the other stages an array may be over vertices, and take no locations.
static void check_locations(const Module *m, const Inst *entry_point, const bool *has_frozen_length) {
    uint32_t stage = entry_point_model(entry_point);
    if (stage != SpvExecutionModelVertex && stage != SpvExecutionModelFragment)
        return;
    for (unsigned i = ENTRY_POINT_VARIABLES; i < entry_point->arg_count; i++) {
        Ref array = entry_point->args[i];
        uint32_t first = location_of(m, array);
        if (first == UINT32_MAX || !has_frozen_length[ir_pointee(m, array)] ||
            ir_is_decorated(m, array, SpvDecorationPerVertexKHR))
            continue;
        for (unsigned j = ENTRY_POINT_VARIABLES; j < entry_point->arg_count; j++) {
            uint32_t other = location_of(m, entry_point->args[j]);
            if (other != UINT32_MAX && other > first && shares_slots_with(m, array, entry_point->args[j]))
                require_of_values(m, other - first >= hn_type_length(m, ir_pointee(m, array)),
                                  "an array that runs into the next location in use");
        }
    }
}

// Declarations

static void check_elements(const Module *m, Ref ref, const bool *has_frozen_length) {
    const Inst *inst = ir_at(m, ref);
    const Inst *type = ir_at(m, inst->type);
    bool fits = true;
    if (inst->op == SpvOpConstantDataKHR || inst->op == SpvOpSpecConstantDataKHR) {
        if (has_frozen_length[inst->type]) {
            uint64_t bits = (uint64_t)hn_type_length(m, inst->type) * type_shape(m, element_type(type)).bits;
            fits = (bits + 31) / 32 == inst->literal_count;
        }
    } else if (type->op == SpvOpTypeVectorIdEXT) {
        fits = may_be_within(m, length_operand(type), inst->arg_count, inst->arg_count);
    } else if (has_frozen_length[inst->type]) {
        fits = !hn_ir_check(m, ref);
    }
    require_of_values(m, fits, "a constant with the wrong number of elements");
}

static void check_declaration(const Module *m, Ref ref, const bool *has_frozen_length) {
    const Inst *inst = ir_at(m, ref);
    switch (inst->op) {
    case SpvOpTypeArray:
        require_of_values(m, may_be_within(m, length_operand(inst), 1, INT64_MAX),
                          "an array with no elements");
        break;
    case SpvOpTypeVectorIdEXT:
        require_of_values(m, may_be_within(m, length_operand(inst), 1, INT64_MAX),
                          "a vector with no components");
        break;
    case SpvOpTypeTensorLayoutNV:
    case SpvOpTypeTensorViewNV:
        require_of_values(m, may_be_within(m, tensor_dimensions(inst), 1, MOST_TENSOR_DIMENSIONS),
                          "a tensor with no dimensions, or more than 5");
        break;
    case SpvOpEntryPoint: check_locations(m, inst, has_frozen_length); break;
    case SpvOpExecutionModeId:
        if (mode_kind(inst) == SpvExecutionModeLocalSizeId && inst->arg_count == MODE_OPERANDS + 3)
            check_workgroup(m, mode_function(inst), inst->args + MODE_OPERANDS);
        break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        if (is_workgroup_size(m, ref) && inst->arg_count == 3)
            check_workgroup(m, NO_REF, inst->args);
        check_elements(m, ref, has_frozen_length);
        break;
    case SpvOpConstantDataKHR:
    case SpvOpSpecConstantDataKHR: check_elements(m, ref, has_frozen_length); break;
    default: break;
    }
}

void hn_check_frozen_declarations(Module *m, const bool *has_frozen_length) {
    Extents extents = {.m = m};
    bool may_move_members = m->has_id_decorations;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        check_declaration(m, m->globals.items[i], has_frozen_length);
        may_move_members |= has_frozen_length[m->globals.items[i]];
    }
    if (!may_move_members)
        return;
    extents.bytes = ARENA_NEW(&m->scratch, uint32_t, m->inst_count);
    extents.has_changed = ARENA_NEW(&m->scratch, bool, m->inst_count);
    for (uint32_t i = 0; i < m->globals.count; i++) {
        Ref ref = m->globals.items[i];
        extents.has_changed[ref] = has_frozen_length[ref];
        if (!ir_type(m, ref) && ir_op(m, ref) >= SpvOpTypeInt && ir_op(m, ref) <= SpvOpTypeStruct)
            measure(&extents, ref);
    }
}

// Code, once what cannot run has gone

static void check_cluster(const Module *m, const Inst *inst, unsigned position) {
    int64_t size = 1;
    if (inst->arg_count > position)
        is_known(m, inst->args[position], &size);
    require_of_values(m, size > 0 && !(size & (size - 1)), "a cluster size that is no power of two");
}

static bool is_cooperative_matrix(const Inst *type) {
    return type->op == SpvOpTypeCooperativeMatrixKHR || type->op == SpvOpTypeCooperativeMatrixNV;
}

static void check_matrix_product(const Module *m, const Inst *inst) {
    const Inst *a = ir_at(m, ir_type(m, left_source(inst)));
    const Inst *b = ir_at(m, ir_type(m, right_source(inst)));
    const Inst *sums[] = {ir_at(m, ir_type(m, product_addend(inst))), ir_at(m, inst->type)};
    for (size_t i = 0; i < sizeof sums / sizeof(const Inst *); i++)
        if (is_cooperative_matrix(a) && is_cooperative_matrix(b) && is_cooperative_matrix(sums[i]))
            require_of_values(m,
                              may_be_equal(m, cooperative_columns(a), cooperative_rows(b)) &&
                                  may_be_equal(m, cooperative_rows(a), cooperative_rows(sums[i])) &&
                                  may_be_equal(m, cooperative_columns(b), cooperative_columns(sums[i])),
                              "a product of cooperative matrices whose sizes do not fit");
}

// Of arithmetic or a conversion, which may also transpose a matrix.
static void check_same_size(const Module *m, const Inst *inst) {
    const Inst *to = ir_at(m, inst->type);
    for (unsigned i = 0; i < inst->arg_count; i++) {
        const Inst *from = ir_at(m, ir_type(m, inst->args[i]));
        if (from->op == to->op && to->op == SpvOpTypeVectorIdEXT)
            require_of_values(m, may_be_equal(m, length_operand(from), length_operand(to)),
                              "an operation on vectors of different lengths");
        if (from->op == to->op && is_cooperative_matrix(to))
            require_of_values(m,
                              (may_be_equal(m, cooperative_rows(from), cooperative_rows(to)) &&
                               may_be_equal(m, cooperative_columns(from), cooperative_columns(to))) ||
                                  (may_be_equal(m, cooperative_rows(from), cooperative_columns(to)) &&
                                   may_be_equal(m, cooperative_columns(from), cooperative_rows(to))),
                              "an operation on cooperative matrices of different sizes");
    }
}

void hn_check_frozen_code(const Module *m, Ref function) {
    FOR_EACH_INST (m, ref, function) {
        const Inst *inst = ir_at(m, ref);
        unsigned op = inst->op;
        if (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor)
            check_cluster(m, inst, CLUSTER_SIZE);
        else if (op == SpvOpGroupNonUniformRotateKHR)
            check_cluster(m, inst, ROTATED_CLUSTER);
        else if (op == SpvOpCooperativeMatrixMulAddKHR || op == SpvOpCooperativeMatrixMulAddNV)
            check_matrix_product(m, inst);
        else if (op >= SpvOpConvertFToU && op <= SpvOpFDiv && op != SpvOpBitcast)
            check_same_size(m, inst);
    }
}
