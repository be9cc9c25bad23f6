# shellcheck shell=bash disable=SC2034,SC2154
# What the scripts share that run gdrlab on real guests. Each sets $work, a folder for its files.

# shellcheck source=ci/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

# Usage: run STATUS ARGUMENT...
run() {
    local status=0
    build/gdrlab run --out "$work/results" "${@:2}" || status=$?
    ((status == $1)) || fail "gdrlab ended with $status, not $1"
}

# Usage: expect FILTER [N], which jq must find true of the last run's first scenario, or of number N.
expect() {
    jq --exit-status ".scenarios[${2:-0}] | $1" "$work/results/results.json" >/dev/null ||
        fail "this is not so of $work/results: $1"
}

# Usage: look_up PACKAGE version|sha256, of the archive's package. That is then in the cache.
look_up() {
    mkdir -p "$work/own"
    # A package that the image has would not be fetched, so it is purged first.
    cat >"$work/own/fetch.yaml" <<END
summary: It can be had
when: [run: "! dpkg --status $1 || apt-get purge --yes $1"]
then: [fetch: [$1]]
END
    run 0 --suite-dir "$work/own" own/fetch >&2
    jq --raw-output --arg name "$1" "first(.scenarios[0].packages[], .packages[] |
        select(.name == \$name)).$2" "$work/results/results.json"
}

# Usage: repack PACKAGE SCRIPT. Leaves $work/candidate.deb: the archive's package, after SCRIPT ran
# in its tree.
repack() {
    local checksum
    checksum=$(look_up "$1" sha256)
    rm -rf "$work/tree"
    dpkg-deb --raw-extract "$cache/entries/packages/$checksum/package.deb" "$work/tree"
    (cd "$work/tree" && rm DEBIAN/md5sums && sh -ec "$2")
    dpkg-deb --root-owner-group -Zgzip -z1 --build "$work/tree" "$work/candidate.deb" >/dev/null
}

add_a_note='mkdir -p usr/share/notes && date >usr/share/notes/repacked'

# Usage: accept FOLDER PART... Runs each part with an empty $work, which stays in build/FOLDER/.
accept() {
    check_parts "${@:2}"
    local part
    for part in "${@:2}"; do
        work=$PWD/build/$1/$part
        rm -rf "$work"
        mkdir -p "$work"
        "test_$part"
        echo "Accepted: $part"
    done
}
