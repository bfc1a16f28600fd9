// Each block does a chain of launches on its own tile of rows. source.py writes `dispatch`.

template <bool PRODUCTS> FUNCTION void replay(const Tile* tiles, const Launch* launches) {
    const Tile tile = tiles[blockIdx.y];
    const long long* words = reinterpret_cast<const long long*>(launches + tile.first_launch);
    if (threadIdx.x < tile.launches * sizeof(Launch) / 8)
        reinterpret_cast<long long*>(shared->chain)[threadIdx.x] = words[threadIdx.x];
    for (int n = 0; n < tile.launches; n++) {
        __syncthreads();
        const Launch& launch = shared->chain[n];
        const Rows rows = {tile.rows.first, min(tile.rows.end, launch.arrays[0].rows)};
        if (rows.first < rows.end) dispatch<PRODUCTS>(launch, rows);
    }
}

// A product takes all of a multiprocessor's registers. Without one, two blocks fit.
extern "C" __global__ void __launch_bounds__(THREADS, 1) with_products(const Tile* tiles, const Launch* launches) {
    replay<true>(tiles, launches);
}

extern "C" __global__ void __launch_bounds__(THREADS, 2) without_products(const Tile* tiles, const Launch* launches) {
    replay<false>(tiles, launches);
}
