# shellcheck shell=bash disable=SC2034
# What ./dev needs, and how it gets it. Debian's packages come from apt. The few programs that Debian
# lacks come from conda-forge or npm, into build-tools/ and node_modules/.

SERVER_PACKAGES=(build-essential cmake ninja-build pkg-config curl libmicrohttpd-dev libjansson-dev
    libfast-float-dev libdragonbox-dev libsqlite3-dev libopenblas-dev libsleef-dev libpq-dev
    libcsv-dev libspng-dev libjpeg-dev zlib1g-dev libisal-dev libzstd-dev libgnutls28-dev
    libcctz-dev liblz4-dev libblosc-dev libnetcdf-dev libcurl4-openssl-dev tzdata libjs-chart.js
    libjs-codemirror)
PYTHON_PACKAGES=(python3 python3-numpy python3-pil python3-jsonschema python3-yaml python3-zstandard)
TEST_PACKAGES=("${SERVER_PACKAGES[@]}" "${PYTHON_PACKAGES[@]}" libcunit1-dev
    strace sqlite3 openssl postgresql haproxy ferret-datasets netcdf-bin)
FUZZ_PACKAGES=("${SERVER_PACKAGES[@]}" "${PYTHON_PACKAGES[@]}" clang libclang-rt-dev)
CHECK_PACKAGES=("${TEST_PACKAGES[@]}" clang libclang-rt-dev clang-format clang-tidy shellcheck mypy)

RUFF_VERSION=0.16.9
OLDEST_NODE=20.19
BUN_VERSION=1.5.0
CLUSTER_TOOLS=(kubernetes-helm=4.2 kubernetes-server=1.34 kubernetes-client=1.34 etcd=3.4
    docker-compose=5.5)
TRITON_CLIENT=(python=3.12 tritonclient=2.46.0 geventhttpclient)
ORACLE=(python=3.12 numpy=2.5 pandas=3.0 scipy pyarrow polars xarray zarr netcdf4 dask distributed)
PEERS=(python=3.12 tensorflow-cpu=2.19 numpy fastapi uvicorn uvloop httptools orjson)

fail() {
    echo "dev: $*" >&2
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

need_packages() {
    if ! have dpkg-query; then
        echo "dev: this system has no apt, so it must already have its own forms of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -Wf '${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        have sudo || fail "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "dev: installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -q
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qy --no-install-recommends "${missing[@]}"
}

# Debian's promtool comes with the Prometheus server, which installing would start and enable. So
# the one program is unpacked instead.
need_promtool() {
    local folder=$PWD/build-tools/prometheus
    PATH+=:$folder/usr/bin
    if have promtool || ! have dpkg-deb; then
        return
    fi
    mkdir -p "$folder"
    (
        cd "$folder" || exit
        apt-get download -qq prometheus || fail "run apt-get update, or put promtool on PATH"
        dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x ./usr/bin/promtool
        rm prometheus_*.deb
    )
}

# from_conda_forge NAME PROGRAM ADVICE PACKAGE...
# Prints the path of a program that Debian 12 lacks, kept in build-tools/NAME.
from_conda_forge() {
    local prefix=$PWD/build-tools/$1 program=$2 advice=$3
    shift 3
    if [[ ! -x $prefix/bin/$program ]]; then
        have micromamba || fail "$advice, or install micromamba so that this script can fetch it"
        micromamba create -qy -p "$prefix" --override-channels -c conda-forge "$@" >&2
    fi
    echo "$prefix/bin/$program"
}

ruff() {
    local program
    program=$(type -P ruff ||
        from_conda_forge "ruff-$RUFF_VERSION" ruff "put ruff on PATH" "ruff=$RUFF_VERSION")
    "$program" "$@"
}

need_npm() {
    local node
    if ! have npm || ! printf '%s\n' "v$OLDEST_NODE" "$(node --version)" | sort -CV; then
        node=$(from_conda_forge node node "put Node.js $OLDEST_NODE or later on PATH" nodejs=22)
        PATH=$(dirname "$node"):$PATH
    fi
}

need_node() {
    need_npm
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

need_cluster_tools() {
    local helm
    if ! type helm kube-apiserver kube-controller-manager kubectl etcd docker-compose &>/dev/null; then
        helm=$(from_conda_forge cluster helm \
            "put helm, kube-apiserver, kube-controller-manager, kubectl, etcd and docker-compose on PATH" \
            "${CLUSTER_TOOLS[@]}")
        PATH=$(dirname "$helm"):$PATH
    fi
}

# Prints the path of a Python that has tritonclient.
triton_python() {
    [[ ${TRITON_PYTHON-} ]] && echo "$TRITON_PYTHON" && return
    from_conda_forge triton python "set TRITON_PYTHON to a Python with tritonclient" "${TRITON_CLIENT[@]}"
}

# Prints the path of a Python that has NumPy 2, whose answers programs must give.
oracle_python() {
    [[ ${ORACLE_PYTHON-} ]] && echo "$ORACLE_PYTHON" && return
    from_conda_forge oracle python "set ORACLE_PYTHON to a Python with ${ORACLE[*]:1}" "${ORACLE[@]}"
}

# Prints the path of a MinIO server.
minio_server() {
    [[ ${MINIO-} ]] && echo "$MINIO" && return
    from_conda_forge minio minio "set MINIO to the path of a MinIO server" minio-server
}

# Prints the path of a Bun that is recent enough, as conda-forge's is not.
bun_program() {
    local prefix=$PWD/build-tools/bun-$BUN_VERSION
    if have bun && printf '%s\n' "$BUN_VERSION" "$(bun --version)" | sort -CV; then
        type -P bun
        return
    fi
    need_npm
    local package
    package=@oven/bun-linux-$(uname -m | sed s/x86_64/x64/)
    [[ -x $prefix/node_modules/$package/bin/bun ]] ||
        npm install --prefix "$prefix" --no-audit --no-fund "$package@$BUN_VERSION" >&2
    echo "$prefix/node_modules/$package/bin/bun"
}

# Prints the path of a Python that has the benchmarks' peers.
peer_python() {
    [[ ${PEER_PYTHON-} ]] && echo "$PEER_PYTHON" && return
    from_conda_forge peers python "set PEER_PYTHON to a Python with ${PEERS[*]:1}" "${PEERS[@]}"
}
