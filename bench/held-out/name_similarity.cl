// Record linkage: the Jaro-Winkler similarity of every pair from two lists of names.
//! size 16 192 2048
//! global N N
//! group 16 8
//! out float N*N zero
//! in char N*24 random 97 109
//! in int N random 5 25
//! in char N*24 random 97 109
//! in int N random 5 25
//! tolerance 1e-5
#define MAX_LEN 24

float jaro(__global const char *s, int s_len, __global const char *t, int t_len)
{
    bool s_used[MAX_LEN] = {false}, t_used[MAX_LEN] = {false};
    int reach = max(max(s_len, t_len) / 2 - 1, 0);
    int matches = 0;

    for (int i = 0; i < s_len; i++) {
        int end = min(i + reach + 1, t_len);
        for (int j = max(i - reach, 0); j < end; j++) {
            if (!t_used[j] && s[i] == t[j]) {
                s_used[i] = t_used[j] = true;
                matches++;
                break;
            }
        }
    }
    if (matches == 0)
        return 0.0f;

    int swapped = 0;
    for (int i = 0, j = 0; i < s_len; i++) {
        if (!s_used[i])
            continue;
        while (!t_used[j])
            j++;
        if (s[i] != t[j++])
            swapped++;
    }
    float m = matches;
    return (m / s_len + m / t_len + (m - swapped / 2) / m) / 3.0f;
}

__kernel void run(__global float *scores, __global const char *names_a, __global const int *len_a,
                  __global const char *names_b, __global const int *len_b)
{
    int b = get_global_id(0), a = get_global_id(1);
    __global const char *s = names_a + a * MAX_LEN;
    __global const char *t = names_b + b * MAX_LEN;

    int prefix = 0;
    while (prefix < 4 && s[prefix] == t[prefix])
        prefix++;

    float score = jaro(s, len_a[a], t, len_b[b]);
    scores[a * get_global_size(0) + b] = score + 0.1f * prefix * (1.0f - score);
}
