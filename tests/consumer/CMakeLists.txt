# A project of someone else's that uses hone: installed, or fetched from HONE_URL. The tests build it.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(HONE_URL)
  include(FetchContent)
  FetchContent_Declare(hone GIT_REPOSITORY ${HONE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hone)
else()
  find_package(hone 0.1 REQUIRED)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Werror)
add_executable(from_c consumer.c)
target_link_libraries(from_c PRIVATE hone::hone)
if(SHADERS)
  hone_add_shaders(from_c SOURCES ${SHADERS})
endif()
if(NOT TARGET hone::shared) # vcpkg and Conan give one library
  return()
endif()

add_executable(from_cpp consumer.cpp)
target_link_libraries(from_cpp PRIVATE hone::shared)

file(GLOB examples ../../examples/*.c)
foreach(source ${examples})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE hone::shared)
endforeach()
