// Converts chunks of Windows-1252 text to UTF-8 with JSON escapes, one chunk to a group of one work-item.
//! size 8 1<<12 1<<14
//! global N
//! group 1
//! out uchar N*1536 zero
//! out uint N zero
//! in uchar N*512 random 31 140
//! value uint 512
constant ushort high_page[32] = {
    0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178};

static global uchar *put_utf8(global uchar *p, uint code)
{
    if (code < 0x80) {
        *p++ = code;
    } else if (code < 0x800) {
        *p++ = 0xC0 | code >> 6;
        *p++ = 0x80 | (code & 0x3F);
    } else {
        *p++ = 0xE0 | code >> 12;
        *p++ = 0x80 | (code >> 6 & 0x3F);
        *p++ = 0x80 | (code & 0x3F);
    }
    return p;
}

kernel void run(global uchar *output, global uint *lengths, global const uchar *text, uint chunk_size)
{
    const size_t chunk = get_group_id(0);
    global const uchar *src = text + chunk * chunk_size;
    global const uchar *const end = src + chunk_size;
    global uchar *const start = output + chunk * chunk_size * 3;
    global uchar *dst = start;

    while (src != end) {
        const uchar c = *src++;
        switch (c) {
        case '"':
        case '\\':
            *dst++ = '\\';
            *dst++ = c;
            break;
        case '\n':
            *dst++ = '\\';
            *dst++ = 'n';
            break;
        default:
            if (c >= 0x20)
                dst = put_utf8(dst, c >= 0x80 && c < 0xA0 ? high_page[c - 0x80] : c);
        }
    }
    lengths[chunk] = (uint)(dst - start);
}
