# shellcheck shell=bash
# Builds the Khronos shader libraries into .deps, as static libraries.
#
# Debian 12's glslang is too old for Mesa, and its SPIRV-Tools rejects float_controls2,
# so their sources come from Debian 13.

unpack_debian_source() {
  local package=$1 downloads=$DEPS/downloads/$1
  rm -rf "$downloads" "$DEPS/src/$package"
  download_source trixie "$package" "$downloads"
  mkdir -p "$DEPS/src/$package"
  tar -xf "$downloads"/*.orig.tar.?z -C "$DEPS/src/$package" --strip-components=1
}

# configure_with_cmake PACKAGE OPTION...
configure_with_cmake() {
  local package=$1
  shift
  quietly cmake -G Ninja -S "$DEPS/src/$package" -B "$DEPS/src/$package/out" -DCMAKE_INSTALL_PREFIX="$DEPS" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-O1 -DNDEBUG' \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_POSITION_INDEPENDENT_CODE=ON "$@"
}

build_glslang() {
  unpack_debian_source glslang
  configure_with_cmake glslang -DENABLE_OPT=OFF -DENABLE_HLSL=OFF -DGLSLANG_TESTS=OFF -DBUILD_EXTERNAL=OFF -DENABLE_PCH=OFF
  quietly ninja -C "$DEPS/src/glslang/out" -j "$(nproc)" install
}

# Only the assembler and validator: the optimiser would triple the build time.
build_spirv_tools() {
  local source=$DEPS/src/spirv-tools
  unpack_debian_source spirv-headers
  unpack_debian_source spirv-tools
  configure_with_cmake spirv-tools -DSPIRV-Headers_SOURCE_DIR="$DEPS/src/spirv-headers" -DSPIRV_SKIP_TESTS=ON \
    -DSPIRV_SKIP_EXECUTABLES=ON -DSPIRV_WERROR=OFF
  quietly ninja -C "$source/out" -j "$(nproc)" SPIRV-Tools-static
  mkdir -p "$DEPS/include" "$DEPS/lib"
  cp -r "$source/include/spirv-tools" "$DEPS/src/spirv-headers/include/spirv" "$DEPS/include/"
  cp "$source/out/source/libSPIRV-Tools.a" "$DEPS/lib/"
}

install_shader_tools() {
  local tool
  for tool in glslang spirv_tools; do
    [ -e "$DEPS/$tool.done" ] && continue
    say "Building ${tool/_/-} from Debian 13's source into .deps"
    "build_$tool"
    touch "$DEPS/$tool.done"
  done
}
