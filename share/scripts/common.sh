# Shared by the scripts beside it. Changes to the top of the source tree.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

say() {
    echo "furrow: $*" >&2
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs what is needed to build, and the packages given. Where that cannot be done it lists them
# and goes on, since they may be there by other means, such as environment modules.
install_packages() {
    local package missing=()
    set -- gcc libc6-dev make cmake pkg-config \
        libopen-trace-format2-dev libdw-dev libiberty-dev libjson-c-dev \
        libmuparser-dev zlib1g-dev libpapi-dev "$@"
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu; you need the equivalents of these packages: $*"
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "installing missing packages: ${missing[*]}"
    # One unreachable source fails the update, yet the others may have everything.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" ||
        say "could not install them; going on without. As root: apt-get install ${missing[*]}"
}

# build DIRECTORY [CMAKE_OPTION]...
build() {
    cmake -S . -B "$@"
    cmake --build "$1" --parallel "$(nproc)"
}
