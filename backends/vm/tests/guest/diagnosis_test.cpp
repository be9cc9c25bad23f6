// The survey and the checks, on the real kernel, driver and tools.

#include "framework/report/diagnosis.h"

#include "backends/vm/tests/guest/lab.h"

namespace gdrlab::vm {
namespace {

using namespace testing;
using Doctor = GuestTest;

Outlook outlook(const Diagnosis& diagnosis, std::size_t gpu, const std::string& nic) {
  for (const auto& path : diagnosis.gpus.at(gpu).paths) {
    if (path.nic == nic) return path.outlook;
  }
  throw std::out_of_range(nic);
}

/// Prints the switch port on which it has turned ACS on.
constexpr auto plant_faults = R"sh(
rm /etc/modules-load.d/peermem.conf /etc/libibverbs.d/rxe.driver
ip link set eth0 down
echo '* hard memlock 64' >/etc/security/limits.d/low.conf
mkdir -p /var/lib/dkms/nvidia/390.48

module=$(modinfo --filename nvidia-current-peermem)
mkdir -p "/root/initramfs/usr${module%/*}" && cd /root/initramfs
{ sed s/version=5/version=4/ "$module"; echo; } >"usr$module"
find . | cpio --quiet -o -H newc | gzip >"/boot/initrd.img-$(uname -r)"

gpu=$(lspci -D -d 10de:20b0 | sed -n '1s/ .*//p')
port=$(basename "$(readlink -f "/sys/bus/pci/devices/$gpu/..")")
setpci -s "$port" ECAP_ACS+6.w=1d
echo "$port"
)sh";

TEST_F(Doctor, FindsNothingOnAHealthyGuestAndThenWhatIsPlanted) {
  on_guest(steps::healthy(), [](Node& node) {
    sh(node, "echo nvidia-peermem >/etc/modules-load.d/peermem.conf");
    const Diagnosis healthy = diagnose(node);
    EXPECT_THAT(healthy.findings, IsEmpty()) << describe(healthy);
    EXPECT_THAT(
        healthy.unknown,
        ElementsAre(Key("adapter-firmware-fault"), Key("gpu-memory-remap-pending"),
                    Key("gpu-throttled"), Key("imex-channel-missing"), Key("nvlink-fabric-stale")));
    EXPECT_EQ(outlook(healthy, 7, "rxe0"), Outlook::works);

    const std::string port = sh(node, plant_faults);
    const Diagnosis faulty = diagnose(node);
    EXPECT_THAT(faulty.causes(), ElementsAre("acs-redirect", "verbs-providers-missing", "link-down",
                                             "dkms-stale-tree", "stale-initramfs",
                                             "peermem-lost-at-reboot", "memlock-limit"))
        << describe(faulty);
    EXPECT_THAT(faulty.findings.at(0).evidence, ElementsAre(HasSubstr(port)));
    EXPECT_EQ(outlook(faulty, 7, "rxe0"), Outlook::blocked);
  });
}

}  // namespace
}  // namespace gdrlab::vm
