// Solves small knapsack problems exactly, by depth-first branch and bound.
//! size 64 1<<11 1<<17
//! global N
//! out int N*2 zero
//! in int N*24 random 5 100
//! in int N random 150 350
//! value int 12
#define MAX_ITEMS 24

struct item { int weight, profit; };
struct node { int depth, room, profit; uint taken; };

kernel void run(global int2 *answer, global const struct item *all_items, global const int *capacity, int n)
{
    const int problem = get_global_id(0);
    global const struct item *items = all_items + problem * n;

    int rest[MAX_ITEMS + 1];
    rest[n] = 0;
    for (int i = n - 1; i >= 0; i--)
        rest[i] = rest[i + 1] + items[i].profit;

    struct node stack[MAX_ITEMS + 1];
    struct node best = {0, capacity[problem], 0, 0};
    int top = 0;
    stack[top++] = best;
    while (top > 0) {
        struct node cur = stack[--top];
        while (cur.depth < n && cur.profit + rest[cur.depth] > best.profit) {
            const struct item it = items[cur.depth++];
            if (it.weight > cur.room)
                continue;
            stack[top++] = cur; // come back later to try without this item
            cur.room -= it.weight;
            cur.profit += it.profit;
            cur.taken |= 1u << (cur.depth - 1);
        }
        if (cur.profit > best.profit)
            best = cur;
    }
    answer[problem] = (int2)(best.profit, (int)best.taken);
}
