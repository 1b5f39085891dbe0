// Fits 20 exams into four sittings so that no two with a pupil in common coincide, backing up at dead ends.
//! size 32 1<<11 1<<17
//! global N
//! group 32
//! out char N*20 zero
//! out int N zero
//! in uchar N*400 random 0 100
//! value int 33
//! value int 400
#define EXAMS 20
#define SITTINGS 4

kernel void run(global char *timetable, global int *effort, global const uchar *overlap, int clash_below,
                int max_steps)
{
    const int school = get_global_id(0);

    // Bit j of clashes[i] is set if exam i clashes with the earlier exam j.
    uint clashes[EXAMS];
    char slot[EXAMS];
    for (int i = 0; i < EXAMS; i++)
    {
        clashes[i] = 0;
        slot[i] = -1;
        for (int j = 0; j < i; j++)
            if (overlap[(school * EXAMS + i) * EXAMS + j] < clash_below)
                clashes[i] |= 1u << j;
    }

    uint booked[SITTINGS] = {0};
    int exam = 0, steps = 0;
    while (exam >= 0 && exam < EXAMS && steps < max_steps)
    {
        steps++;
        int s = slot[exam];
        if (s >= 0)
            booked[s] &= ~(1u << exam);
        do
            s++;
        while (s < SITTINGS && (booked[s] & clashes[exam]));

        if (s == SITTINGS)
        {
            slot[exam--] = -1;
        }
        else
        {
            booked[s] |= 1u << exam;
            slot[exam++] = s;
        }
    }

    effort[school] = steps;
    for (int i = 0; i < EXAMS; i++)
        timetable[school * EXAMS + i] = exam == EXAMS ? slot[i] : -1;
}
