// The VM backend's options.

#include <algorithm>

#include "backends/vm/image/image.h"
#include "backends/vm/vm_backend.h"
#include "framework/base/errors.h"
#include "framework/cli/backend_driver.h"

namespace gdrlab::vm {
namespace {

class VmDriver : public BackendDriver {
 public:
  void add_options(CLI::App& command) override {
    release_ = add_value(
        command, "--release", settings_.release, "TEXT",
        "The guests' release; the default is the .changes file's, or " + settings_.release);
    add_value(command, "--image", settings_.image, "QCOW2",
              "Your own Debian or Ubuntu cloud image, for the guests")
        ->excludes(release_);
    add_value(command, "--mirror", settings_.mirror, "URL",
              "Debian mirror; the default is the host's");
    add_value(command, "--security-mirror", settings_.security_mirror, "URL",
              "The same for the security updates");
    add_value(command, "--snapshot", settings_.snapshot, "DATE",
              "Take the archive as it was on that day, as in 2025-01-31");
    updates_ =
        add_choice(command, "--updates", settings_.updates, {"none", "security", "proposed"},
                   "What the guests have beside the release; the default is " + settings_.updates);
    add_value(command, "--connect", settings_.connect, "URI",
              "Use this libvirt daemon for the guests");
    add_value(command, "--cache-limit", cache_limit_, "SIZE", cache_limit_help);
    add_choice(command, "--accelerator", settings_.accelerator, {"auto", "kvm", "tcg"},
               "What runs the guests; auto takes KVM if it works");
    add_choice(command, "--nic", settings_.nic, {"soft-roce", "connectx"},
               "The guests' adapters; by default connectx only where a scenario needs it");
    add_flag(command, "--offload,!--no-offload", settings_.offload,
             "Run the guests' module builds on the host and cache them, which is the default");
  }

  [[nodiscard]] Strings tuning_options() const override { return {"--cache-limit", "--offload"}; }

  std::unique_ptr<Backend> open(const BackendHints& hints, Progress& progress) override {
    settings_.cache_limit = cache_limit(cache_limit_, "--cache-limit");
    if (hints.repeated) repeat(*hints.repeated);
    if (release_->count() == 0 && includes(releases(), hints.twins_release))
      settings_.release = hints.twins_release;
    if (!hints.release || release_->count() > 0 || !settings_.image.empty())
      return make_backend(settings_, progress);
    try {
      settings_.release = *hints.release;
      return make_backend(settings_, progress);
    } catch (const InputError& error) {
      throw InputError(std::string(error.what()) + "\nThe .changes file is for " +
                       settings_.release + "; --release overrides that.");
    }
  }

 private:
  /// Applies the locked run's settings as if given as options, so that the results record them.
  void repeat(const Platform& platform) {
    const auto assume = [](CLI::Option* option, std::string& setting, const std::string& value) {
      if (option->count() == 0) option->add_result(setting = value);
    };
    assume(updates_, settings_.updates, platform.updates);
    if (!settings_.image.empty()) return;
    assume(release_, settings_.release, platform.release);
    if (std::ranges::count(platform.packages, "", &PackageRecord::sha256) > 0)
      throw InputError("the run of --lock was made with --image. Give that image again.");
  }

  Settings settings_;
  std::string cache_limit_;
  CLI::Option* release_ = nullptr;
  CLI::Option* updates_ = nullptr;
};

const BackendDriver::Registration registration({"vm", true, []() -> std::unique_ptr<BackendDriver> {
                                                  return std::make_unique<VmDriver>();
                                                }});

}  // namespace
}  // namespace gdrlab::vm
