// Every function of optimizer.hpp that makes a pass. Most stand for a flag of spirv-opt, and hone's library
// decides whether it does that or refuses it. RegisterPass cannot fail, so a refusal is reported by Run.
#include <algorithm>

#include "job.h"

using stand_in::Job;
using Token = spvtools::Optimizer::PassToken;

namespace {

Token token(std::string name, std::function<bool(Job &)> apply) {
    return {std::make_unique<Token::Impl>(Token::Impl{std::move(name), std::move(apply)})};
}

Token nothing(const char *name) {
    return token(name, [](Job &) { return true; });
}

Token refusal(const char *name, const char *what) {
    return token(name, [=](Job &job) { return job.refuse(std::string(name) + ": hone does not " + what); });
}

constexpr std::string_view spec_defaults_flag = "--set-spec-const-default-value=";

constexpr const char *dead_code_flag = "--eliminate-dead-code-aggressive";

bool starts_with(const std::string &text, std::string_view start) {
    return text.compare(0, start.size(), start) == 0;
}

Token spec_defaults(const std::string &text) {
    return token("set-spec-const-default-value", [=](Job &job) { return job.set_spec_defaults(text); });
}

} // namespace

namespace stand_in {

Token pass_for_flag(const std::string &flag, bool preserves_interface) {
    if (starts_with(flag, spec_defaults_flag)) { // spirv-opt writes ID:VALUE where hone reads ID=VALUE
        std::string text = flag.substr(spec_defaults_flag.size());
        std::replace(text.begin(), text.end(), ':', '=');
        return spec_defaults(text);
    }
    Unused unused = Unused::ignored;
    if (flag == "-O" || flag == "-Os" || flag == "--legalize-hlsl" || flag == dead_code_flag)
        unused = preserves_interface ? Unused::kept : Unused::removed;
    return token(flag.substr(flag.find_first_not_of('-')),
                 [=](Job &job) { return job.add_flag(flag, unused); });
}

bool check_flag(const std::string &flag, const Listeners &listeners) {
    if (starts_with(flag, "--preserve-"))
        return complain(listeners, flag + " is not a pass; ask for it in the options of the run");
    return starts_with(flag, spec_defaults_flag) ||
           Job(nullptr, 0, {}, listeners).add_flag(flag, Unused::ignored);
}

} // namespace stand_in

