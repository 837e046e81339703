# shellcheck shell=bash
# Runs a throwaway SFTP or S3 server on loopback, as the rclone remote "far". Its data, and rclone's
# configuration, are in the current folder. SERVER picks the kind.
SERVER=${SERVER:-sftp}

free_port() {
  local port
  while port=$((10000 + RANDOM % 10000)); (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
  echo "$port"
}

# server_enter: call it once. Stop the server with server_kill.
server_enter() {
  export RCLONE_CONFIG=$PWD/rclone.conf RCLONE_CACHE_DIR=$PWD/cache
  server_data=$PWD/served server_port=$(free_port) server_secret=s3cret$RANDOM$RANDOM
  mkdir -p "$server_data"
  if [[ $SERVER == sftp ]]; then
    printf '[far]\ntype = sftp\nhost = 127.0.0.1\nport = %s\nuser = arclog\npass = %s\n' \
      "$server_port" "$(rclone obscure "$server_secret")"
  else
    unset AWS_CA_BUNDLE # rclone 1.60 cannot use it, and this server has no TLS.
    server_ports=()
    while ((${#server_ports[@]} < 3)); do
      server_ports+=("$(free_port)")
      [[ " $server_port ${server_ports[*]::${#server_ports[@]}-1} " != *" ${server_ports[-1]} "* ]] || unset 'server_ports[-1]'
    done
    printf '[far]\ntype = s3\nprovider = SeaweedFS\nendpoint = http://127.0.0.1:%s\n' "$server_port"
    printf 'access_key_id = arclog\nsecret_access_key = %s\n' "$server_secret"
  fi >"$RCLONE_CONFIG"
  server_start usual
  rclone mkdir far:site
}

# server_start usual|full: a full server refuses files, at least those over 16 KiB.
server_start() {
  local tries=0
  if [[ $SERVER == sftp ]]; then
    (
      [[ $1 != full ]] || ulimit -f 16
      exec rclone serve sftp "$server_data" --addr "127.0.0.1:$server_port" --user arclog --pass "$server_secret"
    ) &>/dev/null &
  else
    AWS_ACCESS_KEY_ID=arclog AWS_SECRET_ACCESS_KEY=$server_secret weed server -s3 -dir "$server_data" \
      -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB 512 -volume.max 40 \
      -s3.port "$server_port" -s3.port.iceberg 0 -master.port "${server_ports[0]}" -volume.port "${server_ports[1]}" \
      -filer.port "${server_ports[2]}" -volume.minFreeSpace "$([[ $1 == full ]] && echo 100 || echo 0)" &>weed.log &
  fi
  server_pid=$!
  until rclone lsd far: --retries 1 --low-level-retries 1 &>/dev/null &&
    { [[ $SERVER == sftp || $1 == full ]] || rclone rcat far:ready/now --low-level-retries 1 --retries 1 <<<ready &>/dev/null; }; do
    ((++tries < 300)) || { echo "the $SERVER server did not start" >&2; return 1; }
    sleep 0.2
  done
}

server_kill() {
  kill -KILL "${server_pid:-}" 2>/dev/null || return 0
  wait "$server_pid" 2>/dev/null || true
}
