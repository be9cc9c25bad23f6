// Writes a find for someone who does not have gdrlab.

#include <fmt/core.h>

#include "framework/diagnosis/causes.h"
#include "framework/explore/find_text.h"
#include "framework/packages/apt/apt.h"
#include "framework/report/summary.h"

namespace gdrlab::explore {
namespace {

std::string block(const std::string& text) { return indent(printable(text), "    ") + "\n"; }

class Script {
 public:
  Script(const RoleTable& roles, PackageVersions versions)
      : roles_(roles), versions_(std::move(versions)) {}

  void add(const Steps& steps) {
    for (const auto& step : steps) {
      if (step.is_premise()) continue;
      const std::vector<Command> commands = commands_of(step, apt_, roles_);
      if (commands.empty()) lines_.push_back("# " + lines(step.description).at(0));
      for (const auto& command : commands)
        lines_.push_back(step.script.empty() ? typed(command.argv) : trim(command.argv.back()));
    }
  }

  [[nodiscard]] std::string text() const { return block(join(lines_, "\n")); }

 private:
  /// As a person would type it: without what only makes apt unattended, and with the real name of
  /// each package that matches the driver.
  [[nodiscard]] std::string typed(const Strings& argv) const {
    if (argv.at(0) != "apt-get") return shell_join(argv);
    Strings words;
    for (const auto& word : argv) {
      if (word.ends_with("=DRIVER_VERSION")) {
        const auto found = versions_.lower_bound(word.substr(0, word.find('=')));
        if (found != versions_.end() && found->first.starts_with(word.substr(0, word.find('='))))
          words.push_back(found->first + "=" + found->second);
      } else if (word.starts_with('-') ? contains(word, "recommends") || word == "--autoremove"
                                       : !contains(word, "::")) {
        words.push_back(word);
      }
    }
    return shell_join(words);
  }

  const RoleTable& roles_;
  PackageVersions versions_;
  Apt apt_{[](const PackageRequest& request) { return AptArguments{request.names}; }};
  Strings lines_;
};

/// The packages that the plan names, and DKMS.
std::string versions_in(const Plan& plan, const RoleTable& roles, const PackageVersions& versions) {
  Strings patterns{"dkms"};
  for (const auto& step : plan.start.given)
    patterns = concatenated(patterns, names_on_node(roles.packages(step.packages)));
  for (const auto& part : plan.parts) {
    for (const auto& step : part.steps)
      patterns = concatenated(patterns, names_on_node(roles.packages(step.packages)));
  }
  Strings rows;
  for (const auto& [name, version] : versions) {
    if (any_glob_matches(patterns, name)) rows.push_back(fmt::format("{} {}", name, version));
  }
  return block(join(rows, "\n"));
}

}  // namespace

std::string bug_report_of(const Find& find, const Plan& plan, const RoleTable& roles,
                          const RunResult& run) {
  const ScenarioResult& result = run.scenarios.at(0);
  PackageVersions versions;
  for (const auto* packages : {&run.platform.packages, &result.packages}) {
    for (const auto& package : *packages) versions[package.name] = package.version;
  }
  // The run has the peer's packages too, so the node's own moves have the last word.
  for (const auto& step : result.steps) {
    for (const auto& move : step.packages) {
      if (step.phase != "peer" && !move.after.empty()) versions[move.name] = move.after;
    }
  }

  const Fault& fault = find.fault;
  Script script(roles, versions);
  script.add(plan.start.given);
  for (const std::size_t action : find.route) script.add(plan.parts[action].steps);
  Steps then = plan.parts.back().steps;
  if (fault.kind == Fault::Kind::broken_step)
    then.resize(fault.part == plan.then_part() ? fault.step + 1 : 0);
  script.add(then);

  std::string text = fmt::format("# Draft bug report\n\n{}\nOn a fresh {} with {}, as root:\n\n{}",
                                 block(describe(find, plan)), run.platform.release,
                                 describe(result.running), script.text());
  if (!find.output.empty())
    text += "\nThe last step prints:\n\n" + block(last_lines(find.output, 25));
  if (find.witness)
    text += "\nIt does not happen in this order:\n\n" + block(plan.describe(*find.witness));
  for (const auto& cause : Causes::known().all()) {
    if (cause.id == fault.cause)
      text +=
          "\nThe likely cause, and a way out:\n\n" + block(cause.meaning + ".\n" + cause.remedy);
  }
  return text + "\nVersions:\n\n" + versions_in(plan, roles, versions) +
         fmt::format("\nIt was seen twice in a virtual machine, with stand-ins for: {}.\n",
                     join({result.stand_ins.begin(), result.stand_ins.end()}, ", "));
}

}  // namespace gdrlab::explore
