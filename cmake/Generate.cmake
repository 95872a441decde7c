# Builds the generator and runs it on the tables. Sets `generated_sources`.
hone_sources(generator_sources base lang gen)
if(CMAKE_CROSSCOMPILING)
  include(${CMAKE_CURRENT_LIST_DIR}/HostGenerator.cmake)
else()
  add_executable(hone_gen ${generator_sources})
  target_compile_definitions(hone_gen PRIVATE HONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(hone_gen PRIVATE ${libm})
  set(hone_generator hone_gen)
endif()

# An opcode may call those before it, and of two with one SPIR-V form the reader takes the first.
set(op_files helpers integer compare bits float transcendental geometry convert pack)
list(TRANSFORM op_files REPLACE ".+" "${PROJECT_SOURCE_DIR}/ops/\\0.ops")

set(generated_sources)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated ${PROJECT_BINARY_DIR}/include/hone)

set(grammar_table ${PROJECT_SOURCE_DIR}/src/ir/grammar.txt)
if(HONE_SPIRV_HEADERS) # a copy of the table gains what is new in them
  set(khronos_grammar ${HONE_SPIRV_HEADERS}/include/spirv/unified1/spirv.core.grammar.json)
  if(NOT EXISTS ${khronos_grammar})
    message(FATAL_ERROR "HONE_SPIRV_HEADERS is not a prefix of SPIRV-Headers: there is no ${khronos_grammar}")
  endif()
  find_package(Python3 3.9 REQUIRED)
  set(updater ${PROJECT_SOURCE_DIR}/tools/update-grammar)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/generated/grammar.txt
                     COMMAND Python3::Interpreter ${updater} ${HONE_SPIRV_HEADERS} -o generated/grammar.txt
                     DEPENDS ${updater} ${grammar_table} ${khronos_grammar} VERBATIM)
  set(grammar_table ${PROJECT_BINARY_DIR}/generated/grammar.txt)
endif()

# hone_generate(SUBCOMMAND OUTPUT [INPUT...]), with OUTPUT relative to the build folder.
macro(hone_generate subcommand output)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/${output}
                     COMMAND ${hone_generator} ${subcommand} ${PROJECT_BINARY_DIR}/${output} ${op_files} ${ARGN}
                     DEPENDS ${hone_generator} ${op_files} ${ARGN} VERBATIM)
  list(APPEND generated_sources ${PROJECT_BINARY_DIR}/${output})
endmacro()

hone_generate(op_enum generated/alu_ops.h)
hone_generate(spirv_header generated/spirv.h ${grammar_table})
hone_generate(spirv_grammar generated/spirv_grammar.c ${grammar_table})
hone_generate(op_text generated/op_text.c)
hone_generate(builder_header include/hone/builder_ops.h)
hone_generate(builder_functions generated/builder_ops.c)
hone_generate(op_folders generated/op_folders.c)

file(GLOB rule_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/simplify/*.rules
     ${PROJECT_SOURCE_DIR}/rules/spirv/*.rules)
file(GLOB target_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/targets/*.rules)
file(GLOB target_op_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/targets/*.ops)
hone_generate(rule_tables generated/rule_tables.c ${rule_files})
file(GLOB back_end_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/backend/*.rules)
hone_generate(back_end_tables generated/back_end_tables.c ${back_end_files}
              ${PROJECT_SOURCE_DIR}/src/backend/unproved.rules)
hone_generate(rule_text generated/rule_text.c ${rule_files} ${back_end_files})
# The generator takes the .ops files that come first for built-in opcodes.
hone_generate(target_text generated/target_text.c ${target_files} ${target_op_files})
