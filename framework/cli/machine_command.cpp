#include <fmt/core.h>

#include "framework/cli/subcommand.h"
#include "framework/diagnosis/capture/machine_file.h"

namespace gdrlab {
namespace {

class MachineCommand : public Subcommand {
 public:
  void add_options(CLI::App& command) override {
    add_value(command, "FILE", file_, "",
              "A bundle, the output of lspci -vvv, hwloc's XML, or a profile's name")
        ->required();
  }

  ExitStatus execute() override {
    fmt::print("{}", profile_of(find_machine(file_)).text());
    return ExitStatus::ok;
  }

 private:
  std::string file_;
};

const SubcommandRegistration<MachineCommand> machine_command(
    "machine", "Print the profile of a captured machine, to edit and keep", "machine node.tar.gz");

}  // namespace
}  // namespace gdrlab
