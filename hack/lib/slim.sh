# shellcheck shell=bash
# What the preset "slim" needs, for the image and the tarball. Its programs have nearly all libraries
# linked in, and so keep less in memory. Two archives are built here, from the sources of the
# installed packages and so with Debian's security fixes. This libcurl speaks only HTTP/1.1, without
# LDAP, Kerberos, SSH and RTMP. Of prometheus-cpp, Debian has no archive.

# The packages whose code is linked in. Scanners learn of their versions from this list alone.
# shellcheck disable=SC2034
SLIM_PACKAGES=(libabsl20220623 libcurl4 libevent-core-2.1-7 libevent-extra-2.1-7 libgcc-s1 libgflags2.2
  libgoogle-glog0v6 libprometheus-cpp-core1.0 libssl3 libstdc++6 libyaml-0-2 libyaml-cpp0.7 zlib1g)

# slim::fetch PACKAGE VERSION FOLDER unpacks the source into FOLDER/source. It keeps apt's lists
# there too, so it needs no root and leaves the system's sources alone.
slim::fetch() (
  local package=$1 version=$2 name
  name=$(dpkg-query --show --showformat='${source:Package}' "$package")
  cd "$3" || exit
  mkdir -p lists/partial
  apt-cache madison "$package" |
    awk -v version="$version" '$3 == version { sub("/", " ", $6); print "deb-src", $5, $6 }' >sources.list
  [[ -s sources.list ]] || log::fatal "no archive has $package $version any more: upgrade that package"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id --user --name)")
  "${apt[@]}" update
  "${apt[@]}" source --only-source "$name"
  mv "$name"-*/ source
)

# slim::build_archive PACKAGE CMAKE_FLAG... installs it into build/slim-libraries, unless it is there.
slim::build_archive() {
  local package=$1 version prefix=$ROOT/build/slim-libraries work=$ROOT/build/slim-libraries/work
  version=$(dpkg-query --show --showformat='${Version}' "$package")
  [[ ! -e $prefix/$package || $(<"$prefix/$package") != "$version" ]] || return 0

  log::status "Building an archive of $package $version"
  rm -rf "$work"
  mkdir -p "$work"
  slim::fetch "$package" "$version" "$work" >/dev/null
  cmake -S "$work/source" -B "$work/build" -G Ninja -Wno-dev --no-warn-unused-cli \
    -DCMAKE_{C,CXX}_FLAGS='-O2 -ffunction-sections -fdata-sections' "-DCMAKE_INSTALL_PREFIX=$prefix" \
    -DBUILD_SHARED_LIBS=OFF "${@:2}" >/dev/null
  cmake --build "$work/build" --parallel "${JOBS:-$(nproc)}" --target install >/dev/null
  rm -rf "$work"
  echo "$version" >"$prefix/$package"
}

slim::build_libraries() {
  packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_SLIM[@]}"
  slim::build_archive libcurl4 -DBUILD_CURL_EXE=OFF -DBUILD_TESTING=OFF -DHTTP_ONLY=ON \
    -DCURL_USE_OPENSSL=ON -DCURL_USE_LIBPSL=OFF -DCURL_USE_LIBSSH2=OFF -DUSE_LIBIDN2=OFF
  slim::build_archive libprometheus-cpp-core1.0 -DENABLE_PULL=OFF -DENABLE_PUSH=OFF \
    -DENABLE_COMPRESSION=OFF -DENABLE_TESTING=OFF -DUSE_THIRDPARTY_LIBRARIES=OFF
}
