#include "framework/diagnosis/expectation.h"

#include <fmt/core.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/diagnosis/bundle.h"
#include "framework/diagnosis/causes.h"
#include "framework/diagnosis/diagnosis.h"

namespace gdrlab {

bool Expectation::accepts(const std::string& cause, const Strings& devices) const {
  return includes(accepted, cause) || std::ranges::any_of(devices, [&](const std::string& device) {
           return includes(accepted, fmt::format("{}:{}", cause, device));
         });
}

std::shared_ptr<const Facts> load_baseline(const fs::path& bundle) {
  auto facts = std::make_shared<const Facts>(facts_of(read_bundle(bundle)));
  if (!diagnose(*facts).examined) {
    throw InputError(bundle.string() +
                     " shows no GPU, so it is no baseline. Capture a good node with --capture.");
  }
  return facts;
}

void check_acceptance(const std::string& text) {
  const std::string cause = text.substr(0, text.find(':'));
  const Strings known = Causes::known().ids();
  if (!includes(known, cause))
    throw InputError(fmt::format("no cause is called '{}'.{}", cause, suggestion(cause, known)));
  if (text.ends_with(':'))
    throw InputError(fmt::format("'{}' names no device. Write it as in link-down:mlx5_3.", text));
}

}  // namespace gdrlab
