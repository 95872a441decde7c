// What `hone opt --verify` takes from `hone verify`.
#ifndef HONE_CLI_VERIFY_H
#define HONE_CLI_VERIFY_H

#include "hone/hone.h"
#include "verify/verify.h"

// Checks what hone made of the module `name` under `options`, and complains of any other outcome than a good
// one.
Outcome hn_verify_output(const char *name, Bytes input, Bytes output, const hone_options *options);

#endif
