// The flags that only spirv-opt has. The library knows what each means: see api/spirv_opt_flags.c.
#include <string.h>

#include "cli/files.h"
#include "cli/opt.h"

static const char *const target_envs[] = {
    "vulkan1.0", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3", "vulkan1.4", "spv1.0",
    "spv1.1",    "spv1.2",    "spv1.3",          "spv1.4",    "spv1.5",    "spv1.6",    "opengl4.0",
    "opengl4.1", "opengl4.2", "opengl4.3",       "opengl4.5", NULL};

bool hn_take_spirv_opt_flag(OptRequest *request, const char *flag) {
    if (strcmp(flag, "--preserve-bindings") == 0 || strcmp(flag, "--preserve-interface") == 0)
        request->preserving_flag = flag;
    hone_message message;
    return hone_options_add_flag(&request->options, flag, &message) == HONE_OK ||
           hn_complain("%s", message.text);
}

bool hn_check_target_env(const char *name) {
    for (const char *const *known = target_envs; *known; known++)
        if (strcmp(name, *known) == 0)
            return true;
    return hn_complain("--target-env=%s: hone knows vulkan1.0 to 1.4, spv1.0 to 1.6 and opengl4.0 to 4.5",
                       name);
}
