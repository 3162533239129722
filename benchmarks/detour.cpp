// Detour at its best: one tile, the most search nodes, and every loop in C++.
#include <recastnavigation/DetourNavMesh.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>

#include <cmath>
#include <cstdlib>
#include <vector>

namespace {

const int MOST = 65535;

struct Harness {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    float reach[3];
    bool has_heights = false;
    std::vector<dtPolyRef> corridor = std::vector<dtPolyRef>(MOST);
    std::vector<float> line = std::vector<float>(3 * MOST);

    // Lifts point i of an array of (x, y) or (x, y, height) into Detour's axes, and finds its polygon.
    dtPolyRef locate(const float* points, int i, float* at) {
        const float* p = points + (2 + has_heights) * i;
        const float lifted[3] = {p[0], has_heights ? p[2] : 0, p[1]};
        dtPolyRef polygon = 0;
        query.findNearestPoly(lifted, reach, &filter, &polygon, at);
        return polygon;
    }
};

float uniform() { return (std::rand() % 32768) / 32768.0f; }

}  // namespace

extern "C" {

Harness* build(const unsigned short* vertices, int vertex_count, const unsigned short* polygons,
               int polygon_count, float cell, float height) {
    std::vector<unsigned short> flags(polygon_count, 1);
    std::vector<unsigned char> areas(polygon_count, 0);
    dtNavMeshCreateParams params = {};
    params.verts = vertices;
    params.vertCount = vertex_count;
    params.polys = polygons;
    params.polyFlags = flags.data();
    params.polyAreas = areas.data();
    params.polyCount = polygon_count;
    params.nvp = 6;
    params.bmax[0] = params.bmax[2] = 65535 * cell;
    params.cs = params.ch = cell;
    params.bmax[1] = height ? 65535 * cell : cell;
    params.walkableHeight = params.walkableClimb = 1;
    params.buildBvTree = true;
    unsigned char* data = nullptr;
    int size = 0;
    if (!dtCreateNavMeshData(&params, &data, &size)) return nullptr;
    Harness* harness = new Harness();
    if (dtStatusFailed(harness->mesh.init(data, size, DT_TILE_FREE_DATA))) return nullptr;
    if (dtStatusFailed(harness->query.init(&harness->mesh, MOST))) return nullptr;
    harness->reach[0] = harness->reach[1] = harness->reach[2] = 2 * cell;
    if ((harness->has_heights = height > 0)) harness->reach[1] = height;
    return harness;
}

// Each of the rest answers `count` rows, and writes one number for each.

void paths(Harness* h, const float* starts, const float* goals, int count, double* out) {
    for (int i = 0; i < count; i++) {
        float a[3], b[3];
        const dtPolyRef first = h->locate(starts, i, a), last = h->locate(goals, i, b);
        int polygons = 0, corners = 0;
        h->query.findPath(first, last, a, b, &h->filter, h->corridor.data(), &polygons, MOST);
        out[i] = INFINITY;
        if (!polygons || h->corridor[polygons - 1] != last) continue;
        float* line = h->line.data();
        h->query.findStraightPath(a, b, h->corridor.data(), polygons, line, 0, 0, &corners, MOST);
        out[i] = 0;
        for (float* p = line; p < line + 3 * (corners - 1); p += 3)
            out[i] += std::sqrt((p[3] - p[0]) * (p[3] - p[0]) + (p[5] - p[2]) * (p[5] - p[2]));
    }
}

void part_way(Harness* h, const float* starts, const float* goals, int count, double* out) {
    for (int i = 0; i < count; i++) {
        float a[3], b[3];
        const dtPolyRef first = h->locate(starts, i, a), last = h->locate(goals, i, b);
        int polygons = 0, corners = 0;
        h->query.initSlicedFindPath(first, last, a, b, &h->filter);
        h->query.updateSlicedFindPath(32, nullptr);
        h->query.finalizeSlicedFindPath(h->corridor.data(), &polygons, MOST);
        h->query.findStraightPath(a, b, h->corridor.data(), polygons, h->line.data(), 0, 0,
                                  &corners, MOST);
        out[i] = corners;
    }
}

void locate(Harness* h, const float* starts, const float*, int count, double* out) {
    float a[3];
    for (int i = 0; i < count; i++) out[i] = h->locate(starts, i, a);
}

void raycast(Harness* h, const float* starts, const float* ends, int count, double* out) {
    for (int i = 0; i < count; i++) {
        float a[3], normal[3], share = 0;
        const float b[3] = {ends[2 * i], 0, ends[2 * i + 1]};
        int polygons = 0;
        const dtPolyRef first = h->locate(starts, i, a);
        h->query.raycast(first, a, b, &h->filter, &share, normal, h->corridor.data(), &polygons, MOST);
        out[i] = share;
    }
}

void move_along(Harness* h, const float* starts, const float* ends, int count, double* out) {
    for (int i = 0; i < count; i++) {
        float a[3], moved[3] = {};
        const float b[3] = {ends[2 * i], 0, ends[2 * i + 1]};
        int polygons = 0;
        const dtPolyRef first = h->locate(starts, i, a);
        h->query.moveAlongSurface(first, a, b, &h->filter, moved, h->corridor.data(), &polygons, MOST);
        out[i] = moved[0];
    }
}

void wall_distance(Harness* h, const float* starts, const float*, int count, double* out) {
    for (int i = 0; i < count; i++) {
        float a[3], hit[3], normal[3], distance = 0;
        const dtPolyRef first = h->locate(starts, i, a);
        h->query.findDistanceToWall(first, a, 1e6f, &h->filter, &distance, hit, normal);
        out[i] = distance;
    }
}

void random_points(Harness* h, const float*, const float*, int count, double* out) {
    for (int i = 0; i < count; i++) {
        float point[3] = {};
        dtPolyRef polygon = 0;
        h->query.findRandomPoint(&h->filter, uniform, &polygon, point);
        out[i] = point[0];
    }
}
}
