// The emulated silicon and the stand-ins, under NVIDIA's real driver.

#include "backends/vm/tests/guest/lab.h"
#include "framework/base/resources.h"
#include "framework/datapath/rdma_pair.h"

namespace gdrlab::vm {
namespace {

using namespace testing;
using Emulation = GuestTest;

std::optional<FailedCall> register_gpu_memory(Node& node) {
  return gdrlab::register_gpu_memory(node, 100'000);
}

TEST_F(Emulation, UdevLoadsTheRealDriverForTheProfilesGpus) {
  on_guest({steps::install({"ofed"}), steps::install({"driver"}), steps::reboot()}, [](Node& node) {
    EXPECT_EQ(sh(node, "lspci -k -d 10de:20b0 | grep -c 'in use: nvidia$'"), "8");
    EXPECT_EQ(sh(node, "lspci -d 10de:1af1 | wc -l"), "6");
    EXPECT_EQ(sh(node, "lspci -d 15b3:101b | wc -l"), "8");
    EXPECT_EQ(sh(node, "systemctl is-active openibd"), "active");
  });
}

TEST_F(Emulation, NvidiaSmiListsTheGpusOnlyWhileTheRealLibraryStarts) {
  on_guest(steps::healthy(), [](Node& node) {
    EXPECT_FALSE(has_module(node, "nvidia_uvm")) << "the diagnosis has loaded it";
    EXPECT_EQ(
        sh(node,
           "nvidia-smi --query-gpu=pci.bus_id --format=csv,noheader | cut -c 5- | tr A-F a-f"),
        sh(node, "lspci -D -d 10de:20b0 | cut -d ' ' -f 1"));
    EXPECT_THAT(sh(node, "nvidia-smi"), AllOf(HasSubstr("A100"), Not(HasSubstr("ERR!"))));
    EXPECT_THAT(sh(node, "dmesg"), Not(HasSubstr("RmInitAdapter")));

    sh(node,
       "rmmod nvidia_peermem nvidia_uvm nvidia_drm nvidia_modeset nvidia; rm $(modinfo -n "
       "nvidia-current)");
    EXPECT_THAT(sh(node, "! nvidia-smi"), HasSubstr("couldn't communicate with the NVIDIA driver"));
    sh(node, "rm $(readlink -f /usr/lib/x86_64-linux-gnu/libnvidia-ml.so.1)");
    EXPECT_THAT(sh(node, "! nvidia-smi"), HasSubstr("couldn't find libnvidia-ml.so"));
  });
}

TEST_F(Emulation, TheCudaStandInAnswersAsTheRealLibraryDoes) {
  on_guest(steps::healthy(), [](Node& node) {
    node.put("/root/cuda-answers", read_file(helper_path("cuda-answers")));
    EXPECT_EQ(sh(node, "chmod +x /root/cuda-answers; /root/cuda-answers"),
              trim(read_file(data_path("fixtures/cuda/real-answers.txt"))));
  });
}

TEST_F(Emulation, EverythingUnloadsAndBytesStillMoveAfterAReload) {
  const std::string flow = R"yaml(
peer: healthy
given: healthy
when:
  - gpudirect: works
  - run: test "$(cat /sys/class/misc/gdrlab-gpu/pins)" = 0
  - run: rmmod nvidia_peermem nvidia_uvm nvidia_drm nvidia_modeset nvidia ib_peer_mem mlx_compat
  - run: test ! -e /sys/kernel/mm/memory_peers; test "$(cat /sys/module/gdrlab_gpu/refcnt)" = 0
  - load: nvidia-peermem
then:
  - gpudirect: works
  - run: rmmod nvidia_peermem nvidia_uvm nvidia gdrlab_gpu gdrlab_pci
  - run: test -z "$(lspci -d 10de:)"; ! grep gdrlab /proc/iomem
)yaml";
  EXPECT_THAT(run_flow(flow), has_verdict(Verdict::passed));
}

TEST_F(Emulation, BytesMoveWhenThePeersAddressIsResolvedLate) {
  const std::string flow = R"yaml(
peer: healthy
given: healthy
when:
  - run: |
      probes=/proc/sys/net/ipv4/neigh/eth0/mcast_solicit
      echo 0 >$probes
      systemd-run sh -c "until ip neighbour | grep FAILED; do sleep 1; done; echo 3 >$probes"
then:
  - gpudirect: works
  - run: grep 3 /proc/sys/net/ipv4/neigh/eth0/mcast_solicit
)yaml";
  EXPECT_THAT(run_flow(flow), has_verdict(Verdict::passed));
}

TEST_F(Emulation, AKilledProcessLeavesNoPin) {
  on_guest(steps::healthy(), [](Node& node) {
    const std::string pins = "cat /sys/class/misc/gdrlab-gpu/pins";
    const auto hold_and_give_up = [&] {
      EXPECT_EQ(sh(node, pins), "1");
      EXPECT_FALSE(node.run({{"rmmod", "nvidia_peermem"}}).ok());
      sh(node, "pkill -KILL gdrlab-probe");
    };
    const TransferPlan plan{.source = {MemoryKind::host}, .timeout = 30s};
    EXPECT_THROW(RdmaPair(node, node).transfer(plan, hold_and_give_up), StepFailure);
    EXPECT_EQ(sh(node, pins), "0");
    EXPECT_EQ(sh(node, "cat /sys/kernel/mm/memory_peers/nv_mem/num_dealloc_mrs"), "1");
    unload_module(node, "nvidia_peermem");
  });
}

TEST_F(Emulation, FreeingRegisteredMemoryRevokesItsPinThroughPeermem) {
  on_guest(steps::healthy(), [](Node& node) {
    node.put("/root/revoke.c", R"c(
      void **ibv_get_device_list(), *ibv_open_device(), *ibv_alloc_pd(), *ibv_reg_mr();
      #define SHOW system("cd /sys/kernel/mm/memory_peers/nv_mem; echo $(cat num_free_callbacks " \
                          "num_dealloc_mrs /sys/class/misc/gdrlab-gpu/pins)")
      int main() {
        void *context, *region;
        char *memory;
        if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
            cuMemAlloc_v2(&memory, 200000L)) return 1;
        region = ibv_reg_mr(ibv_alloc_pd(ibv_open_device(*ibv_get_device_list(0L))),
                            memory + 5000, 100000L, 1);
        return !region || SHOW || cuMemFree_v2(memory) || SHOW || ibv_dereg_mr(region) || SHOW;
      })c");
    EXPECT_THAT(lines(sh(node,
                         "cd /root; gcc -w -std=gnu89 revoke.c -l:libibverbs.so.1 "
                         "/usr/lib/gdrlab/libcuda.so.1; ./a.out")),
                ElementsAre("0 0 1", "1 0 0", "1 1 0"));
    unload_module(node, "nvidia_peermem");
  });
}

