// The rules of atomics, barriers, subgroup operations, matrices and each stage's own instructions, as a
// table.
//
// A signature is a letter for the result, a colon, and a letter for each operand that is an id. One operand
// may settle a type, T, that others and the result then share.
//
//     settle T    N  a scalar or vector    F, I, U, B  one of floats, integers, unsigned ones or booleans
//                 M  a matrix    S  a square one    A  any plain data
//                 i, r, a  a pointer for an atomic, to an integer, a real or any number
//                 v  a pointer to an input of floats
//     follow T    =  T        e  its component
//     fixed       b  a boolean    u  an integer    f  a float    2, 3  so many floats    4  four integers
//                 c  a constant integer    h  an acceleration structure    p  a variable of the row's storage
//     scopes      s  the subgroup    x  a barrier's execution scope    m  a memory scope    o  its semantics
//     others      k  an invocation's index    K  the same, constant before SPIR-V 1.5
//                 q  a quad's direction    z  a cluster's size, if there is one
//                 n  a count of a mesh's vertices, then of its primitives
//     results     -  none    P  a struct of two T    E  a struct of T and its exponent
//                 *  the type of a product, or of a transpose
#include "api/builder/draft.h"
#include "ir/grammar.h"

typedef struct Signature {
    uint16_t op;
    char letters[14];
    uint16_t need;
    uint16_t stages;        // 0 for all
    uint16_t storage_class; // for `p`
} Signature;

