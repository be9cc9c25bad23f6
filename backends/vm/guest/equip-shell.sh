# shellcheck shell=sh
# Unpacks the packages in $0/debs under $0, and puts the programs "$@" on a login shell's PATH.
cd "$0" || exit
mkdir -p bin root
for package in debs/*; do dpkg-deb --extract "$package" root; done
libraries=$0/root/lib/x86_64-linux-gnu:$0/root/usr/lib/x86_64-linux-gnu
for name; do
    program=$(find "$0/root" -path "*/bin/$name" -type f)
    printf '#!/bin/sh\nexec /lib64/ld-linux-x86-64.so.2 --library-path %s %s "$@"\n' \
        "$libraries" "$program" >"bin/$name"
    chmod +x "bin/$name"
done
ln -sf ../../gdrlab-shim bin/gdrlab
echo "PATH=\$PATH:$0/bin" >/etc/profile.d/gdrlab.sh

# A restored guest has a new machine id, and journald goes on writing under the old one.
read -r id </etc/machine-id
for folder in /var/log/journal /run/log/journal; do
    latest=$(find "$folder" -name system.journal -printf '%T@ %h\n' | sort -n | sed -n '$s/^[^ ]* //p')
    [ -z "$latest" ] || [ -e "$folder/$id" ] || ln -s "$latest" "$folder/$id"
done