namespace spvtools {

// The arguments of these only tune the pass, or belong to one that is refused.
#define FLAG_PASS(signature, flag)                                                                           \
    Token signature {                                                                                        \
        return stand_in::pass_for_flag(flag, false);                                                         \
    }

FLAG_PASS(CreateAggressiveDCEPass(), dead_code_flag)
FLAG_PASS(CreateAmdExtToKhrPass(), "--amd-ext-to-khr")
FLAG_PASS(CreateBlockMergePass(), "--merge-blocks")
FLAG_PASS(CreateCCPPass(), "--ccp")
FLAG_PASS(CreateCFGCleanupPass(), "--cfg-cleanup")
FLAG_PASS(CreateCanonicalizeIdsPass(), "--canonicalize-ids")
FLAG_PASS(CreateCodeSinkingPass(), "--code-sink")
FLAG_PASS(CreateCombineAccessChainsPass(), "--combine-access-chains")
FLAG_PASS(CreateCompactIdsPass(), "--compact-ids")
FLAG_PASS(CreateConvertRelaxedToHalfPass(), "--convert-relaxed-to-half")
FLAG_PASS(CreateConvertToSampledImagePass(const std::vector<opt::DescriptorSetAndBinding> &),
          "--convert-to-sampled-image")
FLAG_PASS(CreateConvertToUntypedPass(), "--convert-to-untyped")
FLAG_PASS(CreateCopyPropagateArraysPass(), "--copy-propagate-arrays")
FLAG_PASS(CreateDeadBranchElimPass(), "--eliminate-dead-branches")
FLAG_PASS(CreateDeadInsertElimPass(), "--eliminate-dead-inserts")
FLAG_PASS(CreateDeadVariableEliminationPass(), "--eliminate-dead-variables")
FLAG_PASS(CreateDescriptorArrayScalarReplacementPass(), "--descriptor-array-scalar-replacement")
FLAG_PASS(CreateDescriptorCompositeScalarReplacementPass(), "--descriptor-composite-scalar-replacement")
FLAG_PASS(CreateDescriptorScalarReplacementPass(), "--descriptor-scalar-replacement")
FLAG_PASS(CreateEliminateDeadConstantPass(), "--eliminate-dead-const")
FLAG_PASS(CreateEliminateDeadFunctionsPass(), "--eliminate-dead-functions")
FLAG_PASS(CreateEliminateDeadInputComponentsPass(), "--eliminate-dead-input-components")
FLAG_PASS(CreateEliminateDeadInputComponentsSafePass(), "--eliminate-dead-input-components")
FLAG_PASS(CreateEliminateDeadMembersPass(), "--eliminate-dead-members")
FLAG_PASS(CreateFixFuncCallArgumentsPass(), "--fix-func-call-param")
FLAG_PASS(CreateFixStorageClassPass(), "--fix-storage-class")
FLAG_PASS(CreateFlattenDecorationPass(), "--flatten-decorations")
FLAG_PASS(CreateFoldSpecConstantOpAndCompositePass(), "--fold-spec-const-op-composite")
FLAG_PASS(CreateFreezeSpecConstantValuePass(), "--freeze-spec-const")
FLAG_PASS(CreateGraphicsRobustAccessPass(), "--graphics-robust-access")
FLAG_PASS(CreateIfConversionPass(), "--if-conversion")
FLAG_PASS(CreateInlineExhaustivePass(), "--inline-entry-points-exhaustive")
FLAG_PASS(CreateInlineOpaquePass(), "--inline-entry-points-opaque")
FLAG_PASS(CreateInsertExtractElimPass(), "--eliminate-insert-extract")
FLAG_PASS(CreateInterpolateFixupPass(), "--interpolate-fixup")
FLAG_PASS(CreateLegalizeMultidimArrayPass(), "--legalize-multidim-array")
FLAG_PASS(CreateLocalAccessChainConvertPass(), "--convert-local-access-chains")
FLAG_PASS(CreateLocalMultiStoreElimPass(), "--eliminate-local-multi-store")
FLAG_PASS(CreateLocalRedundancyEliminationPass(), "--local-redundancy-elimination")
FLAG_PASS(CreateLocalSingleBlockLoadStoreElimPass(), "--eliminate-local-single-block")
FLAG_PASS(CreateLocalSingleStoreElimPass(), "--eliminate-local-single-store")
FLAG_PASS(CreateLoopFissionPass(size_t), "--loop-fission")
FLAG_PASS(CreateLoopFusionPass(size_t), "--loop-fusion")
FLAG_PASS(CreateLoopInvariantCodeMotionPass(), "--loop-invariant-code-motion")
FLAG_PASS(CreateLoopPeelingPass(), "--loop-peeling")
FLAG_PASS(CreateLoopUnswitchPass(), "--loop-unswitch")
FLAG_PASS(CreateMergeReturnPass(), "--merge-return")
FLAG_PASS(CreateModifyMaximalReconvergencePass(bool), "--modify-maximal-reconvergence")
FLAG_PASS(CreateOpExtInstWithForwardReferenceFixupPass(), "--fix-opextinst-opcodes")
FLAG_PASS(CreatePrivateToLocalPass(), "--private-to-local")
FLAG_PASS(CreateReduceLoadSizePass(double), "--reduce-load-size")
FLAG_PASS(CreateRedundancyEliminationPass(), "--redundancy-elimination")
FLAG_PASS(CreateRelaxFloatOpsPass(), "--relax-float-ops")
FLAG_PASS(CreateRemoveDontInlinePass(), "--remove-dont-inline")
FLAG_PASS(CreateRemoveDuplicatesPass(), "--remove-duplicates")
FLAG_PASS(CreateRemoveUnusedInterfaceVariablesPass(), "--remove-unused-interface-variables")
FLAG_PASS(CreateReplaceDescArrayAccessUsingVarIndexPass(), "--replace-desc-array-access-using-var-index")
FLAG_PASS(CreateReplaceInvalidOpcodePass(), "--replace-invalid-opcode")
FLAG_PASS(CreateResolveBindingConflictsPass(), "--resolve-binding-conflicts")
FLAG_PASS(CreateSSARewritePass(), "--ssa-rewrite")
FLAG_PASS(CreateScalarReplacementPass(uint32_t), "--scalar-replacement")
FLAG_PASS(CreateSimplificationPass(), "--simplify-instructions")
FLAG_PASS(CreateSplitCombinedImageSamplerPass(), "--split-combined-image-sampler")
FLAG_PASS(CreateSpreadVolatileSemanticsPass(), "--spread-volatile-semantics")
FLAG_PASS(CreateStrengthReductionPass(), "--strength-reduction")
FLAG_PASS(CreateStripDebugInfoPass(), "--strip-debug")
FLAG_PASS(CreateStripNonSemanticInfoPass(), "--strip-nonsemantic")
FLAG_PASS(CreateStripReflectInfoPass(), "--strip-reflect")
FLAG_PASS(CreateStructPackingPass(const char *, const char *), "--struct-packing")
FLAG_PASS(CreateSwitchDescriptorSetPass(uint32_t, uint32_t), "--switch-descriptorset")
FLAG_PASS(CreateTrimCapabilitiesPass(), "--trim-capabilities")
FLAG_PASS(CreateUnifyConstantPass(), "--unify-const")
FLAG_PASS(CreateUpgradeMemoryModelPass(), "--upgrade-memory-model")
FLAG_PASS(CreateVectorDCEPass(), "--vector-dce")
FLAG_PASS(CreateWorkaround1209Pass(), "--workaround-1209")
FLAG_PASS(CreateWrapOpKillPass(), "--wrap-opkill")

Token CreateLoopUnrollPass(bool fully_unroll, int /*factor*/) {
    return stand_in::pass_for_flag(fully_unroll ? "--loop-unroll" : "--loop-unroll-partial", false);
}

Token CreateAggressiveDCEPass(bool preserve_interface) {
    return stand_in::pass_for_flag(dead_code_flag, preserve_interface);
}

Token CreateAggressiveDCEPass(bool preserve_interface, bool remove_outputs) {
    if (preserve_interface || !remove_outputs)
        return CreateAggressiveDCEPass(preserve_interface);
    return token("eliminate-dead-code-aggressive", [](Job &job) {
        return job.remove_dead_outputs() && job.add_flag(dead_code_flag, stand_in::Unused::removed);
    });
}

// The sets are the caller's, and are not looked at until the pass runs.
Token CreateAnalyzeLiveInputPass(stand_in::IdSet *live_locs, stand_in::IdSet *live_builtins) {
    return token("analyze-live-input",
                 [=](Job &job) { return job.find_live_inputs(*live_locs, *live_builtins); });
}

Token CreateEliminateDeadOutputStoresPass(stand_in::IdSet *live_locs, stand_in::IdSet *live_builtins) {
    return token("eliminate-dead-output-stores",
                 [=](Job &job) { return job.remove_dead_output_stores(*live_locs, *live_builtins); });
}

Token CreateEliminateDeadOutputComponentsPass() {
    return token("eliminate-dead-output-components", [](Job &job) { return job.remove_dead_outputs(); });
}

Token CreateSetSpecConstantDefaultValuePass(const std::unordered_map<uint32_t, std::string> &id_value_map) {
    std::string text;
    for (const auto &[id, value] : id_value_map)
        text += std::to_string(id) + "=" + value + " ";
    return spec_defaults(text);
}

Token CreateSetSpecConstantDefaultValuePass(const stand_in::BitsById &id_value_map) {
    return token("set-spec-const-default-value",
                 [=](Job &job) { return job.set_spec_defaults(id_value_map); });
}

Token CreateInterfaceVariableScalarReplacementPass() {
    return refusal("interface-variable-scalar-replacement", "split inputs and outputs");
}

Token CreateInvocationInterlockPlacementPass() {
    return refusal("invocation-interlock-placement", "move the ends of an interlock");
}

// These three do nothing in SPIRV-Tools either.
Token CreateNullPass() {
    return nothing("null");
}

Token CreatePropagateLineInfoPass() {
    return nothing("empty-pass");
}

Token CreateRedundantLineInfoElimPass() {
    return nothing("empty-pass");
}

} // namespace spvtools
