// Follows each household's battery through a week of half hours, in watt-hours.
//! size 8 2048 65536
//! global N
//! out int N*336 zero
//! out int N zero
//! in uchar N*336 random 0 200
//! in uchar N*336 random 10 160
//! in int 336 random 5 45
//! in int N random 3000 14000
//! value int 336
kernel void run(global int *grid_draw, global int *bill, global const uchar *solar, global const uchar *demand,
                global const int *price, global const int *capacity, int slots) {
  const int home = get_global_id(0);
  const int full = capacity[home], reserve = full / 10, rate = full / 8;
  int charge = full / 2, cost = 0;

  for (int t = 0; t < slots; t++) {
    const int at = home * slots + t;
    int need = 10 * (demand[at] - solar[at]);
    if (need < 0) {
      const int stored = min(min(-need, rate), full - charge);
      charge += stored * 94 / 100;
      need += stored;
    } else if (price[t] > 15 && charge > reserve) {
      const int drawn = min(min(need, rate), charge - reserve);
      charge -= drawn;
      need -= drawn * 94 / 100;
    }
    grid_draw[at] = need;
    cost += need * (need > 0 ? price[t] : 4);
  }
  bill[home] = cost / 1000;
}
