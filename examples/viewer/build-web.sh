#!/bin/sh
# Builds the viewer into a folder that any static server can host.
# Usage: build-web.sh [OUT_DIR]    (default: viewer/ in Cargo's target directory)
# Needs: rustup target add wasm32-unknown-unknown
set -eu

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
triple=wasm32-unknown-unknown

cargo build --manifest-path "$here/Cargo.toml" --release --target $triple --bin viewer

metadata=$(cargo metadata --manifest-path "$here/Cargo.toml" --format-version 1 --no-deps)
target=$(printf '%s' "$metadata" | sed -n 's/.*"target_directory":"\([^"]*\)".*/\1/p')
out=${1:-$target/viewer}
cargo run --manifest-path "$here/bindings/Cargo.toml" --features run -- "$target/$triple/release/viewer.wasm" "$out"
cp "$here"/web/* "$out"
echo "Built $out. To use it: python3 -m http.server --bind 127.0.0.1 --directory '$out'"
