#include "backends/vm/guest_shell.h"

#include "backends/vm/agent/protocol.h"
#include "framework/base/errors.h"
#include "framework/base/resources.h"
#include "framework/diagnosis/bundle.h"
#include "framework/diagnosis/redact.h"
#include "framework/node/operations.h"
#include "framework/report/diagnosis.h"
#include "framework/report/json.h"

namespace gdrlab::vm {
namespace {

constexpr auto usage = R"(Beside nano and strace, this shell has:
  gdrlab doctor [--json]         what is wrong with this node
  gdrlab doctor --capture /FILE  saves its bundle in the guest
  gdrlab install NAME...         installs packages, written as in a flow: gdb, dkms/release
  gdrlab fetch NAME...           only makes them available to apt
)";

void equip(const Host& host, VmNode& node) {
  const Progress::Task task(host.progress, "bring the shell's tools");
  const Strings tools{"nano", "strace"};
  // They are unpacked apart, so apt is asked as for a system with nothing but the C library.
  Packages packages = host.archive.resolve({tools});
  std::erase_if(packages, [](const Package& each) { return each.name() == "libc6"; });
  const std::string inbox = shell_folder + std::string("/debs");
  check_fixture(node, "equip the shell", {{"mkdir", "-p", inbox}});
  node.copy_in(host.archive.fetch(packages), inbox);
  check_fixture(
      node, "equip the shell",
      {concatenated({"sh", "-ec", read_script("backends/vm/guest/equip-shell.sh"), shell_folder},
                    tools)});
}

void capture(VmNode& node, const std::string& file_on_node) {
  const TempDir folder;
  write_bundle(folder / "bundle", redacted(survey_node(node)));
  node.put(file_on_node, read_file(folder / "bundle"));
}

CommandResult answer(VmNode& node, const Strings& arguments) {
  const std::string command = arguments.empty() ? "--help" : arguments[0];
  const Strings rest(arguments.begin() + (arguments.empty() ? 0 : 1), arguments.end());
  if (command == "doctor" && (rest.empty() || rest == Strings{"--json"})) {
    const Diagnosis diagnosis = diagnose(node);
    return {any_fault(diagnosis.findings) ? 1 : 0,
            rest.empty() ? describe(diagnosis) + "\n" : diagnosis_json(diagnosis)};
  }
  if (command == "doctor" && rest.size() == 2 && rest[0] == "--capture" &&
      rest[1].starts_with('/')) {
    capture(node, rest[1]);
    return {0, "Saved " + rest[1] + ".\n"};
  }
  if (command == "install" && !rest.empty()) {
    node.package_manager().install(node, PackageRequest::of(rest));
    return {0, "Installed " + join(rest, ", ") + ".\n"};
  }
  if (command == "fetch" && !rest.empty()) {
    node.package_manager().fetch(node, PackageRequest::of(rest));
    return {};
  }
  return command == "--help" ? CommandResult{0, usage} : CommandResult{2, "", usage};
}

}  // namespace

int open_shell(const Host& host, VmNode& node) {
  try {
    equip(host, node);
    host.progress.say(trim(usage));
  } catch (const std::runtime_error& error) {
    host.progress.say(std::string("The shell lacks its tools: ") + error.what());
  }
  return node.shell([&](const Strings& arguments) -> CommandResult {
    try {
      return answer(node, arguments);
    } catch (const std::runtime_error& error) {
      return {1, "", std::string("gdrlab: ") + error.what() + "\n"};
    }
  });
}

}  // namespace gdrlab::vm
