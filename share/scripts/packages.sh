# Gets Debian's packages: installed if the user may do that, and else unpacked in the source tree.
# shellcheck shell=bash
# shellcheck source=share/scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# These also work when they are only unpacked.
build_packages=(binutils libc6-dev ninja-build pkg-config libopen-trace-format2-dev libdw-dev
    libiberty-dev libjson-c-dev libmuparser-dev zlib1g-dev libpapi-dev)
# The user's own may well be newer than Debian's. CMake says so if either is too old.
command -v "${CC:-gcc}" >/dev/null || build_packages+=(gcc)
command -v cmake >/dev/null || build_packages+=(cmake)
unpacked=$PWD/build/packages

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# Sets `missing` to those of the packages given that are neither installed nor unpacked.
find_missing() {
    local package
    missing=()
    for package; do
        is_installed "$package" || [ -e "$unpacked/done/$package" ] || missing+=("$package")
    done
}

# On a shared machine, sudo would ask a user for a password in vain, and report the attempt.
may_install() {
    [ "$(id -u)" = 0 ] || { command -v sudo >/dev/null &&
        { [[ " $(id -nG) " =~ \ (sudo|admin|wheel)\  ]] || sudo -n true 2>/dev/null; }; }
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_as_root() {
    say "installing missing packages: $*"
    # One unreachable source fails the update, yet the others may have everything.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-remove --no-install-recommends "$@"
}

download() {
    local apt=(apt-get -qq -o Dir::State::Lists="$unpacked/apt/lists" -o Dir::Cache="$unpacked/apt"
        -o Debug::NoLocking=true)
    mkdir -p "$unpacked"/apt/{lists,archives}/partial
    "${apt[@]}" update || true
    "${apt[@]}" install -y --download-only --no-install-recommends "$@"
}

# A package's links lead to where it would be installed, or to a package that is installed.
mend_links() {
    local link target
    while IFS= read -r -d '' link && IFS= read -r -d '' target; do
        [[ $target == /* ]] || target=$(realpath -ms "/usr/${link%/*}/$target")
        if [ -e "$unpacked$target" ]; then target=$unpacked$target; fi
        ln -sfn "$target" "$unpacked/usr/$link"
    done < <(find "$unpacked/usr" -type l \( -lname '/*' -o -xtype l \) -printf '%P\0%l\0')
}

# So do the paths in pkg-config's files, and in the linker scripts that pose as libraries.
mend_paths() {
    find "$unpacked/usr" -type f -path '*-linux-gnu*/pkgconfig/*.pc' -exec sed -i -E \
        "s,(=|-I|-L)/usr,\\1\${pcfiledir}/../../..," {} +
    find "$unpacked/usr" -type f -name 'lib[cm].so' -exec sed -i -E 's, /usr/lib/[^ ]*/, ,g' {} +
}

write_environment() {
    local libraries=("$unpacked"/usr/lib/*-linux-gnu*) variable
    local -A directories=([PATH]=$unpacked/usr/bin [CMAKE_PREFIX_PATH]=$unpacked/usr
        [LD_LIBRARY_PATH]=${libraries[0]} [LIBRARY_PATH]=${libraries[0]}
        [CMAKE_LIBRARY_PATH]=${libraries[0]} [PKG_CONFIG_PATH]=${libraries[0]}/pkgconfig
        [C_INCLUDE_PATH]=$unpacked/usr/include/${libraries[0]##*/}:$unpacked/usr/include)
    for variable in "${!directories[@]}"; do
        echo "export $variable=${directories[$variable]@Q}\${$variable:+:\$$variable}"
    done >"$unpacked/environment"
}

unpack() {
    local archive
    say "without root, unpacking missing packages in $unpacked: $*"
    download "$@" || return
    mkdir -p "$unpacked/usr/lib" "$unpacked/done"
    ln -sfn usr/lib "$unpacked/lib"
    for archive in "$unpacked"/apt/archives/*.deb; do
        # An update of what is installed, above all of the C library, must not get mixed with it.
        is_installed "$(dpkg-deb --field "$archive" Package)" ||
            dpkg-deb --fsys-tarfile "$archive" | tar -x --keep-directory-symlink -C "$unpacked" ||
            return
    done
    rm -r "$unpacked/apt"
    mend_links && mend_paths && write_environment && (cd "$unpacked/done" && touch "$@")
}

# What is built finds the unpacked libraries by itself. Unlike a run path of the new kind, this one
# also serves the libraries that those need.
use_unpacked() {
    local libraries=("$unpacked"/usr/lib/*-linux-gnu*)
    # shellcheck source=/dev/null
    . "$unpacked/environment"
    export LDFLAGS="-Wl,--disable-new-dtags -Xlinker -rpath -Xlinker \"${libraries[0]}\" ${LDFLAGS-}"
}

# Gets what is needed to build, and the packages given. What it cannot get it leaves in `missing`,
# and goes on, since that may be there by other means, such as environment modules.
get_packages() {
    missing=()
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu; you need the equivalents of: ${build_packages[*]} $*"
        return
    fi
    find_missing "${build_packages[@]}" "$@"
    if [ ${#missing[@]} -gt 0 ] && ! { may_install && install_as_root "${missing[@]}"; }; then
        find_missing "${build_packages[@]}"
        [ ${#missing[@]} = 0 ] || unpack "${missing[@]}" || true
    fi
    [ ! -f "$unpacked/environment" ] || use_unpacked
    find_missing "${build_packages[@]}" "$@"
    say_what_is_missing
}

say_what_is_missing() {
    [ ${#missing[@]} = 0 ] || say "packages are missing. As root: apt-get install ${missing[*]}"
}
