#!/bin/sh
bin=$(dirname "$0")
exec "$bin/node" "$bin/../lib/node_modules/npm/bin/$(basename "$0")-cli.js" "$@"
