// Child processes on Linux.
#define _GNU_SOURCE
#include "platform/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "platform/system.h"

struct Process {
    pid_t id;
    int output; // a pipe, or -1 once it has closed
    bool has_ended;
    int status;
    struct rusage used;
};

// `output` is -1 to share ours. Returns 0, or the cause of a failure.
static int spawn(pid_t *id, char *const *arguments, int input, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (output >= 0) {
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    }
    int error = posix_spawnp(id, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

Process *hn_process_start(const ChildRequest *request) {
    FILE *input = tmpfile();
    if (!input)
        return NULL;
    int ends[2] = {-1, -1};
    pid_t id = 0;
    bool is_ready = fputs(request->input ? request->input : "", input) >= 0 &&
                    fseek(input, 0, SEEK_SET) == 0 && (request->shares_output || pipe2(ends, O_CLOEXEC) == 0);
    int error = is_ready ? spawn(&id, request->arguments, fileno(input), ends[1]) : errno;
    fclose(input);
    if (ends[1] >= 0)
        close(ends[1]);
    if (error) {
        if (ends[0] >= 0)
            close(ends[0]);
        errno = error;
        return NULL;
    }
    Process *process = hn_grow(NULL, sizeof *process);
    *process = (Process){.id = id, .output = ends[0]};
    return process;
}

static bool wait_for_output(const Process *process, int milliseconds) {
    return poll(&(struct pollfd){.fd = process->output, .events = POLLIN}, 1, milliseconds) > 0;
}

size_t hn_process_read(Process *process, char *bytes, size_t size) {
    if (!wait_for_output(process, 0))
        return 0;
    ssize_t length = read(process->output, bytes, size);
    if (length > 0)
        return (size_t)length;
    close(process->output);
    process->output = -1;
    return 0;
}

// Its pipe closes as it ends, which cuts a wait short. With no pipe to do that, the waits are brief.
bool hn_process_wait(Process *process, int milliseconds) {
    wait_for_output(process, process->output >= 0 ? milliseconds : 1);
    process->has_ended = wait4(process->id, &process->status, WNOHANG, &process->used) != 0;
    return process->has_ended;
}

double hn_process_seconds(const Process *process) {
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(process->id, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

void hn_process_finish(Process *process, ChildResult *result) {
    if (!process->has_ended) {
        kill(process->id, SIGKILL);
        wait4(process->id, NULL, 0, &process->used);
    } else if (WIFSIGNALED(process->status)) {
        int number = WTERMSIG(process->status);
        result->ending = CHILD_CRASHED;
        snprintf(result->summary, sizeof result->summary, "died of signal %d (%s)", number,
                 strsignal(number));
    }
    result->status = WEXITSTATUS(process->status);
    struct timeval user = process->used.ru_utime, kernel = process->used.ru_stime;
    result->processor_seconds =
        (double)(user.tv_sec + kernel.tv_sec) + (double)(user.tv_usec + kernel.tv_usec) * 1e-6;
    if (process->output >= 0)
        close(process->output);
    free(process);
}
