#include "framework/datapath/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "framework/support/errors.h"

namespace gdrlab {
namespace {

std::string bytes_from(std::uint64_t seed, std::size_t size) {
  std::mt19937_64 generator(seed);
  std::string bytes(size, '\0');
  std::ranges::generate(bytes, [&] { return static_cast<char>(generator()); });
  return bytes;
}

std::string inverted(std::string bytes) {
  for (char& byte : bytes) byte = static_cast<char>(~byte);
  return bytes;
}

/// Zero where there is no client, or no such counter.
long peer_registrations(Node& node) {
  // The second place is the OFED stand-in's, on kernels that let no module add to the first.
  const auto counters = node.run({{"sh", "-c",
                                   "cat /sys/kernel/mm/memory_peers/*/num_alloc_mrs "
                                   "/sys/module/*/memory_peers/*/num_alloc_mrs"}});
  long total = 0;
  for (const auto& count : lines(counters.out)) total += std::stol(count);
  return total;
}

void expect_no(const std::optional<FailedCall>& failure, std::string_view where) {
  if (!failure) return;
  throw StepFailure(fmt::format("on the {}, {}", where, describe(*failure)), describe(*failure));
}

}  // namespace

Transfer rdma_write(Node& source, Node& target, const TransferPlan& plan) {
  std::ignore = source.fabric_address();  // A node with no fabric says so before any work is done.
  std::random_device entropy;
  Transfer transfer{plan, std::uniform_int_distribution<std::uint64_t>()(entropy)};
  transfer.sent = bytes_from(transfer.seed, plan.size);

  // Every byte of the destination starts out wrong, so none can arrive by chance.
  Probe sender(source, plan.from, transfer.sent, plan.gpu);
  Probe receiver(target, plan.to, inverted(transfer.sent), plan.gpu);
  const long source_count = peer_registrations(source);
  const long target_count = peer_registrations(target);

  expect_no(receiver.serve([&](int port) {
    expect_no(sender.write_to(target.fabric_address(), port), "sending node");
  }),
            "receiving node");

  transfer.before = receiver.before();
  transfer.after = receiver.after();
  transfer.source_registrations = peer_registrations(source) - source_count;
  transfer.target_registrations = peer_registrations(target) - target_count;
  return transfer;
}

Strings flaws_in(const Transfer& transfer, bool counted) {
  Strings flaws;
  if (transfer.before.size() != transfer.sent.size() || transfer.before == transfer.sent) {
    flaws.emplace_back("the destination was not seen to hold other bytes before the transfer");
  }
  if (transfer.after != transfer.sent) {
    const auto wrong = std::ranges::mismatch(transfer.sent, transfer.after).in1;
    flaws.push_back(
        fmt::format("what arrived differs from what was sent, first at byte {} of {} "
                    "(seed {})",
                    wrong - transfer.sent.begin(), transfer.sent.size(), transfer.seed));
  }
  if (counted && transfer.plan.from == MemoryKind::gpu && transfer.source_registrations < 1) {
    flaws.emplace_back("no peer client registered the sending node's memory");
  }
  if (counted && transfer.plan.to == MemoryKind::gpu && transfer.target_registrations < 1) {
    flaws.emplace_back("no peer client registered the receiving node's memory");
  }
  return flaws;
}

void expect_delivered(const Transfer& transfer, bool counted) {
  const std::string flaws = join(flaws_in(transfer, counted), "; ");
  if (!flaws.empty()) throw StepFailure(flaws, flaws);
}

}  // namespace gdrlab
