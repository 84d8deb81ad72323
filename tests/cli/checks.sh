# What the shell tests share. Each takes the built command as its first argument, and runs its
# functions named test_*, each in an empty folder.
set -u
PATH=$(dirname "$1"):$PATH
project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
teapot=$project/examples/teapot.glb
awkward=$project/tests/data/awkward

# expect STATUS COMMAND...: leaves what it printed in the files ../out and ../err.
expect() {
    local wanted=$1 status=0
    shift
    "$@" >../out 2>../err || status=$?
    ((status == wanted)) || { echo "status $status, not $wanted: $*" && cat ../err && return 1; } >&2
}

# refused STATUS TEXT COMMAND...: it prints one message, which holds the text.
refused() {
    expect "$1" "${@:3}"
    same "$(wc -l <../err)" 1
    grep -qF -- "$2" ../err || { echo "no '$2' in: $(<../err)" >&2 && return 1; }
}

# ends_with STATUS: waits for the job that was started last.
ends_with() {
    local status=0
    wait $! || status=$?
    same $status "$1"
}

same() {
    [[ $1 == "$2" ]] || { echo "got '$1', not '$2'" >&2 && return 1; }
}

# eventually COMMAND...: waits until it succeeds.
eventually() {
    for _ in {1..3000}; do
        "$@" && return
        sleep 0.02
    done
    echo "never true: $*" >&2
    return 1
}

has_files() {
    [[ $(find "$1" -name "$2" 2>/dev/null) ]]
}

run_tests() {
    local scratch name failed=0
    scratch=$(mktemp -d)
    for name in $(compgen -A function test_); do
        mkdir "$scratch/$name"
        (
            set -eE -o pipefail
            trap 'echo "  at ${BASH_SOURCE[0]}:$LINENO" >&2' ERR
            trap 'kill -KILL $(jobs -p) 2>/dev/null || true' EXIT
            cd "$scratch/$name"
            "$name"
        )
        (($? == 0)) && echo "ok $name" || { echo "FAILED $name" && failed=1; }
    done
    rm -rf "$scratch"
    exit $failed
}
