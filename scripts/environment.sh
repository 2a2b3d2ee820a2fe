# Sourced by run and test. `prepare EXTRA,EXTRA` makes $venv, and installs again when pyproject.toml changes.
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
venv=$root/.venv

prepare() {
    wanted="$root $(cksum <"$root/pyproject.toml")"
    stamp=$venv/installed$1
    [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
    echo "Installing planner into $venv. This happens once." >&2
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        pythons="python3 python3.14 python3.13 python3.12 python3.11 python"
        if [ "$(uname -sm)" = "Darwin x86_64" ]; then  # numba's wheels for Intel Macs end at Python 3.13
            pythons="python3.13 python3.12 python3.11 $pythons"
        fi
        for python in $pythons ""; do
            [ -n "$python" ] || { echo "planner needs Python 3.11 or newer." >&2; exit 2; }
            "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        "$python" -m venv --clear "$venv" >&2
    fi
    # Where a package's newest release has no wheel, pip would compile it rather than take an older one.
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --prefer-binary --editable "$root${1:+[$1]}" >&2
    for extra in "" "$1" $(echo "$1" | tr , " "); do
        echo "$wanted" >"$venv/installed$extra"
    done
}
