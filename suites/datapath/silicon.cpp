// Scenarios that need more than soft-RoCE and the proprietary driver give a guest.

#include <net/if_arp.h>

#include "framework/datapath/gpu_probe.h"
#include "framework/datapath/premises.h"
#include "framework/diagnosis/capture/machine_file.h"
#include "framework/node/operations.h"
#include "suites/datapath/matchers.h"

namespace gdrlab {
namespace {

using testing::HasSubstr;

constexpr std::size_t odd_size = (3 << 20) + 1;

auto came_back() { return testing::Field("intact", &RoundTrip::intact, true); }

void memory_keeps_bytes(StepContext& context) {
  GpuProbe probe(context.node);
  const GpuAttributes attributes = probe.attributes();
  EXPECT_TRUE(attributes.gpudirect);
  EXPECT_TRUE(attributes.gpudirect_with_virtual_memory);
  EXPECT_THAT(probe.copy(MemoryKind::gpu, odd_size), came_back());
  EXPECT_THAT(probe.copy(MemoryKind::gpu_virtual, odd_size), came_back());
}

void runtime_memory_keeps_bytes(StepContext& context) {
  const RoundTrip trip = GpuProbe(context.node).copy_with_runtime(odd_size);
  if (trip.failure && trip.failure->call == "dlopen") GTEST_SKIP() << "the node has no libcudart";
  EXPECT_THAT(trip, came_back());
}

void memory_is_exported(StepContext& context) {
  GpuProbe probe(context.node);
  if (!probe.attributes().dma_buf) GTEST_SKIP() << "the driver has no dma-buf; the open one has";
  EXPECT_THAT(probe.copy(MemoryKind::gpu_dma_buf, odd_size), came_back());
}

const Step exported = expectation("GPU memory is exported as a dma-buf", memory_is_exported);

const CppScenario cuda_memory({
    .id = "datapath/cuda-memory",
    .summary = "CUDA gives memory of the kinds that GPUDirect RDMA needs",
    .requirements = {Trait::real_gpu},
    .then = {expectation("plain and mapped memory keep their bytes", memory_keeps_bytes),
             expectation("so does memory from the CUDA Runtime", runtime_memory_keeps_bytes),
             exported},
});

void dma_bufs_carry_bytes(StepContext& context) {
  if (context.capabilities.contains(Trait::real_gpu) &&
      !context.capabilities.contains(Trait::real_nic))
    GTEST_SKIP() << "the node has no RDMA adapter, and software RDMA takes no dma-buf";
  const GuardedRange range{MemoryKind::gpu_dma_buf};
  RdmaPair pair(context.node, *context.peer);
  for (const auto operation : {RdmaOperation::write, RdmaOperation::read})
    EXPECT_THAT(pair.transfer({operation, odd_size, range, range}), arrived_intact(context));
}

// The point release's open driver may not build for a newer kernel.
const Steps open_driver =
    steps::on_connectx_guests({steps::boot_kernel({"kernel/release"}),
                               steps::install({"open-driver/release"}), steps::reboot()});

const CppScenario dmabuf({
    .id = "datapath/dmabuf",
    .summary = "RDMA reaches GPU memory through dma-buf, which needs no peermem",
    .given = open_driver,
    .peer = open_driver,
    .then = {exported, on_every_rail("a write and a read arrive intact", dma_bufs_carry_bytes)},
});

void gpus_reach_each_other(StepContext& context) {
  need_whole_gpus(context.node, "it has no peer access to other GPUs");
  GpuProbe probe(context.node);
  const int gpus = probe.attributes().gpus;
  ASSERT_GE(gpus, 2);
  for (int from = 0; from < gpus; ++from) {
    // Check the NVLinks themselves, because peer access also works over PCIe.
    const std::string links =
        check(context.node, {{"nvidia-smi", "nvlink", "--status", "-i", std::to_string(from)}});
    EXPECT_THAT(links, AllOf(HasSubstr("GB/s"), Not(HasSubstr("inactive"))));
    for (int to = 0; to < gpus; ++to) {
      if (to == from) continue;
      EXPECT_THAT(probe.copy_between(from, to, odd_size), came_back()) << from << " to " << to;
    }
  }
}

const CppScenario nvlink({
    .id = "datapath/nvlink",
    .summary = "Every NVLink is up, and every GPU copies to every other",
    .requirements = {Trait::real_gpu, Trait::nvswitch},
    .then = {expectation("copies with peer access arrive intact", gpus_reach_each_other)},
});

// Under a subnet manager that lacks NDR, small packets pass and those above 400 bytes do not.
void packets_of_every_size_pass(StepContext& context) {
  const std::string address = context.peer->fabric_address();
  // Find the interface by its address: the routing table picks one for all rails of a subnet.
  const Strings own = words(check(
      context.node, {{"ip", "-oneline", "address", "show", "to", context.node.fabric_address()}}));
  ASSERT_GE(own.size(), 2U) << "no interface has " << context.node.fabric_address();
  const std::string& interface = own[1];
  const auto attribute = [&](const std::string& name) {
    return std::stoi(check(context.node, {{"cat", "/sys/class/net/" + interface + "/" + name}}));
  };
  if (attribute("type") != ARPHRD_INFINIBAND)
    GTEST_SKIP() << "the rail's interface " << interface << " is Ethernet, so it has no IPoIB";

  constexpr int headers = 48;  // The IPv6 and ICMP headers.
  for (const int size : {56, 1000, attribute("mtu") - headers, 60'000}) {
    const auto ping = context.node.run({{"ping", "-I", interface, "-A", "-c", "3", "-w", "10", "-s",
                                         std::to_string(size), address}});
    EXPECT_TRUE(ping.ok()) << ping.out << ping.err;
  }
}

const CppScenario ipoib({
    .id = "datapath/ipoib",
    .summary = "IP over InfiniBand carries small, full and fragmented packets",
    .reference = "https://bugs.debian.org/1074350",
    .tags = {"smoke"},
    .requirements = {Trait::infiniband},
    .given = steps::on_connectx_guests({steps::install({"iputils-ping"})}),
    .peer = Steps{},
    .then = {on_every_rail("the peer answers each size", packets_of_every_size_pass)},
});

void writes_are_fast(StepContext& context) {
  const auto thresholds = profile_of(context.machine).performance;
  const Measurement measurement = RdmaPair(context.node, *context.peer).measure();
  EXPECT_THAT(shortfalls(measurement, thresholds), testing::IsEmpty());
  *context.remark = describe(measurement);
}

const CppScenario bandwidth({
    .id = "datapath/bandwidth",
    .summary = "Writes between GPUs have the bandwidth and latency of the machine's profile",
    .requirements = {Trait::real_gpu, Trait::real_nic},
    .peer = Steps{},
    .then = {on_every_rail("8 MiB and 1 byte are within the thresholds", writes_are_fast)},
});

}  // namespace
}  // namespace gdrlab
