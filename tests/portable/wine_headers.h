// What Microsoft's headers have and Wine's lack. clang-cl is tried with Wine's, and includes this first.
#include <fenv.h>
#define FE_DFL_ENV (&(const fenv_t){0x3F00003F, 0})
