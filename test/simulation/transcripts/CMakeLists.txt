kube_test(transcripts kube::simulation_model kube::explain)
target_compile_definitions(transcripts_test PRIVATE
                           TRANSCRIPT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/rollouts")
