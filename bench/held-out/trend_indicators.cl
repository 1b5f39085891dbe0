// Three chart indicators along each ticker's bars: the MACD histogram, relative strength and average true range.
//! size 4 2200 66000
//! global N
//! group 1
//! out float 3*400*N zero
//! in float 400*N random 98 102
//! in uchar 2*400*N random 0 150
//! value int 400
//! tolerance 1e-4
inline float ema(float average, float x, int period) { return average + (x - average) * (2.0f / (period + 1)); }
inline float smoothed(float average, float x, int period) { return (average * (period - 1) + x) / period; }

kernel void run(global float *indicators, global const float *closes, global const uchar2 *wicks, int numBars) {
    const int ticker = get_group_id(0);
    closes += ticker * numBars;
    wicks += ticker * numBars;
    indicators += 3 * ticker * numBars;

    float prevClose = closes[0], fast = prevClose, slow = prevClose;
    float signal = 0, avgGain = 0, avgLoss = 0, atr = 0;
    for (int bar = 0; bar < numBars; ++bar) {
        const float2 wick = convert_float2(wicks[bar]) * 0.01f;  // From cents.
        const float close = closes[bar], high = close + wick.x, low = close - wick.y;
        fast = ema(fast, close, 12);
        slow = ema(slow, close, 26);
        signal = ema(signal, fast - slow, 9);

        const float change = close - prevClose;
        avgGain = smoothed(avgGain, change > 0 ? change : 0, 14);
        avgLoss = smoothed(avgLoss, change < 0 ? -change : 0, 14);
        const float rsi = avgLoss == 0 ? 100 : 100 - 100 / (1 + avgGain / avgLoss);

        atr = smoothed(atr, fmax(high, prevClose) - fmin(low, prevClose), 14);
        vstore3((float3)(fast - slow - signal, rsi, atr), bar, indicators);
        prevClose = close;
    }
}
