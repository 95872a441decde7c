cmake_minimum_required(VERSION 3.21)
project(hone VERSION 0.1.0 LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
option(HONE_TESTS "Build the tests" OFF)
set(HONE_SPIRV_HEADERS "" CACHE PATH "Prefix of SPIRV-Headers newer than the system's")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Contraction would make the folder's bits depend on the compiler.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wvla -ffp-contract=off)

find_path(spirv_include spirv/unified1/spirv.core.grammar.json HINTS ${HONE_SPIRV_HEADERS}/include
          REQUIRED NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
include_directories(include src ${PROJECT_BINARY_DIR})
include_directories(SYSTEM ${spirv_include})

function(hone_sources variable)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

include(cmake/Generate.cmake)

hone_sources(library_sources base lang ir opt spirv api)
add_library(hone_static STATIC ${library_sources} ${generated_sources})
target_compile_definitions(hone_static PRIVATE HONE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hone_static PUBLIC m)
set_target_properties(hone_static PROPERTIES OUTPUT_NAME hone)

hone_sources(cli_sources cli prove)
find_package(Threads REQUIRED)
add_executable(hone ${cli_sources})
target_link_libraries(hone PRIVATE hone_static cjson Threads::Threads)

if(HONE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
