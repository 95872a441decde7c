# Each unit/test_*.c is a cmocka program, linked with the library's internals.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE hone_prove cmocka mpfr)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_executable(guest guest/guest.c ${PROJECT_SOURCE_DIR}/src/cli/files.c)
target_link_libraries(guest PRIVATE hone_static hone_platform cmocka)

# The driver is not ours to sanitize, so the runner is built plainly.
add_subdirectory(runner)
add_subdirectory(random_builds)
add_subdirectory(random_rules)

if(TARGET hone_stand_in)
  enable_language(CXX)
  add_executable(stand_in_caller stand_in/caller.cpp)
  set_target_properties(stand_in_caller PROPERTIES CXX_STANDARD 17)
  target_link_libraries(stand_in_caller PRIVATE hone_stand_in)
endif()

# Each test_*.py is a unittest driver. Debian's Python is the one that sees Debian's Sphinx.
find_program(HONE_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB drivers CONFIGURE_DEPENDS test_*.py)
foreach(driver ${drivers})
  get_filename_component(name ${driver} NAME_WE)
  add_test(NAME ${name} COMMAND ${HONE_PYTHON} -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST ${name} PROPERTY ENVIRONMENT HONE=$<TARGET_FILE:hone> HONE_BUILD=${PROJECT_BINARY_DIR}
               HONE_SANITIZE=${HONE_SANITIZE} HONE_SPIRV_TOOLS=${HONE_SPIRV_TOOLS}
               HONE_SPIRV_HEADERS=${HONE_SPIRV_HEADERS})
endforeach()
# The longest start first, so that no core waits at the end.
set_tests_properties(test_rules_proved test_package test_guest test_shaders PROPERTIES COST 100)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c)
foreach(source ${examples})
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE hone_static)
endforeach()

add_executable(batch portable/batch.c)
target_include_directories(batch PRIVATE ${PROJECT_SOURCE_DIR}/include/hone) # as beside the two files
target_link_libraries(batch PRIVATE hone_static)
add_executable(platform_checks portable/platform_checks.c)
target_link_libraries(platform_checks PRIVATE hone_platform)
add_test(NAME platform_checks COMMAND platform_checks)
