// Reads ir/grammar.txt, and prints its names as a C header with the spellings of Khronos's own.
#include "gen/grammar_table.h"

#include <stdlib.h>

typedef struct TableReader {
    GrammarTable table;
    unsigned line;
    Rows *rows; // of the last heading
    bool rows_are_instructions;
} TableReader;

void fail_in_table(const GrammarTable *table, unsigned line, const char *complaint, const char *word) {
    hn_fail(table->arena->failure, HONE_ERROR_INVALID, "%s:%u: %s '%s'", table->path, line, complaint, word);
}

static WordList split(Arena *arena, const char *text, const char *separators) {
    WordList words = {0};
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        VECTOR_PUSH(arena, words, hn_arena_string(arena, text, length));
        text += length;
    }
    return words;
}

static const char *word_at(const TableReader *r, WordList words, uint32_t index) {
    if (index >= words.count)
        fail_in_table(&r->table, r->line, "the line ends too soon after", VECTOR_LAST(words));
    return words.items[index];
}

static uint32_t number_at(const TableReader *r, WordList words, uint32_t index) {
    char *end;
    uint32_t number = (uint32_t)strtoul(word_at(r, words, index), &end, 0);
    if (*end)
        fail_in_table(&r->table, r->line, "expected a number, not", words.items[index]);
    return number;
}

static void read_row(TableReader *r, WordList words) {
    Arena *arena = r->table.arena;
    Row row = {.line = r->line, .number = number_at(r, words, 0)};
    if (!r->rows || (r->rows->count && VECTOR_LAST(*r->rows).number >= row.number))
        fail_in_table(&r->table, r->line, "out of order:", words.items[0]);
    row.names = split(arena, word_at(r, words, 1), "/");
    uint32_t next = 2;
    if (r->rows_are_instructions) {
        row.place = word_at(r, words, next++);
        row.effect = word_at(r, words, next++);
    }
    for (; next < words.count; next++) {
        const char *word = words.items[next];
        size_t length = strcspn(word, "?*");
        if (is(word, "type"))
            row.has_type = true;
        else if (is(word, "result"))
            row.has_result = true;
        else
            VECTOR_PUSH(arena, row.operands,
                        (RowOperand){hn_arena_string(arena, word, length), word[length]});
    }
    VECTOR_PUSH(arena, *r->rows, row);
}

static void read_line(TableReader *r, WordList words) {
    GrammarTable *table = &r->table;
    const char *first = words.items[0];
    if (is(first, "grammar")) {
        table->major = number_at(r, words, 1);
        table->minor = number_at(r, words, 2);
        table->revision = number_at(r, words, 3);
    } else if (is(first, "set")) {
        InstructionSet set = {.prefix = word_at(r, words, 2), .table = word_at(r, words, 3)};
        VECTOR_PUSH(table->arena, table->sets, set);
        r->rows = &VECTOR_LAST(table->sets).rows;
        r->rows_are_instructions = true;
    } else if ((is(first, "enum") || is(first, "mask")) && table->sets.count) {
        EnumerationRows enumeration = {
            .name = word_at(r, words, 1), .set = table->sets.count - 1, .is_mask = is(first, "mask")};
        VECTOR_PUSH(table->arena, table->enumerations, enumeration);
        r->rows = &VECTOR_LAST(table->enumerations).rows;
        r->rows_are_instructions = false;
    } else {
        read_row(r, words);
    }
}

GrammarTable read_grammar_table(Generator *g) {
    if (g->input_count != 1)
        hn_fail(g->arena->failure, HONE_ERROR_USAGE, "give the table of SPIR-V");
    TableReader r = {.table = {.arena = g->arena, .path = g->inputs[0]}};
    size_t size;
    for (const char *text = read_input(g, r.table.path, &size); *text; text += *text == '\n') {
        r.line++;
        WordList words = split(g->arena, hn_arena_string(g->arena, text, strcspn(text, "#\n")), " \t\r");
        if (words.count)
            read_line(&r, words);
        text += strcspn(text, "\n");
    }
    return r.table;
}

static void put_enumerators(Text *out, const char *prefix, const char *kind, bool is_mask, Rows rows) {
    for (uint32_t i = 0; i < rows.count; i++) {
        const Row *row = &rows.items[i];
        for (uint32_t k = 0; k < row->names.count; k++) {
            const char *name = row->names.items[k];
            if (is_mask && !row->number)
                hn_text_printf(out, "    %s%sMask%s = 0,\n", prefix, kind, name);
            else if (row->number > INT32_MAX) // too large for an enumerator
                hn_text_printf(out, "#define %s%s%s%s %uU\n", prefix, kind, name, is_mask ? "Mask" : "",
                               (unsigned)row->number);
            else
                hn_text_printf(out, "    %s%s%s%s = %u,\n", prefix, kind, name, is_mask ? "Mask" : "",
                               (unsigned)row->number);
        }
    }
}

void generate_spirv_header(Generator *g) {
    GrammarTable table = read_grammar_table(g);
    Text *out = &g->out;
    hn_text_printf(out,
                   "#ifndef HONE_GENERATED_SPIRV_H\n#define HONE_GENERATED_SPIRV_H\n\n"
                   "#define SPV_VERSION 0x%X\n#define SPV_GRAMMAR_NAME \"%u.%u revision %u\"\n"
                   "#define SpvMagicNumber 0x07230203U\n#define SpvOpCodeMask 0xFFFFU\n"
                   "#define SpvWordCountShift 16U\n",
                   (unsigned)(table.major << 16 | table.minor << 8), (unsigned)table.major,
                   (unsigned)table.minor, (unsigned)table.revision);
    for (uint32_t i = 0; i < table.sets.count; i++) {
        text_puts(out, i == CORE_SET ? "\ntypedef enum {\n" : "\nenum {\n");
        put_enumerators(out, table.sets.items[i].prefix, "", false, table.sets.items[i].rows);
        text_puts(out, i == CORE_SET ? "} SpvOp;\n" : "};\n");
    }
    for (uint32_t i = 0; i < table.enumerations.count; i++) {
        const EnumerationRows *kind = &table.enumerations.items[i];
        const char *prefix = table.sets.items[kind->set].prefix;
        text_puts(out, "\ntypedef enum {\n");
        if (kind->set == CORE_SET)
            put_enumerators(out, prefix, kind->name, kind->is_mask, kind->rows);
        else
            put_enumerators(out, prefix, "", false, kind->rows);
        hn_text_printf(out, "    %s%sMax = 0x7FFFFFFF\n} %s%s%s;\n", prefix, kind->name, prefix, kind->name,
                       kind->is_mask           ? "Mask"
                       : kind->set == CORE_SET ? ""
                                               : "Kind");
    }
    text_puts(out, "\n#endif\n");
}
