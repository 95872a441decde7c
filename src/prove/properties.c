// Two properties are about the shape of a meaning, and are read off it. The other two become rules.
#include "prove/properties.h"

static bool hands_on(Node node) {
    return node.primitive == PRIM_BITCAST || node.primitive == PRIM_FLUSH;
}

Node hn_copied_from(const Meaning *meaning, unsigned node) {
    while (hands_on(meaning->nodes[node]))
        node = meaning->nodes[node].operands[0];
    return meaning->nodes[node];
}

// For each node, a bit for each source that it depends on.
static void find_sources(const Meaning *meaning, uint16_t *sources) {
    for (unsigned i = 0; i < meaning->node_count; i++) {
        const Node *node = &meaning->nodes[i];
        sources[i] = node->primitive == PRIM_SOURCE ? (uint16_t)(1U << node->value / MAX_COMPONENTS) : 0;
        for (unsigned j = 0; j < COUNT_OF(node->operands) && node->operands[j] != NO_NODE; j++)
            sources[i] |= sources[node->operands[j]];
    }
}

bool hn_selects(const OpInfo *op, const Meaning *meaning) {
    Node choice = hn_copied_from(meaning, meaning->results[0]);
    if (op->result.components || choice.primitive != PRIM_SELECT)
        return false;
    uint16_t sources[MAX_NODES];
    find_sources(meaning, sources);
    for (unsigned i = 0; i < op->source_count; i++)
        if (op->sources[i].components)
            return false;
    return sources[choice.operands[0]] <= 1 &&
           hn_copied_from(meaning, choice.operands[1]).primitive == PRIM_SOURCE &&
           hn_copied_from(meaning, choice.operands[2]).primitive == PRIM_SOURCE;
}

bool hn_only_moves(const OpInfo *op, const Meaning *meaning) {
    unsigned moved = 0;
    for (unsigned i = 0; i < op->source_count; i++)
        moved |= (unsigned)(!op->sources[i].bits && op->sources[i].base != BASE_BOOL) << i;
    uint16_t sources[MAX_NODES];
    find_sources(meaning, sources);
    for (unsigned i = 0; i < meaning->node_count; i++) {
        const Node *node = &meaning->nodes[i];
        if (node->primitive == PRIM_SOURCE || hands_on(*node))
            continue;
        // Of a select, only the condition, which is an earlier node, must not depend on them.
        if (sources[node->primitive == PRIM_SELECT ? MIN(node->operands[0], i) : i] & moved)
            return false;
    }
    return true;
}

// With `first` and `second` for its first two sources.
static const char *call(Arena *arena, const OpInfo *op, const char *first, const char *second) {
    Text text = {.arena = arena};
    hn_text_printf(&text, "%s(%s, %s", op->name, first, second);
    for (unsigned i = 2; i < op->source_count; i++)
        hn_text_printf(&text, ", source_%u", i + 1);
    text_puts(&text, ")");
    return text_string(&text);
}

const Rule *hn_rule_of_property(Arena *arena, const OpSet *ops, unsigned op, unsigned property) {
    const OpInfo *info = &ops->table.ops[op];
    Text text = {.arena = arena};
    if (property == OP_COMMUTATIVE)
        hn_text_printf(&text, "%s -> %s under rtz, ftz", call(arena, info, "x", "y"),
                       call(arena, info, "y", "x"));
    else if (info->result.bits == info->sources[0].bits &&
             info->result.components == info->sources[0].components)
        hn_text_printf(&text, "%s -> %s needs reassoc, nnan, ninf, nsz, total",
                       call(arena, info, call(arena, info, "x", "y"), "z"),
                       call(arena, info, "x", call(arena, info, "y", "z")));
    else
        return NULL;
    RuleSet set = {.arena = arena, .ops = &ops->table};
    hn_rules_parse(&set, ops->entries.items[op].at.file, text_string(&text), text.chars.count);
    return set.rules.items;
}
