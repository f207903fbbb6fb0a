#!/bin/sh
# Put this bundle into the desktop's menu of applications, for this user. Run it again after a move.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/facelab.desktop"
    printf 'Exec="%s/facelab" %%F\nIcon=%s/facelab.png\n' "$here" "$here"
} >"$menu/facelab.desktop"
echo "Added $menu/facelab.desktop"
