// SELECT depot, week, count(*), sum(net price), max(delay) FROM shipments JOIN customers WHERE ... GROUP BY 1, 2.
//! size 20000 1000000 60000000
//! global (N+1023)//1024*256
//! group 256
//! out uint 3*200*105 zero
//! in uint N random 0 150000
//! in int N random 18800 19900
//! in uint N random 100 90000
//! in uchar N random 0 11
//! in uchar N random 0 40
//! in uchar 150000 random 0 200
//! value int 19000
//! value int 19730
//! value ulong N
#define WEEKS 105

typedef struct {
  uint rows, revenue, worst_delay;
} aggregate_t;

kernel void run(global aggregate_t *groups, global const uint *customer, global const int *ship_date,
                global const uint *price, global const uchar *discount, global const uchar *delay,
                global const uchar *depot_of, const int from, const int until, const ulong num_rows) {
  for (size_t row = get_global_id(0); row < num_rows; row += get_global_size(0)) {
    const int date = ship_date[row];
    if (date < from || date >= until || discount[row] > 8) continue;

    global aggregate_t *g = groups + depot_of[customer[row]] * WEEKS + (date - from) / 7;
    atomic_inc(&g->rows);
    atomic_add(&g->revenue, price[row] * (100 - discount[row]) / 100);
    atomic_max(&g->worst_delay, (uint)delay[row]);
  }
}
