#!/usr/bin/env bash
# found.sh BUILD [PYTHON]: the converter is found beside the command, on the PATH and from Python,
# and the command does not link its libraries.
set -euo pipefail
model=$(dirname "$0")/../data/converter/flag.fbx
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset RASTRUM_CONVERTERS

ln -s "$1/rastrum" "$work/link"
"$work/link" info "$model" | grep FBX

cp "$1/rastrum" "$work/copy"
PATH=$1 "$work/copy" info "$model" | grep FBX
(PATH=$work "$work/copy" info "$model" 2>&1 || true) | grep libassimp-dev

if ldd "$1/rastrum" | grep -E 'assimp|libTK'; then
    exit 1
fi

if [[ -n ${2:-} ]]; then
    PYTHONPATH=$1/python "$2" -c 'import rastrum, sys; rastrum.load(sys.argv[1])' "$model"
fi
