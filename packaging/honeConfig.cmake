# What find_package(hone) reads.
include(${CMAKE_CURRENT_LIST_DIR}/honeTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/HoneShaders.cmake)
