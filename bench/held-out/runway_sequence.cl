// The landing order of eight aircraft with the least weighted delay, by branch and bound. One airport hour per group.
//! size 2 56 2520
//! global N
//! group 1
//! out int N zero
//! out uchar 8*N zero
//! in int 8*N random 0 600
//! in uchar 8*N random 0 4
//! in uchar 8*N random 1 10
//! in int 16 random 60 160
//! value int 8
//! value int 600
#define MAX_FLIGHTS 12

typedef struct { int eta; int wake; int penalty; bool landed; } Flight;
typedef struct { int flight; int time; int cost; } Slot;

// What the waiting flights would cost if all of them could land right now.
int WaitingCost(const Flight* flights, int count, int now)
{
    int cost = 0;
    for (int i = 0; i < count; i++)
    {
        if (!flights[i].landed && flights[i].eta < now)
            cost += (now - flights[i].eta) * flights[i].penalty;
    }
    return cost;
}

__kernel void run(__global int* bestCost, __global uchar* bestOrder, __global const int* eta,
                  __global const uchar* wake, __global const uchar* penalty, __constant int* separation,
                  int count, int maxHold)
{
    const int problem = get_global_id(0), first = problem * count;
    Flight flights[MAX_FLIGHTS];
    Slot plan[MAX_FLIGHTS];
    for (int i = 0; i < count; i++)
    {
        Flight f = { eta[first + i], wake[first + i], penalty[first + i], false };
        flights[i] = f;
    }

    int best = INT_MAX, depth = 0;
    plan[0].flight = -1;
    while (depth >= 0)
    {
        Slot* slot = &plan[depth];
        if (slot->flight >= 0)
            flights[slot->flight].landed = false;
        do
            slot->flight++;
        while (slot->flight < count && flights[slot->flight].landed);
        if (slot->flight == count)
        {
            depth--;
            continue;
        }

        Flight* f = &flights[slot->flight];
        f->landed = true;
        slot->time = f->eta;
        slot->cost = 0;
        if (depth > 0)
        {
            const Slot* ahead = slot - 1;
            slot->time = max(f->eta, ahead->time + separation[flights[ahead->flight].wake * 4 + f->wake]);
            slot->cost = ahead->cost + (slot->time - f->eta) * f->penalty;
        }
        if (slot->time - f->eta > maxHold || slot->cost + WaitingCost(flights, count, slot->time) >= best)
            continue;

        if (depth + 1 < count)
        {
            plan[++depth].flight = -1;
            continue;
        }
        best = slot->cost;
        for (int i = 0; i < count; i++)
            bestOrder[first + i] = (uchar)plan[i].flight;
    }
    bestCost[problem] = best == INT_MAX ? -1 : best;
}
