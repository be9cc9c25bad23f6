#pragma once

#include "backends/vm/offload/tree.h"
#include "backends/vm/packages/package.h"

namespace gdrlab::vm {

/// The paths that dpkg lists for an installed package.
using FilesOf = std::function<Strings(const Package&)>;

/// Takes out of a module build's tree the files of the packages that are no tools for building, and
/// the links to those files. Then a change to such a package compiles nothing. Sources and
/// installed modules stay, whoever ships them.
void hide_bystanders(Tree& tree, const Packages& installed, const FilesOf& files_of);

/// The same, with dpkg's database on that disk.
void hide_bystanders(Tree& tree, GuestDisk& disk);

/// Takes out of a driver build's tree the sources and builds of the other driver series, and of the
/// modules that are built against the driver. Any other build's tree stays as it is.
void hide_other_gpu_modules(Tree& tree, const std::string& build_folder);

}  // namespace gdrlab::vm
