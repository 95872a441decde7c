// Folding needs the default floating-point environment, and a game may run with any other. An API call
// that can fold brackets its work with these, which also hides the exceptions that folding raises.
#ifndef HONE_BASE_FLOAT_ENV_H
#define HONE_BASE_FLOAT_ENV_H

#include <fenv.h>

// MinGW's fesetenv neither resets SSE's rounding and flushing nor puts them back.
#if defined(__MINGW32__) && (defined(__x86_64__) || defined(__i386__))
static inline unsigned exchange_sse_state(unsigned state) {
    unsigned old;
    __asm__ volatile("stmxcsr %0\n\tldmxcsr %1" : "=m"(old) : "m"(state));
    return old;
}
#else
static inline unsigned exchange_sse_state(unsigned state) {
    return state;
}
#endif

typedef struct FloatEnv {
    fenv_t standard;
    unsigned sse_state;
} FloatEnv;

static inline void float_env_enter(FloatEnv *saved) {
    enum { DEFAULT_SSE_STATE = 0x1F80 };
    fegetenv(&saved->standard);
    saved->sse_state = exchange_sse_state(DEFAULT_SSE_STATE);
    fesetenv(FE_DFL_ENV);
}

static inline void float_env_leave(const FloatEnv *saved) {
    fesetenv(&saved->standard);
    exchange_sse_state(saved->sse_state);
}

#endif
