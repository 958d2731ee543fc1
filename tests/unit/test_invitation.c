// The URL in invitations, for each kind of address that a server may be bound to.
#include "server/net/invitation.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <uv.h>

#include <cmocka.h>

/// The result lasts until the next call.
static const char *invitation(const char *public_url, const char *host) {
    static buffer url;
    struct sockaddr_storage bound = {0};
    assert_true(uv_ip4_addr(host, 7070, (struct sockaddr_in *)&bound) == 0 ||
                uv_ip6_addr(host, 7070, (struct sockaddr_in6 *)&bound) == 0);
    buffer_clear(&url);
    buffer_puts(&url, "");
    invitation_append_url(&url, public_url, &bound);
    return url.data;
}

static void only_an_address_that_others_can_reach_is_offered(void **state) {
    (void)state;
    assert_string_equal(invitation(NULL, "192.0.2.9"), "http://192.0.2.9:7070/");
    assert_string_equal(invitation(NULL, "2001:db8::9"), "http://[2001:db8::9]:7070/");
    const char *const local[] = {"127.0.0.1", "127.0.1.1", "169.254.3.4", "::1", "fe80::1"};
    for (size_t i = 0; i < sizeof local / sizeof *local; i++) {
        assert_string_equal(invitation(NULL, local[i]), "");
    }
    assert_string_equal(invitation("https://a.test/x", "127.0.0.1"), "https://a.test/x/");
    assert_string_equal(invitation("https://a.test/", "192.0.2.9"), "https://a.test/");
}

static void a_wildcard_gives_the_address_of_an_interface(void **state) {
    (void)state;
    const char *url = invitation(NULL, "0.0.0.0");
    uv_interface_address_t *interfaces;
    int count, candidates = 0, matches = 0;
    assert_int_equal(uv_interface_addresses(&interfaces, &count), 0);
    for (int i = 0; i < count; i++) {
        const struct sockaddr_in *address = &interfaces[i].address.address4;
        if (interfaces[i].is_internal || address->sin_family != AF_INET) continue;
        char host[INET_ADDRSTRLEN];
        uv_ip4_name(address, host, sizeof host);
        candidates += strncmp(host, "169.254.", 8) != 0;
        matches += strstr(url, host) != NULL;
    }
    uv_free_interface_addresses(interfaces, count);
    assert_int_equal(*url != '\0', candidates > 0);
    assert_int_equal(matches > 0, candidates > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_an_address_that_others_can_reach_is_offered),
        cmocka_unit_test(a_wildcard_gives_the_address_of_an_interface),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
