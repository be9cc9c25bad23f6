#include "framework/packages/move.h"

#include <fmt/core.h>

#include "framework/base/process.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;

/// Each line is a package, its source and its version.
Move move_on(const std::string& node, const Strings& targets) {
  PackageVersions installed;
  PackageState state;
  for (const auto& line : lines(node)) {
    const Strings fields = words(line);
    installed[fields.at(0)] = fields.at(2);
    state.set_source(fields[0], fields[1]);
  }
  return Move::to(targets, installed, state);
}

constexpr auto debian_node = R"(nvidia-kernel-dkms drivers 535.261.03-1
libcuda1 drivers 535.261.03-1
nvidia-modprobe modprobe 535.161.07-1
nvidia-fabricmanager-535 manager 535.261.03-1
mlnx-ofed-kernel-dkms ofed 24.04-1
mlnx-ofed-kernel-utils ofed 24.04-1
linux-image-amd64 signed 6.1.176-1
linux-headers-amd64 linux 6.1.176-1
linux-image-6.1.0-50-amd64 signed 6.1.176-1)";

constexpr auto prebuilt = R"(linux-modules-nvidia-535-server-nvidia restricted 5.15.0-1053.54
linux-modules-nvidia-535-server-5.15.0-1053-nvidia restricted 5.15.0-1053.54
nvidia-kernel-common-535-server drivers 535.161.08-0ubuntu2
nvidia-utils-535-server drivers 535.161.08-0ubuntu2
nvidia-imex-535 imex 1:535.161.08-1
libnvidia-nscq-535 nscq 535.161.08-1)";

TEST(Move, TakesAPackagesSiblingsAlong) {
  for (const std::string name : {"driver", "libcuda1"}) {
    const PackageRequest request = move_on(debian_node, {name + "=535.309.01-2"}).request;
    EXPECT_THAT(request.names,
                ElementsAre("nvidia-kernel-dkms=535.309.01-2", "libcuda1=535.309.01-2"));
    EXPECT_THAT(request.matching, ElementsAre("nvidia-fabricmanager"));
  }
  const PackageRequest both = move_on(debian_node, {"ofed=24.10-1", "kernel=6.1.195-1"}).request;
  EXPECT_THAT(both.names,
              ElementsAre("mlnx-ofed-kernel-dkms=24.10-1", "mlnx-ofed-kernel-utils=24.10-1",
                          "linux-headers-amd64=6.1.195-1", "linux-image-amd64=6.1.195-1"));
  EXPECT_THAT(both.matching, IsEmpty());
}

TEST(Move, FollowsPrebuiltModulesToAnotherBranch) {
  const PackageRequest request = move_on(prebuilt, {"driver=550.90.07"}).request;
  EXPECT_THAT(request.names,
              UnorderedElementsAre("nvidia-kernel-common-550-server=550.90.07[-+~.]**",
                                   "nvidia-utils-550-server=550.90.07[-+~.]**",
                                   "nvidia-imex-550=1:550.90.07[-+~.]**",
                                   "linux-modules-nvidia-550-server-nvidia"));
  EXPECT_THAT(
      MatchingPackages::of(request, {}, {{"nvidia-kernel-common-550-server", "550.90.07-1"}}).names,
      ElementsAre("libnvidia-nscq-550"));
}

/// Whether the real apt takes `version` for the one that `--to aa=WANTED` asks for.
bool apt_takes(const std::string& version, const std::string& wanted,
               const std::string& installed) {
  const TempDir root;
  write_file(
      root / "status",
      fmt::format("Package: aa\nStatus: install ok installed\nArchitecture: all\nVersion: {}\n",
                  version));
  const Strings names = move_on("aa aa " + installed, {"aa=" + wanted}).request.names;
  return run_on_host({{"apt-get", "--simulate", "-o", "Dir=" + root.path().string(), "-o",
                       "Dir::State::status=" + (root / "status").string(), "install", names.at(0)}})
             .status == 0;
}

TEST(Move, NamesVersionsAsTheRealAptReadsThem) {
  for (const auto* version : {"2.10-1", "2.10+ds-1", "2.10.3-0+deb12u1"})
    EXPECT_TRUE(apt_takes(version, "2.10", "1-1")) << version;
  EXPECT_TRUE(apt_takes("1:2.10-1", "2.10", "1:1-1"));
  EXPECT_TRUE(apt_takes("2.10", "2.10", "1"));
  EXPECT_FALSE(apt_takes("2.10-1", "2.1", "1-1"));
  EXPECT_FALSE(apt_takes("2.10-2", "2.10-1", "1-1"));
}

TEST(Move, NeedsSomethingToMove) {
  EXPECT_THAT([] { move_on(prebuilt, {"ofed=24.10"}); }, throws_with<Unmet>("is its ofed"));
  EXPECT_THAT([] { move_on("bash bash 5", {}); }, throws_with<Unmet>("is its driver"));
  for (const auto* text : {"driver", "driver=", "=1", "-o=1", "a b=1", "driver=1;reboot"})
    EXPECT_THAT([&] { check_target(text); }, throws_with<InputError>("NAME=VERSION")) << text;
}

TEST(Move, BackUndoesUpgradesRemovalsAndAdditions) {
  EXPECT_THAT(Move::back({{"same", "1"}, {"moved", "1"}, {"removed", "1"}},
                         {{"same", "1"}, {"moved", "2"}, {"added", "2"}})
                  .names,
              ElementsAre("moved=1", "removed=1", "added-"));
}

}  // namespace
}  // namespace gdrlab
