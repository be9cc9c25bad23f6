#pragma once

#include <string>

namespace gdrlab::vm {

/// A snapshot's name, such as 20250131T000000Z, from a date or a time in UTC. Throws InputError.
std::string snapshot_id(const std::string& date);

struct Mirrors {
  std::string main;
  std::string security;
};

/// The addresses of a snapshot. Those in `given` are of the archive of all snapshots, and may be
/// empty: apt knows them from version 2.7 on. Throws InputError if nobody does.
Mirrors snapshot_mirrors(const std::string& id, Mirrors given, const std::string& origin);

}  // namespace gdrlab::vm
