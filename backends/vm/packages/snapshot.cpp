#include "backends/vm/packages/snapshot.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "framework/base/errors.h"
#include "framework/base/process.h"

namespace gdrlab::vm {
namespace {

/// The address that the host's apt has under this setting, up to the snapshot's name.
std::string known_to_apt(const std::string& setting) {
  const Command query{{"apt-config", "shell", "uri", "Acquire::Snapshots::URI::" + setting}};
  std::string address;
  RE2::PartialMatch(check_on_host("read the host's apt configuration", query),
                    "='(.*)/@SNAPSHOTID@", &address);
  return address;
}

std::string under(std::string archive, const std::string& id) {
  if (!archive.ends_with("/")) archive += "/";
  return archive + id + "/";
}

}  // namespace

std::string snapshot_id(const std::string& date) {
  static const RE2 form(
      R"((\d{4})-?(\d\d)-?(\d\d)(?:[T ]([01]\d|2[0-3]):?([0-5]\d):?([0-5]\d)?Z?)?)");
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  std::array<std::string, 3> time;
  const bool has_form =
      RE2::FullMatch(trim(date), form, &year, &month, &day, time.data(), &time[1], &time[2]);
  const auto parsed = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
  if (!has_form || !parsed.ok())
    throw InputError(fmt::format(
        "--snapshot takes a date such as 2025-01-31 or 20250131T120000Z, not '{}'", date));
  if (std::chrono::sys_days(parsed) >
      std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()))
    throw InputError(fmt::format("--snapshot {} is in the future", date));
  return fmt::format("{:04}{:02}{:02}T{:0>2}{:0>2}{:0>2}Z", year, month, day, time[0], time[1],
                     time[2]);
}

Mirrors snapshot_mirrors(const std::string& id, Mirrors given, const std::string& origin) {
  if (given.main.empty()) given.main = known_to_apt("Origin::" + origin);
  if (given.main.empty()) {
    throw InputError(
        "this host's apt does not know where the snapshots are. Give that archive with --mirror, "
        "as in https://HOST/archive/debian.");
  }
  if (given.security.empty()) {
    given.security = given.main;
    RE2::Replace(&given.security, "/debian/?$", "/debian-security");
  }
  return {under(given.main, id), under(given.security, id)};
}

}  // namespace gdrlab::vm
