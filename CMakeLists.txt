cmake_minimum_required(VERSION 3.21)
project(hone VERSION 0.1.0 DESCRIPTION "Fast SPIR-V optimiser and shader compiler core" LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
include(CMakeDependentOption)
cmake_dependent_option(HONE_CLI "Build the hone program" ${PROJECT_IS_TOP_LEVEL} "NOT CMAKE_CROSSCOMPILING" OFF)
option(HONE_INSTALL "Make the rules for installing and packing" ${PROJECT_IS_TOP_LEVEL})
option(HONE_TESTS "Build the tests" OFF)
option(HONE_BENCH "Build the benchmarks" OFF)
option(HONE_FUZZ "Build the libFuzzer targets" OFF)
option(HONE_WERROR "Treat compiler warnings as errors" OFF)
set(HONE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")
set(HONE_SPIRV_HEADERS "" CACHE PATH "Prefix of SPIRV-Headers newer than the system's")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Contraction would make the folder's bits depend on the compiler.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla -ffp-contract=off
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>)
if(HONE_WERROR)
  add_compile_options(-Werror)
endif()
if(HONE_SANITIZE)
  add_compile_options(-fsanitize=${HONE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HONE_SANITIZE})
endif()
if(HONE_SANITIZE MATCHES address)
  add_compile_definitions(HONE_POISON_ARENAS)
elseif(HONE_SANITIZE MATCHES thread)
  add_compile_definitions(HONE_NO_IFUNC) # a resolver would run before TSan has started
endif()

find_path(spirv_include spirv/unified1/spirv.core.grammar.json HINTS ${HONE_SPIRV_HEADERS}/include
          REQUIRED NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
include_directories(include src ${PROJECT_BINARY_DIR} ${PROJECT_BINARY_DIR}/include)
# Only these are copied: their neighbours may be the host's C headers, which a cross compiler must not see.
file(GLOB spirv_headers RELATIVE ${spirv_include} ${spirv_include}/spirv/unified1/*.h)
foreach(header ${spirv_headers})
  configure_file(${spirv_include}/${header} khronos/${header} COPYONLY)
endforeach()
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/khronos)

function(hone_sources variable)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

include(cmake/Generate.cmake)

hone_sources(library_sources base lang ir opt spirv api)
# To keep the library under 1 MB, what runs rarely is built to be small. The rest has loops of a few trips,
# which vectorising only makes longer.
file(GLOB rarely_run src/lang/op*.c src/lang/rule*.c src/lang/match_*.c src/lang/lexer.c src/ir/print*.c
     src/api/builder_[fim]*.c src/api/rules.c src/spirv/sniff.c src/spirv/write_trim.c src/opt/lower/scalarize.c
     src/opt/rules/widen_booleans.c)
set_source_files_properties(${library_sources} PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
set_source_files_properties(${rarely_run} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
add_library(hone_static STATIC ${library_sources} ${generated_sources})
set_target_properties(hone_static PROPERTIES EXPORT_NAME hone)
add_library(hone::hone ALIAS hone_static)

if(WIN32) # where exports are marked as a file is compiled
  add_library(hone_shared SHARED ${library_sources} ${generated_sources})
  target_compile_definitions(hone_shared PRIVATE HONE_BUILDING_SHARED)
else()
  add_library(hone_shared SHARED $<TARGET_OBJECTS:hone_static>)
endif()
add_dependencies(hone_shared hone_static)
if(NOT APPLE) # drops the tables that only the command line reads
  target_link_options(hone_shared PRIVATE LINKER:--gc-sections)
endif()
set_target_properties(hone_shared PROPERTIES EXPORT_NAME shared VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})
add_library(hone::shared ALIAS hone_shared)

foreach(library hone_static hone_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME hone)
  target_compile_definitions(${library} PRIVATE HONE_VERSION="${PROJECT_VERSION}")
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_link_libraries(${library} PRIVATE m)
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/hone)

if(HONE_CLI)
  hone_sources(cli_sources cli verify)
  find_package(Threads REQUIRED)
  hone_sources(prove_sources prove)
  add_library(hone_prove STATIC ${prove_sources})
  target_link_libraries(hone_prove PUBLIC hone_static Threads::Threads)
  add_executable(hone ${cli_sources})
  target_link_libraries(hone PRIVATE hone_prove cjson)
endif()

if(HONE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HONE_BENCH)
  add_subdirectory(bench)
endif()
if(HONE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(HONE_INSTALL)
  include(cmake/Install.cmake)
endif()
