// Recast with the steps and settings of its demo, in one tile, and Detour's routes on the result.
#include <recastnavigation/DetourNavMesh.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <cmath>
#include <vector>

namespace {

const int MOST = 65535, SIDES = 6;

struct Settings {
    float radius, height, step, slope, cell;
};

struct Harness {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    int polygons = 0;
};

bool load(Harness& harness, rcPolyMesh& mesh, const rcPolyMeshDetail& detail, Settings agent) {
    for (int i = 0; i < mesh.npolys; i++) mesh.flags[i] = 1;
    dtNavMeshCreateParams params = {};
    params.verts = mesh.verts;
    params.vertCount = mesh.nverts;
    params.polys = mesh.polys;
    params.polyAreas = mesh.areas;
    params.polyFlags = mesh.flags;
    params.polyCount = harness.polygons = mesh.npolys;
    params.nvp = SIDES;
    params.detailMeshes = detail.meshes;
    params.detailVerts = detail.verts;
    params.detailVertsCount = detail.nverts;
    params.detailTris = detail.tris;
    params.detailTriCount = detail.ntris;
    params.walkableHeight = agent.height;
    params.walkableRadius = agent.radius;
    params.walkableClimb = agent.step;
    rcVcopy(params.bmin, mesh.bmin);
    rcVcopy(params.bmax, mesh.bmax);
    params.cs = mesh.cs;
    params.ch = mesh.ch;
    params.buildBvTree = true;
    unsigned char* data = nullptr;
    int size = 0;
    return dtCreateNavMeshData(&params, &data, &size) &&
           dtStatusSucceed(harness.mesh.init(data, size, DT_TILE_FREE_DATA));
}

}  // namespace

extern "C" {

// The level has y up.
Harness* build(const float* vertices, int vertex_count, const int* faces, int face_count,
               const Settings* agent) {
    rcContext context(false);
    const float cell = agent->cell, tall = cell * 2 / 3, hair = 1e-4f;
    const int height = std::ceil(agent->height / tall - hair);
    const int step = std::floor(agent->step / tall + hair);
    float low[3], high[3];
    int width, depth;
    rcCalcBounds(vertices, vertex_count, low, high);
    rcCalcGridSize(low, high, cell, &width, &depth);

    rcHeightfield solid;
    rcCreateHeightfield(&context, solid, width, depth, low, high, cell, tall);
    std::vector<unsigned char> areas(face_count, 0);
    rcMarkWalkableTriangles(&context, agent->slope, vertices, vertex_count, faces, face_count,
                            areas.data());
    rcRasterizeTriangles(&context, vertices, vertex_count, faces, areas.data(), face_count, solid,
                         step);
    rcFilterLowHangingWalkableObstacles(&context, step, solid);
    rcFilterLedgeSpans(&context, height, step, solid);
    rcFilterWalkableLowHeightSpans(&context, height, solid);

    rcCompactHeightfield open;
    rcBuildCompactHeightfield(&context, height, step, solid, open);
    rcErodeWalkableArea(&context, std::ceil(agent->radius / cell - hair), open);
    rcBuildDistanceField(&context, open);
    rcBuildRegions(&context, open, 0, 8 * 8, 20 * 20);

    rcContourSet contours;
    rcBuildContours(&context, open, 1.3f, 12 / cell, contours);
    rcPolyMesh mesh;
    rcPolyMeshDetail* detail = rcAllocPolyMeshDetail();
    Harness* harness = new Harness();
    const bool is_built = rcBuildPolyMesh(&context, contours, SIDES, mesh) &&
                          rcBuildPolyMeshDetail(&context, mesh, open, 6 * cell, tall, *detail) &&
                          load(*harness, mesh, *detail, *agent);
    rcFreePolyMeshDetail(detail);
    if (is_built) return harness;
    delete harness;
    return nullptr;
}

void release(Harness* harness) { delete harness; }

int polygons(Harness* harness) { return harness->polygons; }

// Writes a route's corners, with one at each portal, and returns their number: 0 if there is no
// route, and -1 if an end is not on the mesh.
int route(Harness* harness, const float* start, const float* goal, float tall, float* line) {
    if (!harness->query.getAttachedNavMesh()) harness->query.init(&harness->mesh, MOST);
    static dtPolyRef corridor[MOST];
    const float reach[3] = {0.01f, tall, 0.01f};
    const float* given[2] = {start, goal};
    dtPolyRef ends[2] = {};
    float at[2][3];
    for (int i = 0; i < 2; i++) {
        harness->query.findNearestPoly(given[i], reach, &harness->filter, &ends[i], at[i]);
        if (!ends[i] || std::hypot(at[i][0] - given[i][0], at[i][2] - given[i][2]) > 0.01f) return -1;
    }
    int count = 0, corners = 0;
    harness->query.findPath(ends[0], ends[1], at[0], at[1], &harness->filter, corridor, &count, MOST);
    if (!count || corridor[count - 1] != ends[1]) return 0;
    harness->query.findStraightPath(at[0], at[1], corridor, count, line, nullptr, nullptr, &corners,
                                    MOST, DT_STRAIGHTPATH_ALL_CROSSINGS);
    return corners;
}
}
