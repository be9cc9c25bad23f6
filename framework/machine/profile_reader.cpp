// Reads profiles, and the devices that they name.

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <bit>

#include "framework/base/errors.h"
#include "framework/base/files.h"
#include "framework/base/resources.h"
#include "framework/base/yaml.h"
#include "framework/machine/profile.h"

namespace gdrlab {
namespace {

using Models = std::map<std::string, DeviceModel>;

Bar parse_bar(const Yaml& yaml) {
  std::uint64_t count = 0;
  std::string unit;
  std::string prefetchable;
  if (!RE2::FullMatch(yaml.text(), R"((\d{1,4})([MG])( prefetchable)?)", &count, &unit,
                      &prefetchable) ||
      !std::has_single_bit(count)) {
    yaml.fail("a BAR is a power of two, as in '16M' or '64G prefetchable'");
  }
  return {count << (unit == "M" ? 20 : 30), !prefetchable.empty()};
}

std::uint32_t number_up_to(std::uint32_t most, const Yaml& yaml) {
  if (yaml.number() > most) yaml.fail(fmt::format("expected a number up to {:#x}", most));
  return static_cast<std::uint32_t>(yaml.number());
}

Link parse_link(const Yaml& yaml) {
  yaml.allow_keys({"generation", "lanes"});
  const Link link{number_up_to(0xff, yaml["generation"]), number_up_to(0xff, yaml["lanes"])};
  if (link.generation < 1 || link.generation > 6 || link.lanes < 1 || link.lanes > 32)
    yaml.fail("a link has a generation from 1 to 6, and from 1 to 32 lanes");
  return link;
}

DeviceModel parse_model(const Yaml& yaml) {
  yaml.allow_keys({"id", "class", "link", "bars", "registers", "inert", "gpudirect"});
  DeviceModel model{.class_code = number_up_to(0xffffff, yaml["class"]),
                    .link = parse_link(yaml["link"])};
  if (!RE2::FullMatch(yaml["id"].text(), "([[:xdigit:]]{4}):([[:xdigit:]]{4})",
                      RE2::Hex(&model.vendor), RE2::Hex(&model.device))) {
    yaml["id"].fail("an id is VENDOR:DEVICE, as in 10de:20b0");
  }
  if (const auto bars = yaml.find("bars")) {
    std::size_t slots = 0;
    for (const auto& bar : bars->items()) {
      model.bars.push_back(parse_bar(bar));
      slots += model.bars.back().prefetchable ? 2U : 1U;
    }
    if (slots > 6) bars->fail("a device has six BAR slots, and a prefetchable BAR takes two");
  }
  if (const auto registers = yaml.find("registers")) {
    for (const auto& [offset, value] : registers->entries()) {
      if (model.bars.empty() || model.bars[0].prefetchable ||
          offset.number() > model.bars[0].size - 4) {
        offset.fail("a register must lie in the first BAR, which must not be prefetchable");
      }
      model.registers[offset.number()] = number_up_to(0xffffffff, value);
    }
  }
  if (const auto inert = yaml.find("inert")) model.inert = inert->flag();
  if (const auto gpudirect = yaml.find("gpudirect")) model.gpudirect = gpudirect->flag();
  return model;
}

void add_models(const Yaml& yaml, Models& models) {
  for (const auto& [name, model] : yaml.entries()) models[name.text()] = parse_model(model);
}

AdapterPort parse_port(const Yaml& yaml) {
  const Strings& states = AdapterPort::state_names();
  Strings choices = states;
  for (const unsigned rate : AdapterPort::rates) choices.push_back(std::to_string(rate));
  const auto state = std::ranges::find(states, yaml.one_of(choices, "state or rate"));
  if (state == states.end()) return {.rate = static_cast<unsigned>(yaml.number())};
  return {static_cast<AdapterPort::State>(state - states.begin())};
}

class TreeReader {
 public:
  explicit TreeReader(const Yaml& profile) : profile_(profile) {
    if (const auto own = profile.find("devices")) add_models(*own, models_);
  }

  [[nodiscard]] DeviceModel bridge(const Yaml& name) const {
    DeviceModel found = model(name);
    if (found.class_code != bridge_class) name.fail("this must be a bridge, of class 0x060400");
    return found;
  }

  [[nodiscard]] std::vector<Slot> bus(const Yaml& list) const {
    std::vector<Slot> slots;
    for (const auto& item : list.items())
      slots.push_back(item.is_text() ? Slot{endpoint(item)} : slot(item));
    if (slots.empty() || slots.size() > 32) list.fail("a bus has from 1 to 32 ports");
    return slots;
  }

