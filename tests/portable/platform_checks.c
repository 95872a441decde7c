// Checks the platform layer. It runs under Wine too, so it does without cmocka. With arguments it is the
// child process that the checks start.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "platform/child.h"
#include "platform/files.h"
#include "platform/threads.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

static int failures;

static void check(bool holds, const char *condition, int line) {
    if (!holds)
        fprintf(stderr, "%s:%d: %s\n", __FILE__, line, condition);
    failures += !holds;
}

static int be_child(int argc, char **argv) {
    if (strcmp(argv[1], "echo") == 0) {
        for (int i = 2; i < argc; i++)
            printf("<%s>", argv[i]);
        for (int c; (c = getchar()) != EOF;)
            putchar(c);
        return 3;
    }
    if (strcmp(argv[1], "spin") == 0)
        for (double start = hn_wall_seconds(); hn_wall_seconds() < start + 100;)
            continue;
    Lock lock = LOCK_INIT;
    Wakeup never = WAKEUP_INIT;
    hn_lock(&lock);
    for (;;)
        hn_wait(&never, &lock);
}

static void check_ending(ChildRequest request, ChildEnding ending) {
    ChildResult result = hn_run_child(&request);
    CHECK(result.ending == ending);
    CHECK(result.processor_seconds >= request.processor_limit * 0.9);
    free(result.output);
}

static void check_children(char *self) {
    char *awkward[] = {self, "echo", "", "a b", "\"", "c:\\d e\\", "\\\\\"", "\\", "\xCE\xB1&|%x%", NULL};
    static const char shown[] = "<><a b><\"><c:\\d e\\><\\\\\"><\\><\xCE\xB1&|%x%>";
    char *input = hn_format("%300000s\n", "more than a pipe holds");
    ChildResult echo = hn_run_child(&(ChildRequest){.arguments = awkward, .input = input});
    CHECK(echo.ending == CHILD_EXITED && echo.status == 3);
    CHECK(strncmp(echo.output, shown, strlen(shown)) == 0 && strcmp(echo.output + strlen(shown), input) == 0);
    free(echo.output);
    free(input);

    char *spin[] = {self, "spin", NULL}, *rest[] = {self, "rest", NULL},
         *absent[] = {"./no such program", NULL};
    check_ending((ChildRequest){.arguments = spin, .processor_limit = 0.2}, CHILD_OUT_OF_TIME);
    check_ending((ChildRequest){.arguments = spin, .wall_limit = 0.2}, CHILD_STALLED);
    check_ending((ChildRequest){.arguments = rest, .idle_limit = 0.2, .shares_output = true}, CHILD_STALLED);
    check_ending((ChildRequest){.arguments = absent}, CHILD_NOT_FOUND);
}

#define NAME "\xE7\x9D\x80\xE8\x89\xB2 \xF0\x9F\x8E\xA8.spv" // in no code page, and not all in 16 bits

static void count_name(void *count, const char *name) {
    *(int *)count += strcmp(name, NAME) == 0 ? 1 : name[0] == '.' && strlen(name) <= 2 ? 0 : 100;
}

static void check_files(void) {
    char *folder = hn_make_temporary_folder();
    CHECK(folder && hn_file_info(folder).kind == FILE_FOLDER);
    if (!folder)
        return;
    char *path = hn_format("%s/" NAME, folder), *roundabout = hn_format("%s/./" NAME, folder);
    CHECK(hn_file_info(path).kind == FILE_MISSING && errno == ENOENT);
    static const char bytes[] = "\r\n\x1A\n";
    CHECK(hn_replace_file(path, "longer than what follows", 24) &&
          hn_replace_file(path, bytes, sizeof bytes));
    char back[32];
    FILE *file = hn_open_file(path, "r");
    CHECK(file && fread(back, 1, sizeof back, file) == sizeof bytes &&
          memcmp(back, bytes, sizeof bytes) == 0);
    CHECK(hn_replace_file(path, "open", 4));
    if (file)
        fclose(file);

    int count = 0;
    CHECK(hn_list_folder(folder, count_name, &count) && count == 1);
    CHECK(hn_file_info(path).id.number == hn_file_info(roundabout).id.number);
    CHECK(hn_file_info(path).id.number != hn_file_info(folder).id.number);
    char *real = hn_real_path(roundabout);
    CHECK(real && !strstr(real, "/./") && hn_file_info(real).kind == FILE_PLAIN);
    CHECK(!hn_remove(folder) && hn_remove(path) && hn_remove(folder));
    free(real);
    free(roundabout);
    free(path);
    free(folder);
}

enum { THREADS = 4, STEPS = 10000 };

typedef struct Counter {
    Lock lock;
    Wakeup changed;
    int value;
} Counter;

static void count_up(void *context) {
    Counter *counter = context;
    for (int i = 0; i < STEPS; i++) {
        hn_lock(&counter->lock);
        counter->value++;
        hn_unlock(&counter->lock);
    }
    hn_wake_all(&counter->changed);
}

static void check_threads(void) {
    Counter counter = {LOCK_INIT, WAKEUP_INIT, 0};
    Thread threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(hn_thread_start(&threads[i], count_up, &counter));
    hn_lock(&counter.lock);
    while (counter.value < THREADS * STEPS)
        hn_wait(&counter.changed, &counter.lock);
    hn_unlock(&counter.lock);
    for (int i = 0; i < THREADS; i++)
        hn_thread_join(&threads[i]);
    CHECK(counter.value == THREADS * STEPS && hn_processor_count() > 0);
}

static int run(int argc, char **argv) {
    if (argc > 1)
        return be_child(argc, argv);
    check_children(argv[0]);
    check_files();
    check_threads();
    return failures > 0;
}

int main(int argc, char **argv) {
    return hn_run_program(run, argc, argv);
}
