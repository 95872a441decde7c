# libSPIRV-Tools-opt.so, made of hone. It takes only headers from SPIRV-Tools.
set(header ${HONE_SPIRV_TOOLS}/include/spirv-tools/libspirv.h)
file(STRINGS ${header} newest_function REGEX "PassesFromFlagsWhilePreservingTheInterface")
if(NOT newest_function)
  message(FATAL_ERROR "${header} is too old for the stand-in, which is tested with SPIRV-Tools 2026.2.")
endif()

enable_language(CXX)
add_library(hone_stand_in SHARED c_interface.cpp job.cpp optimizer.cpp passes.cpp)
target_include_directories(hone_stand_in SYSTEM PUBLIC ${HONE_SPIRV_TOOLS}/include)
target_link_libraries(hone_stand_in PRIVATE hone_static)
target_link_options(hone_stand_in PRIVATE LINKER:--gc-sections
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(hone_stand_in PROPERTIES OUTPUT_NAME SPIRV-Tools-opt CXX_STANDARD 17 CXX_VISIBILITY_PRESET default
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# Only on request, and in a folder where no loader looks.
if(HONE_INSTALL)
  install(TARGETS hone_stand_in LIBRARY DESTINATION lib/hone COMPONENT stand-in EXCLUDE_FROM_ALL)
endif()
