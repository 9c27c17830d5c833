kube_program(kubectl-deploy app::cli app::commands app::convert app::dashboard)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS completion.bash completion.zsh)
file(READ completion.bash bash_script)
file(READ completion.zsh zsh_script)
configure_file(completion_scripts.h.in completion_scripts.h @ONLY)
target_include_directories(kubectl-deploy PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# With the build's bin/ on PATH, kubectl finds both the plugin and its completion.
configure_file(kubectl_complete-deploy "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kubectl_complete-deploy" COPYONLY)
