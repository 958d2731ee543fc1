// Linked into the self-contained program only. It looks host names up in /etc/hosts and by DNS,
// both of which glibc has built in. Any other source that the host's nsswitch.conf names is a
// shared library of the host's own glibc, which must not be loaded into ours.
#include <nss.h>

__attribute__((constructor)) static void use_built_in_resolvers(void) {
    __nss_configure_lookup("hosts", "files dns");
}
