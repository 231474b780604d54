# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the project's root.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2

step() {
    printf '\n==> %s\n' "$*"
}

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 2
}

has() {
    command -v "$1" >/dev/null
}

apt_as_root() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@")

    if [ "$(id -u)" -eq 0 ]; then
        "${command[@]}"
    elif has sudo; then
        sudo "${command[@]}"
    else
        fail "this needs root, and there is no sudo. As root, run: apt-get $*"
    fi
}

# One broken source fails the update, while the others may well have what we need.
update_package_lists() {
    if [ -z "${are_lists_fresh:-}" ]; then
        apt_as_root update || echo "warning: some package lists could not be updated" >&2
        are_lists_fresh=yes
    fi
}

install_packages() {
    step "Installing $*"
    update_package_lists
    apt_as_root install -y --no-install-recommends "$@" >/dev/null
}

# install_from_conda FOLDER PACKAGE...: fails if no conda program is here.
install_from_conda() {
    local conda

    conda=$(command -v micromamba mamba conda | sed -n 1p) && [ -n "$conda" ] || return
    step "Installing ${*:2} from conda-forge into $1"
    "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# configure FOLDER [CMAKE_OPTION...]; a folder that exists keeps its generator.
configure() {
    CMAKE_GENERATOR=Ninja cmake -S . -B "$@" --log-level=WARNING
}

build() {
    cmake --build "$1" --parallel "$(nproc)"
}
