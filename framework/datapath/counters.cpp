#include "framework/datapath/counters.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <map>

namespace gdrlab {

namespace {

std::map<std::string, long> totals_on(Node& node) {
  // The second place is the OFED stand-in's, on kernels that let no module add to the first.
  const auto listing = node.run({{"sh", "-c",
                                  "grep -sH . /sys/kernel/mm/memory_peers/*/num_* "
                                  "/sys/module/*/memory_peers/*/num_* "
                                  "/sys/class/misc/gdrlab-gpu/pins"}});
  std::map<std::string, long> totals;
  for (const auto& line : lines(listing.out)) {
    std::string name;
    long count = 0;
    if (RE2::FullMatch(line, R"(.*/(\w+):(\d+))", &name, &count)) totals[name] += count;
  }
  return totals;
}

}  // namespace

bool has_peer_counters(Node& node) { return totals_on(node).contains("num_alloc_mrs"); }

PeerCounters peer_counters(Node& node) {
  auto totals = totals_on(node);
  return {.registrations = totals["num_alloc_mrs"],
          .invalidations = totals["num_free_callbacks"],
          .regions = totals["num_alloc_mrs"] - totals["num_dealloc_mrs"],
          .pages = totals["num_reg_pages"] - totals["num_dereg_pages"],
          .pins = totals["pins"]};
}

PeerCounters operator-(const PeerCounters& now, const PeerCounters& earlier) {
  return {now.registrations - earlier.registrations, now.invalidations - earlier.invalidations,
          now.regions - earlier.regions, now.pages - earlier.pages, now.pins - earlier.pins};
}

std::ostream& operator<<(std::ostream& stream, const PeerCounters& counters) {
  return stream << fmt::format(
             "{} registrations and {} invalidations; {} regions, {} pages and {} pins are held",
             counters.registrations, counters.invalidations, counters.regions, counters.pages,
             counters.pins);
}

}  // namespace gdrlab
