#include "framework/diagnosis/logs/ranking.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace gdrlab::explain {
namespace {

/// A hint multiplies or divides a candidate's weight by this: enough to lift fifth place to first.
constexpr double hint_factor = 6;
constexpr std::size_t most_evidence = 6;

/// A signature that the logs have shown.
struct Hit {
  const Signature* signature;
  Strings evidence;
};

/// What the hits say about one cause.
struct Suspect {
  Finding finding;
  double score = 0;
  bool favourite = false;  ///< It is the likeliest candidate for some message.
};

void add_evidence(Strings& evidence, const Strings& more) {
  for (const auto& line : more) {
    if (evidence.size() < most_evidence && !includes(evidence, line)) evidence.push_back(line);
  }
}

class Ranking {
 public:
  Ranking(const Causes& causes, std::vector<Hit> hits) : causes_(causes), hits_(std::move(hits)) {
    for (const auto& hit : hits_) {
      if (hit.signature->certain) suspect(hit.signature->causes[0], hit);
    }
    for (const auto& hit : hits_) {
      if (!hit.signature->certain && !hit.signature->causes.empty()) weigh(hit);
    }
    for (const auto& hit : hits_) cite_hint(hit);
  }

  Findings findings() && {
    std::ranges::sort(suspects_, {}, [this](const Suspect& each) {
      const Finding& finding = each.finding;
      return std::tuple(finding.severity, !finding.certain, finding.certain ? 0 : -each.score,
                        causes_.rank(finding.cause));
    });
    put_causes_before_their_effects();
    Findings ranked;
    for (auto& each : suspects_) ranked.push_back(std::move(each.finding));
    return causes_.conclude(std::move(ranked));
  }

 private:
  Suspect* find(const std::string& cause) {
    const auto found =
        std::ranges::find(suspects_, cause, [](const Suspect& each) { return each.finding.cause; });
    return found == suspects_.end() ? nullptr : &*found;
  }

  /// The most severe message about a cause decides how it is reported, and is quoted first.
  Suspect& suspect(const std::string& cause, const Hit& hit) {
    const Signature& signature = *hit.signature;
    Finding finding{.cause = cause,
                    .severity = signature.severity,
                    .evidence = hit.evidence,
                    .remedy = signature.remedy,
                    .next_check = signature.check,
                    .certain = signature.certain};
    Suspect* known = find(cause);
    if (known == nullptr) return suspects_.emplace_back(Suspect{std::move(finding)});
    if (finding.severity < known->finding.severity) std::swap(finding, known->finding);
    add_evidence(known->finding.evidence, finding.evidence);
    return *known;
  }

  /// Shares one point among the candidates for a message, unless a certain cause accounts for it.
  void weigh(const Hit& hit) {
    const Strings& candidates = hit.signature->causes;
    if (credit_to_certain_cause(hit)) return;

    std::vector<double> weights;
    for (const auto& cause : candidates) {
      weights.push_back(hinted_weight(cause) / static_cast<double>(weights.size() + 1));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      Suspect& candidate = suspect(candidates[i], hit);
      candidate.score += weights[i] / total;
      candidate.favourite |= weights[i] == std::ranges::max(weights);
    }
  }

  bool credit_to_certain_cause(const Hit& hit) {
    const Strings& candidates = hit.signature->causes;
    const Severity severity = hit.signature->severity;
    for (const auto& cause : candidates) {
      Suspect* known = find(cause);
      if (known && known->finding.certain && known->finding.severity != Severity::info) {
        known->finding.severity = std::min(known->finding.severity, severity);
        add_evidence(known->finding.evidence, hit.evidence);
        return true;
      }
    }
    const auto effect = std::ranges::find_if(candidates, [&](const std::string& cause) {
      return std::ranges::any_of(suspects_, [&](const Suspect& root) {
        return root.finding.certain && root.finding.severity <= severity &&
               causes_.leads_to(root.finding.cause, cause);
      });
    });
    if (effect != candidates.end()) suspect(*effect, hit);
    return effect != candidates.end();
  }

  [[nodiscard]] double hinted_weight(const std::string& cause) const {
    double weight = 1;
    for (const auto& hit : hits_) {
      if (includes(hit.signature->supports, cause)) weight *= hint_factor;
      if (includes(hit.signature->contradicts, cause)) weight /= hint_factor;
    }
    return weight;
  }

  void cite_hint(const Hit& hit) {
    for (const auto& cause : hit.signature->supports) {
      if (Suspect* known = find(cause)) add_evidence(known->finding.evidence, {hit.evidence[0]});
    }
  }

  /// Ranks a certain cause, or a message's likeliest, above what it leads to. For example, a failed
  /// build is certain, but the reader wants its probable reason first.
  void put_causes_before_their_effects() {
    for (auto each = suspects_.begin(); each != suspects_.end(); ++each) {
      const Finding& cause = each->finding;
      if (cause.severity == Severity::info || !(cause.certain || each->favourite)) continue;
      const auto effect = std::find_if(suspects_.begin(), each, [&](const Suspect& other) {
        return (cause.certain || cause.severity == other.finding.severity) &&
               causes_.leads_to(cause.cause, other.finding.cause);
      });
      std::rotate(effect, each, each + 1);
    }
  }

  const Causes& causes_;
  std::vector<Hit> hits_;
  std::vector<Suspect> suspects_;
};

}  // namespace

Strings evidence_for(const Signature& signature, const Sightings& sightings) {
  const auto seen = [&](const auto& pattern) { return sightings.contains(pattern.get()); };
  if (!seen(signature.match) || seen(signature.unless)) return {};
  const Sighting& match = sightings.at(signature.match.get());
  Strings evidence = match.evidence;

  if (signature.with) {
    if (!seen(signature.with)) return {};
    add_evidence(evidence, {sightings.at(signature.with.get()).evidence[0]});
  }
  if (signature.differs_from) {
    if (!seen(signature.differs_from)) return {};
    // NVML prints 570.124 for 570.124.06, and narrow tables cut versions short.
    const Sighting& other = sightings.at(signature.differs_from.get());
    if (match.version.starts_with(other.version) || other.version.starts_with(match.version)) {
      return {};
    }
    add_evidence(evidence, other.evidence);
  }
  return evidence;
}

Findings rank(const Signatures& signatures, const Sightings& sightings) {
  std::vector<Hit> hits;
  for (const auto& signature : signatures.all()) {
    Strings evidence = evidence_for(signature, sightings);
    if (!evidence.empty()) hits.push_back({&signature, std::move(evidence)});
  }
  return Ranking(signatures.causes(), std::move(hits)).findings();
}

}  // namespace gdrlab::explain
