cmake_minimum_required(VERSION 3.25)
project(gdrlab VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  # gdrlab mostly waits for guests, so more optimisation would only lengthen the build.
  add_compile_options(-O1)
endif()

# Leaving members out of a designated initialiser is how defaults are asked for here.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
                    -Wnon-virtual-dtor -Wno-missing-field-initializers)
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=) # The same objects from any checkout.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
include_directories(${PROJECT_SOURCE_DIR})

option(GDRLAB_SANITIZE "Build with ASan and UBSan, except what is copied to nodes" OFF)
if(GDRLAB_SANITIZE)
  set(on_the_host $<NOT:$<BOOL:$<TARGET_PROPERTY:GDRLAB_NODE_HELPER>>>)
  add_compile_options(-O0 "$<${on_the_host}:-fsanitize=address,undefined;-fno-sanitize-recover=all>")
  add_link_options($<${on_the_host}:-fsanitize=address,undefined>)
endif()

# The VMs are x86-64, so elsewhere there is only gdrlab-node. The tests need the whole program.
string(COMPARE EQUAL ${CMAKE_SYSTEM_PROCESSOR} x86_64 has_vms)
if(NOT has_vms)
  set(BUILD_TESTING OFF)
endif()

include(CTest)
include(GoogleTest)
find_package(Boost CONFIG REQUIRED COMPONENTS filesystem)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

# The build tree has the shape of an installation: see framework/base/resources.h.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gdrlab)
foreach(folder backends fixtures framework suites vm-images)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/gdrlab/${folder}
       SYMBOLIC)
endforeach()

# A program or library that is copied to nodes, and so brings its own C++ runtime. Unless it is
# static or calls next to nothing, it also has to link old-glibc.
add_custom_target(node-helpers)
function(gdrlab_node_helper target)
  set(folder ${PROJECT_BINARY_DIR}/libexec/gdrlab)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder}
                                             LIBRARY_OUTPUT_DIRECTORY ${folder} PREFIX ""
                                             GDRLAB_NODE_HELPER ON)
  target_link_options(${target} PRIVATE -static-libstdc++ -s -Wl,--gc-sections)
  add_dependencies(node-helpers ${target})
endfunction()

# Most of the compiler's time goes into the libraries' headers, so those are precompiled.
file(CONFIGURE OUTPUT empty_main.cpp CONTENT "int main() { return 0; }\n")
set(standard_headers <algorithm> <chrono> <filesystem> <functional> <future> <map> <optional> <set>
                     <string> <variant> <vector> <fmt/core.h> <re2/re2.h>)
function(gdrlab_header_set name)
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/empty_main.cpp)
  target_precompile_headers(${name} PRIVATE ${standard_headers} ${ARGN})
  target_link_libraries(${name} PRIVATE fmt::fmt PkgConfig::re2)
endfunction()
gdrlab_header_set(usual-headers)
gdrlab_header_set(cli-headers <CLI/App.hpp>)

# Makes a library of the sources in FOLDERS, which may call only what it USES. A library that
# REGISTERS things at start-up goes whole into each program, since nothing refers to those things.
function(gdrlab_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer REGISTERS HEADERS "FOLDERS;USES")
  set(target gdrlab-${name})
  list(TRANSFORM layer_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${layer_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "/(main|guest_uname)[.]cpp$")
  add_library(${target} STATIC ${sources})
  foreach(used ${layer_USES})
    if(NOT TARGET ${used})
      message(FATAL_ERROR "${target} uses ${used}, which is not below it")
    endif()
  endforeach()
  target_link_libraries(${target} PUBLIC ${layer_USES})
  if(layer_REGISTERS)
    target_link_libraries(${target} INTERFACE $<TARGET_OBJECTS:${target}>)
  endif()
  if(NOT layer_HEADERS)
    set(layer_HEADERS usual-headers)
  endif()
  target_precompile_headers(${target} REUSE_FROM ${layer_HEADERS})

  # This program links only if the library calls nothing above it.
  if(BUILD_TESTING)
    add_executable(layer-${name} $<TARGET_OBJECTS:${target}> $<TARGET_OBJECTS:usual-headers>)
    target_link_libraries(layer-${name} PRIVATE ${layer_USES})
    set_target_properties(layer-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY layers)
  endif()
endfunction()

if(BUILD_TESTING)
  gdrlab_header_set(test-headers <gmock/gmock.h> <nlohmann/json.hpp>)
  target_link_libraries(test-headers PRIVATE GTest::gmock)
  target_compile_options(test-headers PRIVATE -O0)
endif()
function(gdrlab_test_program target)
  target_link_libraries(${target} PRIVATE gdrlab-runner GTest::gmock_main ${ARGN})
  target_compile_options(${target} PRIVATE -O0)
  target_precompile_headers(${target} REUSE_FROM test-headers)
  add_dependencies(${target} gdrlab)
endfunction()

add_subdirectory(ci/packaging/old-glibc)
add_subdirectory(framework)
if(has_vms)
  add_subdirectory(backends/vm)
  add_subdirectory(fixtures)
endif()
add_subdirectory(backends/hardware)
add_subdirectory(suites)
option(GDRLAB_FUZZ "Build the libFuzzer targets" OFF)
if(GDRLAB_FUZZ)
  add_subdirectory(ci/fuzz)
endif()

# The two programs differ in their backends.
add_library(gdrlab-main OBJECT framework/cli/main.cpp)
target_compile_definitions(gdrlab-main PRIVATE GDRLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(gdrlab-main PUBLIC gdrlab-hardware gdrlab-suites)

if(has_vms)
  add_executable(gdrlab)
  target_link_libraries(gdrlab PRIVATE gdrlab-main gdrlab-vm)
  add_dependencies(gdrlab node-helpers)
endif()

add_executable(gdrlab-node)
target_link_libraries(gdrlab-node PRIVATE gdrlab-main)
add_dependencies(gdrlab-node gdrlab-probe)

include(ci/packaging/install.cmake)

if(BUILD_TESTING)
  gtest_discover_tests(gdrlab TEST_PREFIX scenario.
                       PROPERTIES LABELS scenario RUN_SERIAL TRUE TIMEOUT 7200)
endif()
