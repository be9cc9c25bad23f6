// Reads the XML that hwloc's lstopo writes.

#include <fmt/core.h>
#include <hwloc.h>

#include <cmath>
#include <memory>
#include <pugixml.hpp>
#include <sstream>

#include "framework/base/errors.h"
#include "framework/diagnosis/capture/capture.h"

namespace gdrlab {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

constexpr int deepest_nesting = 64;

/// The least that hwloc takes for a machine.
constexpr auto bare_machine = R"(<topology version="2.0">
<object type="Machine" os_index="0" cpuset="0x1" complete_cpuset="0x1" allowed_cpuset="0x1"
    nodeset="0x1" complete_nodeset="0x1" allowed_nodeset="0x1">
<object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
<object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
</object></topology>)";

/// Leaves only PCI functions and their OS devices below this one.
void prune(pugi::xml_node object, int depth) {
  if (depth > deepest_nesting) throw InputError("its XML is nested too deeply");
  const std::vector<pugi::xml_node> children(object.begin(), object.end());
  for (const auto& child : children) {
    const std::string name = child.attribute("name").value();
    if (includes({"Bridge", "PCIDev", "OSDev"}, child.attribute("type").value())) {
      prune(child, depth + 1);
    } else if (name != "Port1State" && name != "PCIDevice") {
      object.remove_child(child);
    }
  }
}

void copy_pci_trees(pugi::xml_node from, pugi::xml_node to, int depth) {
  if (depth > deepest_nesting) throw InputError("its XML is nested too deeply");
  for (const auto& object : from.children("object")) {
    if (includes({"Bridge", "PCIDev"}, object.attribute("type").value())) {
      prune(object, depth);
      to.append_copy(object);
    } else {
      copy_pci_trees(object, to, depth + 1);
    }
  }
}

/// hwloc refuses a format newer than its own, and any comment or layout that it would not write.
/// PCI trees are alike in all formats, so it is given only those, on a bare machine.
std::string with_only_pci(std::string_view xml) {
  pugi::xml_document given;
  if (const auto parsed =
          given.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
      !parsed)
    throw InputError(fmt::format("its XML is cut off or malformed at byte {}", parsed.offset));
  if (!given.child("topology"))
    throw InputError("its XML is not hwloc's. Capture it with lstopo --of xml");

  pugi::xml_document bare;
  bare.load_string(bare_machine);
  copy_pci_trees(given.child("topology"), bare.first_child().first_child(), 0);
  std::ostringstream text;
  bare.first_child().print(text, " ");
  return text.str();
}

Topology load(const std::string& xml) {
  hwloc_topology_t handle = nullptr;
  if (hwloc_topology_init(&handle) != 0) throw std::bad_alloc();
  Topology topology(handle, hwloc_topology_destroy);
  hwloc_topology_set_io_types_filter(handle, HWLOC_TYPE_FILTER_KEEP_ALL);
  if (hwloc_topology_set_xmlbuffer(handle, xml.c_str(), static_cast<int>(xml.size() + 1)) != 0 ||
      hwloc_topology_load(handle) != 0)
    throw InputError("hwloc cannot read it");
  return topology;
}

bool is_function(const hwloc_obj& object) {
  return object.type == HWLOC_OBJ_PCI_DEVICE ||
         (object.type == HWLOC_OBJ_BRIDGE &&
          object.attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_PCI);
}

// A bridge's attributes start with those of its own function.
std::string address_of(const hwloc_obj& object) {
  const auto& pci = object.attr->pcidev;
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci.domain, pci.bus, pci.dev, pci.func);
}

/// hwloc records only the product of speed and width. This takes the widest link that gives it.
PcieLink link_carrying(double gigabytes) {
  for (const unsigned lanes : {16U, 8U, 4U, 2U, 1U}) {
    for (const double speed : {2.5, 5.0, 8.0, 16.0, 32.0, 64.0}) {
      const double efficiency = speed < 8 ? 0.8 : speed < 64 ? 128.0 / 130 : 242.0 / 256;
      if (std::abs(lanes * speed * efficiency / 8 - gigabytes) < gigabytes / 200)
        return {speed, lanes};
    }
  }
  return {};
}

PciFunction function_of(const hwloc_obj& object) {
  const auto& pci = object.attr->pcidev;
  PciFunction function{.address = address_of(object),
                       .vendor = pci.vendor_id,
                       .device = pci.device_id,
                       .class_code = std::uint64_t{pci.class_id} << 8,
                       .link = link_carrying(pci.linkspeed),
                       .max_link = link_carrying(pci.linkspeed)};
  std::string top = function.address;
  for (const hwloc_obj* above = object.parent; above != nullptr && is_function(*above);
       above = above->parent)
    function.bridges.insert(function.bridges.begin(), top = address_of(*above));
  function.host_bridge = top.substr(0, top.rfind(':'));
  return function;
}

/// The numbers of OS device types differ between formats, so an RDMA device is known by its port.
std::optional<RdmaDevice> rdma_device_of(hwloc_obj& object) {
  static const ByName<std::string> states{{"1", "DOWN"}, {"2", "INIT"}, {"3", "ARMED"}};
  const char* state = hwloc_obj_get_info_by_name(&object, "Port1State");
  if (state == nullptr || !is_function(*object.parent)) return std::nullopt;
  const std::string address = address_of(*object.parent);
  return RdmaDevice{.name = address,
                    .address = address,
                    .ports = {{.state = states.contains(state) ? states.at(state) : "ACTIVE"}}};
}

}  // namespace

Capture parse_hwloc(std::string_view xml) {
  const Topology topology = load(with_only_pci(xml));
  const auto each = [&](hwloc_obj_type_t type, const auto& visit) {
    for (hwloc_obj* object = nullptr;
         (object = hwloc_get_next_obj_by_type(topology.get(), type, object)) != nullptr;)
      visit(*object);
  };
  std::vector<PciFunction> functions;
  std::vector<RdmaDevice> rdma;
  ByName<std::string> names;
  const auto add_function = [&](hwloc_obj& object) {
    if (!is_function(object)) return;
    const PciFunction& function = functions.emplace_back(function_of(object));
    const char* name = hwloc_obj_get_info_by_name(&object, "PCIDevice");
    if (name != nullptr && function.vendor == nvidia_vendor)
      names[fmt::format("{:#06x}", function.device)] = name;
  };
  each(HWLOC_OBJ_BRIDGE, add_function);
  each(HWLOC_OBJ_PCI_DEVICE, add_function);
  each(HWLOC_OBJ_OS_DEVICE, [&](hwloc_obj& object) {
    if (const auto device = rdma_device_of(object)) rdma.push_back(*device);
  });
  if (functions.empty()) throw InputError("it has no PCI function. Capture it without --no-io");

  Capture capture = Capture::of_listing(std::move(functions), std::move(rdma));
  capture.facts.gpu_names = std::move(names);
  capture.notes = {"hwloc records no BAR, ACS or port rate, and of a link only its bandwidth"};
  return capture;
}

}  // namespace gdrlab
