# The programs that other_builds.py runs under Wine. It has put the two files in the build folder.
cmake_minimum_required(VERSION 3.21)
project(portable C)

if(CJSON_SOURCE) # Debian has no build of it for Windows
  configure_file(${CJSON_SOURCE}/cJSON.h cjson/cJSON.h COPYONLY)
  add_library(json STATIC ${CJSON_SOURCE}/cJSON.c)
  add_compile_definitions(CJSON_HIDE_SYMBOLS)
  set(HONE_CJSON_INCLUDE ${PROJECT_BINARY_DIR})
  set(HONE_CJSON_LIBRARY json)
  set(HONE_CLI ON)
endif()
add_subdirectory(../.. hone)

set(programs ${PROJECT_BINARY_DIR}/programs)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE ${programs})
set_target_properties(hone_shared PROPERTIES RUNTIME_OUTPUT_DIRECTORY_RELEASE ${programs})
foreach(kind static shared)
  add_executable(batch_${kind} batch.c)
  target_include_directories(batch_${kind} PRIVATE ../../include/hone)
  target_link_libraries(batch_${kind} PRIVATE hone_${kind})
endforeach()

add_executable(batch_two_files batch.c ${PROJECT_BINARY_DIR}/hone.c)
target_include_directories(batch_two_files PRIVATE ${PROJECT_BINARY_DIR})
target_compile_options(batch_two_files PRIVATE $<IF:$<BOOL:${MSVC}>,/W3;/WX;/Od,-Wall;-Wextra;-Werror;-O0>)

if(HONE_CLI)
  set_target_properties(hone PROPERTIES RUNTIME_OUTPUT_DIRECTORY_RELEASE ${programs})
  add_executable(platform_checks platform_checks.c)
  target_include_directories(platform_checks PRIVATE ../../src)
  target_link_libraries(platform_checks PRIVATE hone_platform)
endif()
