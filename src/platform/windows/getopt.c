// getopt_long as glibc documents it, for one scan of one list. `letters` may start with + to stop at the
// first operand, or with - to return each as option 1; otherwise the operands end up last. A colon after that
// asks for no messages, and for ':' when a value is missing.
#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

char *optarg;
int optind = 1;

static char *rest_of_word; // the letters that are left of a word such as -vh
static int passed;         // how many operands have been passed over; they lie just before `optind`

typedef struct Scan {
    int argc;
    char **argv;
    bool is_quiet;
} Scan;

// Takes the next word, and moves it in front of the operands.
static char *take_word(const Scan *scan) {
    char *word = scan->argv[optind], **operands = &scan->argv[optind++ - passed];
    memmove(operands + 1, operands, (size_t)passed * sizeof *operands);
    return *operands = word;
}

static int refuse(const Scan *scan, const char *option, const char *problem) {
    if (!scan->is_quiet)
        fprintf(stderr, "%s: option '%s' %s\n", scan->argv[0], option, problem);
    return '?';
}

static int take_value(const Scan *scan, const char *option, int result) {
    if (optind == scan->argc)
        return scan->is_quiet ? ':' : refuse(scan, option, "requires an argument");
    optarg = take_word(scan);
    return result;
}

// The start of a name will do, if it can mean only one thing.
static int take_long(const Scan *scan, char *word, const struct option *options, int *index) {
    char *name = word + strlen("--");
    size_t length = strcspn(name, "=");
    const struct option *found = NULL;
    bool is_ambiguous = false;
    for (const struct option *option = options; option->name; option++) {
        if (strncmp(option->name, name, length) != 0)
            continue;
        bool is_exact = !option->name[length];
        is_ambiguous = !is_exact && (is_ambiguous || (found && found->val != option->val));
        found = option;
        if (is_exact)
            break;
    }
    if (!found || is_ambiguous)
        return refuse(scan, word, found ? "is ambiguous" : "is unrecognized");
    if (index)
        *index = (int)(found - options);
    if (!name[length])
        return found->has_arg == required_argument ? take_value(scan, word, found->val) : found->val;
    optarg = name + length + 1;
    return found->has_arg == no_argument ? refuse(scan, word, "doesn't allow an argument") : found->val;
}

static int take_letter(const Scan *scan, const char *letters) {
    char letter = *rest_of_word++, shown[] = {'-', letter, '\0'};
    const char *known = letter == ':' ? NULL : strchr(letters, letter);
    if (!known)
        return refuse(scan, shown, "is unrecognized");
    if (known[1] != ':')
        return letter;
    optarg = *rest_of_word ? rest_of_word : NULL;
    rest_of_word = NULL;
    return optarg || known[2] == ':' ? letter : take_value(scan, shown, letter);
}

static bool is_operand(const char *word) {
    return word[0] != '-' || !word[1];
}

int getopt_long(int argc, char **argv, const char *letters, const struct option *options, int *index) {
    bool stops = *letters == '+', returns_operands = *letters == '-';
    letters += stops || returns_operands;
    const Scan scan = {argc, argv, *letters == ':'};
    optarg = NULL;
    if (rest_of_word && *rest_of_word)
        return take_letter(&scan, letters);
    for (; optind < argc && is_operand(argv[optind]) && !stops; optind++, passed++) {
        if (returns_operands) {
            optarg = argv[optind++];
            return 1;
        }
    }
    char *word = optind < argc && !is_operand(argv[optind]) ? take_word(&scan) : NULL;
    if (!word || strcmp(word, "--") == 0) {
        optind -= passed;
        passed = 0;
        return -1;
    }
    if (word[1] == '-')
        return take_long(&scan, word, options, index);
    rest_of_word = word + 1;
    return take_letter(&scan, letters);
}
