// Writes a find for someone who does not have gdrlab.

#include <fmt/core.h>

#include <algorithm>

#include "framework/diagnosis/causes.h"
#include "framework/explore/find_text.h"
#include "framework/packages/apt/apt.h"

namespace gdrlab::explore {
namespace {

std::string block(const std::string& text) { return indent(printable(text), "    ") + "\n"; }

/// The line with the symptom and those around it, or else the end.
std::string excerpt(const std::string& output, const std::string& symptom) {
  constexpr std::ptrdiff_t most = 25;
  constexpr std::ptrdiff_t before = 4;
  const Strings all = lines(output);
  const auto shown = std::ranges::find_if(
      all, [&](const std::string& line) { return !symptom.empty() && contains(line, symptom); });
  const auto first =
      all.begin() +
      std::max<std::ptrdiff_t>(std::min(shown - all.begin() - before, std::ssize(all) - most), 0);
  return join(Strings(first, first + std::min(most, all.end() - first)), "\n");
}

/// The source from which a step takes other versions than apt would. Empty if it has none.
std::string source_of(const Step& step) {
  for (const auto& package : step.packages) {
    const Source& source = Source::named(PackageName::parse(package).source);
    if (source.rule == Source::Rule::preferred || source.rule == Source::Rule::previous)
      return source.name;
  }
  return {};
}

class Script {
 public:
  Script(const RoleTable& roles, std::string release)
      : roles_(roles), release_(std::move(release)) {}

  /// `versions` are those that the node has after these steps.
  void add(const Steps& steps, const PackageVersions& versions) {
    for (const auto& step : steps) {
      if (step.is_premise()) continue;
      const std::vector<Command> commands = commands_of(step, apt_, roles_);
      if (commands.empty()) lines_.push_back("# " + lines(step.description).at(0));
      for (const auto& command : commands)
        lines_.push_back(step.script.empty() ? typed(command.argv, source_of(step), versions)
                                             : trim(command.argv.back()));
      patterns_ = concatenated(patterns_, names_on_node(roles_.packages(step.packages)));
    }
    std::erase(patterns_, PackageName::everything);
  }

  [[nodiscard]] std::string text() const { return block(join(lines_, "\n")); }

  /// Of DKMS, and of the packages that the steps name.
  [[nodiscard]] std::string versions_among(const PackageVersions& versions) const {
    Strings rows;
    for (const auto& [name, version] : versions) {
      if (any_glob_matches(patterns_, name)) rows.push_back(fmt::format("{} {}", name, version));
    }
    return block(join(rows, "\n"));
  }

 private:
  /// As a person would type it: without what only makes apt unattended, with the versions of the
  /// source, and with the real name of each package that matches the driver.
  [[nodiscard]] std::string typed(const Strings& argv, const std::string& source,
                                  const PackageVersions& versions) const {
    if (argv.at(0) != "apt-get") return shell_join(argv);
    const bool is_point_release = source == "release";
    Strings words;
    for (const auto& word : argv) {
      if (word.ends_with("=DRIVER_VERSION")) {
        const std::string stem = word.substr(0, word.find('='));
        const auto found = versions.lower_bound(stem);
        if (found != versions.end() && found->first.starts_with(stem))
          words.push_back(found->first + "=" + found->second);
      } else if (word.starts_with('-')) {
        if (contains(word, "recommends") || word == "--autoremove") words.push_back(word);
      } else if (!source.empty() && !is_point_release && versions.contains(word)) {
        words.push_back(word + "=" + versions.at(word));
      } else if (!contains(word, "::")) {
        words.push_back(word);
      }
    }
    if (is_point_release) words.insert(words.begin() + 1, {"-t", release_});
    return shell_join(words);
  }

  const RoleTable& roles_;
  std::string release_;
  Apt apt_{[](const PackageRequest& request) { return AptArguments{request.names}; }};
  Strings lines_;
  Strings patterns_{"dkms"};
};

/// The run's own list of packages will not do, since it has the peer's too.
PackageVersions versions_at_end(const Start& start, const ScenarioResult& result) {
  PackageVersions versions = start.packages;
  for (const auto& step : result.steps) {
    for (const auto& move : step.packages) {
      if ((step.phase == "when" || step.phase == "then") && !move.after.empty())
        versions[move.name] = move.after;
    }
  }
  return versions;
}

/// What the diagnosis saw of the cause, such as a compiler's first error. Empty if it saw nothing.
std::string evidence_for(const std::string& cause, const ScenarioResult& result) {
  constexpr std::size_t most = 3;
  const auto& findings = result.diagnosis.findings;
  const auto found = std::ranges::find(findings, cause, &Finding::cause);
  if (found == findings.end() || found->evidence.empty()) return "";
  Strings evidence = found->evidence;
  evidence.resize(std::min(evidence.size(), most));
  return "\nThe evidence:\n\n" + block(join(evidence, "\n"));
}

/// Where the reader gets the packages that were stand-ins in the run. Empty if there were none.
std::string vendor_sources(const ScenarioResult& result) {
  std::string text;
  if (result.stand_ins.contains("ofed"))
    text += "OFED's packages are in NVIDIA's DOCA repository.\n";
  if (result.stand_ins.contains("fabricmanager"))
    text += "Fabric manager is in NVIDIA's CUDA repository.\n";
  return text.empty() ? text : "\n" + text;
}

}  // namespace

std::string bug_report_of(const Find& find, const Plan& plan, const RoleTable& roles,
                          const Start& start, const RunResult& run) {
  const ScenarioResult& result = run.scenarios.at(0);
  const PackageVersions versions = versions_at_end(start, result);
  const Fault& fault = find.fault;

  Script script(roles, run.platform.release);
  Steps given = plan.start.given;
  std::erase_if(given, [](const Step& step) { return step.verb == "boot-kernel"; });
  script.add(given, start.packages);
  for (const std::size_t action : find.route) script.add(plan.parts[action].steps, versions);
  Steps then = plan.parts.back().steps;
  if (fault.kind == Fault::Kind::broken_step)
    then.resize(fault.part == plan.then_part() ? fault.step + 1 : 0);
  script.add(then, versions);

  std::string text = fmt::format(
      "# Draft bug report\n\n{}\nOn a fresh {} whose only kernel is {}, with its headers, as "
      "root:\n\n{}",
      block(describe(find, plan)), run.platform.release, start.kernel, script.text());
  if (!find.output.empty())
    text += "\nThe last step prints:\n\n" + block(excerpt(find.output, fault.symptom));
  if (find.witness)
    text += "\nIt does not happen in this order:\n\n" + block(plan.describe(*find.witness));
  for (const auto& cause : Causes::known().all()) {
    if (cause.id == fault.cause)
      text +=
          "\nThe likely cause, and a way out:\n\n" + block(cause.meaning + ".\n" + cause.remedy);
  }
  text += evidence_for(fault.cause, result);
  return text + "\nVersions:\n\n" + script.versions_among(versions) + vendor_sources(result) +
         fmt::format("\nIt was seen twice in a virtual machine, with stand-ins for: {}.\n",
                     join({result.stand_ins.begin(), result.stand_ins.end()}, ", "));
}

}  // namespace gdrlab::explore
