#pragma once

#include <functional>
#include <set>

namespace gdrlab::bisect {

/// The changes that are made, by their numbers.
using Mix = std::set<std::size_t>;

enum class Outcome {
  good,
  bad,
  unusable,  ///< It cannot be installed, or breaks in another way.
};

/// A set of changes that is bad, and is not without any one of them. No change must be good, and
/// all `count` of them bad. `judge` may be asked about a mix again, and must then give the same
/// answer.
Mix find_culprits(std::size_t count, const std::function<Outcome(const Mix&)>& judge);

}  // namespace gdrlab::bisect
