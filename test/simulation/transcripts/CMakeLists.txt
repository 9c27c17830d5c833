kube_test(transcripts app::simulation_model app::explain)
target_compile_definitions(transcripts_test PRIVATE
                           TRANSCRIPT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/rollouts")
