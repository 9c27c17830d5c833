app_package(dashboard PUBLIC app::commands
            PRIVATE app::preflight kube::runtime glog::glog nlohmann_json::nlohmann_json OpenSSL::Crypto
                    "${LIBEVENT_EXTRA}" "${LIBEVENT_CORE}")

# The files of the page go into the program as they are, each as one raw string.
file(GLOB web_files CONFIGURE_DEPENDS web/*.css web/*.html web/*.js web/*.svg)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web_files})
foreach(path IN LISTS web_files)
  cmake_path(GET path FILENAME name)
  file(READ "${path}" text)
  string(APPEND entries "{\"/${name}\", R\"web_file(${text})web_file\"},\n")
endforeach()
configure_file(web_files.inc.in web_files.inc @ONLY)
target_include_directories(app_dashboard PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
