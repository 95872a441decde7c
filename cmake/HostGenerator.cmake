# In a cross build the generator must run here, so a second build of this project makes it with the host's
# compiler. Sets `hone_generator`.
find_program(HONE_HOST_CC NAMES cc gcc clang REQUIRED NO_CMAKE_FIND_ROOT_PATH DOC "The host's C compiler")
set(host_build ${PROJECT_BINARY_DIR}/host)
set(hone_generator ${host_build}/hone_gen)
add_custom_command(
  OUTPUT ${hone_generator}
  COMMAND ${CMAKE_COMMAND} -E env --unset=CFLAGS --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE
          ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${host_build} -G ${CMAKE_GENERATOR} --log-level=WARNING
          -DCMAKE_C_COMPILER=${HONE_HOST_CC} -DCMAKE_BUILD_TYPE=Debug -DHONE_SPIRV_HEADERS=${spirv_include}/..
          -DHONE_CLI=OFF -DHONE_INSTALL=OFF
  COMMAND ${CMAKE_COMMAND} --build ${host_build} --target hone_gen
  DEPENDS ${generator_sources}
  COMMENT "Building the generator for the host" VERBATIM)
