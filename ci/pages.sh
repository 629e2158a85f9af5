# shellcheck shell=bash
# Runs the commands in a page of the docs, as they are written.
# shellcheck source=ci/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

export PATH=$work/bin:$PATH
# The API of each server that a page starts: nothing listens there.
# shellcheck disable=SC2034
nowhere=http://127.0.0.1:1
[[ -n ${TOOLMILL:-} ]] || command cargo build --quiet --package toolmill
TOOLMILL=${TOOLMILL:-$target/debug/toolmill}

# Keeps what the commands make out of the way, and their builds short.
cargo() {
    case $PWD:$* in
    *:test) ;; # CI runs it by itself.
    "$repository:run -p toolbox") leave_running toolbox cargo --quiet "$@" ;; # Its own terminal.
    "$repository":install*) command cargo "$@" --quiet --debug --locked --root "$work" --target-dir "$target" ;;
    "$repository":*) command cargo --quiet "$@" ;;
    *:install*) cargo build && cp "$target/scratch/debug/$(package_name)" "$work/bin" ;;
    *) scratch_cargo . --quiet "$@" ;;
    esac
}

package_name() {
    sed -n '0,/^name = /s/^name = "\(.*\)"$/\1/p' Cargo.toml
}

# blocks LANGUAGE: what the Markdown on stdin has in blocks of that language.
blocks() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" | grep -v '^```'
}

# launch: starts the commands on stdin in a process group of their own, so that nothing outlives
# them. What they print goes to $work/output.
# shellcheck disable=SC2030,SC2031 # The subshell keeps its own list of what it started.
launch() {
    mkdir -p "$work/bin"
    cat >"$work/commands"
    set -m
    (
        started=()
        trap stop_started EXIT # The next page needs their ports.
        # shellcheck source=/dev/null
        source "$work/commands" >"$work/output" </dev/null
    ) &
    set +m
    started+=("-$!")
}

# run WHAT [TEXT...]: runs the commands on stdin to their end. Their output must hold each text.
run() {
    launch
    wait $! || fail "A command in $1 failed."
    for text in "${@:2}"; do
        grep -qF -- "$text" "$work/output" || fail "No $text from $1: $(<"$work/output")"
    done
}
