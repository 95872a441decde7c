// Builds the nodes of a Meaning: folds constants, merges equal nodes, and at the end drops the unused ones.
#ifndef HONE_LANG_NODE_GRAPH_H
#define HONE_LANG_NODE_GRAPH_H

#include "lang/lexer.h"
#include "lang/meaning.h"

typedef struct NodeGraph {
    Arena *arena;
    Location at; // blamed if the graph grows too large
    VECTOR(Node) nodes;
} NodeGraph;

// Returns a node with the value that `node` would have.
uint16_t hn_graph_add(NodeGraph *graph, Node node);

// Gives `meaning` the nodes that its results and conditions need, and renumbers those.
void hn_graph_finish(const NodeGraph *graph, Meaning *meaning);

#endif
