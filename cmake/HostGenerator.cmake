# In a cross build the generator must run here, so a second build of this project makes it with the host's
# compiler. Sets `hone_generator`.
set(host_build ${PROJECT_BINARY_DIR}/host)
set(hone_generator ${host_build}/hone_gen)
if(CMAKE_HOST_WIN32)
  string(APPEND hone_generator .exe)
endif()

set(host_settings -DCMAKE_BUILD_TYPE=Debug -DHONE_CLI=OFF -DHONE_INSTALL=OFF)
if(NOT CMAKE_GENERATOR MATCHES "Visual Studio|Xcode") # these find the host's compiler themselves
  find_program(HONE_HOST_CC NAMES cc gcc clang cl REQUIRED NO_CMAKE_FIND_ROOT_PATH DOC "The host's C compiler")
  list(APPEND host_settings -DCMAKE_C_COMPILER=${HONE_HOST_CC} -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM})
endif()
# A folder for one configuration, unlike a folder for all, gets no sub-folder from a multi-config generator.
list(APPEND host_settings -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_DEBUG=${host_build})

file(GLOB_RECURSE generator_headers ${PROJECT_SOURCE_DIR}/src/*.h)
list(FILTER generator_headers INCLUDE REGEX "/src/(base|lang|gen)/[^/]*$")
add_custom_command(
  OUTPUT ${hone_generator}
  COMMAND ${CMAKE_COMMAND} -E env --unset=CFLAGS --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE --unset=SDKROOT
          --unset=CMAKE_CONFIGURATION_TYPES
          ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${host_build} -G ${CMAKE_GENERATOR} --log-level=WARNING
          ${host_settings}
  COMMAND ${CMAKE_COMMAND} --build ${host_build} --config Debug --target hone_gen
  DEPENDS ${generator_sources} ${generator_headers}
  COMMENT "Building the generator for the host" VERBATIM)
