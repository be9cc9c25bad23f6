# shellcheck shell=sh
# What the site has set for the stack's modules, which a twin needs too.

sites_modules='(nvidia|nouveau|nova|nv_peer_mem|gdrdrv|mlx[45_]|ib_|rdma_|rpcrdma|nvme)[-_a-z0-9]*'

# Prints the files of /etc/modprobe.d that are not as a package has left them.
own_modprobe_files() {
    for file in /etc/modprobe.d/*.conf; do
        [ -f "$file" ] || continue
        case $(readlink "$file") in /etc/alternatives/*) continue ;; esac
        sum=$(md5sum <"$file")
        grep -qsF " $file ${sum%% *}" /var/lib/dpkg/status || echo "$file"
    done
}

# Words with a path are left out, and so is every command but the one that disables a module.
survey_module_settings() {
    need_host "modprobe rules"
    need md5sum
    own_modprobe_files | while read -r file; do cat "$file" && echo; done | tr '\t' ' ' | sed -nE \
        -e 's/ *(#.*)?$//; s/^ +//' \
        -e "s,^(install +$sites_modules) +(/usr)?/bin/(true|false)\$,modprobe\tline\t\1 /bin/\4,p" \
        -e 's, +[^ ]*/[^ ]*,,g' \
        -e "s/^(options|blacklist|softdep) +$sites_modules( .*)?\$/modprobe\tline\t&/p"
    cat /etc/modules /etc/modules-load.d/*.conf 2>/dev/null |
        sed -nE "s/^ *($sites_modules)( .*)?\$/\1\tloads\tyes/p"
}
