add_executable(judge_rules judge.c instance.c values.c ${PROJECT_SOURCE_DIR}/src/cli/files.c)
target_link_libraries(judge_rules PRIVATE hone_prove)
