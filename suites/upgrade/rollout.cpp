#include "framework/steps/rollout.h"

#include "framework/scenario/cpp_scenario.h"

namespace gdrlab {
namespace {

const CppScenario without_targets(rollout());

}  // namespace
}  // namespace gdrlab
