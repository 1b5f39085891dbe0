// Plays a year of daily demand against each product's reorder rule, giving the stock on hand each day and the sales lost.
//! size 8 1<<13 1<<17
//! global N
//! out int N*365 zero
//! out int N zero
//! in uchar N*365 random 0 24
//! in int N random 30 120
//! in int N random 6 48
//! in int N random 1 14
//! value int 365
kernel void run(global int *onHandByDay, global int *lostSales, global const uchar *demand,
                global const int *reorderPoint, global const int *caseSize, global const int *leadDays, int days) {
    int sku = get_global_id(0);
    int arriving[16] = {0};
    int onHand = 2 * reorderPoint[sku], onOrder = 0, lost = 0;

    for (int day = 0; day < days; day++) {
        int delivered = arriving[day % 16];
        arriving[day % 16] = 0;
        onHand += delivered;
        onOrder -= delivered;

        int wanted = demand[sku * days + day];
        int sold = min(wanted, onHand);
        onHand -= sold;
        lost += wanted - sold;

        bool officeOpen = day % 7 < 5;
        if (officeOpen && onHand + onOrder <= reorderPoint[sku]) {
            int gap = 2 * reorderPoint[sku] - onHand - onOrder;
            int units = (gap + caseSize[sku] - 1) / caseSize[sku] * caseSize[sku];
            arriving[(day + leadDays[sku]) % 16] += units;
            onOrder += units;
        }
        onHandByDay[sku * days + day] = onHand;
    }
    lostSales[sku] = lost;
}
