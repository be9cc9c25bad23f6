#pragma once

#include "framework/diagnosis/facts.h"

namespace gdrlab {

constexpr unsigned nvidia_vendor = 0x10de;
constexpr unsigned network_class = 0x02;
constexpr unsigned display_class = 0x03;
constexpr unsigned nvswitch_class = 0x068000;

/// In the terms of `nvidia-smi topo -m`, nearest first.
enum class Distance {
  pix,   ///< One PCIe switch.
  pxb,   ///< Several switches, and no host bridge.
  phb,   ///< One host bridge.
  node,  ///< Two host bridges of one NUMA node.
  sys,   ///< Anything further.
};

std::string name_of(Distance distance);
Distance distance(const PciFunction& a, const PciFunction& b);

/// The switch ports at which traffic between the two is routed. None, if it must pass the CPU.
Strings ports_between(const PciFunction& a, const PciFunction& b);

/// An adapter that does RDMA, or would if its driver ran.
struct Nic {
  std::string name;  ///< The RDMA device's, or else the function's address.
  const PciFunction* function = nullptr;
  const RdmaDevice* device = nullptr;
};

// These are in the order of PCI addresses, which is also nvidia-smi's.
std::vector<PciFunction> gpus_of(const Facts& facts);
std::vector<PciFunction> nvswitches_of(const Facts& facts);
std::vector<Nic> nics_of(const Facts& facts);

const PciFunction* function_at(const Facts& facts, const std::string& address);

/// The NICs on the bus than which none is nearer to the GPU.
std::vector<Nic> nearest_nics(const std::vector<Nic>& nics, const PciFunction& gpu);

/// From nvidia-smi or the PCI id database.
std::optional<std::string> model_of(const Facts& facts, const PciFunction& gpu);

}  // namespace gdrlab
