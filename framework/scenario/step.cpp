#include "framework/scenario/step.h"

#include "framework/node/operations.h"
#include "framework/scenario/verb.h"

namespace gdrlab {
namespace {

const Verb::Registration custom({
    .name = "custom",
    .perform = [](const Step& step, StepContext& context) { step.body(context); },
});

const Verb::Registration on_peer_verb({.name = "on-peer"});

}  // namespace

Step wrapping(const Step& inner, std::string verb, Strings arguments) {
  Step step = inner;
  step.verb = std::move(verb);
  step.arguments = std::move(arguments);
  step.inner = {inner};
  step.body = nullptr;
  return step;
}

Step on_peer(const Step& step) {
  Step moved{.verb = "on-peer",
             .description = step.description + " on the peer",
             .needs = step.needs,
             .script = step.script,
             .inner = {step},
             .name = step.name,
             .on_peer = true};
  moved.needs.insert(Trait::two_nodes);
  const auto is_permission = [](Capability need) {
    return std::holds_alternative<Permission>(need);
  };
  if (std::ranges::any_of(step.needs, is_permission)) moved.needs.insert(Permission::changes_peer);
  return moved;
}

Step custom_step(std::string name, const std::string& description,
                 std::function<void(StepContext&)> body, Capabilities needs) {
  return {.verb = "custom",
          .arguments = {description},
          .description = description,
          .needs = std::move(needs),
          .body = std::move(body),
          .name = std::move(name)};
}

void perform(const Step& step, StepContext& context) {
  const Verb& verb = Verb::named(step.verb);
  if (verb.perform != nullptr) return verb.perform(step, context);
  if (!step.inner.empty()) return perform(step.inner[0], context);
  for (const auto& command : verb.commands(step, context.packages, context.roles))
    check(context.node, command);
}

bool already_holds(const Step& step, StepContext& context) {
  const Verb& verb = Verb::named(step.verb);
  return verb.holds != nullptr && verb.holds(step, context);
}

std::vector<Command> commands_of(const Step& step, const PackageManager& packages,
                                 const RoleTable& roles) {
  const Verb& verb = Verb::named(step.verb);
  if (verb.commands != nullptr) return verb.commands(step, packages, roles);
  return step.inner.empty() ? std::vector<Command>{} : commands_of(step.inner[0], packages, roles);
}

std::string key_of(const Step& step) {
  std::string inner = step.inner.empty() ? "" : key_of(step.inner[0]);
  if (!inner.empty() && Verb::named(step.verb).perform == nullptr) return inner;
  return shell_join(
      concatenated({step.verb, step.with_recommends ? "recommends" : "", inner}, step.arguments));
}

}  // namespace gdrlab
