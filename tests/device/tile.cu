// A Tile kernel, which needs nvcc --enable-tile.
__tile_global__ void tile_store(int* out) { *out = 42; }
