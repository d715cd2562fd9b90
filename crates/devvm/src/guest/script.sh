# shellcheck shell=sh
# All that devvm runs in a guest. The host feeds this file to a root shell, followed by one line
# that calls `main`. No argument of that line reaches a process's arguments.

# main ROOT FUNCTION ARGUMENT...: ROOT is the agent's --root, or empty.
#
# Some ways into a guest merge the two streams, and some add a profile's greeting. So all goes to
# standard output: a first line, each message as it comes, and a last line with the function's exit
# status and JSON. JSON has line breaks only between values, so it survives on one line.
main() {
    root=$1
    agent=$root/usr/local/bin/devvm-agent
    # For where /usr/local/bin is read-only. The agent knows this place too.
    spare_place=$root/opt/devvm/devvm-agent
    [ ! -e "$spare_place" ] || agent=$spare_place
    shift
    printf '\ndevvm-begin\n'
    json=$("$@")
    status=$?
    printf '\ndevvm-end %s %s\n' "$status" "$(printf %s "$json" | tr '\n' ' ')"
} 2>&1 </dev/null

# fail WHAT: the host shows this beside what the failed command has printed.
fail() {
    echo "$1" >&2
    exit 1
}

run_agent() {
    [ -e "$agent" ] || exit 76
    DEVVM_JSON_MESSAGES=1 "$agent" "$@" ${root:+--root="$root"}
}

digest_of() {
    sha256sum 2>/dev/null <"$1" | cut -c1-64
}

# has_agent version:VERSION | sha256:DIGEST | any
has_agent() {
    case $1 in
    version:*) [ "$("$agent" --version 2>/dev/null)" = "devvm-agent ${1#*:}" ] ;;
    sha256:*) [ "$(digest_of "$agent")" = "${1#*:}" ] ;;
    esac
}

# The agent itself never ends with 75 or 76. The digest is of any agent that runs here.
ask_for_agent() {
    installed=null
    "$agent" --version >/dev/null 2>&1 && installed=\"$(digest_of "$agent")\"
    printf '{"arch": "%s", "installed": %s}' "$(uname -m)" "$installed"
    exit 75
}

# install_agent UPLOAD DIGEST: checks the upload where only root can change it.
install_agent() {
    folder=${agent%/*}
    mkdir -p "$folder" 2>/dev/null
    [ -w "$folder" ] || agent=$spare_place
    trap 'rm -f "$upload" "$agent.new"' EXIT
    upload=$1
    install -D -m 755 "$upload" "$agent.new" || exit
    [ "$(digest_of "$agent.new")" = "$2" ] || fail "its SHA-256 there is not that of the file sent"
    "$agent.new" --version >/dev/null || fail "it does not run there; a static agent runs on any Linux"
    mv "$agent.new" "$agent"
}

# For a box that names its proxy or Salt's folder only in root's profile. The profile runs apart,
# with a deadline, and nothing else is taken from it.
read_profile() {
    wanted='^(path|ssl_cert_(file|dir)|(https|all|no)_proxy)='
    login=$(command -v bash || echo sh)
    # shellcheck disable=SC2016 # The inner shell expands these.
    found=$(timeout 5 sh -c '$0 -lc "echo; env" | grep -iE "$1"' "$login" "$wanted" 2>/dev/null)
    if [ $? = 124 ]; then
        printf '{"level": "warning", "what": "%s"}\n' \
            "root's profile did not end, so its proxy is not used" >&2
    fi
    IFS='
'
    set -f
    # shellcheck disable=SC2086,SC2163 # Each line is one NAME=VALUE.
    export PATH $found
}

# enrol AGENT RESTART_MINION WAIT_FOR_STATES TICKET: AGENT is as for has_agent.
enrol() {
    has_agent "$1" || ask_for_agent
    read_profile
    export DEVVM_RESTART_MINION="$2" DEVVM_WAIT_FOR_STATES="$3"
    printf %s "$4" | run_agent join --json
}

# apply REQUEST: the request is JSON.
apply() {
    [ -e "$root/var/lib/devvm/identity.json" ] || exit 76
    "$agent" apply --help >/dev/null 2>&1 || ask_for_agent
    read_profile
    printf %s "$1" | run_agent apply
}

# Only a guest with an identity needs an agent for this, and one that knows the command.
inspect() {
    machines='[]'
    if [ -e "$root/var/lib/devvm/identity.json" ]; then
        "$agent" machines --help >/dev/null 2>&1 || ask_for_agent
        machines=$(run_agent machines) || return
    fi
    printf '{"boot": "%s %s", "machines": %s}' \
        "$(cat /proc/sys/kernel/random/boot_id)" "$(readlink /proc/self/ns/uts)" "$machines"
}

has_minion_key() {
    [ -f "$root/etc/salt/pki/minion/minion.pem" ] && echo true || echo false
}

seal() {
    export DEVVM_SEAL_QUIETLY=true
    [ ! -x "$agent" ] || run_agent seal
}

# Takes out what `seal` leaves: the agent, its link and its folders.
uninstall() {
    seal || return
    link=$root/usr/bin/devvm-agent
    [ "$(readlink "$link")" != "$agent" ] || rm "$link"
    rm -f "$agent" "$root/var/lib/devvm/lock" || return
    rmdir "$root/var/lib/devvm" "${spare_place%/*}" 2>/dev/null || true
}
