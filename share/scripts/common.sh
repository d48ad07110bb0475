# Shared by the scripts beside it. Changes to the top of the source tree.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

say() {
    echo "furrow: $*" >&2
}

# build DIRECTORY [CMAKE_OPTION]...
build() {
    if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    cmake -S . -B "$@"
    cmake --build "$1" --parallel "$(nproc)"
}
