#!/usr/bin/env bash
# Builds for aarch64 in build-aarch64/, and runs tests under qemu-user. It needs no root.
#
#   tests/packaging/cross.sh [TEST...]
#
# The tests are named as ctest names them. By default they are those of the kernels and the numbers.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

BUILD=$PWD/build-aarch64
SYSROOT=$BUILD/sysroot
LIBRARIES=$SYSROOT/usr/lib/aarch64-linux-gnu
mapfile -t differential < <(basename -s .py tests/ops/test_numpy_*.py)
(($#)) || set -- core api test_conformance test_npy "${differential[@]}"

# An apt with a state of its own, so that the machine's gains no architecture.
arm_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o Dir::Etc::SourceList="$BUILD/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State="$BUILD/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$BUILD/apt" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

# make_sysroot PACKAGE...
make_sysroot() {
    local mirror package link
    mirror=$(tests/packaging/mirror.sh)
    rm -rf "$BUILD"
    mkdir -p "$BUILD"/apt/{lists,archives}/partial "$SYSROOT"
    echo "deb $mirror bookworm main" >"$BUILD/apt/sources.list"
    arm_apt update --error-on=any
    arm_apt install --download-only --no-install-recommends "$@"
    for package in "$BUILD"/apt/archives/*.deb; do
        dpkg-deb -x "$package" "$SYSROOT"
    done
    rm -r "$BUILD/apt"

    # An absolute link would lead to the machine's own file.
    find "$SYSROOT" -lname '/*' -print0 | while read -rd '' link; do
        ln -sfnr "$SYSROOT$(readlink "$link")" "$link"
    done
    # Installing OpenBLAS would have made these.
    ln -sr "$LIBRARIES"/openblas-pthread/libopenblas.so.0 "$LIBRARIES"
    ln -sr "$LIBRARIES"/openblas-pthread/pkgconfig/openblas.pc "$LIBRARIES/pkgconfig"
    echo "$*" >"$SYSROOT/packages"
}

mapfile -t packages < <(grep -oE '[a-z0-9]+(-[a-z]+)*-dev' docker/Dockerfile)
packages+=(libc6-dev libcunit1-dev)
grep -qsFx "${packages[*]}" "$SYSROOT/packages" || make_sysroot "${packages[@]}"

cmake --log-level=WARNING --no-warn-unused-cli -B "$BUILD" -G Ninja \
    --toolchain cmake/aarch64.cmake -DCMAKE_SYSROOT="$SYSROOT" -DTENSORD_STRICT=ON >/dev/null
cmake --build "$BUILD" --parallel "$(nproc)" --target tensord test_core test_api

# The Python tests start the server themselves, so ctest cannot put the emulator before it.
printf '#!/usr/bin/env bash\nexec qemu-aarch64 -L %q %q "$@"\n' "$SYSROOT" "$BUILD/tensord" \
    >"$BUILD/emulated-tensord"
chmod +x "$BUILD/emulated-tensord"

failed=()
for name in "$@"; do
    echo "== $name, on aarch64"
    if [[ $name == test_* ]]; then
        TENSORD=$BUILD/emulated-tensord /usr/bin/python3 -B -m unittest tests/*/"$name.py"
    else
        ctest --test-dir "$BUILD" --output-on-failure --no-tests=error -R "^$name\$"
    fi || failed+=("$name")
done
((${#failed[@]} == 0)) || { echo "failed on aarch64: ${failed[*]}" >&2 && exit 1; }
