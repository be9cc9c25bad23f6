# The sources of a module that builds in seconds, registered as a -dkms package's postinst does it.
- id: add a small module to DKMS
  run: |
    mkdir /usr/src/small-1
    cd /usr/src/small-1
    echo 'obj-m := small.o' >Kbuild
    cat >small.c <<END
    #include <linux/module.h>
    static int answer;
    module_param(answer, int, 0444);
    MODULE_DESCRIPTION("Does nothing");
    MODULE_LICENSE("Dual MIT/GPL");
    END
    cat >dkms.conf <<END
    PACKAGE_NAME=small
    PACKAGE_VERSION=1
    BUILT_MODULE_NAME[0]=small
    DEST_MODULE_LOCATION[0]=/updates/dkms
    AUTOINSTALL=yes
    END
    /usr/lib/dkms/common.postinst small 1 /usr/share/small-dkms
