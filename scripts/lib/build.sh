# shellcheck shell=bash
# Sets up the dependencies, and configures and builds the build folders.

# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=scripts/lib/debian.sh
. "$ROOT/scripts/lib/debian.sh"
# shellcheck source=scripts/lib/packages.sh
. "$ROOT/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/shader-tools.sh
. "$ROOT/scripts/lib/shader-tools.sh"

MESA_VERSION=$(sed -n 's/^directory = mesa-//p' "$ROOT/subprojects/mesa.wrap")

# Debian's mirror has Mesa's own tarball. If it has moved on, Meson downloads from the wrap's URL.
cache_mesa_tarball() {
  local tarball=$ROOT/subprojects/packagecache/mesa-$MESA_VERSION.tar.xz downloads=$DEPS/downloads/mesa
  [ -e "$tarball" ] && return
  say "Downloading Mesa $MESA_VERSION"
  if (download_source trixie-backports "mesa=$MESA_VERSION-1~bpo13+1" "$downloads"); then
    install -D -m 644 "$downloads/mesa_$MESA_VERSION.orig.tar.xz" "$tarball"
    rm -rf "$downloads"
  fi
}

# Meson ignores an edited patch, so the subproject is unpacked again whenever the series changes.
unpack_mesa() {
  local source=$ROOT/subprojects/mesa-$MESA_VERSION series fresh
  series=$(cat "$ROOT/subprojects/mesa.wrap" "$ROOT"/subprojects/packagefiles/mesa/*.patch | sha256sum)
  [ "$(cat "$source/.series" 2>/dev/null)" = "$series" ] && return
  cache_mesa_tarball
  say "Unpacking and patching Mesa $MESA_VERSION"
  fresh=$(mktemp -d)
  mkdir "$fresh/subprojects"
  ln -s "$ROOT"/subprojects/{mesa.wrap,packagecache,packagefiles} "$fresh/subprojects/"
  echo "project('unpack')" >"$fresh/meson.build"
  mkdir -p "$ROOT/subprojects/packagecache"
  quietly meson subprojects download --sourcedir "$fresh" mesa
  # Only files whose contents differ get a new time, so only they are compiled again.
  rsync --recursive --links --perms --checksum --delete "$fresh/subprojects/mesa-$MESA_VERSION/" "$source/"
  rm -rf "$fresh"
  echo "$series" >"$source/.series"
}

# set_up [PACKAGE...]: installs what a build needs, and the packages named.
set_up() {
  install_packages "${BUILD_PACKAGES[@]}" "$@"
  install_backports "${BACKPORTED_PACKAGES[@]}"
  install_shader_tools
  unpack_mesa
}

# build FOLDER [MESON_OPTION...]
build() {
  local folder=$ROOT/$1
  shift
  if [ ! -e "$folder/build.ninja" ]; then
    say "Configuring $(basename "$folder"); the first build takes some minutes"
    quietly meson setup "$folder" "$ROOT" --native-file "$ROOT/scripts/lib/native.ini" --wrap-mode=nofallback "$@"
  elif [ $# -gt 0 ]; then
    quietly meson configure "$folder" "$@"
  fi
  ninja -C "$folder" -j "$(nproc)" products >&2
}

# The driver alone, with assertions and with NIR's and ACO's validators.
build_checked_driver() {
  build build-checked -Db_ndebug=false -Doptimization=1 -Ddriver_only=true
}
