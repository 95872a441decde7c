# Builds the generator and runs it on the tables. Sets `generated_sources`.
set(generated_sources)
