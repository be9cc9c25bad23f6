#include "framework/diagnosis/capture/machine_file.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <mutex>

#include "framework/base/errors.h"
#include "framework/base/text_decoder.h"
#include "framework/diagnosis/bundle.h"
#include "framework/diagnosis/capture/capture.h"

namespace gdrlab {
namespace {

constexpr std::uintmax_t size_limit = 16 << 20;

bool is_archive(std::string_view bytes) {
  return bytes.starts_with("\x1f\x8b") || (bytes.size() > 262 && bytes.substr(257, 5) == "ustar");
}

bool is_profile(const std::string& text) {
  return RE2::PartialMatch(text, R"(\b(host_bridges|root_port)[" ]*:)");
}

Capture capture_in(std::string_view text) {
  if (trim(text.substr(0, 1024)).starts_with('<')) return parse_hwloc(text);
  // A web page or a terminal may have added no-break spaces and colours.
  std::string plain(text);
  RE2::GlobalReplace(&plain, "\u00a0", " ");
  RE2::GlobalReplace(&plain, R"(\x1b\[[\d;]*[mK])", "");
  if (is_lspci(plain)) return parse_lspci(plain);
  throw InputError("it is not a profile, a bundle, the output of lspci -vvv or hwloc's XML");
}

/// Names the file in any error that `read` throws.
template <typename Read>
auto about(const fs::path& file, const Read& read) {
  std::string problem;
  try {
    return read();
  } catch (const InputError& error) {
    problem = error.what();
  } catch (const fs::filesystem_error& error) {
    problem = error.code().message();
  }
  throw InputError(fmt::format("cannot take a machine from {}: {}.", file.string(), problem));
}

std::string machine_at(const std::string& text, const fs::path& file) {
  const bool is_name = includes(MachineProfile::names(), text) ||
                       (text.find_first_of("./") == std::string::npos && !fs::exists(file));
  std::string machine = is_name ? text : fs::absolute(file).lexically_normal().string();
  profile_of(machine);
  return machine;
}

}  // namespace

MachineProfile read_machine(const fs::path& file) {
  const std::string bytes = about(file, [&] { return read_input(file, size_limit); });
  if (is_archive(bytes)) {
    const Capture capture{facts_of(read_bundle(file)),
                          {"a bundle has no device but GPUs, NVSwitches and RDMA adapters"}};
    return about(file, [&] { return profile_of(capture); });
  }
  const std::string text(TextDecoder().decode(bytes));
  if (!is_profile(text)) return about(file, [&] { return profile_of(capture_in(text)); });

  MachineProfile profile = MachineProfile::load(file);
  about(file, [&] {
    if (profile.devices().gpus == 0) throw InputError("it has no GPU");
  });
  return profile;
}

const MachineProfile& profile_of(const std::string& machine) {
  if (!machine.starts_with('/')) return MachineProfile::named(machine);
  static std::mutex mutex;
  static std::map<std::string, MachineProfile> profiles;
  const std::scoped_lock lock(mutex);
  if (!profiles.contains(machine)) profiles.emplace(machine, read_machine(machine));
  return profiles.at(machine);
}

std::string find_machine(const std::string& name_or_file) {
  return machine_at(name_or_file, name_or_file);
}

std::string find_machine(const Yaml& name_or_file) {
  const fs::path file = name_or_file.path(name_or_file.folder());
  try {
    return machine_at(name_or_file.text(), file);
  } catch (const InputError& error) {
    name_or_file.fail(error.what());
  }
}

std::string label_of_machine(const std::string& machine) { return fs::path(machine).filename(); }

}  // namespace gdrlab
