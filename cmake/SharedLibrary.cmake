# `hone_shared`, from the same sources as `hone_static`.
if(WIN32) # where exports are marked as a file is compiled
  add_library(hone_shared SHARED ${library_sources} ${generated_sources})
  target_compile_definitions(hone_shared PRIVATE HONE_BUILDING_SHARED)
else()
  add_library(hone_shared SHARED $<TARGET_OBJECTS:hone_static>)
endif()
add_dependencies(hone_shared hone_static)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT HONE_INSTALL) # it is built if the parent links it
  set_target_properties(hone_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(takes_gcc_flags AND NOT APPLE AND NOT CMAKE_C_SIMULATE_ID STREQUAL MSVC)
  target_link_options(hone_shared PRIVATE LINKER:--gc-sections) # drops the tables that only the program reads
endif()
if(MINGW) # or the DLL would need GCC's beside it
  target_link_options(hone_shared PRIVATE -static-libgcc)
endif()
set_target_properties(hone_shared PROPERTIES EXPORT_NAME shared VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} PDB_NAME hone_dll) # hone.pdb is the program's
add_library(hone::shared ALIAS hone_shared)
