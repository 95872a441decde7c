# Each *.c here is a program named bench_*.
enable_language(CXX)
find_path(peer_include spirv-tools/optimizer.hpp HINTS ${HONE_SPIRV_TOOLS}/include REQUIRED NO_CACHE)
find_library(peer_optimizer SPIRV-Tools-opt HINTS ${HONE_SPIRV_TOOLS}/lib REQUIRED NO_CACHE)
find_library(peer_core SPIRV-Tools HINTS ${HONE_SPIRV_TOOLS}/lib REQUIRED NO_CACHE)

add_library(bench_support STATIC support/measure.c support/peer.cpp ${PROJECT_SOURCE_DIR}/src/cli/files.c)
target_compile_features(bench_support PRIVATE cxx_std_17)
target_include_directories(bench_support SYSTEM BEFORE PRIVATE ${peer_include})
target_link_libraries(bench_support PUBLIC hone_static hone_platform PRIVATE ${peer_optimizer} ${peer_core})
if(HONE_SPIRV_TOOLS)
  target_link_directories(bench_support PUBLIC ${HONE_SPIRV_TOOLS}/lib) # it may bring its own C++ library
endif()

file(GLOB benchmarks CONFIGURE_DEPENDS *.c)
foreach(source ${benchmarks})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE bench_support)
endforeach()
