# The validator runs in the test's own process, which is ten times as fast as a spirv-val for each module.
find_path(validator_include spirv-tools/libspirv.h HINTS ${HONE_SPIRV_TOOLS}/include REQUIRED NO_CACHE)
find_library(validator_library SPIRV-Tools HINTS ${HONE_SPIRV_TOOLS}/lib REQUIRED NO_CACHE)
add_executable(test_random_builds calls.c main.c ${PROJECT_SOURCE_DIR}/src/cli/files.c)
target_include_directories(test_random_builds SYSTEM PRIVATE ${validator_include})
target_link_libraries(test_random_builds PRIVATE hone_static hone_platform ${validator_library} stdc++ m)
if(HONE_SPIRV_TOOLS)
  target_link_directories(test_random_builds PRIVATE ${HONE_SPIRV_TOOLS}/lib) # it may bring its own C++ library
endif()
add_test(NAME test_random_builds COMMAND test_random_builds)
