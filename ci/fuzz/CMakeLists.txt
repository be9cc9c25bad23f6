# ci/fuzz/run configures a tree of its own for these, with clang.
add_executable(gdrlab-fuzz targets.cpp ${PROJECT_SOURCE_DIR}/framework/datapath/probe/address.cpp)
target_link_libraries(gdrlab-fuzz PRIVATE gdrlab-hardware gdrlab-vm gdrlab-explore)
target_link_options(gdrlab-fuzz PRIVATE -fsanitize=fuzzer)
