// Breaks subtitles into lines of even length, by the least sum of squared gaps. Any byte below 'a' counts as a space.
//! size 16 10000 450000
//! global N
//! out uchar 160*N zero
//! out int N zero
//! in uchar 160*N random 91 123
//! in int N random 40 161
//! value int 42
#define SLOT 160
#define MAX_WORDS (SLOT / 2)

bool is_letter(uchar c) { return c >= 'a'; }

kernel void run(global uchar *wrapped, global int *raggedness, global const uchar *texts, global const int *lengths,
                int columns)
{
    int cue = get_global_id(0);
    global const uchar *text = texts + cue * SLOT;
    int length = lengths[cue];

    uchar word_start[MAX_WORDS], word_length[MAX_WORDS];
    int words = 0;
    for (int pos = 0; pos < length;) {
        if (!is_letter(text[pos])) {
            pos++;
            continue;
        }
        word_start[words] = pos;
        while (pos < length && is_letter(text[pos]))
            pos++;
        word_length[words] = pos - word_start[words];
        words++;
    }

    // cost[i] is for the words from i on. A word that is too long gets a line to itself.
    int cost[MAX_WORDS + 1];
    uchar next_line[MAX_WORDS];
    cost[words] = 0;
    for (int i = words - 1; i >= 0; i--) {
        cost[i] = INT_MAX;
        for (int j = i, used = -1; j < words; j++) {
            used += word_length[j] + 1;
            if (used > columns && j > i)
                break;
            int total = (columns - used) * (columns - used) + cost[j + 1];
            if (total < cost[i]) {
                cost[i] = total;
                next_line[i] = j + 1;
            }
        }
    }

    global uchar *out = wrapped + cue * SLOT;
    for (int i = 0; i < words; i = next_line[i]) {
        for (int w = i; w < next_line[i]; w++) {
            if (w > 0)
                *out++ = w == i ? '\n' : ' ';
            for (int k = 0; k < word_length[w]; k++)
                *out++ = text[word_start[w] + k];
        }
    }
    raggedness[cue] = cost[0];
}
