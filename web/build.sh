#!/bin/sh
# Builds the page, with the engine as WebAssembly, into a folder for any static host: target/site, or the one named.
# It needs Rust's wasm32-unknown-unknown target.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
site=${1:-$root/target/site}

# Less inlining saves a quarter of the size, and costs no speed. Built for size, searches take up to four times as long.
# A browser cannot move a deep recursion to a new stack, so the first is a large one.
cargo rustc --manifest-path "$root/Cargo.toml" --target-dir "$root/target/wasm" --locked --release --lib --crate-type cdylib \
  --target wasm32-unknown-unknown --no-default-features --features page --config profile.release.strip=true \
  --config 'profile.release.lto="fat"' \
  -- -C target-feature=+simd128 -C link-arg=-zstack-size=16777216 \
  -C opt-level=2 -C llvm-args=-inline-threshold=25 -C llvm-args=-inlinehint-threshold=120

mkdir -p "$site"
cp "$root/target/wasm/wasm32-unknown-unknown/release/lagno.wasm" "$site"
for file in "$root"/web/*.css "$root"/web/*.js; do
  [ "$file" = "$root/web/replay.js" ] || cp "$file" "$site"
done
sed 's/data-engine="server"/data-engine="worker"/' "$root/web/index.html" >"$site/index.html"
echo "The page is in $site."
