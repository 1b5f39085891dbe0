// Moves the tips of seven-joint robot arms towards their targets, by damped least squares on the position Jacobian.
//! size 32 12288 12288*48
//! global N
//! out float 7*N zero
//! out float N zero
//! in float 7*N random -1.2 1.2
//! in float 3*N random -0.5 0.5
//! in float 7 random 0.1 0.25
//! value int 6
//! value float 0.4
//! tolerance 1e-3
#define DOF 7

typedef struct { float3 x, y, z, origin; } Frame;

// Turns about z, moves along the new x, then twists a quarter turn about it.
Frame nextFrame(Frame f, float angle, float link) {
    const float c = cos(angle), s = sin(angle);
    Frame g;
    g.x = c * f.x + s * f.y;
    g.y = f.z;
    g.z = cross(g.x, g.y);
    g.origin = f.origin + link * g.x;
    return g;
}

float3 solveSymmetric(const float3 m[3], float3 b) {
    const float3 c0 = cross(m[1], m[2]), c1 = cross(m[2], m[0]), c2 = cross(m[0], m[1]);
    return (float3)(dot(c0, b), dot(c1, b), dot(c2, b)) / dot(m[0], c0);
}

kernel void run(global float *jointsOut, global float *missBy, global const float *jointsIn,
                global const float *targets, constant float *links, int steps, float damping) {
    const int arm = get_global_id(0);
    const float3 target = vload3(arm, targets);
    float q[DOF];
    for (int j = 0; j < DOF; ++j) q[j] = jointsIn[arm * DOF + j];

    float3 error = 0;
    for (int step = 0; step < steps; ++step) {
        Frame f = {(float3)(1, 0, 0), (float3)(0, 1, 0), (float3)(0, 0, 1), (float3)(0)};
        float3 axis[DOF], pivot[DOF], J[DOF];
        for (int j = 0; j < DOF; ++j) {
            axis[j] = f.z;
            pivot[j] = f.origin;
            f = nextFrame(f, q[j], links[j]);
        }
        error = target - f.origin;

        const float d2 = damping * damping;
        float3 JJt[3] = {(float3)(d2, 0, 0), (float3)(0, d2, 0), (float3)(0, 0, d2)};
        for (int j = 0; j < DOF; ++j) {
            J[j] = cross(axis[j], f.origin - pivot[j]);
            JJt[0] += J[j] * J[j].x;
            JJt[1] += J[j] * J[j].y;
            JJt[2] += J[j] * J[j].z;
        }
        const float3 pull = solveSymmetric(JJt, error);
        for (int j = 0; j < DOF; ++j) q[j] = clamp(q[j] + dot(J[j], pull), -2.8f, 2.8f);
    }
    for (int j = 0; j < DOF; ++j) jointsOut[arm * DOF + j] = q[j];
    missBy[arm] = length(error);
}
