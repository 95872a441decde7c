// Where the parts of SPIR-V's instructions are among their words, for the reader and the writer. Word 0 holds
// the length and the opcode. Instructions that hone only carries are taken apart by the grammar instead.
#ifndef HONE_SPIRV_WORDS_H
#define HONE_SPIRV_WORDS_H

enum { HEADER_MAGIC, HEADER_VERSION, HEADER_GENERATOR, HEADER_BOUND, HEADER_SCHEMA, HEADER_WORDS };

// An instruction that makes a value.
enum { WORD_RESULT_TYPE = 1, WORD_RESULT, WORD_OPERANDS };
// The result of one that has no type, such as a type or a label; or the one operand of a simple one.
enum { WORD_FIRST = 1, WORD_AFTER_FIRST };

enum { WORD_LOAD_POINTER = WORD_OPERANDS, LOAD_WORDS };
enum { WORD_STORE_POINTER = 1, WORD_STORE_VALUE, STORE_WORDS };
enum { WORD_CHAIN_BASE = WORD_OPERANDS, WORD_CHAIN_INDICES };
enum { WORD_CALLEE = WORD_OPERANDS };
enum { WORD_CONSTANT_LOW = WORD_OPERANDS, WORD_CONSTANT_HIGH };
enum { WORD_EXT_SET = WORD_OPERANDS, WORD_EXT_NUMBER, WORD_EXT_OPERANDS };
enum { WORD_FUNCTION_CONTROL = WORD_OPERANDS, WORD_FUNCTION_TYPE };
enum { WORD_POINTER_CLASS = WORD_AFTER_FIRST, WORD_POINTEE };

enum { WORD_ENTRY_MODEL = 1, WORD_ENTRY_FUNCTION };
enum { WORD_MODE_FUNCTION = 1, WORD_MODE, WORD_MODE_OPERANDS };

// A phi's operands are pairs.
enum { PAIR_VALUE, PAIR_BLOCK, PAIR_WORDS };
enum { WORD_MERGE_BLOCK = 1, WORD_SELECTION_CONTROL };
enum { WORD_CONTINUE_TARGET = WORD_MERGE_BLOCK + 1, WORD_LOOP_CONTROL };
enum { WORD_CONDITION = 1, WORD_TRUE_LABEL, WORD_FALSE_LABEL };
enum { WORD_SELECTOR = 1, WORD_DEFAULT_LABEL, WORD_CASES };

#endif
