#pragma once

#include "framework/diagnosis/facts.h"
#include "framework/diagnosis/record.h"

namespace gdrlab {

// Readers of the topics in survey/gpus.sh. They give a GPU's address as sysfs does.

Smi smi_of(const Records& records);
ByName<GpuState> gpu_states_of(const Records& records);
ByName<RowRemaps> row_remaps_of(const Records& records);
ByName<std::uint64_t> nvlinks_of(const Records& records);

}  // namespace gdrlab
