#!/bin/sh
# Follows a symlink, so that one in a folder on the PATH will do.
root=$(dirname "$(dirname "$(readlink -f "$0")")")
# Last, so that a project still gets the Node that you installed.
export PATH="$PATH:$root/runtime/bin"
exec "$root/runtime/bin/node" "$root/app/dist/cairn.cjs" "$@"
