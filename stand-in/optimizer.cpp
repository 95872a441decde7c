// spvtools::Optimizer: a list of passes, which Run hands to a Job one by one.
#include "job.h"

namespace spvtools {

struct Optimizer::Impl {
    std::vector<PassToken> passes;
    stand_in::Listeners listeners;
};

Optimizer::PassToken::PassToken(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {
}

Optimizer::PassToken::PassToken(std::unique_ptr<opt::Pass> && /*pass*/)
    : impl_(new Impl{"custom", [](stand_in::Job &job) {
                         return job.refuse("a pass that is written for SPIRV-Tools' own IR cannot be run");
                     }}) {
}

// NOLINTBEGIN(performance-noexcept-move-constructor): the header declares them so
Optimizer::PassToken::PassToken(PassToken &&) = default;
Optimizer::PassToken &Optimizer::PassToken::operator=(PassToken &&) = default;
// NOLINTEND(performance-noexcept-move-constructor)
Optimizer::PassToken::~PassToken() = default;

// The output has the input's version and nothing is validated, so the environment changes nothing.
Optimizer::Optimizer(spv_target_env /*env*/) : impl_(new Impl) {
}
Optimizer::~Optimizer() = default;
void Optimizer::SetTargetEnv(const spv_target_env /*env*/) {
}

Optimizer &Optimizer::SetValidateAfterAll(bool /*validate*/) {
    return *this;
}

void Optimizer::SetMessageConsumer(MessageConsumer consumer) {
    impl_->listeners.consumer = std::move(consumer);
}

const MessageConsumer &Optimizer::consumer() const {
    return impl_->listeners.consumer;
}

Optimizer &Optimizer::SetPrintAll(std::ostream *out) {
    impl_->listeners.ir = out;
    return *this;
}

Optimizer &Optimizer::SetTimeReport(std::ostream *out) {
    impl_->listeners.times = out;
    return *this;
}

Optimizer &Optimizer::RegisterPass(PassToken &&pass) {
    impl_->passes.push_back(std::move(pass));
    return *this;
}

Optimizer &Optimizer::RegisterPerformancePasses(bool preserve_interface) {
    return RegisterPass(stand_in::pass_for_flag("-O", preserve_interface));
}

Optimizer &Optimizer::RegisterSizePasses(bool preserve_interface) {
    return RegisterPass(stand_in::pass_for_flag("-Os", preserve_interface));
}

Optimizer &Optimizer::RegisterLegalizationPasses(bool preserve_interface) {
    return RegisterPass(stand_in::pass_for_flag("--legalize-hlsl", preserve_interface));
}

Optimizer &Optimizer::RegisterPerformancePasses() {
    return RegisterPerformancePasses(false);
}

Optimizer &Optimizer::RegisterSizePasses() {
    return RegisterSizePasses(false);
}

Optimizer &Optimizer::RegisterLegalizationPasses() {
    return RegisterLegalizationPasses(false);
}

bool Optimizer::FlagHasValidForm(const std::string &flag) const {
    return flag == "-O" || flag == "-Os" || (flag.size() > 2 && flag.compare(0, 2, "--") == 0) ||
           stand_in::complain(impl_->listeners, flag + " is not -O, -Os or --PASS[=ARGUMENTS]");
}

bool Optimizer::RegisterPassFromFlag(const std::string &flag, bool preserve_interface) {
    if (!FlagHasValidForm(flag) || !stand_in::check_flag(flag, impl_->listeners))
        return false;
    RegisterPass(stand_in::pass_for_flag(flag, preserve_interface));
    return true;
}

bool Optimizer::RegisterPassesFromFlags(const std::vector<std::string> &flags, bool preserve_interface) {
    for (const std::string &flag : flags)
        if (!RegisterPassFromFlag(flag, preserve_interface))
            return false;
    return true;
}

bool Optimizer::RegisterPassFromFlag(const std::string &flag) {
    return RegisterPassFromFlag(flag, false);
}

bool Optimizer::RegisterPassesFromFlags(const std::vector<std::string> &flags) {
    return RegisterPassesFromFlags(flags, false);
}

std::vector<const char *> Optimizer::GetPassNames() const {
    std::vector<const char *> names;
    for (const PassToken &pass : impl_->passes)
        names.push_back(pass.impl_->name.c_str());
    return names;
}

bool Optimizer::Run(const uint32_t *original_binary, size_t original_binary_size,
                    std::vector<uint32_t> *optimized_binary, spv_optimizer_options opt_options) const {
    // Options that SPIRV-Tools made cannot be read, and may ask for the bindings to be kept.
    spv_optimizer_options_t settings;
    if (opt_options && opt_options->mark == spv_optimizer_options_t::own_mark)
        settings = *opt_options;
    else if (opt_options)
        settings.preserves_bindings = true;
    stand_in::Job job(original_binary, original_binary_size, settings, impl_->listeners);
    for (const PassToken &pass : impl_->passes)
        if (!pass.impl_->apply(job))
            return false;
    return job.finish(*optimized_binary);
}

bool Optimizer::Run(const uint32_t *original_binary, size_t original_binary_size,
                    std::vector<uint32_t> *optimized_binary) const {
    return Run(original_binary, original_binary_size, optimized_binary, nullptr);
}

bool Optimizer::Run(const uint32_t *original_binary, size_t original_binary_size,
                    std::vector<uint32_t> *optimized_binary, const ValidatorOptions & /*options*/,
                    bool /*skip_validation*/) const {
    return Run(original_binary, original_binary_size, optimized_binary);
}

} // namespace spvtools
