// Stands in for utf8proc in WebAssembly, by way of the C library. It tells only control characters
// from the rest: other categories matter to JSON5 alone, which the engine does not read.
#include <locale.h>
#include <stdlib.h>
#include <utf8proc.h>
#include <wchar.h>

__attribute__((constructor)) static void use_utf8(void) {
    setlocale(LC_CTYPE, "C.UTF-8");
}

utf8proc_ssize_t utf8proc_iterate(const utf8proc_uint8_t *str, utf8proc_ssize_t strlen,
                                  utf8proc_int32_t *codepoint_ref) {
    wchar_t character = 0;
    const int length = mbtowc(&character, (const char *)str, (size_t)strlen);
    *codepoint_ref = length < 0 ? -1 : character;
    return length == 0 ? 1 : length;
}

utf8proc_ssize_t utf8proc_encode_char(utf8proc_int32_t codepoint, utf8proc_uint8_t *dst) {
    return wctomb((char *)dst, codepoint);
}

utf8proc_bool utf8proc_codepoint_valid(utf8proc_int32_t codepoint) {
    return codepoint >= 0 && codepoint <= 0x10ffff && (codepoint < 0xd800 || codepoint > 0xdfff);
}

utf8proc_category_t utf8proc_category(utf8proc_int32_t codepoint) {
    const bool is_control = codepoint < 0x20 || (codepoint >= 0x7f && codepoint < 0xa0);
    return is_control ? UTF8PROC_CATEGORY_CC : UTF8PROC_CATEGORY_CN;
}
