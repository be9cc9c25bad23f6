# The component `node` is all that gdrlab-node needs, `vm` is the rest of gdrlab, and `manual` is
# for both.
# The program finds libexec/ and share/ beside its own folder, so these names are fixed.

install(TARGETS gdrlab-node DESTINATION bin COMPONENT node)
install(TARGETS gdrlab-probe DESTINATION libexec/gdrlab COMPONENT node)
install(DIRECTORY fixtures/topologies DESTINATION share/gdrlab/fixtures COMPONENT node)

# Installs the data files and scripts that lie among these folders' sources.
function(gdrlab_install_data component)
  list(TRANSFORM ARGN APPEND /*)
  file(GLOB_RECURSE files RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${ARGN})
  list(FILTER files EXCLUDE REGEX "/tests/|[.](cpp|h|txt)$|/caching-compiler$")
  foreach(file ${files})
    cmake_path(GET file PARENT_PATH folder)
    set(kind FILES)
    if(NOT file MATCHES "[.](css|py|sh|yaml)$")
      set(kind PROGRAMS)
    endif()
    install(${kind} ${file} DESTINATION share/gdrlab/${folder} COMPONENT ${component})
  endforeach()
endfunction()
gdrlab_install_data(node backends/hardware framework suites)

set(fullest gdrlab-node)
if(has_vms)
  set(fullest gdrlab)
  gdrlab_install_data(vm backends/vm)
  install(TARGETS gdrlab DESTINATION bin COMPONENT vm)
  install(TARGETS gdrlab-agent gdrlab-shim guest-uname cuda-stand-in nscq-stand-in nvml-stand-in
          DESTINATION libexec/gdrlab COMPONENT vm)
  install(PROGRAMS backends/vm/offload/caching-compiler DESTINATION libexec/gdrlab COMPONENT vm)
  install(DIRECTORY vm-images DESTINATION share/gdrlab COMPONENT vm USE_SOURCE_PERMISSIONS)
  install(DIRECTORY fixtures/silicon fixtures/vendor
          DESTINATION share/gdrlab/fixtures COMPONENT vm USE_SOURCE_PERMISSIONS)
endif()

add_custom_command(OUTPUT gdrlab.1 DEPENDS ${fullest} ci/packaging/man-page VERBATIM
                   COMMAND ${PROJECT_SOURCE_DIR}/ci/packaging/man-page $<TARGET_FILE:${fullest}> gdrlab.1)
add_custom_target(man-page ALL DEPENDS gdrlab.1)
install(FILES ${PROJECT_BINARY_DIR}/gdrlab.1 DESTINATION share/man/man1 COMPONENT manual)
install(FILES ci/packaging/completion.bash DESTINATION share/bash-completion/completions
        RENAME gdrlab COMPONENT manual)
install(FILES README.md DESTINATION share/doc/gdrlab COMPONENT manual)
install(DIRECTORY docs DESTINATION share/doc/gdrlab COMPONENT manual)
install(DIRECTORY ci/templates DESTINATION share/doc/gdrlab/ci COMPONENT manual
        USE_SOURCE_PERMISSIONS)
