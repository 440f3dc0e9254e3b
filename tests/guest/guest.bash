# shellcheck shell=bash
# Keeps an emulated machine running for the tests of one file. They assert here, on the host.

: "${GUEST_IMAGE:?run these with make check-guest}"

# await_line PREFIX: the next line from the console that starts so, as $line.
await_line() {
    while read -r -t 300 line; do
        [[ $line != "$1"* ]] || return 0
        echo "console: $line"
        [[ $line != *"Kernel panic"* ]] || break
    done <"$console.out"
    echo "the guest gave no result"
    return 1
}

# boot QEMU-OPTION...: $initramfs may name another image.
boot() {
    console=$(mktemp -d)/console
    mkfifo "$console".{in,out}
    # With several host threads, instruction counts are not kept.
    timeout 1500 qemu-system-aarch64 -accel tcg,thread=single -M virt,gic-version=3 -cpu cortex-a57 \
        -icount shift=0,sleep=off -m 1G -nic none -display none -monitor none -no-reboot \
        -serial "pipe:$console" -kernel "$GUEST_IMAGE/kernel" -initrd "$GUEST_IMAGE/${initramfs:-initramfs}" \
        -append 'console=ttyAMA0 loglevel=1 panic=-1 apparmor=0' "$@" >"$console.log" 2>&1 3>&- &
    export console emulator=$!
    await_line @ready
}

teardown_file() {
    kill "$emulator"
    rm -r "${console%/*}"
}

# guest STATUS COMMAND-LINE: as `exits`, but in the guest.
guest() {
    local status output errors
    printf '%s\n' "$(base64 -w 0 <<<"$2")" >"$console.in"
    await_line @result
    read -r _ status output errors <<<"$line"
    base64 -d <<<"${output%:}" >out
    base64 -d <<<"${errors%:*}" >err
    ((status == $1)) || fail "$2 exited $status, not $1"
}

# guest_measure ARGUMENTS: as `measure`.
guest_measure() {
    guest 0 "perfgroup -o - --format json $*"
    cp out r.json
}
