// In C++ because the optimiser has no C interface in Debian 12's SPIRV-Tools.
#include "peer.h"

#include <spirv-tools/optimizer.hpp>

const char *peer_version(void) {
    return spvSoftwareVersionString();
}

bool peer_optimize(const void *spirv, size_t size, const char *const *flags) {
    // An optimiser forgets its passes when it has run, so each module needs a new one.
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    optimizer.SetMessageConsumer([](auto...) {});
    for (; *flags; flags++)
        if (!optimizer.RegisterPassFromFlag(*flags))
            return false;
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    options.set_preserve_bindings(true); // as hone does
    std::vector<uint32_t> result;
    return optimizer.Run(static_cast<const uint32_t *>(spirv), size / sizeof(uint32_t), &result, options);
}
