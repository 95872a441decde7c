// Folding needs the default floating-point environment, and a game may run with any other. An API call
// that can fold brackets its work with these, which also hides the exceptions that folding raises.
#ifndef HONE_BASE_FLOAT_ENV_H
#define HONE_BASE_FLOAT_ENV_H

#include <fenv.h>

static inline void float_env_enter(fenv_t *saved) {
    fegetenv(saved);
    fesetenv(FE_DFL_ENV);
}

static inline void float_env_leave(const fenv_t *saved) {
    fesetenv(saved);
}

#endif
