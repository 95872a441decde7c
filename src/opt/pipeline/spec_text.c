// Reads values for specialisation constants as people write them in GLSL, HLSL, C and build files. How a
// value is read depends on its constant's type. A float is rounded to that type; any other value that the
// type cannot hold, and any that could mean two things, is refused.
#include "opt/pipeline/spec_text.h"

#include "base/float_bits.h"
#include "lang/number.h"

#define BLANKS " \t\r\n"
#define SEPARATORS BLANKS ",;"

// A value in lower case, with its sign taken off.
typedef struct Literal {
    char *text;
    bool is_negative, is_hex;
} Literal;

static Literal literal_of(char *text) {
    for (char *c = text; *c; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c = (char)(*c - 'A' + 'a');
    bool is_negative = text[0] == '-';
    text += is_negative || text[0] == '+';
    return (Literal){text, is_negative, text[0] == '0' && text[1] == 'x'};
}

static bool is_among(const char *text, const char *const *words) {
    while (*words && strcmp(text, *words) != 0)
        words++;
    return *words;
}

static void drop_suffix(char *text, const char *const *suffixes) {
    while (*text && !is_among(text, suffixes))
        text++;
    *text = '\0';
}

// Each reader returns NULL, or what is wrong with the literal.

static const char *read_boolean(Literal literal, uint64_t *value) {
    static const char *const trues[] = {"true", "1", "on", "yes", "vk_true", NULL};
    static const char *const falses[] = {"false", "0", "off", "no", "vk_false", NULL};
    *value = is_among(literal.text, trues);
    return !literal.is_negative && (*value || is_among(literal.text, falses)) ? NULL : "write true or false";
}

static const char *read_integer(Literal literal, Shape shape, uint64_t *value) {
    static const char *const suffixes[] = {"u", "l", "ul", "ll", "ull", "s", "us", NULL};
    drop_suffix(literal.text, suffixes);
    const char *digits = literal.is_hex ? literal.text + 2 : literal.text;
    if (!*digits || digits[strspn(digits, literal.is_hex ? "0123456789abcdef" : "0123456789")])
        return "write a whole number, in decimal or hex";
    uint64_t largest = literal.is_negative ? 0 : width_mask(shape.bits);
    // Hex with no minus may set the sign bit.
    if (shape.base == BASE_INT && (literal.is_negative || !literal.is_hex))
        largest = width_mask(shape.bits - 1U) + literal.is_negative;
    if (!hn_parse_integer(literal.text, value) || *value > largest)
        return "it is out of range";
    *value = literal.is_negative ? ~*value + 1 : *value;
    return NULL;
}

// Every digit is needed, since 0x10 could as well mean sixteen.
static bool read_bits(Literal literal, unsigned width, uint64_t *value) {
    return literal.is_hex && !literal.is_negative && hn_parse_integer(literal.text, value) &&
           (strlen(literal.text) == strlen("0x") + width / 4 || *value == 0);
}

static const char *read_magnitude(Literal literal, unsigned width, uint64_t *value) {
    static const char *const suffixes[] = {"f", "lf", "hf", "h", "l", NULL};
    const char *disassembled = width == 16 ? "0x1p+16" : width == 32 ? "0x1p+128" : "0x1p+1024";
    const char *const infinities[] = {"inf", "infinity", disassembled, NULL};
    *value = strcmp(literal.text, "nan") == 0 ? float_nan(width) : float_infinity(width);
    if (float_is_nan(*value, width) || is_among(literal.text, infinities))
        return NULL;
    if (literal.is_hex && !strpbrk(literal.text, ".p"))
        return "write its bits with every hex digit, or its value in decimal";
    // Until the exponent of a hex float, f is a digit.
    if (!literal.is_hex || strchr(literal.text, 'p'))
        drop_suffix(literal.text + strcspn(literal.text, literal.is_hex ? "p" : "fhl"), suffixes);
    double real;
    if (!hn_parse_real(literal.text, &real))
        return "write a number, inf or nan";
    *value = hn_float_from_double(real, width, false);
    bool is_zero = strspn(literal.text, "0x.") == strcspn(literal.text, literal.is_hex ? "p" : "e");
    return *value == float_infinity(width) || (*value == 0 && !is_zero) ? "it is out of range" : NULL;
}

static const char *read_value(Literal literal, Shape shape, unsigned width, uint64_t *value) {
    if (shape.bits == 1)
        return read_boolean(literal, value);
    if (shape.bits && shape.base != BASE_FLOAT)
        return read_integer(literal, shape, value);
    if (read_bits(literal, width, value))
        return NULL;
    if (!shape.bits) // such as bfloat16
        return "hone does not compute with this type, so write its bits with every hex digit";
    const char *fault = read_magnitude(literal, width, value);
    *value |= literal.is_negative ? float_sign_mask(width) : 0;
    return fault;
}

static uint64_t value_of(Arena *arena, const SpecSetting *setting, SpecTarget target) {
    static const char *const kinds[] = {[BASE_BOOL] = "boolean",
                                        [BASE_INT] = "signed integer",
                                        [BASE_UINT] = "unsigned integer",
                                        [BASE_FLOAT] = "float"};
    char text[256];
    size_t size = strlen(setting->value) + 1;
    uint64_t value = 0;
    const char *fault = size > sizeof text ? "it is too long"
                                           : read_value(literal_of(memcpy(text, setting->value, size)),
                                                        target.shape, target.width, &value);
    if (fault)
        hn_fail(arena->failure, HONE_ERROR_USAGE,
                "specialisation constant %.100s is a %u-bit %s, which '%.100s' is not: %s", setting->key,
                target.width, kinds[target.shape.bits ? target.shape.base : BASE_FLOAT], setting->value,
                fault);
    return value;
}

// Moves past the word at `*cursor`, which any of `ends` ends, and the blanks after it.
static const char *take_word(Arena *arena, const char **cursor, const char *ends) {
    size_t length = strcspn(*cursor, ends);
    const char *word = hn_arena_string(arena, *cursor, length);
    *cursor += length + strspn(*cursor + length, BLANKS);
    return word;
}

static SpecSetting take_setting(Arena *arena, const char **cursor) {
    SpecSetting setting = {.key = take_word(arena, cursor, BLANKS "="), .id = UINT64_MAX};
    if (**cursor != '=')
        hn_fail(arena->failure, HONE_ERROR_USAGE, "'%.100s' is not ID=VALUE or NAME=VALUE", setting.key);
    *cursor += 1 + strspn(*cursor + 1, BLANKS);
    setting.value = take_word(arena, cursor, SEPARATORS);
    // An id that the module lacks is no mistake.
    setting.is_used = setting.key[0] >= '0' && setting.key[0] <= '9';
    if (setting.is_used && (!hn_parse_integer(setting.key, &setting.id) || setting.id > UINT32_MAX))
        hn_fail(arena->failure, HONE_ERROR_USAGE, "'%.100s' is not an id from 0 to 4294967295", setting.key);
    return setting;
}

SpecSettings hn_parse_spec_settings(Arena *arena, const char *text) {
    SpecSettings settings = {.arena = arena};
    while (text && *(text += strspn(text, SEPARATORS))) {
        SpecSetting setting = take_setting(arena, &text);
        VECTOR_PUSH(arena, settings, setting);
    }
    return settings;
}

bool hn_spec_setting_for(const SpecSettings *settings, SpecTarget target, uint64_t *value) {
    bool is_given = false;
    for (uint32_t i = 0; i < settings->count; i++) {
        SpecSetting *setting = &settings->items[i];
        if (setting->id == target.id || (target.name && strcmp(target.name, setting->key) == 0)) {
            *value = value_of(settings->arena, setting, target);
            is_given = setting->is_used = true;
        }
    }
    return is_given;
}

void hn_check_spec_names(const SpecSettings *settings) {
    for (uint32_t i = 0; i < settings->count; i++)
        if (!settings->items[i].is_used)
            hn_fail(settings->arena->failure, HONE_ERROR_USAGE,
                    "no specialisation constant is named '%.100s'", settings->items[i].key);
}