TEST_F(Emulation, CudaStandInHidesNoBrokenPackage) {
  on_guest(steps::healthy(), [](Node& node) {
    EXPECT_EQ(register_gpu_memory(node), std::nullopt);
    sh(node, "rmmod nvidia_uvm; rm /lib/modules/*/updates/dkms/nvidia-current-uvm.ko");
    EXPECT_THAT(register_gpu_memory(node), Optional(FieldsAre("cuInit", 999, _)));
    sh(node, "rm \"$(readlink -f /usr/lib/x86_64-linux-gnu/libcuda.so.1)\"");
    EXPECT_THAT(register_gpu_memory(node), Optional(FieldsAre("cuInit", 803, _)));
  });
}

TEST_F(Emulation, CudaWaitsForAFabricManagerThatMatchesTheLoadedDriver) {
  on_guest(steps::healthy(), [](Node& node) {
    sh(node, "systemctl stop nvidia-fabricmanager");
    EXPECT_THAT(register_gpu_memory(node), Optional(FieldsAre("cuInit", 802, _)));
    sh(node, "sed s/^version=./version=1/ /usr/bin/nv-fabricmanager >/root/other");
    EXPECT_THAT(node.run({{"sh", "/root/other"}}).err,
                HasSubstr(sh(node, "cat /sys/module/nvidia/version")));
    EXPECT_THAT(register_gpu_memory(node), Optional(FieldsAre("cuInit", 802, _)));
    sh(node, "systemctl start nvidia-fabricmanager");
    EXPECT_EQ(register_gpu_memory(node), std::nullopt);
  });
}

TEST_F(Emulation, EachRestoredGuestHasItsOwnIdentityEntropyAndTheTime) {
  Strings seen;
  for (int copy = 0; copy < 2; ++copy) {
    on_guest({}, [&](Node& node) {
      const auto started = std::time(nullptr);
      EXPECT_GE(std::stol(sh(node, "date +%s")), started - 5);
      seen.push_back(sh(node, "cat /etc/machine-id"));
      seen.push_back(sh(node, "cat /proc/sys/kernel/random/uuid"));
    });
  }
  EXPECT_THAT(std::set(seen.begin(), seen.end()), SizeIs(4));
}

TEST_F(Emulation, ANodeTimesCommandsOutAndSurvivesAPowerCut) {
  on_guest({}, [](Node& node) {
    EXPECT_TRUE(node.run({.argv = {"sleep", "600"}, .timeout = 1s}).timed_out);
    EXPECT_EQ(node.run({{"no-such-program"}}).status, 127);
    const std::string odd = "/root/a b/$(x)'";
    node.put(odd, std::string("\0\xff", 2));
    const std::string boot = sh(node, "sync; cat /proc/sys/kernel/random/boot_id");
    node.cut_power();
    EXPECT_NE(sh(node, "cat /proc/sys/kernel/random/boot_id"), boot);
    EXPECT_EQ(node.get(odd), std::string("\0\xff", 2));
  });
}

}  // namespace
}  // namespace gdrlab::vm