 private:
  [[nodiscard]] DeviceModel model(const Yaml& name) const {
    Strings names;
    for (const auto& each : models_) names.push_back(each.first);
    return models_.at(name.one_of(names, "device"));
  }

  [[nodiscard]] DeviceModel endpoint(const Yaml& name) const {
    DeviceModel found = model(name);
    if (found.class_code == bridge_class) name.fail("list this bridge's ports under 'switch'");
    return found;
  }

  [[nodiscard]] Slot slot(const Yaml& yaml) const {
    yaml.allow_keys({"device", "switch", "slot", "link", "acs", "ports", "rail"});
    const auto behind = yaml.find("switch");
    Slot slot{behind ? bridge(yaml.find("device") ? yaml["device"] : profile_["switch"])
                     : endpoint(yaml["device"])};
    if (behind) slot.ports = bus(*behind);
    if (const auto limit = yaml.find("slot")) slot.limit = parse_link(*limit);
    if (const auto link = yaml.find("link")) slot.trained = parse_link(*link);
    if (const auto acs = yaml.find("acs")) slot.acs = number_up_to(0x7f, *acs);
    if (const auto rail = yaml.find("rail")) slot.is_rail = rail->flag();
    if (const auto ports = yaml.find("ports")) {
      slot.functions.clear();
      for (const auto& port : ports->name_items()) slot.functions.push_back(parse_port(port));
      if (!slot.model.is_adapter() || slot.functions.empty() || slot.functions.size() > 8)
        ports->fail("only an adapter has ports, and it has from 1 to 8");
    }
    return slot;
  }

  const Yaml& profile_;
  Models models_ = DeviceModel::built_in();
};

Thresholds parse_thresholds(const Yaml& yaml) {
  yaml.allow_keys({"line_rate_percent", "round_trip_microseconds"});
  const auto read = [&](const std::string& key, unsigned most, unsigned& value) {
    const auto found = yaml.find(key);
    if (!found) return;
    if (found->number() == 0 || found->number() > most)
      found->fail(fmt::format("this is a number from 1 to {}", most));
    value = static_cast<unsigned>(found->number());
  };
  Thresholds thresholds;
  read("line_rate_percent", 100, thresholds.line_rate_percent);
  read("round_trip_microseconds", 1'000'000, thresholds.round_trip_microseconds);
  return thresholds;
}

fs::path profiles_folder() { return data_path("framework/machine/profiles"); }

}  // namespace

const Models& DeviceModel::built_in() {
  static const Models models = [] {
    Models all;
    add_models(Yaml::load(profiles_folder() / "devices.yaml"), all);
    return all;
  }();
  return models;
}

Strings MachineProfile::names() {
  Strings all;
  for (const auto& file : list_folder(profiles_folder())) {
    if (file.extension() == ".yaml" && file.stem() != "devices") all.push_back(file.stem());
  }
  return all;
}

const MachineProfile& MachineProfile::named(const std::string& name) {
  static const auto profiles = [] {
    std::map<std::string, MachineProfile> all;
    for (const auto& each : names()) all[each] = load(profiles_folder() / (each + ".yaml"));
    return all;
  }();
  if (profiles.contains(name)) return profiles.at(name);
  throw InputError(fmt::format("unknown machine '{}'.{} Choose from: {}.", name,
                               suggestion(name, names()), join(names(), ", ")));
}

MachineProfile MachineProfile::load(const fs::path& file) {
  const Yaml yaml = Yaml::load(file);
  yaml.allow_keys({"root_port", "switch", "host_bridges", "devices", "secure_boot", "performance",
                   "nic", "notes"});
  const TreeReader tree(yaml);

  MachineProfile profile{tree.bridge(yaml["root_port"])};
  if (const auto value = yaml.find("secure_boot")) profile.secure_boot = value->flag();
  if (const auto value = yaml.find("performance")) profile.performance = parse_thresholds(*value);
  if (const auto value = yaml.find("notes")) profile.notes = value->texts();
  if (const auto value = yaml.find("nic"))
    profile.wants_connectx = value->one_of({"soft-roce", "connectx"}, "adapter") == "connectx";
  for (const auto& bridge : yaml["host_bridges"].items())
    profile.host_bridges.push_back(tree.bus(bridge));
  if (profile.host_bridges.empty()) yaml["host_bridges"].fail("a machine needs a host bridge");
  return profile;
}

}  // namespace gdrlab
