// What gdrlab takes from the host's apt. The real apt runs, with a configuration and mirrors that
// are the test's own.

#include "backends/vm/packages/host_apt.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <poll.h>

#include <thread>

#include "backends/vm/agent/io.h"
#include "backends/vm/packages/archive.h"
#include "backends/vm/packages/snapshot.h"
#include "framework/base/digest.h"
#include "framework/base/process.h"
#include "framework/tests/fakes.h"

namespace gdrlab::vm {
namespace {

using namespace testing;

/// Serves a folder on loopback, to the user "me" with the password "secret".
class GuardedMirror {
 public:
  explicit GuardedMirror(fs::path folder) : folder_(std::move(folder)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof(address);
    if (bind(socket_.get(), generic, size) != 0 || listen(socket_.get(), 4) != 0 ||
        getsockname(socket_.get(), generic, &size) != 0)
      throw_errno("cannot listen on", "loopback");
    url = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::jthread([this](const std::stop_token& stop) {
      for (pollfd waiting{socket_.get(), POLLIN, 0}; !stop.stop_requested();) {
        if (poll(&waiting, 1, 20) == 1)
          serve(UniqueFd(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)));
      }
    });
  }

  std::string url;

 private:
  void serve(const UniqueFd& client) const {
    const std::string request = read_some(client.get()).value_or("");
    if (words(request).size() < 2) return;
    const fs::path file = folder_.string() + words(request)[1];
    const bool is_known = contains(request, "Basic bWU6c2VjcmV0");
    const std::string body = is_known ? slurp(file) : "";
    const char* refusal = is_known ? "404 Not Found" : "401 Unauthorized";
    write_all(client.get(),
              fmt::format("HTTP/1.1 {}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}",
                          body.empty() ? refusal : "200 OK", body.size(), body));
  }

  fs::path folder_;
  UniqueFd socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::jthread thread_;
};

class HostApt : public Test {
 protected:
  HostApt() {
    for (const auto* folder : {"etc/apt/apt.conf.d", "var/lib/apt/lists/partial", "var/cache/apt"})
      fs::create_directories(home / folder);
    write_file(home / "status", "");
    write_file(home / "local/Packages", "");
    write_file(
        home / "apt.conf",
        fmt::format(R"(Dir "{0}/"; Dir::State::status "{0}/status"; APT::Sandbox::User "root";)",
                    home.path().string()));
    setenv("APT_CONFIG", (home / "apt.conf").c_str(), 1);
    for (const std::string owner : {"debian", "vendor"})
      sh(fmt::format(
          "sqop generate-key {0} >{0}.key; sqop extract-cert --no-armor <{0}.key >{0}.gpg", owner));
  }
  ~HostApt() override { unsetenv("APT_CONFIG"); }

  void sh(const std::string& script) {
    check_on_host("set the test up", {{"sh", "-ec", script}}, home.path());
  }

  /// Returns the mirror's address.
  std::string publish(const std::string& folder, const std::string& owner,
                      const std::string& fields = "Label: Debian",
                      const std::string& suite = "stable") {
    const fs::path dists = home / folder / "dists" / suite;
    const std::string index =
        "Package: aa\nVersion: 1\nArchitecture: all\nFilename: aa.deb\nSize: 1\n";
    write_file(dists / "main/binary-amd64/Packages", index);
    write_file(
        dists / "Release",
        fmt::format(
            "Origin: Debian\n{}\nCodename: {}\nDate: Wed, 01 Jan 2020 00:00:00 UTC\n"
            "Architectures: amd64\nComponents: main\nSHA256:\n {} {} main/binary-amd64/Packages\n",
            fields, suite, sha256_of_file(dists / "main/binary-amd64/Packages"), index.size()));
    sh(fmt::format("sqop inline-sign --as=clearsigned {0}.key <{1}/Release >{1}/InRelease", owner,
                   dists.string()));
    return "file:" + (home / folder / "").string();
  }

  void list(const std::string& address, const std::string& suite = "stable",
            const std::string& options = "") {
    append_file(home / "etc/apt/sources.list",
                fmt::format("deb [trusted=yes {}] {} {} main\n", options, address, suite));
  }

  Strings packages_at(const std::string& mirror) {
    ArchiveSource source{mirror, "stable", {"main"}, keyring};
    if (is_frozen(mirror)) source.frozen_mirrors = {mirror};
    return Archive(cache, source, home / "local").names_starting("a");
  }

