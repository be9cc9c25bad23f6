#pragma once

#include "framework/diagnosis/facts.h"
#include "framework/machine/profile.h"

namespace gdrlab {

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

/// For each of the two functions, the bridges above it that it does not share, from the top down.
std::pair<Strings, Strings> branches(const PciFunction& a, const PciFunction& b);

/// A PCI address without its function number. The functions of one adapter share it.
std::string slot_of(const std::string& address);

/// Whether this is a ConnectX's Data Direct function: a second PCIe path to a GPU, with no port.
bool is_data_direct(const PciFunction& function);

/// Whether the function is a root port of NVIDIA's own CPU.
bool is_grace_port(const PciFunction& function);

/// Whether the GPU has a C2C link to its CPU, over which GPUDirect RDMA needs no PCIe switch.
bool has_c2c(const PciFunction& gpu);

/// Whether the function belongs to a ConnectX that leads only to NVLink 5 switches.
bool is_nvlink_bridge(const Facts& facts, const std::string& address);

/// Whether the machine has NVSwitches, on its bus or behind an NVLink bridge.
bool has_nvlink_switches(const Facts& facts);

/// An adapter that does RDMA, or would if its driver ran.
struct Nic {
  std::string name;  ///< The RDMA device's name, or else the PCI address.
  const PciFunction* function = nullptr;
  const RdmaDevice* device = nullptr;
};

// These are in the order of PCI addresses, which is also nvidia-smi's.
std::vector<PciFunction> gpus_of(const Facts& facts);
std::vector<PciFunction> nvswitches_of(const Facts& facts);
std::vector<Nic> nics_of(const Facts& facts);

/// The RDMA devices, except those of NVLink bridges. Works even if the PCI tree is unknown.
std::vector<RdmaDevice> rdma_adapters(const Facts& facts);

const PciFunction* function_at(const Facts& facts, const std::string& address);

/// The NICs at the shortest PCI distance from this GPU.
std::vector<Nic> nearest_nics(const std::vector<Nic>& nics, const PciFunction& gpu);

/// From nvidia-smi or the PCI id database.
std::optional<std::string> model_of(const Facts& facts, const PciFunction& gpu);

}  // namespace gdrlab
