#include "framework/bisect/search.h"

#include <algorithm>
#include <vector>

namespace gdrlab::bisect {
namespace {

using Judge = std::function<Outcome(const Mix&)>;

Mix with_range(Mix mix, std::size_t first, std::size_t end) {
  for (std::size_t change = first; change < end; ++change) mix.insert(change);
  return mix;
}

/// With `known`, the first `bad` changes are bad. Returns the longest beginning of them that is
/// good and the shortest that is bad. Any between those is unusable.
std::pair<std::size_t, std::size_t> narrow(const Mix& known, std::size_t bad, const Judge& judge) {
  std::size_t good = 0;
  std::vector<std::size_t> open;
  for (std::size_t length = 1; length < bad; ++length) open.push_back(length);
  while (!open.empty()) {
    const std::size_t length = open[open.size() / 2];
    const Outcome outcome = judge(with_range(known, 0, length));
    if (outcome == Outcome::good) good = length;
    if (outcome == Outcome::bad) bad = length;
    std::erase_if(open,
                  [&](std::size_t each) { return each <= good || each >= bad || each == length; });
  }
  return {good, bad};
}

}  // namespace

Mix find_culprits(std::size_t count, const Judge& judge) {
  Mix culprits;
  Mix suspects;  // Those that were taken because no usable mix told them apart.
  for (std::size_t end = count; end > 0 && judge(culprits) != Outcome::bad;) {
    const auto [good, bad] = narrow(culprits, end, judge);
    culprits = with_range(culprits, good, bad);
    if (bad - good > 1) suspects = with_range(suspects, good, bad);
    end = good;
  }
  for (const std::size_t suspect : suspects) {
    Mix rest = culprits;
    rest.erase(suspect);
    if (judge(rest) == Outcome::bad) culprits = rest;
  }
  return culprits;
}

}  // namespace gdrlab::bisect
