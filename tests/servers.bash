# shellcheck shell=bash disable=SC2016,SC2154
# Real servers on loopback, for the tests of services and presets.

PATH=$PATH:/usr/sbin:$(printf '%s:' /usr/lib/postgresql/*/bin)/bin

# A port below those that the kernel hands out, on which nothing listens.
free_port() {
    until port=$((20000 + RANDOM % 10000)) && ! answers; do :; done
}

answers() { (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; }

# serve COMMAND...: in the background, until the test ends.
serve() {
    "$@" >server.log 2>&1 3>&- &
    server=$!
    eventually answers
}

teardown() {
    [[ -z ${server-} ]] || { kill "$server" && wait "$server"; } || :
    common_teardown
}

# example NAME...: copies them here, for this test's port and CPUs.
copy_examples() {
    local name
    free_port
    for name; do
        sed -E "s/18080|16379|15432/$port/g; s/cpus = \"0\"/cpus = \"A\"/; s/cpus = \"1\"/cpus = \"$B\"/; s/\"A\"/\"$A\"/" \
            "$top_srcdir/examples/$name" >"$name"
    done
}

serve_nginx() {
    need nginx
    copy_examples nginx.conf
    sed -i '/location .broken/a location /varied { return 200 $connection; } location /dropped { return 444; }' nginx.conf
    serve nginx -p . -c nginx.conf -e stderr
}
