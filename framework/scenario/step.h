#pragma once

#include <functional>

#include "framework/base/errors.h"
#include "framework/diagnosis/diagnosis.h"
#include "framework/packages/role_table.h"
#include "framework/testbed/backend.h"

namespace gdrlab {

/// What a step acts on.
struct StepContext {
  Node& node;
  Node* peer;  ///< Null unless the scenario asked for one, and during set-up.
  const PackageManager& packages;
  const RoleTable& roles;
  const Capabilities& capabilities;
  std::string machine;             ///< The profile's name.
  std::string* remark = nullptr;   ///< Where a step leaves a figure for its result.
  Diagnosis* diagnosis = nullptr;  ///< Where a step leaves the fault that it has diagnosed.
  std::set<std::string>* stand_ins =
      nullptr;  ///< Where a step names a stand-in that it has started.

  /// The same context on other nodes.
  [[nodiscard]] StepContext on(Node& other, Node* other_peer) const {
    return {other,   other_peer, packages,  roles,    capabilities,
            machine, remark,     diagnosis, stand_ins};
  }
};

/// Thrown by a step that has diagnosed its own failure. Its findings replace the node's diagnosis.
class DiagnosedFailure : public StepFailure {
 public:
  DiagnosedFailure(const std::string& evidence, Diagnosis found)
      : StepFailure(evidence, evidence), diagnosis(std::move(found)) {}

  Diagnosis diagnosis;
};

/// One thing that a scenario does or expects. It is data: its Verb has the behaviour.
struct Step {
  std::string verb;
  Strings arguments;
  std::string description;
  Capabilities needs;

  PackageEffect effect = PackageEffect::none;
  Strings packages;  ///< The roles or packages that must be available to the node.
  bool with_recommends = false;
  Strings unwanted;  ///< The roles or packages that it purges, or expects to be absent.
  Strings moves;     ///< The roles or packages that it is to replace.
  /// Set if it moves the node to these targets, as Move::to() takes them, to be rolled back later.
  std::optional<Strings> targets;
  std::string script;  ///< The shell text that it runs, if any.

  std::vector<Step> inner;                 ///< The step that it wraps, if any.
  std::function<void(StepContext&)> body;  ///< For behaviour that the rest cannot describe.

  std::string name = verb;  ///< The name by which a known breakage refers to this step.
  std::string place;        ///< FILE:LINE, in a flow.
  std::string id;           ///< What its flow calls it, if anything.
  bool on_peer = false;     ///< The runner gives it the peer as its node.

  /// Whether the step only asserts that packages are absent. In a set-up, that is a precondition.
  [[nodiscard]] bool is_premise() const {
    return effect == PackageEffect::none && !unwanted.empty();
  }
};

using Steps = std::vector<Step>;

/// A step that wraps another. It starts with the inner step's name, description and needs.
Step wrapping(const Step& inner, std::string verb, Strings arguments = {});

/// The same step on the second node. It does nothing to the first node's packages.
Step on_peer(const Step& step);

/// A step that a C++ scenario defines for itself. In a set-up, the description is the step's cache
/// key, so it must cover everything that the step does.
Step custom_step(std::string name, const std::string& description,
                 std::function<void(StepContext&)> body, Capabilities needs = {});

/// Throws StepFailure if the step does not hold.
void perform(const Step& step, StepContext& context);

/// Whether the node is already as the step would leave it. This changes nothing.
bool already_holds(const Step& step, StepContext& context);

/// The commands with which the step changes a node, as far as its data tells them.
std::vector<Command> commands_of(const Step& step, const PackageManager& packages,
                                 const RoleTable& roles);

/// The step's cache key. Two steps have the same key only if they have the same effect.
std::string key_of(const Step& step);

}  // namespace gdrlab
