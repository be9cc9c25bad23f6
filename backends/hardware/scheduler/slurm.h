#pragma once

#include "backends/hardware/transport/transport.h"

namespace gdrlab::hardware {

/// Takes the whole node as a job, and reaches it with srun. The job ends with the transport, or
/// with this process. Throws TestbedError if Slurm does not grant it in time.
std::unique_ptr<Transport> slurm_transport(const std::string& node, const SlurmSettings& settings);

/// The option that asks for all GPUs and NICs in a node's `Gres`, or "" if it has none. A step
/// does not inherit the GRES that its job has only by being exclusive.
std::string gres_option(std::string node_gres);

/// Keeps other people's jobs off a node across its reboots, which would end an allocation.
class Reservation {
 public:
  /// Throws TestbedError if the node is busy.
  Reservation(std::string node, const SlurmSettings& settings);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

  /// Resumes the node if Slurm marked it down for an unexpected reboot or for not responding. A
  /// node that is down for any other reason stays down.
  void resume_node() const;

  static Strings command(const std::string& node, const SlurmSettings& settings);

 private:
  std::string node_;
  std::string boot_time_;  ///< Slurm's BootTime when the reservation was made.
};

/// A node that is drained already keeps its reason.
void drain_in_slurm(const std::string& node, const std::string& reason);

/// The reason as it was given. Unset if the node is not drained.
std::optional<std::string> why_drained_in_slurm(const std::string& node);

/// A node that is also down stays down.
void undrain_in_slurm(const std::string& node);

}  // namespace gdrlab::hardware
