# shellcheck shell=sh
# What the site has set for the stack's modules, which a twin needs too.

sites_modules='(nvidia|nouveau|nova|nv_peer_mem|gdrdrv|mlx[45_]|ib_|rdma_|rpcrdma|nvme)[-_a-z0-9]*'

# Usage: sites_files FILE... Prints the contents of those that are not as a package has left them.
sites_files() {
    for file; do
        [ -f "$file" ] || continue
        case $(readlink "$file") in /etc/alternatives/*) continue ;; esac
        sum=$(md5sum <"$file")
        grep -qsF " $file ${sum%% *}" /var/lib/dpkg/status || { cat "$file" && echo; }
    done
}

# Words with a path are left out, and so is every command but the one that disables a module.
survey_module_settings() {
    need_host "modprobe rules"
    need md5sum
    sites_files /etc/modprobe.d/*.conf | tr '\t' ' ' | sed -nE \
        -e 's/ *(#.*)?$//; s/^ +//' \
        -e "s,^(install +$sites_modules) +(/usr)?/bin/(true|false)\$,modprobe\tline\t\1 /bin/\4,p" \
        -e 's, +[^ ]*/[^ ]*,,g' \
        -e "s/^(options|blacklist|softdep) +$sites_modules( .*)?\$/modprobe\tline\t&/p"
    sites_files /etc/modules /etc/modules-load.d/*.conf |
        sed -nE "s/^ *($sites_modules)( .*)?\$/\1\tloads\tyes/p"
}