  TempDir home;
  fs::path keyring = home / "debian.gpg";
  Cache cache{home / "cache"};
  const std::string expired = "Valid-Until: Wed, 08 Jan 2020 00:00:00 UTC";
};

TEST_F(HostApt, AVendorsSourceIsNotTakenForDebians) {
  list(publish("vendor/debian", "vendor"));
  list(publish("vendor/debian-security", "vendor", "Label: Debian-Security", "stable-security"),
       "stable-security");
  EXPECT_THAT([&] { host_mirror(keyring); }, throws_with<TestbedError>("--mirror"));
  EXPECT_EQ(security_mirror_beside("file:/a/debian", keyring), "file:/a/debian-security");

  const std::string mirror = publish("any-name", "debian");
  const std::string security =
      publish("fixes", "debian", "Label: Debian-Security", "stable-security");
  list(security, "stable-security");
  list(mirror);
  for (const auto* script : {"true", "apt-get update -qq"}) {
    sh(script);
    EXPECT_EQ(host_mirror(keyring), mirror) << script;
    EXPECT_EQ(security_mirror_beside(mirror, keyring), security) << script;
  }
}

TEST_F(HostApt, AnExpiredIndexIsCalledSo) {
  EXPECT_THAT(
      [&] { packages_at(publish("old", "debian", expired)); },
      ThrowsMessage<TestbedError>(AllOf(HasSubstr("is expired"), HasSubstr("Check-Valid-Until"),
                                        Not(HasSubstr("network")))));
}

TEST_F(HostApt, ASnapshotMayHaveExpiredButMustBeSigned) {
  EXPECT_THAT(packages_at(publish("debian/20200101T000000Z", "debian", expired)),
              ElementsAre("aa"));
  EXPECT_THAT([&] { packages_at(publish("other/20200101T000000Z", "vendor", expired)); },
              throws_with<TestbedError>("cannot verify"));
}

TEST_F(HostApt, AnIndexMayHaveExpiredIfTheHostSaysSo) {
  const std::string mirror = publish("old", "debian", expired);
  append_file(home / "apt.conf", R"(Acquire::Check-Valid-Until "false";)");
  EXPECT_THAT(packages_at(mirror), ElementsAre("aa"));
}

TEST_F(HostApt, AnEntrysOwnWordOnExpiryCountsForItsMirrorAlone) {
  write_file(home / "etc/apt/sources.list",
             "# A comment\n\ndeb file:/a stable main # check-valid-until=no\n");
  list("file:/b", "stable", "check-valid-until=no");
  write_file(home / "etc/apt/sources.list.d/more.sources",
             "# A comment\n\nTypes: deb\nURIs: file:/c\nSuites: stable\nComponents: main\n\n\n"
             "Types: deb\n# Another\nURIs: file:/d\nSuites: stable\nComponents: "
             "main\nCheck-Valid-Until: no\n");
  EXPECT_THAT((Strings{"file:/a", "file:/b", "file:/c/", "file:/d/"}),
              ElementsAre(Not(Truly(is_frozen)), Truly(is_frozen), Not(Truly(is_frozen)),
                          Truly(is_frozen)));
}

TEST_F(HostApt, TheHostsLoginsAreUsedAndNotCopied) {
  publish("guarded", "debian");
  const GuardedMirror mirror(home / "guarded");
  EXPECT_THAT([&] { packages_at(mirror.url); }, throws_with<TestbedError>("wants a login"));

  for (const auto* file : {"etc/apt/auth.conf", "etc/apt/auth.conf.d/mirror.conf"}) {
    write_file(home / file, "machine " + mirror.url + " login me password secret\n");
    EXPECT_THAT(packages_at(mirror.url), ElementsAre("aa")) << file;
    EXPECT_THAT(host_transport_settings(), Each(Not(HasSubstr("secret"))));
    fs::remove(home / file);
  }
}

TEST(Snapshots, AreNamedByADateOrATime) {
  for (const auto* date : {"2025-01-31", "20250131", "20250131T000000Z", "2025-01-31 00:00"})
    EXPECT_EQ(snapshot_id(date), "20250131T000000Z") << date;
  EXPECT_EQ(snapshot_id("2025-01-31T12:05:09Z"), "20250131T120509Z");
  for (const auto* date :
       {"2025-02-30", "31.01.2025", "01/02/2025", "9999-01-01", "2025-01-31T25:00", "../.."})
    EXPECT_THROW(snapshot_id(date), InputError) << date;
  EXPECT_THAT(snapshot_mirrors("ID", {"file:/archive/debian/"}, "Debian"),
              FieldsAre("file:/archive/debian/ID/", "file:/archive/debian-security/ID/"));
}

}  // namespace
}  // namespace gdrlab::vm
