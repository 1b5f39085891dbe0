// 4096 small dependent launches on an in-order queue, then one wait.
//! size 1024 4096
//! global N
//! group 256
//! launches 4096
//! out float N zero
kernel void run(global float *sum) { sum[get_global_id(0)] += 1.0f; }
