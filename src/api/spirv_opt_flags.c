// What each flag of spirv-opt means to hone. One that names a plain optimisation stands for the passes that
// do the same work, one that asks for a change is a request, and one that hone cannot honour is refused with
// the reason. docs/spirv-opt.md lists them all.
//
// Each list of names is one string, with a blank after every name. A name that ends in "=" may take a value.
#include "opt/pass.h"

static const struct {
    const char *names;
    unsigned passes;
    uint32_t flags;
} meanings[] = {
    {"inline-entry-points-opaque merge-return wrap-opkill ", OPTION_INLINE, 0},
    {"private-to-local ", OPTION_LOCALIZE, 0},
    {"scalar-replacement= convert-local-access-chains ", OPTION_SPLIT, 0},
    {"ssa-rewrite eliminate-local-multi-store eliminate-local-single-block eliminate-local-single-store ",
     OPTION_PROMOTE, 0},
    {"ccp cfg-cleanup combine-access-chains eliminate-dead-branches eliminate-insert-extract "
     "fold-spec-const-op-composite local-redundancy-elimination merge-blocks redundancy-elimination ",
     OPTION_SIMPLIFY, 0},
    {"simplify-instructions strength-reduction ", OPTION_SIMPLIFY | OPTION_RULES, 0},
    {"copy-propagate-arrays ", OPTION_MEMORY, 0},
    {"reduce-load-size= ", OPTION_MEMORY | OPTION_NARROW, 0},
    {"if-conversion ", OPTION_FLATTEN, 0},
    {"loop-unroll ", OPTION_SIMPLIFY | OPTION_UNROLL, 0},
    {"loop-invariant-code-motion ", OPTION_HOIST, 0},
    {"eliminate-dead-inserts vector-dce ", OPTION_NARROW, 0},
    {"eliminate-dead-code-aggressive eliminate-dead-const eliminate-dead-functions eliminate-dead-variables "
     "remove-duplicates unify-const ",
     OPTION_PRUNE, 0},

    {"strip-debug ", 0, HONE_STRIP_DEBUG},
    {"strip-nonsemantic strip-reflect ", 0, HONE_STRIP_NONSEMANTIC},
    {"freeze-spec-const ", 0, HONE_FREEZE_SPEC_CONSTANTS},
    // The writer always numbers ids densely; only a module that is copied through would not be.
    {"compact-ids ", 0, HONE_STRICT},
    {"preserve-bindings ", 0, HONE_PRESERVE_BINDINGS},
    {"preserve-interface ", 0, HONE_PRESERVE_INTERFACE},

    {"legalize-hlsl legalize-multidim-array fix-storage-class ", 0, HONE_LEGALIZE_HLSL},
    {"inline-entry-points-exhaustive ", OPTION_INLINE, HONE_INLINE_ALL},
    {"remove-dont-inline ", 0, HONE_REMOVE_DONT_INLINE},
    {"interpolate-fixup ", 0, HONE_FIX_INTERPOLATION},
    {"fix-opextinst-opcodes ", 0, HONE_FIX_EXT_INST_OPCODES},
    {"spread-volatile-semantics ", 0, HONE_SPREAD_VOLATILE},
    {"relax-float-ops ", 0, HONE_RELAX_FLOAT_OPS},
    {"convert-relaxed-to-half ", 0, HONE_RELAXED_TO_HALF},
    {"descriptor-scalar-replacement ", 0, HONE_SPLIT_DESCRIPTOR_ARRAYS | HONE_SPLIT_DESCRIPTOR_STRUCTS},
    {"descriptor-array-scalar-replacement ", 0, HONE_SPLIT_DESCRIPTOR_ARRAYS},
    {"descriptor-composite-scalar-replacement ", 0, HONE_SPLIT_DESCRIPTOR_STRUCTS},
    {"trim-capabilities ", 0, HONE_TRIM_CAPABILITIES},
    {"eliminate-dead-input-components ", 0, HONE_TRIM_INPUTS},
    {"canonicalize-ids ", 0, HONE_CANONICALIZE_IDS},

    // These ask for what hone does anyway, or steer a validator, which it does not run.
    {"preserve-spec-constants skip-validation validate-after-all "
     "before-hlsl-legalization relax-block-layout relax-logical-pointer relax-struct-store "
     "scalar-block-layout skip-block-layout uniform-buffer-standard-layout workgroup-scalar-block-layout ",
     0, 0},
};

static const struct {
    const char *names, *reason;
} refusals[] = {
    {"code-sink loop-fission= loop-fusion= loop-peeling loop-peeling-threshold= "
     "loop-unroll-partial= loop-unswitch ",
     "reshape loops or sink code for speed, which it leaves to the driver"},
    {"convert-to-sampled-image= split-combined-image-sampler resolve-binding-conflicts switch-descriptorset= "
     "struct-packing= eliminate-dead-members replace-desc-array-access-using-var-index ",
     "make this change to how resources are laid out, bound or indexed"},
    {"amd-ext-to-khr convert-to-untyped upgrade-memory-model modify-maximal-reconvergence= ",
     "move a module to other extensions or another model of execution"},
    {"graphics-robust-access ", "add checks of bounds"},
    {"replace-invalid-opcode fix-func-call-param workaround-1209 ",
     "have this repair, which is for one front end or driver"},
    {"remove-unused-interface-variables ", "do this alone; --trim-interface does it and more"},
    {"flatten-decorations ", "expand decoration groups"},
    {"max-id-bound= ", "have a limit on ids other than SPIR-V's"},
    {"print-all ", "print from its library"},
};

// `name` follows the dashes.
static bool is_listed(const char *name, const char *names) {
    size_t length = strcspn(name, "=");
    for (; *names; names = strchr(names, ' ') + 1)
        if (strcspn(names, "= ") == length && strncmp(names, name, length) == 0)
            return !name[length] || names[length] == '=';
    return false;
}

typedef struct FlagToAdd {
    hone_options *options;
    const char *flag;
} FlagToAdd;

static void add_spirv_opt_flag(Failure *failure, void *context) {
    hone_options *options = ((FlagToAdd *)context)->options;
    const char *flag = ((FlagToAdd *)context)->flag;
    if (!flag || !options || options->size < offsetof(hone_options, named_passes) + sizeof(uint32_t))
        hn_fail(failure, HONE_ERROR_USAGE, "a flag needs options that start from HONE_OPTIONS_INIT");
    if (strcmp(flag, "-O") == 0 || strcmp(flag, "-Os") == 0) {
        options->level = strcmp(flag, "-O") == 0 ? HONE_LEVEL_DEFAULT : HONE_LEVEL_SIZE;
        return;
    }
    const char *name = strncmp(flag, "--", 2) == 0 ? flag + 2 : "";
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (is_listed(name, meanings[i].names)) {
            // Whatever a pass makes dead goes with it.
            options->named_passes |= meanings[i].passes ? meanings[i].passes | OPTION_PRUNE : 0;
            options->flags |= meanings[i].flags;
            return;
        }
    }
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (is_listed(name, refusals[i].names))
            hn_fail(failure, HONE_ERROR_USAGE, "%.100s: hone does not %s", flag, refusals[i].reason);
    hn_fail(failure, HONE_ERROR_USAGE, "no flag %.100s; see hone opt --help", flag);
}

hone_status hone_options_add_flag(hone_options *options, const char *flag, hone_message *message) {
    return hn_try(add_spirv_opt_flag, &(FlagToAdd){options, flag}, message);
}
