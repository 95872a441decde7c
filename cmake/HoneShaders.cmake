# hone_add_shaders(TARGET SOURCES file... [BASE_DIRECTORY folder] [OUTPUT_DIRECTORY folder]
#                  [COMPILE_FLAGS flag...] [FLAGS flag...] [DEPENDS file...] [OUTPUTS variable])
#
# Compiles and optimises shaders before TARGET is built. One is made again when it, a file that it includes, a
# flag, the compiler or hone has changed. docs/building.md has the rest.
cmake_policy(VERSION 3.21)

# Sets `optimizer` to a command like `hone opt`. Unless the user names the program, it is built from the
# library, which is all that a package or FetchContent may have given.
function(_hone_find_optimizer)
  if(HONE_PROGRAM OR CMAKE_CROSSCOMPILING)
    find_program(HONE_PROGRAM hone REQUIRED NO_CMAKE_FIND_ROOT_PATH DOC "The host's hone, for shaders")
    set(optimizer ${HONE_PROGRAM} opt PARENT_SCOPE)
    return()
  endif()
  set(optimizer hone_optimize_shader PARENT_SCOPE)
  if(TARGET hone_optimize_shader)
    return()
  endif()
  set(source ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/optimize_shader.c)
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
  endif()
  add_executable(hone_optimize_shader EXCLUDE_FROM_ALL ${source})
  target_link_libraries(hone_optimize_shader PRIVATE hone::hone)
  get_target_property(kind hone::hone TYPE)
  if(WIN32 AND kind STREQUAL "SHARED_LIBRARY")
    add_custom_command(TARGET hone_optimize_shader POST_BUILD VERBATIM
                       COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:hone::hone>
                               $<TARGET_FILE_DIR:hone_optimize_shader>)
  endif()
endfunction()

# The arguments after `depends` are flags for the compiler.
function(_hone_compile_shader source module depends)
  find_program(HONE_SHADER_COMPILER NAMES glslang glslangValidator HINTS ENV VULKAN_SDK PATH_SUFFIXES bin
               REQUIRED NO_CMAKE_FIND_ROOT_PATH DOC "glslang, or glslc")
  cmake_path(GET HONE_SHADER_COMPILER FILENAME compiler)
  if(compiler MATCHES "glslc")
    set(flags -MD -MF ${module}.d)
  else()
    set(flags -V --quiet --depfile ${module}.d)
  endif()
  cmake_path(GET module PARENT_PATH folder)
  add_custom_command(OUTPUT ${module} DEPFILE ${module}.d DEPENDS ${source} ${HONE_SHADER_COMPILER} ${depends}
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
                     COMMAND ${HONE_SHADER_COMPILER} ${flags} ${ARGN} ${source} -o ${module}
                     COMMENT "Compiling ${source}" COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

function(hone_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BASE_DIRECTORY;OUTPUT_DIRECTORY;OUTPUTS"
                        "SOURCES;COMPILE_FLAGS;FLAGS;DEPENDS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "hone_add_shaders needs a target, then SOURCES and its other keywords: ${ARGV}")
  endif()
  get_filename_component(base "${arg_BASE_DIRECTORY}" ABSOLUTE)
  _hone_find_optimizer()
  list(GET optimizer 0 program)

  set(number 1) # a target may have several sets of shaders, each with its own flags
  while(TARGET ${target}_shaders_${number})
    math(EXPR number "${number} + 1")
  endwhile()
  set(shaders ${target}_shaders_${number})

  set(outputs)
  foreach(source ${arg_SOURCES})
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${base} OUTPUT_VARIABLE name)
    if(name MATCHES "^(\\.\\./|$)") # outside the base, or on another drive
      cmake_path(GET source FILENAME name)
    endif()
    set(module ${source})
    if(NOT name MATCHES "\\.spv$")
      string(APPEND name .spv)
      set(module ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${shaders}/${name})
      _hone_compile_shader(${source} ${module} "${arg_DEPENDS}" ${arg_COMPILE_FLAGS})
    endif()
    cmake_path(APPEND CMAKE_CURRENT_BINARY_DIR ${arg_OUTPUT_DIRECTORY} ${name} OUTPUT_VARIABLE output)
    cmake_path(GET output PARENT_PATH folder)
    add_custom_command(OUTPUT ${output} DEPENDS ${module} ${program} ${arg_DEPENDS}
                       COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
                       COMMAND ${optimizer} ${arg_FLAGS} ${module} -o ${output}
                       COMMENT "Optimising ${name}" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND outputs ${output})
  endforeach()

  add_custom_target(${shaders} DEPENDS ${outputs})
  add_dependencies(${target} ${shaders})
  if(arg_OUTPUTS)
    set(${arg_OUTPUTS} ${outputs} PARENT_SCOPE)
  endif()
endfunction()
