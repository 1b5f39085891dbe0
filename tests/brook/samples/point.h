typedef struct {
  float x, y;
} Point;
