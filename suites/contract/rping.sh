# shellcheck shell=sh
# Runs both ends of rping on the address $0, and has them check their data.
timeout 60 rping -s -V -C 10 -a "$0" -p 18520 &
server=$!
until rdma resource show cm_id | grep -q 'LISTEN.*:18520'; do
    kill -0 "$server"
    sleep 0.2
done
rping -c -V -C 10 -a "$0" -p 18520
wait "$server"
