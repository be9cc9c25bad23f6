// The steps that expect a fault, or its absence.

#include <fmt/core.h>

#include "framework/diagnosis/causes.h"
#include "framework/scenario/verb.h"
#include "framework/steps/steps.h"

namespace gdrlab::steps {
namespace {

Step parse_cause(const Yaml& step, const std::string& verb) {
  static const Strings diagnosable = diagnosable_causes();
  const std::string cause = step[verb].one_of(Causes::known().ids(), "cause");
  if (!includes(diagnosable, cause))
    step[verb].fail(fmt::format("a node's state does not show {}, so this could not hold", cause));
  return verb == "diagnosis" ? diagnosis(cause) : ruled_out(cause);
}

void expect_failure(const Step& step, StepContext& context) {
  try {
    perform(step.inner[0], context);
  } catch (const NodeDown&) {
    throw;
  } catch (const StepTimeout&) {
    throw;
  } catch (const StepFailure& failure) {
    if (contains(failure.symptom(), step.arguments[0])) return;
    throw;
  }
  throw StepFailure("it did not fail");
}

void expect_ranked_first(const Step& step, StepContext& context) {
  const Diagnosis found = diagnose(context.node);
  if (context.diagnosis != nullptr) *context.diagnosis = found;
  if (const auto reason = found.why_not_ranked_first(step.arguments[0])) throw StepFailure(*reason);
}

void expect_ruled_out(const Step& step, StepContext& context) {
  if (const auto reason = diagnose(context.node).why_not_ruled_out(step.arguments[0]))
    throw StepFailure(*reason, *reason);
}

const Verb::Registration fails_verb({
    .name = "fails",
    .options = {"symptom"},
    .parse =
        [](const Yaml& step, const std::string& verb) {
          return fails(parse_step(step[verb]), trim(nonblank(step["symptom"])));
        },
    .perform = expect_failure,
});

const Verb::Registration diagnosis_verb({.name = "diagnosis",
                                         .parse = parse_cause,
                                         .perform = expect_ranked_first});

const Verb::Registration ruled_out_verb({.name = "ruled-out",
                                         .parse = parse_cause,
                                         .perform = expect_ruled_out});

}  // namespace

Step fails(const Step& step, const std::string& symptom) {
  Step failing = wrapping(step, "fails", {symptom});
  failing.name = "fails";
  failing.description = fmt::format("fail with '{}': {}", symptom, step.description);
  failing.moves.clear();
  // The inner step may get part of the way before it fails.
  if (step.effect != PackageEffect::none || step.is_premise())
    failing.effect = PackageEffect::unknown;
  return failing;
}

Step diagnosis(const std::string& cause) {
  return {"diagnosis", {cause}, "the diagnosis ranks " + cause + " first"};
}

Step ruled_out(const std::string& cause) {
  return {"ruled-out", {cause}, "the diagnosis rules " + cause + " out"};
}

}  // namespace gdrlab::steps
