# cpack runs this when it has gathered a package's files, so that only packing needs Python.
find_program(python NAMES python3 python REQUIRED)
execute_process(COMMAND ${python} ${CPACK_HONE_SOURCE_DIR}/tools/amalgamate ${CPACK_HONE_BINARY_DIR}
                        ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share/hone
                COMMAND_ERROR_IS_FATAL ANY)
