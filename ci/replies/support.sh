# shellcheck shell=bash

# round_trip CRATE PERCENT <LINES: passes each line's reply through the type that the generated
# crate has for it, and fails unless that percentage comes back whole. Downloads don't count.
round_trip() {
    local crate=$1 name file
    name=$(sed -n '0,/^name = /s/^name = "\(.*\)"/\1/p' "$crate/Cargo.toml")
    mkdir -p "$crate/examples/round_trip"
    {
        cat "$(dirname "${BASH_SOURCE[0]}")/round_trip.rs"
        echo "extern crate ${name//-/_} as server;"
    } >"$crate/examples/round_trip/main.rs"
    {
        echo "["
        for file in "$crate"/src/generated/replies/*.rs; do
            awk -v module="$(basename "$file" .rs)" 'BEGIN { RS = "/// The reply to" }
                !/Reply = Bytes;/ && match($0, /Returns[ \n]+for arguments_*::[A-Za-z0-9_]+/) {
                    operation = substr($0, RSTART, RLENGTH)
                    sub(/.*::/, "", operation)
                    print "entry::<server::" module "::" operation ">(),"
                }' "$file"
        done
        echo "]"
    } >"$crate/examples/round_trip/entries.in"
    scratch_cargo "$crate" run --quiet --package "$name" --features replies --example round_trip -- "$2"
}
