#include "framework/fleet/pairs.h"

#include <fmt/core.h>

#include <array>

#include "framework/base/errors.h"
#include "framework/base/parallel.h"
#include "framework/datapath/counters.h"
#include "framework/datapath/rdma_pair.h"

namespace gdrlab {
namespace {

/// Tests each node with the next, in rounds, so that no node is in two pairs at once. A ring of odd
/// length takes three rounds.
std::vector<PairResult> test_neighbours(const Strings& nodes, std::size_t width,
                                        const PairTest& test) {
  const std::size_t count = nodes.size();
  std::array<std::vector<std::size_t>, 3> rounds;
  for (std::size_t i = 0; i < count; ++i)
    rounds.at(i + 1 == count && i % 2 == 0 ? 2 : i % 2).push_back(i);

  std::vector<PairResult> results(count);
  for (const auto& senders : rounds) {
    in_parallel(senders.size(), std::max<std::size_t>(width / 2, 1), [&](std::size_t turn) {
      const std::size_t i = senders[turn];
      results[i] = test(nodes[i], nodes[(i + 1) % count]);
    });
  }
  return results;
}

/// A node that was the sender or receiver (`part`) of a pair that passed, and is not in `failed`.
std::optional<std::string> proven(const std::vector<PairResult>& ring,
                                  std::string PairResult::*part, const PairResult& failed) {
  for (const auto& pair : ring) {
    if (pair.outcome == PairOutcome::passed && pair.*part != failed.from && pair.*part != failed.to)
      return pair.*part;
  }
  return std::nullopt;
}

}  // namespace

std::string name_of(PairOutcome outcome) {
  return std::array{"passed", "failed", "skipped", "error"}.at(static_cast<std::size_t>(outcome));
}

PairResult try_pair(Fleet& fleet, const std::string& from, const std::string& to) {
  const auto write = [](Node& source, Node& target) {
    const bool counted = has_peer_counters(source) && has_peer_counters(target);
    RdmaPair(source, target).expect_gpudirect(counted);
    return std::string();
  };
  PairResult result{from, to, PairOutcome::passed};
  try {
    fleet.occupy(from, [&](Node& source) {
      fleet.occupy(to,
                   [&](Node& target) { result.message = for_each_rail(source, target, write); });
    });
    result.rails_held = lines(result.message).size();
    return result;
  } catch (const RailFailure& failure) {
    return {from,
            to,
            PairOutcome::failed,
            failure.what(),
            failure.held > 0 ? failure.failed : RailFailure::Adapters{},
            failure.held};
  } catch (const StepFailure& failure) {
    return {from, to, PairOutcome::failed, failure.what()};
  } catch (const Unmet& unmet) {
    return {from, to, PairOutcome::skipped, unmet.what()};
  } catch (const std::exception& error) {
    return {from, to, PairOutcome::error, error.what()};
  }
}

RingResult test_ring(const Strings& nodes, std::size_t width, const PairTest& test) {
  if (nodes.size() < 2) return {};
  const std::vector<PairResult> ring = test_neighbours(nodes, width, test);
  RingResult result{ring};
  const auto retry = [&](const std::string& suspect, const std::string& from,
                         const std::string& to) {
    const PairResult& pair = result.pairs.emplace_back(test(from, to));
    if (pair.outcome == PairOutcome::failed)
      result.blamed[suspect].push_back(fmt::format("from {} to {}: {}", from, to, pair.message));
  };
  for (const auto& pair : ring) {
    if (pair.outcome != PairOutcome::failed) continue;
    if (const auto receiver = proven(ring, &PairResult::to, pair))
      retry(pair.from, pair.from, *receiver);
    if (const auto sender = proven(ring, &PairResult::from, pair)) retry(pair.to, *sender, pair.to);
  }
  return result;
}

}  // namespace gdrlab
