# shellcheck shell=bash
# What the scripts here share. Sourcing it moves to the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

repository=$PWD
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
installed=$target/installed
work=$(mktemp -d)
started=()

stop_started() {
    kill -- "${started[@]}" 2>/dev/null || true
    wait
}
trap 'stop_started; rm -rf "$work"' EXIT

fail() {
    echo "$*" >&2
    exit 1
}

# holds GREP_ARGUMENT...: whether stdin matches. `grep -q` would stop reading at the match, and the
# writer's broken pipe would then fail the line.
holds() {
    grep "$@" >/dev/null
}

# conda_install FOLDER PACKAGE...: puts conda-forge's packages there, and on the PATH.
conda_install() {
    if [[ ! -d $1/bin ]]; then
        command -v micromamba >/dev/null || fail "This needs ${*:2}, or micromamba to install with."
        micromamba create --quiet --yes --prefix "$1" --channel conda-forge "${@:2}"
    fi
    export PATH=$1/bin:$PATH
}

# npm_install FOLDER PACKAGE...
npm_install() {
    node -e 'process.exit(parseInt(process.versions.node) < 24 ? 1 : 0)' 2>/dev/null ||
        conda_install "$installed/node" nodejs=24
    npm install --prefix "$1" --silent --no-audit --no-fund --ignore-scripts --prefer-offline "${@:2}"
}

# python_with PACKAGE...: puts a Python that has them on the PATH.
python_with() {
    [[ -d $installed/python ]] || python3 -m venv "$installed/python"
    export PATH=$installed/python/bin:$PATH
    pip install --quiet --disable-pip-version-check "$@"
}

# Runs Python with the official MCP SDK.
sdk_python() {
    python_with mcp==2.4.1
    python "$@"
}

# $TOOLMILL, or else the generator of this checkout.
toolmill() {
    if [[ -n ${TOOLMILL:-} ]]; then "$TOOLMILL" "$@"; else cargo run --quiet --bin toolmill -- "$@"; fi
}

# scratch_cargo FOLDER ARGUMENT...: cargo for a crate outside the workspace. With one target folder
# and the workspace's versions, all such crates share their dependencies.
scratch_cargo() {
    cp "$repository/Cargo.lock" "$1"
    (cd "$1" && CARGO_TARGET_DIR=$target/scratch CARGO_PROFILE_DEV_DEBUG=0 command cargo "${@:2}")
}

# Where published specs are looked for, since the repository holds none.
specs=${SPECS:-../shared/specs}

# Whether examples/render has a spec: one that was fetched, or else a copy from $specs.
has_render_spec() {
    local spec=examples/render/spec/openapi.json
    [[ -f $spec ]] || cp "$specs/render.json" "$spec" 2>/dev/null
}

# leave_running NAME PROGRAM...: starts a server, waits until it prints its address, and sets `url`.
# The wait is long, since the program may have to be built first.
leave_running() {
    local log=$work/$1.log deadline=$((SECONDS + 900))
    : >"$log"
    env "${@:2}" 2>>"$log" &
    started+=($!)
    while ((SECONDS < deadline)) && kill -0 $! 2>/dev/null; do
        url=$(grep -Eo 'http://[0-9.:]+/[a-z0-9]+' "$log" | sed -n 1p) && return
        sleep 0.1
    done
    fail "$1 didn't start: $(<"$log")"
}

# start NAME [VARIABLE=VALUE] PROGRAM...: the same, with no other variable set.
start() {
    leave_running "$1" -i "${@:2}"
}

# Starts the toolbox's API with this key, and sets `toolbox_url`.
start_toolbox() {
    cargo build --quiet --package generated-server --package toolbox
    start toolbox TOOLBOX_API_KEY="$1" "$target/debug/toolbox" 127.0.0.1:0
    # shellcheck disable=SC2034
    toolbox_url=$url
}
