// The step that runs a shell script.

#include <fmt/core.h>
#include <re2/re2.h>

#include "framework/node/operations.h"
#include "framework/scenario/verb.h"
#include "framework/steps/script_lines.h"
#include "framework/steps/steps.h"

namespace gdrlab::steps {
namespace {

std::chrono::seconds timeout_in(const Yaml& value) {
  if (value.number() == 0 || value.number() > 86400)
    value.fail("the timeout is in seconds, from 1 to 86400");
  return std::chrono::seconds(value.number());
}

/// In it, ^ and $ match at each line.
RE2 output_pattern(const std::string& text) { return {"(?m)" + text, RE2::Quiet}; }

Step parse_run(const Yaml& yaml, const std::string& verb) {
  const std::string script = nonblank(yaml[verb]);
  const auto timeout = yaml.find("timeout");
  Step step = timeout ? run(script, timeout_in(*timeout)) : run(script);
  if (const auto output = yaml.find("output")) {
    step.arguments.push_back(trim(nonblank(*output)));
    if (const RE2 pattern = output_pattern(step.arguments.back()); !pattern.ok())
      output->fail("this is no regular expression: " + pattern.error());
  }
  return step;
}

Command shell_command(const Step& step, const std::string& expanded_script) {
  return {.argv = {"sh", "-e", "-c", "--", expanded_script},
          .timeout = std::chrono::seconds(std::stol(step.arguments.at(1))),
          .environment = {"DEBIAN_FRONTEND=noninteractive"}};
}

void run_script(const Step& step, StepContext& context) {
  const auto registered = std::bind_front(dkms_module_version, std::ref(context.node));
  const TrackedScript script(context.roles.expand(step.script, registered));
  const Command command = shell_command(step, script.text());
  const CommandResult result = context.node.run(command);
  const std::string output = result.out + result.err;

  if (!result.ok()) {
    const auto place = script.last_place(context.node);
    const std::string message =
        place ? describe_failure(*place + ",", command, result) : describe_failure(command, result);
    if (result.timed_out) throw StepTimeout(message, output);
    throw StepFailure(message, output);
  }
  if (step.arguments.size() < 3 || RE2::PartialMatch(output, output_pattern(step.arguments[2])))
    return;
  throw StepFailure(fmt::format("it printed nothing that matches '{}'{}", step.arguments[2],
                                output.empty() ? "" : ":\n" + indent(last_lines(output, 10), "  ")),
                    output);
}

const Verb::Registration run_verb({
    .name = "run",
    .options = {"timeout", "output"},
    .parse = parse_run,
    .commands =
        [](const Step& step, const PackageManager& /*packages*/, const RoleTable& roles) {
          const auto any_version = [](const std::string& module) { return module + "/VERSION"; };
          return std::vector{shell_command(step, roles.expand(step.script, any_version))};
        },
    .perform = run_script,
});

}  // namespace

Step run(const std::string& script, std::chrono::seconds timeout) {
  return {.verb = "run",
          .arguments = {script, std::to_string(timeout.count())},
          .description = "run " + trim(script),
          .needs = {Permission::destructive},
          .effect = PackageEffect::unknown,
          .script = script};
}

}  // namespace gdrlab::steps
