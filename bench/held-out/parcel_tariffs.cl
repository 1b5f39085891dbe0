// Prices a table of parcels: the zone by a search of postcode ranges, then a weight band and the surcharges.
//! size 256 180000 8000000
//! global N
//! out int N zero
//! out uchar N zero
//! in uchar 5*N random 48 58.1
//! in uchar 3*N random 5 130
//! in int N random 50 40000
//! in uchar N random 0 4
//! in int 1000 ramp 100 100
//! in uchar 1000 random 0 8
//! in int 12 ramp 4000 3000
//! in int 8*12 ramp 40 300
//! value int 1000
//! value int 12
#define OK           0
#define BAD_POSTCODE 1
#define TOO_LARGE    2

int parse_postcode(global const uchar *digits) {
    int code = 0;
    for (int i = 0; i < 5; i++) {
        if (digits[i] < '0' || digits[i] > '9') return -1;
        code = code * 10 + (digits[i] - '0');
    }
    return code;
}

int find_range(global const int *starts, int count, int code) {
    int low = 0, high = count - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (starts[middle] <= code) low = middle;
        else high = middle - 1;
    }
    return low;
}

kernel void run(global int *cents, global uchar *status, global const uchar *postcodes, global const uchar *sides_cm,
                global const int *grams, global const uchar *service, global const int *range_starts,
                global const uchar *range_zones, constant int *band_limits, constant int *rates,
                int range_count, int band_count) {
    int row = get_global_id(0);
    int code = parse_postcode(postcodes + 5 * row);
    int a = sides_cm[3 * row], b = sides_cm[3 * row + 1], c = sides_cm[3 * row + 2];
    int longest = max(a, max(b, c));
    int girth = 2 * (a + b + c - longest);
    if (code < 0 || longest + girth > 420) {
        cents[row] = 0;
        status[row] = code < 0 ? BAD_POSTCODE : TOO_LARGE;
        return;
    }

    int zone = range_zones[find_range(range_starts, range_count, code)];
    int billed = max(grams[row], a * b * c / 6);  // Bulky parcels pay by volume.
    int band = 0;
    while (band < band_count - 1 && billed > band_limits[band]) band++;

    int price = rates[zone * band_count + band];
    if (billed > band_limits[band]) price += (billed - band_limits[band] + 999) / 1000 * 35;
    switch (service[row]) {
        case 1: price = price * 3 / 2; break;  // Express
        case 2: price += 250; break;  // Signed for
        case 3: price = max(price * 85 / 100, 300); break;  // Economy
    }
    if (longest > 100) price += 600;
    cents[row] = price;
    status[row] = OK;
}
