#include "backends/vm/offload/policy.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include <algorithm>

#include "framework/base/files.h"

namespace gdrlab::vm {
namespace {

constexpr auto ofed_jobs_option = "--with-njobs=";

Strings operator+(const Strings& first, const Strings& second) {
  return concatenated(first, second);
}

bool any_matches(const Strings& words, const RE2& pattern) {
  return std::ranges::any_of(words,
                             [&](const auto& word) { return RE2::FullMatch(word, pattern); });
}

/// The files that are needed to run the guest's programs.
View programs_view() {
  return {.show = {"/bin", "/sbin", "/lib", "/lib64", "/usr/bin", "/usr/sbin", "/usr/lib",
                   "/usr/lib64", "/usr/libexec", "/usr/local", "/etc/alternatives", "/etc/passwd",
                   "/etc/group", "/etc/nsswitch.conf", "/etc/os-release", "/etc/debian_version"},
          .show_empty = {"/boot"},
          .hide = {"/usr/lib/gdrlab/[^r].*", "/usr/share/(doc|info|lintian|locale|man)"}};
}

std::string absolute(const std::string& directory, const std::string& path) {
  std::string result = (fs::path(directory) / path).lexically_normal();
  if (result.size() > 1 && result.ends_with("/")) result.pop_back();
  return result;
}

/// Removes -j from make's arguments and MAKEFLAGS: the host chooses it, and it changes no result.
void drop_job_count(OffloadRequest& call) {
  Strings kept;
  bool count_may_follow = false;
  for (const auto& word : call.arguments) {
    const bool is_count = count_may_follow && RE2::FullMatch(word, R"(\d+)");
    if (!is_count && !RE2::FullMatch(word, R"(-j\d*|--jobs(=\d+)?)")) kept.push_back(word);
    count_may_follow = word == "-j" || word == "--jobs";
  }
  call.arguments = kept;
  for (auto& setting : call.environment) {
    if (RE2::PartialMatch(setting, "^M(AKE)?FLAGS=")) {
      RE2::GlobalReplace(&setting, R"( ?\B(-j\d*\b|--jobserver-\S+))", "");
    }
  }
}

/// A build may read the modules that are installed, as nvidia-fs reads the driver's symbols.
View build_view() {
  View view = programs_view();
  view.show =
      view.show + Strings{"/usr/include", "/usr/share", "/usr/src", "/var/lib/dkms", "/boot"};
  view.hide = view.hide + Strings{"/boot/[^cS].*", "/etc/alternatives/glx.*", "/usr/lib/glx",
                                  "/usr/lib/(firmware|modprobe.d|modules-load.d|systemd|udev)",
                                  R"(/var/lib/dkms/(mok\.[^/]*|.*/log|.*/make\.log))"};
  return view;
}

/// What DKMS keeps of a module's earlier builds is no input to the next. False if the folder is not
/// in a DKMS build.
bool hide_earlier_builds(View& view, const std::string& folder) {
  std::string version;
  if (!RE2::FullMatch(folder, "(/var/lib/dkms/[^/]+/[^/]+)/build(?:/.*)?", &version)) return false;
  view.hide.push_back(RE2::QuoteMeta(version) + R"(/\d[^/]*)");
  view.hide.push_back(RE2::QuoteMeta(fs::path(version).parent_path().native()) + "/kernel-[^/]*");
  return true;
}

bool plan_make(OffloadPlan& plan) {
  OffloadRequest& call = plan.call;
  // Installing signs modules, and a makefile on standard input cannot be passed on.
  if (any_matches(call.arguments, R"([^=]*(install|sign)[^=/]*|-|-f-|--file=-|-[nqv]|--version)"))
    return false;
  drop_job_count(call);

  plan.build_folder = call.directory;
  bool names_module = false;
  for (const auto& word : call.arguments) {
    if (std::string folder; RE2::FullMatch(word, "(?:M|KBUILD_EXTMOD)=(/.+)", &folder)) {
      plan.build_folder = absolute("/", folder);
      names_module = true;
    }
  }

  // The driver's build reads no installed module, and is too slow to repeat whenever one changes.
  plan.view = is_driver_build(plan.build_folder) ? toolchain_view() : build_view();
  plan.hides_bystanders = hide_earlier_builds(plan.view, plan.build_folder);
  if (plan.hides_bystanders) return true;
  // A build outside DKMS may refer to any of the user's files.
  plan.view.show = plan.view.show +
                   Strings{plan.build_folder, "/home", "/opt", "/root", "/srv", "/tmp", "/var/tmp"};
  return names_module;
}

/// OFED's `configure` makes some 900 test builds. Another script publishes its headers, as an
/// alternative.
bool plan_ofed_script(OffloadPlan& plan) {
  OffloadRequest& call = plan.call;
  for (auto& word : call.arguments) {
    if (word.starts_with(ofed_jobs_option)) word = ofed_jobs_option;
  }
  plan.view = build_view();
  plan.view.show.emplace_back("/var/lib/dpkg/alternatives/ofa_kernel_headers");
  plan.view.show_empty.emplace_back("/var/lib/dpkg/alternatives");
  return call.directory.starts_with("/var/lib/dkms/mlnx-ofed-kernel/") &&
         hide_earlier_builds(plan.view, call.directory);
}

bool plan_depmod(OffloadPlan& plan) {
  // Only the forms that DKMS and the kernel's packages use. Others name files, or compare times.
  const bool usual = std::ranges::all_of(plan.call.arguments, [](const auto& word) {
    return RE2::FullMatch(word, R"(-a|--all|-F|\d[^/]*|/boot/System\.map-[^/]*)");
  });
  plan.view = programs_view();
  plan.view.show = plan.view.show + Strings{"/etc/depmod.d", "/boot"};
  plan.view.hide = plan.view.hide + Strings{"/boot/[^S].*", "/usr/lib/(firmware|gcc)"};
  return usual;
}

bool plan_mkinitramfs(OffloadPlan& plan) {
  const Strings& arguments = plan.call.arguments;
  const auto option = std::ranges::find(arguments, "-o");
  if (arguments.end() - option < 2 || any_matches(arguments, "-[^ocvl].*|-..+")) return false;
  const fs::path output = absolute(plan.call.directory, option[1]);

  plan.view = programs_view();
  plan.view.show = plan.view.show + Strings{"/etc", "/usr/share", "/boot"};
  plan.view.show_empty.push_back(output.parent_path());
  plan.view.hide = plan.view.hide + Strings{"/boot/[^c].*", "/etc/machine-id"};
  return !RE2::PartialMatch(output.native(), "^/(dev|proc|run|sys)/");
}

/// DKMS compresses each module where the kernel's own are compressed.
bool plan_xz(OffloadPlan& plan) {
  const Strings& arguments = plan.call.arguments;
  if (arguments.empty() || !RE2::FullMatch(arguments.back(), R"(/var/lib/dkms/.*\.ko)"))
    return false;
  plan.view.show = {"/bin",
                    "/lib",
                    "/lib64",
                    "/usr/bin",
                    "/usr/lib64",
                    "/usr/lib/x86_64-linux-gnu",
                    real_tools_folder,
                    absolute("/", arguments.back())};
  return std::all_of(arguments.begin(), arguments.end() - 1, [](const auto& word) {
    return RE2::FullMatch(word, R"(-[f\d]|--(check|lzma2)=.*)");
  });
}

/// Whether the call works in, or would be shown, something that is not on the root file system.
bool touches_other_mount(const OffloadPlan& plan) {
  const auto within = [](const std::string& inner, const std::string& outer) {
    return (inner + "/").starts_with(outer + "/");
  };
  const Strings used = plan.view.show + plan.view.show_empty;
  return std::ranges::any_of(lines(plan.call.mounts), [&](const std::string& line) {
    const Strings fields = words(line);
    if (fields.size() < 2 || fields[1] == "/") return false;
    return std::ranges::any_of(used, [&](const std::string& path) {
      return within(path, fields[1]) || (path != "/" && within(fields[1], path));
    });
  });
}

}  // namespace

bool is_driver_build(const std::string& folder) {
  return RE2::PartialMatch(folder,
                           "^/var/lib/dkms/nvidia(-(current|legacy|open|srv|tesla)[^/]*)?/");
}

View toolchain_view() {
  View view = build_view();
  view.hide.emplace_back(R"(/usr/lib/modules/[^/]+/(kernel|updates|modules\.[^/]*))");
  return view;
}

void set_job_count(OffloadRequest& call, unsigned jobs) {
  if (call.tool == "make")
    call.arguments.insert(call.arguments.begin(), "-j" + std::to_string(jobs));
  for (auto& word : call.arguments) {
    if (call.tool == "bash" && word == ofed_jobs_option) word += std::to_string(jobs);
  }
}

void shorten_search_path(OffloadRequest& call, const Tree& tree) {
  const auto is_empty = [&](const std::string& folder) {
    const auto entry = tree.find(folder);
    const auto next = tree.lower_bound(folder + "/");
    return entry != tree.end() && S_ISDIR(entry->second.inode.mode) &&
           (next == tree.end() || !next->first.starts_with(folder + "/"));
  };
  if (!is_empty("/usr/local/sbin") || !is_empty("/usr/local/bin")) return;
  for (auto& setting : call.environment)
    RE2::Replace(&setting, "^PATH=/usr/local/sbin:/usr/local/bin:/", "PATH=/");
}

std::optional<OffloadPlan> plan_offload(const OffloadRequest& call) {
  OffloadPlan plan{call};
  Strings& environment = plan.call.environment;
  // The command does not get these variables either, so leaving them out of the key is sound.
  std::erase_if(environment, [](const auto& setting) {
    return RE2::PartialMatch(
               setting,
               "^(DPKG_|DEBCONF_|DEBIAN_(FRONTEND|HAS_FRONTEND)=|DEB_MAINT_PARAMS=|"
               "PERL_DL_NONLAZY=|"  // Set by debconf.
               "(_|BASH_ENV|OLDPWD|SHLVL|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID)=)") ||
           !contains(setting, "=");
  });
  for (auto& setting : environment)
    RE2::Replace(&setting, fmt::format("^(PATH=.*):{}/bin$", shell_folder), "\\1");
  std::ranges::sort(environment);
  if (call.tool != "mkinitramfs") plan.call.kernel_command_line.clear();  // Only modprobe reads it.

  static const std::map<std::string, bool (*)(OffloadPlan&)> planners{
      {"make", plan_make},
      {"bash", plan_ofed_script},
      {"depmod", plan_depmod},
      {"mkinitramfs", plan_mkinitramfs},
      {"xz", plan_xz}};
  const bool possible = planners.contains(call.tool) && planners.at(call.tool)(plan);
  plan.view.show_empty.push_back(call.directory);
  if (!possible || !call.directory.starts_with("/") || touches_other_mount(plan))
    return std::nullopt;
  return plan;
}

}  // namespace gdrlab::vm
