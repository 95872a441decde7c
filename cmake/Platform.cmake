# `hone_platform`: the program's files, threads and child processes. The library has none of them.
if(WIN32)
  hone_sources(system_sources platform/windows)
elseif(CMAKE_SYSTEM_NAME STREQUAL Linux)
  hone_sources(system_sources platform/linux)
else()
  message(FATAL_ERROR "The program runs on Linux and Windows. Build only the library with -DHONE_CLI=OFF.")
endif()
add_library(hone_platform STATIC src/platform/child.c src/platform/heap.c ${system_sources})

if(WIN32)
  target_include_directories(hone_platform PUBLIC src/platform/windows/include)
  target_link_libraries(hone_platform PRIVATE shell32)
  # Each thread gets the 8 MB of stack that it has on Linux.
  target_link_options(hone_platform INTERFACE $<IF:$<BOOL:${MINGW}>,LINKER:--stack=8388608,LINKER:/STACK:8388608>)
else()
  find_package(Threads REQUIRED)
  target_link_libraries(hone_platform PUBLIC Threads::Threads)
endif()
