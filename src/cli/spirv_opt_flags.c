// The flags that only spirv-opt has. One that names a plain optimisation stands for the passes of hone that
// do the same work; one that asks for anything hone cannot do is refused. docs/spirv-opt.md lists them all.
#include <string.h>

#include "cli/files.h"
#include "cli/opt.h"

static const char *const pass_names[] = {"inline", "localize", "split",  "promote", "simplify", "rules",
                                         "memory", "flatten",  "unroll", "narrow",  "prune",    NULL};

// In the order of their names.
enum {
    INLINE = 1 << 0,
    LOCALIZE = 1 << 1,
    SPLIT = 1 << 2,
    PROMOTE = 1 << 3,
    SIMPLIFY = 1 << 4,
    RULES = 1 << 5,
    MEMORY = 1 << 6,
    FLATTEN = 1 << 7,
    UNROLL = 1 << 8,
    NARROW = 1 << 9,
    PRUNE = 1 << 10
};

static const struct PassFlag {
    const char *name; // ends in "=" if it may take a tuning value, which hone has no use for
    unsigned passes;
} pass_flags[] = {
    {"--inline-entry-points-exhaustive", INLINE},
    {"--inline-entry-points-opaque", INLINE},
    {"--merge-return", INLINE},
    {"--wrap-opkill", INLINE},
    {"--private-to-local", LOCALIZE},
    {"--scalar-replacement=", SPLIT},
    {"--convert-local-access-chains", SPLIT},
    {"--ssa-rewrite", PROMOTE},
    {"--eliminate-local-multi-store", PROMOTE},
    {"--eliminate-local-single-block", PROMOTE},
    {"--eliminate-local-single-store", PROMOTE},
    {"--ccp", SIMPLIFY},
    {"--cfg-cleanup", SIMPLIFY},
    {"--combine-access-chains", SIMPLIFY},
    {"--eliminate-dead-branches", SIMPLIFY},
    {"--eliminate-insert-extract", SIMPLIFY},
    {"--fold-spec-const-op-composite", SIMPLIFY},
    {"--local-redundancy-elimination", SIMPLIFY},
    {"--merge-blocks", SIMPLIFY},
    {"--redundancy-elimination", SIMPLIFY},
    {"--simplify-instructions", SIMPLIFY | RULES},
    {"--strength-reduction", SIMPLIFY | RULES},
    {"--copy-propagate-arrays", MEMORY},
    {"--reduce-load-size=", MEMORY | NARROW},
    {"--if-conversion", FLATTEN},
    {"--loop-unroll", SIMPLIFY | UNROLL},
    {"--eliminate-dead-inserts", NARROW},
    {"--vector-dce", NARROW},
    {"--eliminate-dead-code-aggressive", PRUNE},
    {"--eliminate-dead-const", PRUNE},
    {"--eliminate-dead-functions", PRUNE},
    {"--eliminate-dead-variables", PRUNE},
    {"--remove-duplicates", PRUNE},
    {"--unify-const", PRUNE},
    {NULL, 0},
};

// These ask for what hone does anyway, or steer a validator, which it does not run.
static const char *const satisfied_flags[] = {"--preserve-spec-constants",
                                              "--skip-validation",
                                              "--validate-after-all",
                                              "--before-hlsl-legalization",
                                              "--relax-block-layout",
                                              "--relax-logical-pointer",
                                              "--relax-struct-store",
                                              "--scalar-block-layout",
                                              "--skip-block-layout",
                                              "--uniform-buffer-standard-layout",
                                              "--workgroup-scalar-block-layout",
                                              NULL};

static const char *const preserving_flags[] = {"--preserve-bindings", "--preserve-interface", NULL};

// Each of these removes one kind of unused thing, and --trim-interface more than that.
static const char *const trimming_flags[] = {"--remove-unused-interface-variables", "--trim-capabilities",
                                             NULL};

static const char *const lacking_flags[] = {"--amd-ext-to-khr",
                                            "--canonicalize-ids",
                                            "--code-sink",
                                            "--convert-relaxed-to-half",
                                            "--convert-to-sampled-image=",
                                            "--convert-to-untyped",
                                            "--descriptor-array-scalar-replacement",
                                            "--descriptor-composite-scalar-replacement",
                                            "--descriptor-scalar-replacement",
                                            "--eliminate-dead-input-components",
                                            "--eliminate-dead-members",
                                            "--fix-func-call-param",
                                            "--fix-opextinst-opcodes",
                                            "--fix-storage-class",
                                            "--flatten-decorations",
                                            "--graphics-robust-access",
                                            "--interpolate-fixup",
                                            "--legalize-hlsl",
                                            "--legalize-multidim-array",
                                            "--loop-fission=",
                                            "--loop-fusion=",
                                            "--loop-invariant-code-motion",
                                            "--loop-peeling",
                                            "--loop-peeling-threshold=",
                                            "--loop-unroll-partial=",
                                            "--loop-unswitch",
                                            "--max-id-bound=",
                                            "--modify-maximal-reconvergence=",
                                            "--print-all",
                                            "--relax-float-ops",
                                            "--remove-dont-inline",
                                            "--replace-desc-array-access-using-var-index",
                                            "--replace-invalid-opcode",
                                            "--resolve-binding-conflicts",
                                            "--split-combined-image-sampler",
                                            "--spread-volatile-semantics",
                                            "--struct-packing=",
                                            "--switch-descriptorset=",
                                            "--upgrade-memory-model",
                                            "--workaround-1209",
                                            NULL};

static const char *const target_envs[] = {
    "vulkan1.0", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3", "vulkan1.4", "spv1.0",
    "spv1.1",    "spv1.2",    "spv1.3",          "spv1.4",    "spv1.5",    "spv1.6",    "opengl4.0",
    "opengl4.1", "opengl4.2", "opengl4.3",       "opengl4.5", NULL};

static bool matches(const char *flag, const char *name) {
    size_t length = strcspn(name, "=");
    return strncmp(flag, name, length) == 0 && (flag[length] == '\0' || flag[length] == name[length]);
}

static bool is_among(const char *flag, const char *const *names) {
    while (*names && !matches(flag, *names))
        names++;
    return *names;
}

bool hn_take_spirv_opt_flag(OptRequest *request, const char *flag) {
    for (const struct PassFlag *known = pass_flags; known->name; known++)
        if (matches(flag, known->name)) {
            // Whatever a pass makes dead goes with it.
            request->named_passes |= known->passes | PRUNE;
            return true;
        }
    if (is_among(flag, preserving_flags)) {
        request->preserving_flag = flag;
        return true;
    }
    if (is_among(flag, trimming_flags))
        return hn_complain("%s: hone does not do this alone; --trim-interface does it and more", flag);
    if (is_among(flag, lacking_flags))
        return hn_complain("%s: hone does not do this; run spirv-opt itself for that flag", flag);
    return is_among(flag, satisfied_flags) || hn_complain("no flag %s; see hone opt --help", flag);
}

void hn_disable_unnamed_passes(OptRequest *request) {
    for (unsigned i = 0; pass_names[i]; i++)
        if (!(request->named_passes & 1U << i))
            hn_join(&request->disabled_passes, ',', pass_names[i]);
}

bool hn_check_target_env(const char *name) {
    return is_among(name, target_envs) ||
           hn_complain("--target-env=%s: hone knows vulkan1.0 to 1.4, spv1.0 to 1.6 and opengl4.0 to 4.5",
                       name);
}
