// The spvOptimizer functions of libspirv.h.
//
// Those of the options belong to libSPIRV-Tools, but it has no way to read an option back. So they are here
// too, and are the ones that a program calls if this library comes first, as it does when it is preloaded.
#include <algorithm>

#include "job.h"

struct spv_optimizer_t : spvtools::Optimizer {
    using Optimizer::Optimizer;
};

spv_optimizer_options spvOptimizerOptionsCreate() {
    return new spv_optimizer_options_t;
}

void spvOptimizerOptionsDestroy(spv_optimizer_options options) {
    delete options;
}

void spvOptimizerOptionsSetMaxIdBound(spv_optimizer_options options, uint32_t val) {
    options->max_id_bound = val;
}

void spvOptimizerOptionsSetPreserveBindings(spv_optimizer_options options, bool val) {
    options->preserves_bindings = val;
}

// hone always does.
void spvOptimizerOptionsSetPreserveSpecConstants(spv_optimizer_options /*options*/, bool /*val*/) {
}

// hone checks what it needs to read a module, and runs no validator.
void spvOptimizerOptionsSetRunValidator(spv_optimizer_options /*options*/, bool /*val*/) {
}
void spvOptimizerOptionsSetValidatorOptions(spv_optimizer_options /*options*/,
                                            spv_validator_options /*val*/) {
}

spv_optimizer_t *spvOptimizerCreate(spv_target_env env) {
    return new spv_optimizer_t(env);
}

void spvOptimizerDestroy(spv_optimizer_t *optimizer) {
    delete optimizer;
}

void spvOptimizerSetMessageConsumer(spv_optimizer_t *optimizer, spv_message_consumer consumer) {
    optimizer->SetMessageConsumer([consumer](spv_message_level_t level, const char *source,
                                             const spv_position_t &at, const char *text) {
        if (consumer)
            consumer(level, source, &at, text);
    });
}

void spvOptimizerRegisterLegalizationPasses(spv_optimizer_t *optimizer) {
    optimizer->RegisterLegalizationPasses();
}

void spvOptimizerRegisterPerformancePasses(spv_optimizer_t *optimizer) {
    optimizer->RegisterPerformancePasses();
}

void spvOptimizerRegisterSizePasses(spv_optimizer_t *optimizer) {
    optimizer->RegisterSizePasses();
}

bool spvOptimizerRegisterPassFromFlag(spv_optimizer_t *optimizer, const char *flag) {
    return optimizer->RegisterPassFromFlag(flag);
}

bool spvOptimizerRegisterPassesFromFlags(spv_optimizer_t *optimizer, const char **flags, size_t flag_count) {
    return optimizer->RegisterPassesFromFlags(std::vector<std::string>(flags, flags + flag_count), false);
}

bool spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(spv_optimizer_t *optimizer,
                                                                    const char **flags, size_t flag_count) {
    return optimizer->RegisterPassesFromFlags(std::vector<std::string>(flags, flags + flag_count), true);
}

// The result is allocated as spvBinaryDestroy expects.
spv_result_t spvOptimizerRun(spv_optimizer_t *optimizer, const uint32_t *binary, size_t word_count,
                             spv_binary *optimized_binary, spv_optimizer_options options) try {
    *optimized_binary = nullptr;
    std::vector<uint32_t> words;
    if (!optimizer->Run(binary, word_count, &words, options))
        return SPV_ERROR_INTERNAL;
    auto result = std::make_unique<spv_binary_t>();
    result->code = new uint32_t[words.size()];
    result->wordCount = words.size();
    std::copy(words.begin(), words.end(), result->code);
    *optimized_binary = result.release();
    return SPV_SUCCESS;
} catch (const std::bad_alloc &) {
    return SPV_ERROR_OUT_OF_MEMORY;
}
