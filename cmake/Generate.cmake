# Builds the generator and runs it on the tables. Sets `generated_sources`.
hone_sources(generator_sources base lang gen)
if(CMAKE_CROSSCOMPILING)
  include(${CMAKE_CURRENT_LIST_DIR}/HostGenerator.cmake)
else()
  add_executable(hone_gen ${generator_sources})
  target_compile_definitions(hone_gen PRIVATE HONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(hone_gen PRIVATE cjson m)
  set(hone_generator hone_gen)
endif()

# An opcode may call those before it, and of two with one SPIR-V form the reader takes the first.
set(op_files helpers integer compare bits float transcendental geometry convert pack)
list(TRANSFORM op_files REPLACE ".+" "${PROJECT_SOURCE_DIR}/ops/\\0.ops")

set(generated_sources)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated ${PROJECT_BINARY_DIR}/include/hone)

# hone_generate(SUBCOMMAND OUTPUT [INPUT...]), with OUTPUT relative to the build folder.
macro(hone_generate subcommand output)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/${output}
                     COMMAND ${hone_generator} ${subcommand} ${PROJECT_BINARY_DIR}/${output} ${op_files} ${ARGN}
                     DEPENDS ${hone_generator} ${op_files} ${ARGN} VERBATIM)
  list(APPEND generated_sources ${PROJECT_BINARY_DIR}/${output})
endmacro()

hone_generate(op_enum generated/alu_ops.h)
hone_generate(spirv_grammar generated/spirv_grammar.c ${spirv_include}/spirv/unified1/spirv.core.grammar.json
              ${spirv_include}/spirv/unified1/extinst.glsl.std.450.grammar.json ${PROJECT_SOURCE_DIR}/src/ir/effects.txt)
hone_generate(op_text generated/op_text.c)
hone_generate(builder_header include/hone/builder_ops.h)
hone_generate(builder_functions generated/builder_ops.c)
hone_generate(op_folders generated/op_folders.c)
# Hundreds of tiny functions, with loops of 1 to 4 trips: vectorising or unwinding them only adds bytes.
set_source_files_properties(
  ${PROJECT_BINARY_DIR}/generated/op_folders.c ${PROJECT_BINARY_DIR}/generated/builder_ops.c PROPERTIES COMPILE_OPTIONS
  "$<$<CONFIG:Release>:-O2;-fno-tree-vectorize;-fno-asynchronous-unwind-tables;-fno-unwind-tables>")

file(GLOB rule_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/simplify/*.rules
     ${PROJECT_SOURCE_DIR}/rules/spirv/*.rules)
file(GLOB target_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/targets/*.rules)
hone_generate(rule_tables generated/rule_tables.c ${rule_files})
hone_generate(rule_text generated/rule_text.c ${rule_files} ${target_files})
hone_generate(target_text generated/target_text.c ${target_files})
