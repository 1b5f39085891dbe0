// Tries a sigma-delta background model on a clip of grey frames at eight sensitivities, sixteen pixels at a time.
// The result is how often each strip of pixels was taken for foreground.
//! size 1024 3<<16 144<<16
//! global N/16 8
//! out uint 8*N/16 zero
//! in uchar 16*N random 100 140
//! in uchar N random 110 130
//! in uchar 8 ramp 2 2
//! value int 16
kernel void run(global uint *alarms, global const uchar *frames, global const uchar *background,
                constant uchar *minSpread, int frameCount)
{
    const size_t strip = get_global_id(0), strips = get_global_size(0), setting = get_global_id(1);
    const uchar16 one = (uchar16)(1), zero = (uchar16)(0), lowest = (uchar16)(minSpread[setting]);
    uchar16 mean = vload16(strip, background);
    uchar16 spread = lowest;
    uchar16 moving = zero;

    for (int f = 0; f < frameCount; f++) {
        uchar16 pixel = vload16(f * strips + strip, frames);
        uchar16 diff = abs_diff(pixel, mean);
        uchar16 target = add_sat(diff, diff);

        uchar16 nudged = select(sub_sat(spread, one), add_sat(spread, one), target > spread);
        spread = max(select(nudged, spread, diff == zero || target == spread), lowest);

        // The background only learns where nothing moves.
        char16 foreground = diff > spread;
        mean = select(clamp(pixel, sub_sat(mean, one), add_sat(mean, one)), mean, foreground);
        moving = add_sat(moving, as_uchar16(foreground) & one);
    }

    ushort8 pairs = convert_ushort8(moving.lo) + convert_ushort8(moving.hi);
    ushort4 quads = pairs.lo + pairs.hi;
    alarms[setting * strips + strip] = quads.x + quads.y + quads.z + quads.w;
}
