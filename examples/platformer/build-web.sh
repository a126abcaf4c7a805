#!/bin/sh
# Builds the WebGL version into a folder that any static server can host.
# Usage: build-web.sh [OUT_DIR]    (default: web/ in Cargo's target directory)
# Needs: rustup target add wasm32-unknown-unknown
set -eu

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
manifest=$here/Cargo.toml
triple=wasm32-unknown-unknown

cargo build --manifest-path "$manifest" --release --target $triple --bin platformer

metadata=$(cargo metadata --manifest-path "$manifest" --format-version 1 --filter-platform $triple)
target=$(printf '%s' "$metadata" | sed -n 's/.*"target_directory":"\([^"]*\)".*/\1/p')
# The loader must match the miniquad that was linked, so it comes from that crate's source.
miniquad=$(printf '%s' "$metadata" |
    sed -n 's/.*"manifest_path":"\([^"]*miniquad[^"/\\]*\)[/\\]*Cargo\.toml".*/\1/p')

out=${1:-$target/web}
mkdir -p "$out"
cp "$target/$triple/release/platformer.wasm" "$here"/web/* "$out"
cat "$miniquad/js/gl.js" >"$out/gl.js"
echo "Built $out. To play: python3 -m http.server --bind 127.0.0.1 --directory '$out'"
