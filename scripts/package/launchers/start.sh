#!/bin/sh
# Opens the page, on the folder that is given, or else on ~/cairn-work.
self=$(readlink -f "$0")
# Some file managers start a script with no window, and then nothing could stop Cairn.
if [ ! -t 0 ] && [ -n "$DISPLAY$WAYLAND_DISPLAY" ]; then
  command -v gnome-terminal >/dev/null && exec gnome-terminal -- "$self" "$@"
  for terminal in x-terminal-emulator konsole xterm; do
    command -v "$terminal" >/dev/null && exec "$terminal" -e "$self" "$@"
  done
fi
folder=${1:-$HOME/cairn-work}
mkdir -p "$folder" && cd "$folder" && exec "$(dirname "$self")/bin/cairn" web