#define CORE(name, ...)                                                                                      \
    { .op = SpvOp##name, .letters = __VA_ARGS__ }
#define GLSL(name, ...)                                                                                      \
    { .op = GLSL_FORM + GLSLstd450##name, .letters = __VA_ARGS__ }
#define SUBGROUP(name, text, kind)                                                                           \
    CORE(GroupNonUniform##name, text, .need = SpvCapabilityGroupNonUniform##kind)
static const Signature signatures[] = {
    CORE(Nop, "-:"),
    CORE(Unreachable, "-:"),
    CORE(Select, "=:bA="),

    CORE(MatrixTimesVector, "*:MF"),
    CORE(VectorTimesMatrix, "*:FM"),
    CORE(MatrixTimesMatrix, "*:MM"),
    CORE(OuterProduct, "*:FF"),
    CORE(Transpose, "*:M"),
    CORE(MatrixTimesScalar, "=:Me"),
    GLSL(Determinant, "e:S"),
    GLSL(MatrixInverse, "=:S"),
    GLSL(FaceForward, "=:F=="),
    GLSL(Refract, "=:F=e"),
    GLSL(ModfStruct, "P:F"),
    GLSL(FrexpStruct, "E:F"),
    CORE(IAddCarry, "P:U="),
    CORE(ISubBorrow, "P:U="),
    CORE(UMulExtended, "P:U="),
    CORE(SMulExtended, "P:I="),

    CORE(ControlBarrier, "-:xmo"),
    CORE(MemoryBarrier, "-:mo"),
    CORE(AtomicLoad, "=:amo"),
    CORE(AtomicStore, "-:amo="),
    CORE(AtomicExchange, "=:amo="),
    CORE(AtomicCompareExchange, "=:imoo=="),
    CORE(AtomicIIncrement, "=:imo"),
    CORE(AtomicIDecrement, "=:imo"),
    CORE(AtomicIAdd, "=:imo="),
    CORE(AtomicISub, "=:imo="),
    CORE(AtomicSMin, "=:imo="),
    CORE(AtomicUMin, "=:imo="),
    CORE(AtomicSMax, "=:imo="),
    CORE(AtomicUMax, "=:imo="),
    CORE(AtomicAnd, "=:imo="),
    CORE(AtomicOr, "=:imo="),
    CORE(AtomicXor, "=:imo="),
    CORE(AtomicFAddEXT, "=:rmo="),
    CORE(AtomicFMinEXT, "=:rmo="),
    CORE(AtomicFMaxEXT, "=:rmo="),

    SUBGROUP(Elect, "b:s", ),
    SUBGROUP(All, "b:sb", Vote),
    SUBGROUP(Any, "b:sb", Vote),
    SUBGROUP(AllEqual, "b:sN", Vote),
    SUBGROUP(Broadcast, "=:sNK", Ballot),
    SUBGROUP(BroadcastFirst, "=:sN", Ballot),
    SUBGROUP(Ballot, "4:sb", Ballot),
    SUBGROUP(InverseBallot, "b:s4", Ballot),
    SUBGROUP(BallotBitExtract, "b:s4k", Ballot),
    SUBGROUP(BallotBitCount, "u:s4", Ballot),
    SUBGROUP(BallotFindLSB, "u:s4", Ballot),
    SUBGROUP(BallotFindMSB, "u:s4", Ballot),
    SUBGROUP(Shuffle, "=:sNk", Shuffle),
    SUBGROUP(ShuffleXor, "=:sNk", Shuffle),
    SUBGROUP(ShuffleUp, "=:sNk", ShuffleRelative),
    SUBGROUP(ShuffleDown, "=:sNk", ShuffleRelative),
    SUBGROUP(RotateKHR, "=:sNkz", RotateKHR),
    SUBGROUP(QuadBroadcast, "=:sNK", Quad),
    SUBGROUP(QuadSwap, "=:sNq", Quad),
    SUBGROUP(IAdd, "=:sIz", Arithmetic),
    SUBGROUP(FAdd, "=:sFz", Arithmetic),
    SUBGROUP(IMul, "=:sIz", Arithmetic),
    SUBGROUP(FMul, "=:sFz", Arithmetic),
    SUBGROUP(SMin, "=:sIz", Arithmetic),
    SUBGROUP(UMin, "=:sUz", Arithmetic),
    SUBGROUP(FMin, "=:sFz", Arithmetic),
    SUBGROUP(SMax, "=:sIz", Arithmetic),
    SUBGROUP(UMax, "=:sUz", Arithmetic),
    SUBGROUP(FMax, "=:sFz", Arithmetic),
    SUBGROUP(BitwiseAnd, "=:sIz", Arithmetic),
    SUBGROUP(BitwiseOr, "=:sIz", Arithmetic),
    SUBGROUP(BitwiseXor, "=:sIz", Arithmetic),
    SUBGROUP(LogicalAnd, "=:sBz", Arithmetic),
    SUBGROUP(LogicalOr, "=:sBz", Arithmetic),
    SUBGROUP(LogicalXor, "=:sBz", Arithmetic),

    CORE(ImageSparseTexelsResident, "b:u", .need = SpvCapabilitySparseResidency),
    CORE(Kill, "-:", .stages = IN_FRAGMENT),
    CORE(TerminateInvocation, "-:", .stages = IN_FRAGMENT, .need = NEEDS_TERMINATE_INVOCATION),
    CORE(DemoteToHelperInvocation, "-:", .stages = IN_FRAGMENT,
         .need = SpvCapabilityDemoteToHelperInvocation),
    CORE(IsHelperInvocationEXT, "b:", .stages = IN_FRAGMENT, .need = NEEDS_HELPER_QUERY),
    CORE(BeginInvocationInterlockEXT, "-:", .stages = IN_FRAGMENT),
    CORE(EndInvocationInterlockEXT, "-:", .stages = IN_FRAGMENT),
    GLSL(InterpolateAtCentroid, "=:v", .stages = IN_FRAGMENT, .need = SpvCapabilityInterpolationFunction),
    GLSL(InterpolateAtSample, "=:vu", .stages = IN_FRAGMENT, .need = SpvCapabilityInterpolationFunction),
    GLSL(InterpolateAtOffset, "=:v2", .stages = IN_FRAGMENT, .need = SpvCapabilityInterpolationFunction),
    CORE(EmitVertex, "-:", .stages = IN_GEOMETRY),
    CORE(EndPrimitive, "-:", .stages = IN_GEOMETRY),
    CORE(EmitStreamVertex, "-:c", .stages = IN_GEOMETRY, .need = SpvCapabilityGeometryStreams),
    CORE(EndStreamPrimitive, "-:c", .stages = IN_GEOMETRY, .need = SpvCapabilityGeometryStreams),
    CORE(SetMeshOutputsEXT, "-:nn", .stages = IN_MESH),
    CORE(EmitMeshTasksEXT, "-:uuup", .stages = IN_TASK,
         .storage_class = SpvStorageClassTaskPayloadWorkgroupEXT),
    CORE(TraceRayKHR, "-:huuuuu3f3fp", .stages = IN_TRACING, .storage_class = SpvStorageClassRayPayloadKHR),
    CORE(ExecuteCallableKHR, "-:up", .stages = IN_TRACING | IN_CALLABLE,
         .storage_class = SpvStorageClassCallableDataKHR),
    CORE(ReportIntersectionKHR, "b:fu", .stages = IN_INTERSECTION),
    CORE(IgnoreIntersectionKHR, "-:", .stages = IN_ANY_HIT),
    CORE(TerminateRayKHR, "-:", .stages = IN_ANY_HIT),
};
#undef SUBGROUP
#undef GLSL
#undef CORE

unsigned hn_find_signature(const char *name) {
    for (const Signature *each = signatures; each < signatures + COUNT_OF(signatures); each++) {
        const Grammar *grammar =
            each->op & GLSL_FORM ? glsl_grammar(each->op - GLSL_FORM) : core_grammar(each->op);
        if (strcmp(grammar_name(grammar->name), name) == 0)
            return each->op;
    }
    return 0;
}

// One instruction, as its letters are read.
typedef struct Reading {
    hone_builder *b;
    Draft *draft;
    const Signature *signature;
    Ref settled, settled_before; // T, and the one before it in a product
    uint32_t scope, semantics;   // the last memory scope, and the first semantics; or HONE_NONE
    unsigned mesh_counts_seen;
} Reading;

static _Noreturn void refuse_operand(const Reading *r, Ref operand, const char *wanted) {
    hn_misuse(r->b, "%s is %s, but must be %s", r->draft->what, hn_type_text(r->b, ir_type(r->b->m, operand)),
              wanted);
}

static Ref with_base(Module *m, Ref type, BaseType base) {
    return hn_type_numeric(m, base, type_shape(m, type).bits, type_shape(m, type).components);
}

static uint32_t take_immediate(hone_builder *b, Draft *draft) {
    Ref *operand = hn_draft_take(b, draft);
    Shape shape = ir_shape(b->m, *operand);
    if (ir_op(b->m, *operand) != SpvOpConstant || !shape_is_integer(shape) || shape.bits != 32)
        hn_misuse(b, "%s must be a 32-bit integer immediate", draft->what);
    uint32_t value = (uint32_t)const_bits(b->m, *operand);
    *operand = hn_const_uint(b->m, value);
    return value;
}

// Values

static Ref settle_on_value(Reading *r, char letter, Ref *operand) {
    Module *m = r->b->m;
    Ref type = hn_checked_type(r->b, ir_type(m, *operand), r->draft->what);
    Shape shape = type_shape(m, type);
    if (letter == 'A') {
        hn_builder_require_version(r->b, SPIRV_1_4, "selecting a struct, array or matrix");
    } else if (letter == 'M' || letter == 'S') {
        if (ir_op(m, type) != SpvOpTypeMatrix ||
            (letter == 'S' && hn_type_length(m, type) != hn_type_length(m, type_element(m, type))))
            refuse_operand(r, *operand, letter == 'S' ? "a square matrix" : "a matrix");
    } else if (!shape.bits || hn_type_contents(r->b, type) & HOLDS_LONG_VECTOR) {
        refuse_operand(r, *operand, "a scalar, or a vector of at most 4");
    } else if (letter == 'F'   ? shape.base != BASE_FLOAT
               : letter == 'B' ? shape.bits != 1
                               : letter != 'N' && !shape_is_integer(shape)) {
        refuse_operand(r, *operand,
                       letter == 'F'   ? "of floats"
                       : letter == 'B' ? "of booleans"
                                       : "of integers");
    } else if (letter == 'U') {
        *operand = hn_ir_coerce(m, *operand, with_base(m, type, BASE_UINT));
    }
    return ir_type(m, *operand);
}

// NO_REF for a letter that does not stand for one type.
static Ref type_of_letter(const Reading *r, char letter) {
    Module *m = r->b->m;
    Ref component = r->settled;
    switch (letter) {
    case '=': return r->settled;
    case 'e':
        while (hn_type_length(m, component))
            component = type_element(m, component);
        return component;
    case 'b': return hn_type_numeric(m, BASE_BOOL, 1, 1);
    case 'u': return hn_type_numeric(m, BASE_UINT, 32, 1);
    case '4': return hn_type_numeric(m, BASE_UINT, 32, 4);
    case 'f': return hn_type_numeric(m, BASE_FLOAT, 32, 1);
    case '2': return hn_type_numeric(m, BASE_FLOAT, 32, 2);
    case '3': return hn_type_numeric(m, BASE_FLOAT, 32, 3);
    case 'P': return hn_pair_type(m, r->settled, r->settled);
    case 'E':
        return hn_pair_type(m, r->settled,
                            hn_type_numeric(m, BASE_INT, 32, type_shape(m, r->settled).components));
    default: return NO_REF;
    }
}

// Both kinds of factor are taken as matrices: a vector on the left has one row, and on the right one column.
// In an outer product it is the other way round.
static Ref product_type(const Reading *r) {
    Module *m = r->b->m;
    unsigned op = r->draft->op;
    Ref left = op == SpvOpTranspose ? r->settled : r->settled_before, right = r->settled;
    Shape left_column = type_shape(m, ir_op(m, left) == SpvOpTypeMatrix ? type_element(m, left) : left);
    Shape right_column = type_shape(m, ir_op(m, right) == SpvOpTypeMatrix ? type_element(m, right) : right);
    uint32_t left_length = hn_type_length(m, left), right_length = hn_type_length(m, right);
    if (op == SpvOpTranspose)
        return hn_builder_matrix_type(r->b, hn_type_numeric(m, BASE_FLOAT, left_column.bits, left_length),
                                      left_column.components);
    if (left_column.bits != right_column.bits || !left_length || !right_length ||
        (op != SpvOpOuterProduct && left_length != right_column.components))
        hn_misuse(r->b, "operand 2 does not fit operand 1, in its size or its width");
    if (op == SpvOpVectorTimesMatrix)
        return hn_type_numeric(m, BASE_FLOAT, left_column.bits, right_length);
    Ref column = hn_type_numeric(m, BASE_FLOAT, left_column.bits, left_column.components);
    return op == SpvOpMatrixTimesVector ? column : hn_builder_matrix_type(r->b, column, right_length);
}

// Pointers

static uint32_t need_of_atomic(unsigned op, Shape shape) {
    static const uint16_t adding[] = {SpvCapabilityAtomicFloat16AddEXT, SpvCapabilityAtomicFloat32AddEXT,
                                      SpvCapabilityAtomicFloat64AddEXT};
    static const uint16_t comparing[] = {SpvCapabilityAtomicFloat16MinMaxEXT,
                                         SpvCapabilityAtomicFloat32MinMaxEXT,
                                         SpvCapabilityAtomicFloat64MinMaxEXT};
    if (op == SpvOpAtomicFAddEXT)
        return adding[float_width_index(shape.bits)];
    if (op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT)
        return comparing[float_width_index(shape.bits)];
    return shape.bits == 64 && shape.base != BASE_FLOAT ? SpvCapabilityInt64Atomics : NEEDS_NOTHING;
}

static Ref settle_on_atomic(Reading *r, char letter, Ref pointer) {
    const Module *m = r->b->m;
    Ref type = ir_pointee(m, hn_checked_pointer(r->b, pointer, r->draft->what));
    Shape shape = type_shape(m, type);
    if (shape.components != 1 ||
        (shape.base == BASE_FLOAT ? letter == 'i' : letter == 'r' || shape.bits < 32))
        hn_misuse(r->b, "%s must point to %s%s%s", r->draft->what,
                  letter == 'r' ? "" : "an integer of 32 or 64 bits", letter == 'a' ? " or " : "",
                  letter == 'i' ? "" : "a float");
    switch (ir_storage_class(m, pointer)) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassImage:
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassTaskPayloadWorkgroupEXT: break;
    default: hn_misuse(r->b, "%s must point into a buffer, an image or shared memory", r->draft->what);
    }
    if (r->draft->op != SpvOpAtomicLoad)
        hn_check_writable(r->b, pointer);
    hn_builder_require(r->b, need_of_atomic(r->draft->op, shape));
    return hn_checked_type(r->b, type, r->draft->what);
}

static Ref settle_on_input(const Reading *r, Ref pointer) {
    const Module *m = r->b->m;
    Ref type = ir_type(m, hn_checked_pointer(r->b, pointer, r->draft->what));
    Shape shape = type_shape(m, type_pointee(m, type));
    if (type_storage_class(m, type) != SpvStorageClassInput || shape.base != BASE_FLOAT || shape.bits != 32)
        hn_misuse(r->b, "%s must point to an input of 32-bit floats", r->draft->what);
    return type_pointee(m, type);
}

// A shader may pass on the payload or the callable data that it was given.
static void check_payload(const Reading *r, Ref variable) {
    const Module *m = r->b->m;
    uint32_t storage_class = ir_op(m, variable) == SpvOpVariable ? ir_storage_class(m, variable) : HONE_NONE;
    if (storage_class == SpvStorageClassIncomingRayPayloadKHR)
        storage_class = SpvStorageClassRayPayloadKHR;
    if (storage_class == SpvStorageClassIncomingCallableDataKHR)
        storage_class = SpvStorageClassCallableDataKHR;
    if (storage_class != r->signature->storage_class)
        hn_misuse(r->b, "%s must be a whole variable of storage class %u", r->draft->what,
                  r->signature->storage_class);
}

// Scopes and semantics

uint32_t hn_take_memory_scope(hone_builder *b, Draft *draft) {
    uint32_t scope = take_immediate(b, draft);
    if (scope == SpvScopeWorkgroup)
        hn_builder_require_stage(b, IN_WORKGROUP | (b->has_memory_model ? IN_CONTROL : 0),
                                 "a workgroup's memory");
    else if (scope == SpvScopeShaderCallKHR)
        hn_builder_require_stage(b, IN_RAY, "the scope of a shader call");
    else if (scope == SpvScopeDevice && b->has_memory_model)
        hn_builder_require(b, SpvCapabilityVulkanMemoryModelDeviceScope);
    else if (scope == SpvScopeCrossDevice ||
             scope > (b->has_memory_model ? SpvScopeQueueFamily : SpvScopeInvocation))
        hn_misuse(b, "%s is not a memory scope of Vulkan's", draft->what);
    return scope;
}

static void take_execution_scope(const Reading *r, bool may_be_workgroup) {
    uint32_t scope = take_immediate(r->b, r->draft);
    if (scope == SpvScopeWorkgroup && may_be_workgroup)
        hn_builder_require_stage(r->b, IN_WORKGROUP | IN_CONTROL, "waiting for a workgroup");
    else if (scope != SpvScopeSubgroup)
        hn_misuse(r->b, "%s must be %sHONE_SCOPE_SUBGROUP", r->draft->what,
                  may_be_workgroup ? "HONE_SCOPE_WORKGROUP or " : "");
    else
        hn_builder_require_version(r->b, SPIRV_1_3, "the scope of a subgroup");
}

enum {
    ACQUIRES = SpvMemorySemanticsAcquireMask,
    RELEASES = SpvMemorySemanticsReleaseMask,
    DOES_BOTH = SpvMemorySemanticsAcquireReleaseMask,
    ANY_ORDER = ACQUIRES | RELEASES | DOES_BOTH | SpvMemorySemanticsSequentiallyConsistentMask,
    ANY_MEMORY = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask |
                 SpvMemorySemanticsImageMemoryMask | SpvMemorySemanticsOutputMemoryMask,
    IGNORED_MEMORY = SpvMemorySemanticsSubgroupMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask |
                     SpvMemorySemanticsAtomicCounterMemoryMask,
    OF_MEMORY_MODEL = SpvMemorySemanticsOutputMemoryMask | SpvMemorySemanticsMakeAvailableMask |
                      SpvMemorySemanticsMakeVisibleMask | SpvMemorySemanticsVolatileMask,
};

// Vulkan once ignored what it now forbids, such as an order with no memory to order, and took sequential
// consistency as acquiring and releasing. Such semantics are written as what they meant.
static void take_semantics(Reading *r) {
    uint32_t given = take_immediate(r->b, r->draft), order = given & ANY_ORDER;
    bool is_second = r->semantics != HONE_NONE; // for when an exchange finds another value, and only reads
    uint32_t strongest = r->draft->op == SpvOpAtomicLoad || is_second ? ACQUIRES
                         : r->draft->op == SpvOpAtomicStore           ? RELEASES
                                                                      : DOES_BOTH;
    if (order == SpvMemorySemanticsSequentiallyConsistentMask)
        order = strongest;
    uint32_t known = ANY_ORDER | IGNORED_MEMORY | (ANY_MEMORY & ~OF_MEMORY_MODEL);
    if (given & ~(r->b->has_memory_model ? known | OF_MEMORY_MODEL : known) || order & (order - 1) ||
        (order && strongest != DOES_BOTH && order != strongest))
        hn_misuse(r->b, "%s, 0x%x, is not semantics that the instruction can have", r->draft->what,
                  (unsigned)given);
    uint32_t semantics = given & SpvMemorySemanticsVolatileMask;
    if (order && given & ANY_MEMORY && r->scope != SpvScopeInvocation)
        semantics = order | (given & (ANY_MEMORY | OF_MEMORY_MODEL));
    if (is_second && semantics & ANY_ORDER &&
        (semantics & ~r->semantics & ANY_MEMORY || r->semantics & RELEASES))
        hn_misuse(r->b, "%s is stronger than the semantics before it", r->draft->what);
    if (r->draft->op == SpvOpMemoryBarrier && !(semantics & ANY_ORDER))
        hn_misuse(r->b, "%s orders no memory, or only one invocation's", r->draft->what);
    r->semantics = semantics;
    r->draft->args[r->draft->args_taken - 1] = hn_const_uint(r->b->m, semantics);
}

// Subgroups

static void take_invocation(const Reading *r, bool must_be_constant) {
    Module *m = r->b->m;
    Ref *operand = hn_draft_take(r->b, r->draft);
    Shape shape = ir_shape(m, *operand);
    if (!shape_is_integer(shape) || shape.components > 1)
        refuse_operand(r, *operand, "a scalar integer");
    *operand = hn_checked_as(r->b, *operand, with_base(m, ir_type(m, *operand), BASE_UINT), r->draft->what);
    if (must_be_constant && m->version < SPIRV_1_5 && !is_any_constant(m, *operand))
        hn_misuse(r->b, "%s must be a constant; OpGroupNonUniformShuffle takes any index", r->draft->what);
}

static void take_cluster_size(const Reading *r) {
    bool is_clustered = r->draft->literal_count ? *r->draft->literals == SpvGroupOperationClusteredReduce
                                                : r->draft->args_taken < r->draft->arg_count;
    if (!is_clustered)
        return;
    if (r->draft->args_taken < r->draft->arg_count &&
        ir_op(r->b->m, r->draft->args[r->draft->args_taken]) == SpvOpSpecConstant) {
        take_invocation(r, true);
        if (!is_any_constant(r->b->m, r->draft->args[r->draft->args_taken - 1]))
            hn_misuse(r->b, "%s must be unsigned", r->draft->what);
        return;
    }
    uint32_t size = take_immediate(r->b, r->draft);
    if (!size || size & (size - 1))
        hn_misuse(r->b, "%s, the cluster's size, is not a power of two", r->draft->what);
}

// A clustered reduction has a capability of its own.
static uint32_t need_of_reading(const Reading *r) {
    uint32_t need = r->signature->need;
    if (!r->draft->literal_count || *r->draft->literals <= SpvGroupOperationExclusiveScan)
        return need;
    if (*r->draft->literals != SpvGroupOperationClusteredReduce ||
        need != SpvCapabilityGroupNonUniformArithmetic)
        hn_misuse(r->b, "it cannot have group operation %u", (unsigned)*r->draft->literals);
    return SpvCapabilityGroupNonUniformClustered;
}

// Reading a signature

static void check_mesh_count(Reading *r, Ref *operand) {
    const Module *m = r->b->m;
    *operand = hn_checked_as(r->b, *operand, type_of_letter(r, 'u'), r->draft->what);
    uint32_t most = hn_builder_array_length(r->b, SpvStorageClassOutput, r->mesh_counts_seen++);
    if (ir_op(m, *operand) == SpvOpConstant && const_bits(m, *operand) > most)
        hn_misuse(r->b, "%s is more than the %u that the mode allows", r->draft->what, (unsigned)most);
}

static void read_value_letter(Reading *r, char letter) {
    Ref *operand = hn_draft_take(r->b, r->draft);
    if (strchr("NFIUBMSA", letter)) {
        r->settled_before = r->settled;
        r->settled = settle_on_value(r, letter, operand);
    } else if (strchr("ira", letter)) {
        r->settled = settle_on_atomic(r, letter, *operand);
    } else if (letter == 'v') {
        r->settled = settle_on_input(r, *operand);
    } else if (letter == 'p') {
        check_payload(r, *operand);
    } else if (letter == 'n') {
        check_mesh_count(r, operand);
    } else if (letter != 'h') {
        *operand = hn_checked_as(r->b, *operand, type_of_letter(r, letter), r->draft->what);
    } else if (ir_op(r->b->m, ir_type(r->b->m, *operand)) != SpvOpTypeAccelerationStructureKHR) {
        refuse_operand(r, *operand, "an acceleration structure that has been loaded");
    }
}

static void read_letter(Reading *r, char letter) {
    switch (letter) {
    case 's':
    case 'x': take_execution_scope(r, letter == 'x'); break;
    case 'm': r->scope = hn_take_memory_scope(r->b, r->draft); break;
    case 'o': take_semantics(r); break;
    case 'k':
    case 'K': take_invocation(r, letter == 'K'); break;
    case 'z': take_cluster_size(r); break;
    case 'c': take_immediate(r->b, r->draft); break;
    case 'q':
        if (take_immediate(r->b, r->draft) > 2)
            hn_misuse(r->b, "%s, the direction, must be 0, 1 or 2", r->draft->what);
        break;
    default:
        // Only a task's payload may be left out, and the grammar has seen to that.
        if (letter != 'p' || r->draft->args_taken < r->draft->arg_count)
            read_value_letter(r, letter);
    }
}

static bool has_interlock_mode(hone_builder *b) {
    for (uint32_t mode = SpvExecutionModePixelInterlockOrderedEXT;
         mode <= SpvExecutionModeShadingRateInterlockUnorderedEXT; mode++)
        if (hn_builder_find_mode(b, mode))
            return true;
    return false;
}

bool hn_check_by_signature(hone_builder *b, Draft *draft) {
    const Signature *signature = signatures;
    while (signature->op != draft->op)
        if (++signature == signatures + COUNT_OF(signatures))
            return false;
    // Between scalars or vectors it is an ALU opcode.
    if (draft->op == SpvOpSelect && ir_shape(b->m, draft->args[SELECT_IF_TRUE]).bits)
        return false;
    Reading r = {.b = b, .draft = draft, .signature = signature, .scope = HONE_NONE, .semantics = HONE_NONE};
    if (signature->stages)
        hn_builder_require_stage(b, signature->stages, "it");
    if ((draft->op == SpvOpBeginInvocationInterlockEXT || draft->op == SpvOpEndInvocationInterlockEXT) &&
        !has_interlock_mode(b))
        hn_misuse(b, "an interlock mode must be set first");
    hn_builder_require(b, need_of_reading(&r));
    for (const char *letter = strchr(signature->letters, ':') + 1; *letter; letter++)
        read_letter(&r, *letter);
    draft->type = *signature->letters == '*' ? product_type(&r) : type_of_letter(&r, *signature->letters);
    return true;
}
