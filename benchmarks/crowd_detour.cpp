// DetourCrowd with the steering of Recast's demo, and its medium avoidance.
#include <recastnavigation/DetourCrowd.h>

#include "detour.cpp"

extern "C" {

dtCrowd* make_crowd(Harness* h, const float* starts, const float* goals, int count, float radius,
                    float speed) {
    dtCrowd* crowd = dtAllocCrowd();
    if (!crowd->init(count, radius, &h->mesh)) return nullptr;
    dtObstacleAvoidanceParams medium = *crowd->getObstacleAvoidanceParams(0);
    medium.velBias = 0.5f;
    medium.adaptiveDivs = 5;
    medium.adaptiveRings = medium.adaptiveDepth = 2;
    crowd->setObstacleAvoidanceParams(0, &medium);
    dtCrowdAgentParams params = {};
    params.radius = radius;
    params.height = 2;
    params.maxAcceleration = 8;
    params.maxSpeed = speed;
    params.collisionQueryRange = 12 * radius;
    params.pathOptimizationRange = 30 * radius;
    params.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE |
                         DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
    for (int i = 0; i < count; i++) {
        float start[3], goal[3];
        h->locate(starts, i, start);
        const dtPolyRef last = h->locate(goals, i, goal);
        crowd->requestMoveTarget(crowd->addAgent(start, &params), last, goal);
    }
    return crowd;
}

void step_crowd(dtCrowd* crowd, float dt) { crowd->update(dt, nullptr); }

int count_moving(dtCrowd* crowd) {
    int moving = 0;
    for (int i = 0; i < crowd->getAgentCount(); i++) {
        const float* velocity = crowd->getAgent(i)->vel;
        moving += velocity[0] != 0 || velocity[2] != 0;
    }
    return moving;
}

void free_crowd(dtCrowd* crowd) { dtFreeCrowd(crowd); }
}
