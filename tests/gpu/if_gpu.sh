#!/bin/sh
# Runs a command if this machine has a GPU, and else exits with 77. It goes by the device nodes of
# Linux, WSL and Jetson, and not by cuload, which is what is under test.
for node in /dev/nvidia[0-9]* /dev/dxg /dev/nvhost-gpu /dev/nvgpu; do
  if [ -e "$node" ]; then exec "$@"; fi
done
echo "/dev has no node of a GPU"
exit 77
