#!/bin/sh
# prints.sh LINE PROGRAM: fails or skips as the program does, and else fails unless it printed LINE.
printed=$("$2")
status=$?
echo "$printed"
[ $status = 0 ] || exit $status
[ "$printed" = "$1" ]
