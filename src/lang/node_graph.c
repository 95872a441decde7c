// Adding a node to a meaning, and dropping the unused ones. See lang/node_graph.h.
#include "lang/node_graph.h"

#include "lang/primitives.h"

static bool same_node(const Node *a, const Node *b) {
    return a->primitive == b->primitive && a->value == b->value && a->bits == b->bits &&
           a->is_float == b->is_float && a->rounding == b->rounding &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

static bool is_constant(const NodeGraph *graph, uint16_t index) {
    return graph->nodes.items[index].primitive == PRIM_CONSTANT;
}

// Leaves alone what depends on the mode, or on the libm of the machine that runs the generator.
static Node folded(const NodeGraph *graph, Node node) {
    if (node.operands[0] == NO_NODE || node.primitive == PRIM_LIBM1 || node.primitive == PRIM_LIBM2)
        return node;
    uint64_t values[3] = {0};
    for (unsigned i = 0; i < 3 && node.operands[i] != NO_NODE; i++) {
        if (!is_constant(graph, node.operands[i]))
            return node;
        values[i] = graph->nodes.items[node.operands[i]].value;
    }
    unsigned bits = graph->nodes.items[node.operands[0]].bits;
    unsigned other_modes = FOLD_ROUND_TOWARD_ZERO | FOLD_FLUSH_TO_ZERO;
    uint64_t value = hn_node_apply(&node, bits, 0, values[0], values[1], values[2]);
    if (value != hn_node_apply(&node, bits, other_modes, values[0], values[1], values[2]))
        return node;
    return (Node){PRIM_CONSTANT, node.bits, node.is_float, ROUND_BY_MODE, {NO_NODE, NO_NODE, NO_NODE}, value};
}

// The operand that `node` merely passes on, or NO_NODE.
static uint16_t passed_operand(const NodeGraph *graph, const Node *node) {
    uint16_t first = node->operands[0], second = node->operands[1];
    const Node *nodes = graph->nodes.items;
    switch (node->primitive) {
    case PRIM_SELECT:
        if (is_constant(graph, first))
            return node->operands[nodes[first].value ? 1 : 2];
        return second == node->operands[2] ? second : NO_NODE;
    case PRIM_BITCAST: return nodes[first].primitive == PRIM_BITCAST ? nodes[first].operands[0] : NO_NODE;
    case PRIM_NOT: return nodes[first].primitive == PRIM_NOT ? nodes[first].operands[0] : NO_NODE;
    case PRIM_SHL:
    case PRIM_LSHR: return is_constant(graph, second) && nodes[second].value == 0 ? first : NO_NODE;
    default: return NO_NODE;
    }
}

uint16_t hn_graph_add(NodeGraph *graph, Node node) {
    uint16_t passed = passed_operand(graph, &node);
    if (passed != NO_NODE)
        return passed;
    node = folded(graph, node);
    for (uint32_t i = graph->nodes.count; i--;)
        if (same_node(&graph->nodes.items[i], &node))
            return (uint16_t)i;
    if (graph->nodes.count == MAX_NODES)
        hn_fail_at(graph->arena, graph->at, "a meaning has at most %d operations", MAX_NODES);
    VECTOR_PUSH(graph->arena, graph->nodes, node);
    return (uint16_t)(graph->nodes.count - 1);
}

static void mark(bool *used, const uint16_t *indices, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (indices[i] != NO_NODE)
            used[indices[i]] = true;
}

static void renumber(const uint16_t *numbers, uint16_t *indices, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (indices[i] != NO_NODE)
            indices[i] = numbers[indices[i]];
}

void hn_graph_finish(const NodeGraph *graph, Meaning *meaning) {
    Node *nodes = graph->nodes.items;
    bool *used = ARENA_NEW(graph->arena, bool, graph->nodes.count);
    uint16_t *numbers = ARENA_NEW(graph->arena, uint16_t, graph->nodes.count);
    mark(used, meaning->results, meaning->result_count);
    mark(used, meaning->conditions, CONDITION_COUNT);
    for (uint32_t i = graph->nodes.count; i--;)
        if (used[i])
            mark(used, nodes[i].operands, 3);

    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        if (used[i]) {
            renumber(numbers, nodes[i].operands, 3);
            numbers[i] = meaning->node_count;
            nodes[meaning->node_count++] = nodes[i];
        }
    }
    renumber(numbers, meaning->results, meaning->result_count);
    renumber(numbers, meaning->conditions, CONDITION_COUNT);
    meaning->nodes = nodes;
}
